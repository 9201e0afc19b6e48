"""The facts of a text, or of a batch of texts, each worked out only if it is asked for.

A selector names some facts: a relation, or `relation:key` for the rows that start with `key`, less that column.
"""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any, TypeAlias

from ucwm.bitsets import EVERYTHING, SpanExtent, bitset, members, span_bitsets
from ucwm.text import mentions, sentences
from ucwm.text.keywords import Keywords
from ucwm.text.languages import Language
from ucwm.text.lexicon import END, LETTERS, Lexicon
from ucwm.text.relations import RELATIONS
from ucwm.text.scan import Scan
from ucwm.text.schema import ANY_FORM, CLASS_KEY, EXACT_FORM, POSITION_COLUMNS, SPAN
from ucwm.text.setting import Setting
from ucwm.text.tokenizer import Tokenizer

Row: TypeAlias = tuple[Any, ...]
Extent: TypeAlias = Sequence[int]
"""A bitset for each column, holding the positions that it takes. Any other column has `EVERYTHING`.
Rows of `[from, to]` may have a `SpanExtent`."""

_new = tuple.__new__  # Half the time of a NamedTuple's own constructor, and a call makes dozens.
_ANYWHERE = [(EVERYTHING,) * 3]
_FORMS = {"token": attrgetter("typed"), "word": attrgetter("word"), "lemma": attrgetter("lemma")}
_SCANNED = frozenset(
    {
        "capitalized",
        "name_capital",
        "dictionary_word",
        "unknown_word",
        "dictionary_name",
        "inflected",
        "number",
    }
)


def is_scanned(selector: str) -> bool:
    """Whether the scan itself finds these facts, which are all `[from, to]`."""
    return selector in _SCANNED or selector.startswith(
        ("keyword:", "token:", "word:", "lemma:", ANY_FORM, EXACT_FORM)
    )


class FactReader:
    """Makes the facts named in `wanted`. Safe to share between threads."""

    def __init__(
        self,
        keywords: Keywords,
        language: Language | str,
        tokenizer: Tokenizer | None,
        wanted: Collection[str],
    ):
        read = [name for each in wanted if each in RELATIONS for name in RELATIONS[each].classes]
        self.lexicon = Lexicon(keywords, language, tokenizer, wanted, read)
        lazy = [selector for selector in wanted if not is_scanned(selector)]
        self.from_context = [selector for selector in lazy if selector.startswith("context_")]
        self.on_request = [selector for selector in lazy if not selector.startswith(("context_", CLASS_KEY))]

    def read(self, text: str, context: str | None = None, setting: Setting | None = None) -> "TextFacts":
        return TextFacts(self, Scan(self.lexicon, [text], setting and [setting]), context, None)

    def read_batch(self, texts: Sequence[str], settings: Sequence[Setting] | None = None) -> "TextFacts":
        return TextFacts(self, Scan(self.lexicon, texts, settings), None, len(texts))


class TextFacts:
    """A batch's rows start with their document's index. Its extents count positions across all documents."""

    def __init__(self, reader: FactReader, scan: Scan, context: str | None, documents: int | None):
        self.documents, self.starts = documents, scan.starts
        self._reader = reader
        self._scan = scan
        self._context = Scan(reader.lexicon, [context]) if context else None
        self._tables: dict[str, list[Row]] = {}

    def present(self) -> Iterable[str]:
        """The selectors that may have rows."""
        from_context = self._reader.from_context if self._context else ()
        scanned = self._scan.tokens.keys() | self._scan.spans.keys()
        captured = (selector for selector, alone in self._scan.lexicon.captured.items() if alone in scanned)
        return [*scanned, *captured, *self._reader.on_request, *from_context]

    def extent(self, selector: str) -> Extent | None:
        """Where the rows lie, or None if there are none."""
        scan = self._scan
        tokens = scan.tokens.get(selector, 0)
        if selector in scan.spans:
            starts, ends = span_bitsets(scan.spans[selector])
            return _new(SpanExtent, (tokens | starts, tokens << 1 | ends, starts, ends))
        if tokens:
            return _new(SpanExtent, (tokens, tokens << 1, 0, 0))
        if alone := scan.lexicon.captured.get(selector):
            return (extent := self.extent(alone)) and (extent[0], extent[1], EVERYTHING)
        if selector in _POSITIONS:
            return (positions,) if (positions := _POSITIONS[selector](self)) else None
        if selector in _FORMS:
            return EVERYTHING, scan.every_token, scan.every_token << 1
        if selector in ("sentence_of", "clause_of"):
            return scan.every_token, EVERYTHING
        if selector == "segment_of":
            return scan.every_token, self._starts("segment")
        if selector == "length":  # A count is also the position of the text's end.
            return (bitset([start - 1 for start in scan.starts[1:]]),)
        if selector == "repeated":
            return SpanExtent(self._repeated, self._repeated << 1)
        if not (rows := self._table(selector)):
            return None
        if _columns(selector) == SPAN:
            starts, ends = span_bitsets(rows)
            return SpanExtent(starts, ends, starts, ends)
        columns = zip(_columns(selector), zip(*rows, strict=True), strict=True)
        return [bitset(values) if name in POSITION_COLUMNS else EVERYTHING for name, values in columns]

    def rows(self, selector: str, within: Sequence[Extent] | None = None) -> Sequence[Row]:
        """The rows, or at least those that lie `within` one of some extents."""
        rows = self._rows(selector, within or _ANYWHERE)
        if self.documents is None or not rows:
            return rows
        if selector == "length":
            return [(document, count) for document, (count,) in enumerate(rows)]
        starts, document_of = self._scan.starts, self._scan.document_of
        columns = _columns(selector)
        if columns == SPAN:
            return [(d := document_of[a], a - starts[d], b - starts[d]) for a, b in rows]
        if columns == ("position",):
            return [(d := document_of[at], at - starts[d]) for (at,) in rows]
        is_position = [name in POSITION_COLUMNS for name in columns]
        first = is_position.index(True)
        return [
            (
                d := document_of[row[first]],
                *[v - starts[d] if p else v for v, p in zip(row, is_position, strict=True)],
            )
            for row in rows
        ]

    def offsets(self, document: int = 0) -> Sequence[int]:
        """Token `i` of the document starts at `offsets[2 * i]` and ends at `offsets[2 * i + 1]`."""
        return self._scan.offsets(document)

    def forget(self) -> None:
        """Free the tables that were worked out. They are made again if they are asked for."""
        self._tables.clear()
        self._scan.forget()

    def lacks(self, relation: str) -> bool:
        """Whether these are facts that only a tokenizer can give, and this one gives none for some document."""
        scan = self._scan
        if scan.lexicon.tokenizer is None or relation == "named_entity":  # A text may well have no entity.
            return scan.lexicon.tokenizer is None
        tagged = {scan.document_of[at] for at, token in scan.annotated if getattr(token, relation)}
        return any(scan.document_of[at] not in tagged for at, _ in scan.annotated)

    def forgiven(self, relation: str, row: Row) -> str | None:
        """The entry that was mistyped, if this row of `keyword` or `mention` holds only by a forgiven typo."""
        if relation == CLASS_KEY:
            return mentions.forgiven(self._scan, row[:3])
        return mentions.forgiven(self._scan, row) if relation in ("keyword", "mention") else None

    def _rows(self, selector: str, within: Sequence[Extent]) -> list[Row]:
        """With positions counted across all documents."""
        scan = self._scan
        if selector in scan.tokens or selector in scan.spans:
            tokens = scan.tokens.get(selector, 0) & _tokens_within(within)
            rows = [(at, at + 1) for at in members(tokens)]
            return rows + _spans_within(within, scan.spans[selector]) if selector in scan.spans else rows
        if alone := scan.lexicon.captured.get(selector):
            return list(mentions.captured(scan, selector.partition(":")[2], self._rows(alone, within)))
        if selector in _POSITIONS:
            return [(at,) for at in members(_POSITIONS[selector](self) & _positions_within(within))]
        if selector in _FORMS:
            form, tokens = _FORMS[selector], scan.every_token & _tokens_within(within, 1)
            return [(form(scan.lexemes[at]), at, at + 1) for at in members(tokens)]
        if selector in ("sentence_of", "clause_of", "segment_of"):
            return self._parts_of(selector, members(scan.every_token & _positions_within(within)))
        if selector == "repeated":
            return [(at, at + 1) for at in members(self._repeated & _tokens_within(within))]
        if _columns(selector) == SPAN:
            return _spans_within(within, self._table(selector))
        if _columns(selector)[:1] == ("position",):
            wanted = set(members(_positions_within(within) & (1 << len(scan.lexemes)) - 1))
            return [row for row in self._table(selector) if row[0] in wanted]
        return self._table(selector)

    def _table(self, selector: str) -> list[Row]:
        if selector not in self._tables:
            name, keyed, key = selector.partition(":")
            if not keyed:
                self._tables[selector] = self._whole(name)
            elif is_scanned(selector):
                return []
            else:
                self._tables[selector] = [row[1:] for row in self._table(name) if row[0] == key]
        return self._tables[selector]

    def _whole(self, relation: str) -> list[Row]:
        scan, context = self._scan, self._context
        if make := RELATIONS[relation].make:
            return list(make(scan))
        match relation:
            case "length":
                return [(scan.end(d) - scan.starts[d],) for d in range(len(scan.texts))]
            case "sentence":
                return sentences.stretches(scan, self._sentences)
            case "clause":
                return sentences.stretches(scan, sentences.clause_starts(scan, self._sentences))
            case "keyword":
                return [
                    (s.partition(":")[2], *row) for s in _classes(scan) for row in self._rows(s, _ANYWHERE)
                ]
            case "pos":
                return [(token.pos, at, at + 1) for at, token in scan.annotated if token.pos]
            case "named_entity":
                return self._entities()
            case "dependency":
                return [
                    (token.dependency, at, scan.starts[scan.document_of[at]] + token.head)
                    for at, token in scan.annotated
                    if token.dependency and token.head is not None
                ]
            case "keyword_phrase":
                return sorted({span for s in scan.lexicon.offered for span in scan.spans.get(s, ())})
            case "context_word" if context:
                return [(word,) for word in sorted({each.word for each in context.lexemes[:-1]})]
            case "context_keyword" if context:
                return [(selector.partition(":")[2],) for selector in _classes(context)]
        return []

    def _starts(self, relation: str) -> int:
        return bitset([start for start, _ in self._table(relation)])

    def _parts_of(self, selector: str, positions: list[int]) -> list[Row]:
        """Each position, with the start of its segment, or the index in its document of its sentence or clause."""
        scan, starts = self._scan, [start for start, _ in self._table(selector.removesuffix("_of"))]
        if selector == "segment_of":
            return [(at, starts[bisect_right(starts, at) - 1]) for at in positions]
        if self.documents is None:
            return [(at, bisect_right(starts, at) - 1) for at in positions]
        earlier = [bisect_right(starts, first) for first in scan.starts]
        return [(at, bisect_right(starts, at) - earlier[scan.document_of[at]]) for at in positions]

    def _entities(self) -> list[Row]:
        found: list[Row] = []
        for at, token in self._scan.annotated:
            if token.entity:
                label = token.entity.removeprefix("B-").removeprefix("I-")
                continues = token.entity.startswith("I-") and found and found[-1][::2] == (label, at)
                found.append((label, found.pop()[1] if continues else at, at + 1))
        return found

    @property
    def _sentences(self) -> int:
        return self._scan.once(sentences.sentence_starts)

    @cached_property
    def _repeated(self) -> int:
        seen = {each.lemma for each in self._context.lexemes} if self._context else set()
        found = []
        for at, lexeme in enumerate(self._scan.lexemes):
            if lexeme is END:
                seen = set()
            elif lexeme.lemma in seen:
                found.append(at)
            else:
                seen.add(lexeme.lemma)
        return bitset(found) & self._scan.tokens.get(LETTERS, 0)


_POSITIONS: dict[str, Callable[[TextFacts], int]] = {
    "glued": lambda facts: facts._scan.glued,
    "line_start": lambda facts: (
        (bitset(facts._scan.line_breaks) | facts._scan.firsts) & facts._scan.every_token
    ),
    "first_word": lambda facts: sentences.first_words(facts._scan, facts._sentences),
    "later_word": lambda facts: facts._scan.tokens.get(LETTERS, 0) & ~_POSITIONS["first_word"](facts),
}


def _tokens_within(extents: Sequence[Extent], column: int = 0) -> int:
    """The single tokens that fit one of the extents, whose `from` is at `column`."""
    tokens = 0
    for extent in extents:
        tokens |= extent[column] & extent[column + 1] >> 1
    return tokens


def _spans_within(extents: Sequence[Extent], spans: list[Row]) -> list[Row]:
    starts = ends = 0
    for extent in extents:
        starts, ends = starts | extent[0], ends | extent[1]
    if len(spans) < 32:
        return [span for span in spans if starts >> span[0] & ends >> span[1] & 1]
    # Each `>>` copies the whole int, which would be quadratic.
    whole = (2 << max(end for _, end in spans)) - 1
    first, last = set(members(starts & whole)), set(members(ends & whole))
    return [span for span in spans if span[0] in first and span[1] in last]


def _positions_within(extents: Sequence[Extent]) -> int:
    positions = 0
    for extent in extents:
        positions |= extent[0]
    return positions


def _columns(selector: str) -> tuple[str, ...]:
    name, keyed, _ = selector.partition(":")
    return RELATIONS[name].columns[len(keyed) :]


def _classes(scan: Scan) -> list[str]:
    return sorted(s for s in {*scan.tokens, *scan.spans} if s.startswith("keyword:"))
