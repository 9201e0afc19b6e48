"""Places in files, and compiler-style messages that point at them."""

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

# Control characters, the marks that reorder a line, and halves of surrogate pairs.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_EXCERPT_WIDTH = 160


def printable(text: str) -> str:
    """Replace whatever a terminal would obey or choke on. The length stays the same."""
    return _UNPRINTABLE.sub("\ufffd", text)


def notify(message: str) -> None:
    """For what is no error, but must not pass in silence. It goes to standard error, unless logging is set up."""
    import logging  # Slow to import, and seldom needed.

    logging.getLogger("ucwm").warning(printable(message))


def did_you_mean(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    nearest = difflib.get_close_matches(name.lower()[:100], sorted(known), n=1, cutoff=cutoff)
    return f"did you mean `{nearest[0]}`?" if nearest else None


@dataclass(frozen=True, slots=True)
class Source:
    """A file's text, and the path by which messages call it."""

    path: str
    text: str

    def find(self, fragment: str, after: int = 0) -> "Place":
        """The first occurrence of `fragment`, or else an empty place where the search began."""
        start = self.text.find(fragment, after)
        return Place(self, after, after) if start < 0 else Place(self, start, start + len(fragment))


@dataclass(frozen=True, slots=True)
class Place:
    """A half-open range of characters in a source."""

    source: Source
    start: int = 0
    end: int = 0

    def __reduce__(self) -> tuple[type["Place"], tuple[Source, int, int]]:
        # Thrice as quick to load as a frozen class's own way.
        return Place, (self.source, self.start, self.end)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    def to(self, last: "Place") -> "Place":
        return Place(self.source, self.start, last.end)

    def excerpt(self) -> str:
        """The first line of the place, numbered, with carets under it."""
        column = self.column - 1
        skipped = max(0, column - _EXCERPT_WIDTH // 2) if column > _EXCERPT_WIDTH else 0
        first = self.start - column + skipped
        line = self.source.text[first : first + 2 * _EXCERPT_WIDTH].partition("\n")[0].replace("\t", " ")
        column -= skipped
        carets = "^" * max(1, min(self.end - self.start, len(line) - column))
        margin = " " * len(str(self.line))
        return f"{margin}--> {self}\n{margin} |\n{self.line} | {line}\n{margin} | {' ' * column}{carets}"

    def __str__(self) -> str:
        return f"{self.source.path}:{self.line}:{self.column}"

    __repr__ = __str__


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One problem: a stable code, a sentence, where it is, and what to do about it."""

    code: str
    message: str
    place: Place | None = None
    help: str | None = None
    severity: Literal["error", "warning"] = "error"

    def __str__(self) -> str:
        lines = [f"{self.severity}[{self.code}]: {self.message}"]
        if self.place:
            lines.append(self.place.excerpt())
        if self.help:
            lines.append(f"help: {self.help}")
        return printable("\n".join(lines))

    def to_json(self) -> dict[str, object]:
        place = self.place
        return {
            "severity": self.severity,
            "code": self.code,
            "message": self.message,
            "file": place and place.source.path,
            "line": place and place.line,
            "column": place and place.column,
            "length": place and place.end - place.start,
            "help": self.help,
        }
