"""The smallest edits found that change a rule set's answer. Each is verified by running it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Protocol, TypeAlias

from ucwm.errors import UcwmError
from ucwm.explaining.steps import Change, Step, quote
from ucwm.rules.documents import Document
from ucwm.rules.positions import Words
from ucwm.rules.ruleset import Reading
from ucwm.text.spans import Span

_MAX_CHANGES = 3
_MAX_TRIES = 150
"""In each round."""
_CHARS_TRIED = 300_000
"""In all, so that a long text gets only its likeliest edits."""
_MAX_ROUNDS = 6
_LONGEST_RUN = 4
_OPENERS = "([{“‘¿¡"


class _Edit(NamedTuple):
    start: int
    end: int
    words: str = ""


Edits: TypeAlias = tuple[_Edit, ...]


class Searched(Protocol):
    """What a search needs of `TextRules`."""

    @property
    def examples(self) -> list[str]: ...
    @property
    def phrases(self) -> list[str]: ...
    def answer(self, result: Any) -> tuple[str, Sequence[Span]]: ...
    def may_suggest(self, result: Any, added: bool) -> bool: ...
    def is_harmful(self, words: str) -> bool: ...
    def read(self, given: Sequence[Document]) -> Reading[Document]: ...
    def run_many(self, given: Sequence[Document]) -> list[Any]: ...


class EditSearch:
    def __init__(self, rules: Searched, document: Document, result: Any, tree: Step) -> None:
        self._rules, self._document, self._text, self._tree = rules, document, document.text, tree
        self._answer, self._evidence = rules.answer(result)
        self._tries_left = max(_MAX_ROUNDS, _CHARS_TRIED // max(1, len(self._text)))

    def __call__(self) -> tuple[Change, ...]:
        words: Words = self._rules.read([self._document]).words[0]
        tokens = [span for at in range(min(len(words), _MAX_TRIES)) if (span := words.at(at))]
        last = next(
            (span for at in range(len(words), -1, -1) if (span := words.at(at)) and span.text[0].isalnum()),
            None,
        )
        end = last.end if last else self._document.start + len(self._document.slice)
        found = (
            self._flipping(self._pointed_at(tokens, end))
            or self._without_evidence()
            or self._flipping(self._anywhere(tokens, end))
            or self._flipping(self._sentences())
        )
        least = min((self._size(edits) for edits, _ in found), default=None)
        changes: dict[str, str] = {}
        for edits, answer in found:
            if self._size(edits) == least and self._edited(edits) not in changes.values():
                changes.setdefault(self._said(edits, answer), self._edited(edits))
        return tuple(Change(text=text, english=english) for english, text in changes.items())[:_MAX_CHANGES]

    def _pointed_at(self, tokens: Sequence[Span], end: int) -> Iterator[Edits]:
        """Take out the evidence, or what stands in its way; or put in what an attempt lacked."""
        steps = list(self._tree.walk())
        for span in (*self._evidence[:_MAX_CHANGES], *(step.span for step in steps if step.span), *tokens):
            yield (_Edit(span.start, span.end),)
        for step in reversed(steps):  # The highest tier comes last, and has the most typical words.
            for sample in [each for each in step.samples if not self._rules.is_harmful(each)][:2]:
                at = step.span
                yield from (
                    [(_Edit(at.start, at.start, sample),), (_Edit(at.start, at.end, sample),)] if at else []
                )
                yield (_Edit(end, end, sample),)

    def _anywhere(self, tokens: Sequence[Span], end: int) -> Iterator[Edits]:
        """Put in what the rule's own examples turn on, or take out a few words together."""
        for phrase in self._rules.phrases[: _MAX_TRIES // 3]:
            yield from ((_Edit(at, at, phrase),) for at in (end, self._document.start))
        for length in range(2, _LONGEST_RUN + 1):
            yield from ((_Edit(a.start, b.end),) for a, b in zip(tokens, tokens[length - 1 :], strict=False))

    def _sentences(self) -> Iterator[Edits]:
        end = self._document.start + len(self._document.slice)
        return ((_Edit(end, end, example),) for example in sorted(self._rules.examples, key=len))

    def _without_evidence(self) -> list[tuple[Edits, str]]:
        """Take out all of it, and whatever then takes its place; then put back what can stay."""
        gone = [_Edit(span.start, span.end) for span in self._evidence]
        for _ in range(_MAX_ROUNDS if gone else 0):
            edits = _joined(gone)
            tried = self._answers([edits], blanking=True)
            if not tried or not tried[0][2] or tried[0][1] != self._answer:
                break
            gone += [_Edit(span.start, span.end) for span in tried[0][2]]
        best = self._flipping([_joined(gone)]) if gone else []
        while best and 1 < len(kept := best[0][0]) <= _MAX_TRIES // _MAX_ROUNDS:
            if not (fewer := self._flipping(kept[:at] + kept[at + 1 :] for at in range(len(kept)))):
                break
            best = [min(fewer, key=lambda each: self._size(each[0]))]
        return best

    def _flipping(self, candidates: Iterable[Edits]) -> list[tuple[Edits, str]]:
        # Half of what is left, so that the later rounds still get their turn.
        harmless = (
            edits for edits in dict.fromkeys(candidates) if not self._rules.is_harmful(edits[0].words)
        )
        chosen = list(harmless)[: min(_MAX_TRIES, (self._tries_left + 1) // 2)]
        return [(edits, answer) for edits, answer, _ in self._answers(chosen) if answer != self._answer]

    def _answers(
        self, candidates: Sequence[Edits], blanking: bool = False
    ) -> list[tuple[Edits, str, Sequence[Span]]]:
        """With `blanking`, what is taken out becomes spaces, so that offsets stay those of the whole text."""
        self._tries_left = max(1, self._tries_left - len(candidates))
        after = len(self._text) - self._document.start - len(self._document.slice)
        texts = [self._edited(edits, blanking) for edits in candidates]
        results = self._rules.run_many(
            [replace(self._document, text=text, end=len(text) - after) for text in texts]
        )
        pairs = zip(candidates, results, strict=True)
        return [
            (edits, *self._rules.answer(each))
            for edits, each in pairs
            if not isinstance(each, UcwmError) and self._rules.may_suggest(each, added=bool(edits[0].words))
        ]

    def _edited(self, edits: Edits, blanking: bool = False) -> str:
        first = self._document.start
        text, after = self._document.slice, self._text[first + len(self._document.slice) :]
        for start, end, words in reversed(edits):
            left, right = text[: start - first], text[end - first :]
            text = (
                left + " " * (end - start) + right if blanking else _spliced(left, words, right, end > start)
            )
        return self._text[:first] + text + after

    def _size(self, edits: Edits) -> tuple[bool, int, bool]:
        """Words come before marks, and what leaves some text before what leaves none."""
        changed = [part for start, end, words in edits for part in (self._text[start:end], words) if part]
        marks = not any(character.isalnum() for part in changed for character in part)
        return not self._edited(edits).strip(" .?!"), sum(len(part.split()) for part in changed), marks

    def _said(self, edits: Edits, answer: str) -> str:
        old = [quote(self._text[start:end]) for start, end, _ in edits]
        if words := edits[0].words:
            replaced = f" in place of {old[0]}" if edits[0].end > edits[0].start else " added"
            return f"With {quote(words)}{replaced}, {answer}."
        more = f" and {len(old) - _MAX_CHANGES:,} more" if len(old) > _MAX_CHANGES else ""
        return f"Without {(', ' if more else ' and ').join(old[:_MAX_CHANGES])}{more}, {answer}."


def _joined(edits: Iterable[_Edit]) -> Edits:
    merged: list[_Edit] = []
    for edit in sorted(edits):
        if merged and edit.start < merged[-1].end:
            edit = _Edit(merged[-1].start, max(edit.end, merged.pop().end))
        merged.append(edit)
    return tuple(merged)


def _spliced(left: str, words: str, right: str, replaces: bool) -> str:
    """`words` between the two. One space may come or go with them, and nothing else changes."""
    is_open = not left or left[-1].isspace() or left[-1] in _OPENERS
    if words:
        before = left[-1:].isalnum() if replaces else not is_open
        after = right[:1].isalnum() or (not replaces and is_open and bool(right[:1].strip()))
        return f"{left}{' ' * before}{words}{' ' * after}{right}"
    if is_open and right[:1] == " ":
        return left + right[1:]
    if left[-1:] == " " and left[-2:-1].strip() and not right[:1].isalnum():
        return left[:-1] + right
    return left + " " * (left[-1:].isalnum() and right[:1].isalnum()) + right
