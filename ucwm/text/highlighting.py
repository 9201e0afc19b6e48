"""A result as its text, highlighted, for a notebook. All that comes from a user or a rule is escaped."""

import html
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

from ucwm.diagnostics import printable
from ucwm.text.spans import Span, unspanned

Shown = TypeVar("Shown", bound="Highlighted")
Each = TypeVar("Each", bound="Highlighted")

_MAX_MARKS = 100
_CONTEXT_CHARS = 200
"""On each side of a mark. A longer stretch is cut short in its middle."""
_MAX_CELL_CHARS = 200
_HUES = (45, 205, 130, 330, 270, 15, 170, 80)


class Mark(NamedTuple):
    """One row of the table under the text."""

    label: str
    spans: Sequence[Span]
    note: str = ""


class Highlighted:
    """A subclass gives its marks. It has the slot `_text`, if it is the whole result of a text.

    That is only lent: it is not compared, dumped or pickled. Without it, the marked words are shown alone.
    """

    __slots__ = ()

    def _marks(self) -> Iterable[Mark]:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return as_html(getattr(self, "_text", None), list(self._marks()))


class Findings(Highlighted, list[Each]):
    """A list of records or matches, which shows them all on their text."""

    def _marks(self) -> Iterable[Mark]:
        return (mark for each in self if isinstance(each, Highlighted) for mark in each._marks())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ([*self],)


def on_text(result: Shown, text: str) -> Shown:
    object.__setattr__(result, "_text", text)
    return result


def values_note(values: Mapping[Any, Any]) -> str:
    shown = ((name, unspanned(each)) for name, each in values.items())
    return ", ".join(f"{name}: {each}" for name, each in shown if each is not None)


def literally(markup: str) -> str:
    """A notebook would otherwise set what lies between two dollar signs as a formula."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{markup}</div>'


def as_html(text: str | None, marks: Sequence[Mark]) -> str:
    shown = marks[:_MAX_MARKS]
    labels = dict.fromkeys(mark.label for mark in shown)
    styles = {
        label: f"background:hsla({_HUES[index % len(_HUES)]},80%,55%,.35);color:inherit;border-radius:3px"
        for index, label in enumerate(labels)
    }
    each = _MAX_MARKS // max(1, len(shown))
    spans = [(span, mark.label) for mark in shown for span in mark.spans[:each]]
    rows = [
        (
            f'<span style="{styles[mark.label]};padding:0 .3em">{_escaped(mark.label)}</span>',
            _escaped(" … ".join(span.text for span in mark.spans[:each])),
            _escaped(mark.note),
        )
        for mark in shown
    ]
    cells = ("".join(f'<td style="text-align:left">{cell}</td>' for cell in row) for row in rows)
    table = "".join(f"<tr>{row}</tr>" for row in cells)
    left_out = sum(max(1, len(mark.spans)) for mark in marks) - sum(
        max(1, len(m.spans[:each])) for m in shown
    )
    body = "" if text is None else "".join(_stretches(text, spans, styles))
    return literally(
        f'<p dir="auto" style="white-space:pre-wrap;line-height:1.9">{body}</p>' * bool(body)
        + (f"<table>{table}</table>" if table else "<p><i>Nothing found.</i></p>")
        + f"<p><i>{left_out:,} more not shown.</i></p>" * bool(left_out)
    )


def _stretches(text: str, spans: Sequence[tuple[Span, str]], styles: Mapping[str, str]) -> Iterator[str]:
    """Where spans overlap, the shortest gives the colour, and a tooltip names them all."""
    spans = sorted(spans, key=lambda each: each[0].end - each[0].start)
    edges = sorted({0, len(text), *(edge for span, _ in spans for edge in (span.start, span.end))})
    for start, end in pairwise(edges):
        words = _escaped(text[start:end], 2 * _CONTEXT_CHARS)
        if over := [*dict.fromkeys(label for span, label in spans if span.start <= start < span.end)]:
            words = f'<mark style="{styles[over[0]]};padding:0" title="{_escaped(", ".join(over))}">{words}</mark>'
        yield words


def _escaped(text: str, most: int = _MAX_CELL_CHARS) -> str:
    if len(text) > most:
        text = f"{text[: most // 2]} […] {text[-most // 2 :]}"
    return html.escape(printable(text.replace("\r\n", "\n")))
