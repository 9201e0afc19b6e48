"""The tree of an explanation, and how it looks as text, in a terminal and in a notebook."""

import html
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, PrivateAttr

from ucwm.diagnostics import printable
from ucwm.text.highlighting import literally
from ucwm.text.spans import Span

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.tree import Tree

Kind: TypeAlias = Literal[
    "result", "rule", "aggregate", "constant", "fact", "absent", "test", "attempt", "failed", "note"
]

_QUOTE_LENGTH = 60
_HAS_EXAMPLES = re.compile(r"\b(such as|as in|as) [\"“]")
_GUIDES = ("   ", "│  ", "├─ ", "└─ ")
_COLOURS = {"yes": "green", "no": "red", "words": "bold yellow", "detail": "dim", "english": ""}
_CSS = {
    "yes": "color:#2da44e",
    "no": "color:#e5534b",
    "words": "background:#d4a72c44;border-radius:3px;font-weight:600",
    "detail": "opacity:.6;font-family:monospace;font-size:90%",
    "english": "",
}


class Location(BaseModel):
    """A stretch of a rule's file: its line, and its offsets in characters."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    file: str
    line: int
    start: int
    end: int


class Step(BaseModel):
    """One node of a proof, or of the reason why there is none. docs/explanations.md describes each kind."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    kind: Kind
    holds: bool
    english: str
    datalog: str = ""
    """The row or condition, with its values filled in."""
    relation: str | None = None
    row: tuple[Any, ...] | None = None
    """None stands for a column that may hold anything."""
    bindings: dict[str, Any] = {}
    span: Span | None = None
    location: Location | None = None
    samples: tuple[str, ...] = ()
    """Words that would satisfy a failed condition."""
    children: tuple["Step", ...] = ()
    omitted: int = 0
    """How many more children there are than were worth showing."""
    library: bool = False
    """Whether it is a rule of the shipped library, whose inside a reader can mostly do without."""
    plumbing: bool = False
    """Whether it only tracks positions, works out a value or passes words on. A first look skips to its children."""
    suffices: bool = True
    """For what is missing: whether one of the `samples` is all that its clause lacks."""

    def walk(self) -> Iterator["Step"]:
        """This step and all below it."""
        yield self
        for child in self.children:
            yield from child.walk()

    def __str__(self) -> str:
        return "\n".join(guide + "".join(text for text, _ in label) for guide, label in self._lines())

    def __rich__(self) -> "RenderableType":
        return self._tree()

    def _repr_html_(self) -> str:
        return literally(self._html())

    def _html(self) -> str:
        label = "".join(
            f'<span style="{_CSS[role]}">{html.escape(text)}</span>' for text, role in self._label()
        )
        if not self.children:
            return f"<div>{label}</div>"
        inside = "".join(child._html() for child in self.children)
        opening = "<details>" if self.library else "<details open>"
        return f'{opening}<summary>{label}</summary><div style="margin-left:1.6em">{inside}</div></details>'

    def _tree(self) -> "Tree":
        """For a terminal, where a long step wraps inside its guides."""
        from rich.text import Text
        from rich.tree import Tree

        tree = Tree(
            Text.assemble(*((text, _COLOURS[role]) for text, role in self._label())), guide_style="dim"
        )
        tree.TREE_GUIDES = [_GUIDES]
        tree.children = [child._tree() for child in self.children]
        return tree

    def _lines(self, first: str = "", rest: str = "") -> Iterator[tuple[str, list[tuple[str, str]]]]:
        space, bar, fork, end = _GUIDES
        yield first, self._label()
        for index, child in enumerate(self.children, 1):
            last = index == len(self.children)
            yield from child._lines(rest + (end if last else fork), rest + (space if last else bar))

    def _label(self) -> list[tuple[str, str]]:
        parts = [] if self.kind == "note" else [("✓ ", "yes") if self.holds else ("✗ ", "no")]
        if self.span and self.kind not in ("failed", "absent"):  # Those name their words themselves.
            parts += (quote(self.span.text), "words"), (" ", "english")
        parts.append((self.english, "english"))
        if samples := unsaid_samples(self):
            parts += (" Such as: ", "english"), (", ".join(samples), "words"), (".", "english")
        if self.omitted:
            parts.append((f" ({self.omitted:,} more not shown)", "english"))
        where = self.location if self.kind in ("rule", "aggregate", "constant", "attempt") else None
        details = [self.datalog, f"{where.file.rpartition('/')[2]}:{where.line}" if where else ""]
        parts += [(f"  {detail}", "detail") for detail in details if detail]
        return [(printable(text).replace("\n", " "), role) for text, role in parts]


class Change(BaseModel):
    """An edited text on which the answer is another."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    text: str
    english: str

    def __str__(self) -> str:
        return self.english


class Later:
    """Changes, found when they are first asked for. They follow from the rest, so they never tell two apart."""

    def __init__(self, find: Callable[[], tuple[Change, ...]] = tuple) -> None:
        self._find, self._found = find, False

    def __call__(self) -> tuple[Change, ...]:
        if not self._found:
            self._find, self._found = partial(tuple, self._find()), True
        return self._find()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Later)

    def __reduce__(self) -> tuple[Any, ...]:
        return Later, (partial(tuple, self()),)


class Explained(BaseModel):
    """A result and the reasons for it. `str()` is for a rule's author, and `model_dump()` for programs."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    brief: str = ""
    """At most 400 characters of plain English, the reason first."""
    tree: Step
    _changes: Later = PrivateAttr(default_factory=Later)

    @property
    def changes(self) -> tuple[Change, ...]:
        """The smallest edits found that give another answer. They cost nothing until they are asked for."""
        return self._changes()

    def __str__(self) -> str:
        return str(self.tree)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.tree.english}>"

    def __rich__(self) -> "RenderableType":
        return self.tree.__rich__()

    def _repr_html_(self) -> str:
        return literally(f"<p>{html.escape(printable(self.brief))}</p>{self.tree._html()}")


def unsaid_samples(step: Step) -> list[str]:
    """None if its sentence gives examples of its own."""
    return (
        []
        if _HAS_EXAMPLES.search(step.english)
        else [s for s in step.samples if quote(s) not in step.english]
    )


def as_sentence(words: str) -> str:
    return f"{words[:1].upper()}{words[1:].rstrip('.')}."


def without_markup(sentence: str) -> str:
    return re.sub(r"`([^`]*)`", r"“\1”", sentence)


def gist(english: str) -> str:
    """Its first sentence."""
    return re.split(r'(?:(?<=\w\w\.)|(?<= \d\.)|(?<=["”]\.)) (?=["A-Z(])(?<!Dr\. )', english)[0]


def as_clause(sentence: str) -> str:
    start = sentence[:1] if sentence[1:2].isupper() else sentence[:1].lower()
    return f"{start}{sentence[1:].rstrip('.')}"


def quote(words: str) -> str:
    words = " ".join(words[: 4 * _QUOTE_LENGTH].split())
    return f"“{words}”" if len(words) <= _QUOTE_LENGTH else f"“{words[: _QUOTE_LENGTH - 1]}…”"
