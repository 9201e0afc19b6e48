"""One pass over some documents: their tokens, and where each keyword class and token shape occurs.

Positions run on from one document to the next, with an `END` after each, so a batch is scanned as one text.
"""

from array import array
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import Any, TypeVar

from ucwm.bitsets import bitset, members
from ucwm.text import forms
from ucwm.text.edges import HYPHEN
from ucwm.text.index import Node
from ucwm.text.lexicon import END, Kind, Lexeme, Lexicon
from ucwm.text.patterns import TidyText
from ucwm.text.setting import Setting
from ucwm.text.tokenizer import Token, split, split_with

Found = TypeVar("Found")

# Bitsets are built a block at a time, because setting a bit copies the whole int.
_BITS = [1 << i for i in range(2048)]
# A list of ints is quicker to read, but takes ten times the memory of an array.
_MANY_PARTS = 50_000


class Scan:
    def __init__(
        self, lexicon: Lexicon, texts: Sequence[str], settings: Sequence[Setting] | None = None
    ) -> None:
        self.lexicon = lexicon
        self.texts = texts
        self.settings = settings or [Setting()] * len(texts)
        self._worked_out: dict[object, Any] = {}
        self._offsets: dict[int, Sequence[int]] = {}
        self.lexemes: list[Lexeme] = []
        self.gaps: list[str] = []
        """What stands before each position."""
        self.starts = [0]
        """Each document's first position, and one more past the last."""
        self.parts: list[list[str]] = []
        self.annotated: list[tuple[int, Token]] = []
        for text in texts:
            self._tokenize(text)
        self._kinds = [lexeme.kind for lexeme in self.lexemes]
        self.tokens = self._mark_tokens()
        """For each selector, the positions at which it holds of a single token."""
        self.spans: dict[str, list[tuple[int, int]]] = defaultdict(list)
        """For each selector, its phrases and patterns."""
        self._find_phrases()
        self._find_patterns()

    def _tokenize(self, text: str) -> None:
        lexicon = self.lexicon
        if lexicon.tokenizer is None:
            parts = split(text, lexicon.language.writing)
            self.lexemes += map(lexicon.__getitem__, parts[1::2])
        else:
            parts, tokens = split_with(lexicon.tokenizer, text)
            self.annotated += enumerate(tokens, len(self.lexemes))
            self.lexemes += [
                lexicon[(s, t.lemma) if t.lemma else s] for s, t in zip(parts[1::2], tokens, strict=True)
            ]
        self.lexemes.append(END)
        self.gaps += parts[::2]
        self.parts.append(parts)
        self.starts.append(len(self.lexemes))

    def _mark_tokens(self) -> dict[str, int]:
        marks: dict[str, int] = {}
        for start in range(0, len(self.lexemes), len(_BITS)):
            by_kind: dict[Kind, int] = {}
            for kind, bit in zip(self._kinds[start : start + len(_BITS)], _BITS, strict=False):
                by_kind[kind] = by_kind[kind] | bit if kind in by_kind else bit
            block: dict[str, int] = {}
            for kind, bits in by_kind.items():
                for selector in kind.selectors:
                    block[selector] = block[selector] | bits if selector in block else bits
            if not start:
                marks = block
                continue
            for selector, bits in block.items():
                marks[selector] = marks.get(selector, 0) | bits << start
        return marks

    def _find_phrases(self) -> None:
        kinds, spans = self._kinds, self.spans
        for start in [i for i, (a, b) in enumerate(pairwise(kinds)) if not a.followers.isdisjoint(b.edges)]:
            for node, end in self.follow(kinds[start].phrases, start + 1):
                for selector in node.selectors:
                    spans[selector].append((start, end))

    def follow(self, nodes: Sequence[Node], at: int, typos: bool = True) -> list[tuple[Node, int]]:
        """The nodes that the tokens from `at` on lead to from `nodes`, each with the position after it."""
        lexemes, gaps, found = self.lexemes, self.gaps, []
        while nodes and (len(gaps[at]) < 2 or _breaks(gaps[at]) < 2):
            lexeme = lexemes[at]
            if not (edges := lexeme.kind.edges if typos else lexeme.sure_edges):
                break
            joins = lexeme.word == HYPHEN and self._joins_words(at)
            reached = [node for node in nodes if node.loose] if joins else []
            at += 1
            for node in nodes:
                for edge in edges:
                    if child := node.edges.get(edge):
                        found.append((child, at))
                        if child.edges:
                            reached.append(child)
            nodes = reached
        return found

    def _joins_words(self, at: int) -> bool:
        before, after = self.lexemes[at - 1].word, self.lexemes[at + 1].word
        return not self.gaps[at] and not self.gaps[at + 1] and before[-1:].isalnum() and after[:1].isalnum()

    def _find_patterns(self) -> None:
        prepared: dict[int, TidyText] = {}
        for required, by_lead in self.lexicon.patterns.items():
            if required and required not in self.tokens:
                continue
            for lead, matchers in by_lead.items():
                for document, starts in self._places(required, lead).items():
                    if document not in prepared:
                        prepared[document] = self._tidy_text(document)
                    for matcher in matchers:
                        if found := prepared[document].find(matcher.pattern, starts):
                            for selector in matcher.selectors:
                                self.spans[selector] += found

    def _places(self, required: str, lead: int | None) -> Mapping[int, list[int] | None]:
        """The documents in which to try a pattern, each with the positions at which, or None for anywhere."""
        if not required:
            return dict.fromkeys(range(len(self.texts)))
        positions = self.tokens[required]
        for _ in range(lead or 0):
            positions |= positions >> 1 & self.every_token
        if len(self.texts) == 1:
            return {0: None if lead is None else members(positions)}
        by_document = groupby(members(positions), self.document_of.__getitem__)
        return {document: None if lead is None else list(starts) for document, starts in by_document}

    def _tidy_text(self, document: int) -> TidyText:
        text, parts = self.texts[document], self.parts[document]
        if text.isascii() and "\r" not in text:
            return TidyText(text, self.offsets(document), self.starts[document])
        parts = [parts[0].removeprefix("\ufeff"), *parts[1:]]  # So that `^` matches after a byte-order mark.
        parts[::2] = [_tidy_gap(gap) if gap and gap != " " else gap for gap in parts[::2]]
        parts[1::2] = [each.tidy for each in self.lexemes[self.starts[document] : self.end(document)]]
        return TidyText("".join(parts), _edges(parts), self.starts[document])

    def offsets(self, document: int) -> Sequence[int]:
        """Token `i` of the document starts at `offsets[2 * i]` and ends at `offsets[2 * i + 1]`."""
        if document not in self._offsets:
            self._offsets[document] = _edges(self.parts[document])
        return self._offsets[document]

    def once(self, work: Callable[["Scan"], Found]) -> Found:
        """`work(self)`, remembered, for what several relations rest on."""
        if work not in self._worked_out:
            self._worked_out[work] = work(self)
        found: Found = self._worked_out[work]
        return found

    def forget(self) -> None:
        self._worked_out.clear()

    def end(self, document: int) -> int:
        """The position of the document's `END`."""
        return self.starts[document + 1] - 1

    def starts_of(self, selector: str) -> int:
        """The positions at which a token or phrase of `selector` starts."""
        return self.tokens.get(selector, 0) | bitset([start for start, _ in self.spans.get(selector, ())])

    @cached_property
    def document_of(self) -> list[int]:
        found: list[int] = []
        for document, (start, end) in enumerate(pairwise(self.starts)):
            found += [document] * (end - start)
        return found

    @cached_property
    def firsts(self) -> int:
        return bitset(self.starts[:-1])

    @cached_property
    def every_token(self) -> int:
        return ((1 << len(self.lexemes)) - 1) ^ (bitset(self.starts[1:]) >> 1)

    @cached_property
    def glued(self) -> int:
        return bitset([i for i, gap in enumerate(self.gaps) if not gap]) & self.every_token & ~self.firsts

    @cached_property
    def line_breaks(self) -> dict[int, int]:
        """For each token after a line break, how many breaks there are."""
        odd = [
            (i, gap) for i, gap in enumerate(self.gaps) if gap and gap != " " and self.lexemes[i] is not END
        ]
        return {i: count for i, gap in odd if (count := _breaks(gap))}


def _edges(parts: list[str]) -> Sequence[int]:
    edges = accumulate(map(len, parts))
    return list(edges) if len(parts) < _MANY_PARTS else array("I", edges)


def _breaks(gap: str) -> int:
    return len(f"{gap}.".splitlines()) - 1


def _tidy_gap(gap: str) -> str:
    return forms.tidy(gap).replace("\r\n", "\n").replace("\r", "\n") or " " * bool(gap)
