"""From a pattern's string to its pieces, each of which knows its place in the file."""

import functools
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from ucwm.datalog.syntax import Const
from ucwm.diagnostics import Diagnostic, Place
from ucwm.errors import RuleError
from ucwm.limits import MAX_GAP, MAX_NESTING, MAX_PATTERN_CHARS, MAX_PIECES, MAX_REACH, MAX_REPEATS
from ucwm.rules.patterns.pieces import (
    Absent,
    Either,
    Gap,
    Leaf,
    Pattern,
    Perhaps,
    Piece,
    Repeat,
    Series,
    Spanned,
    leaves,
    reach,
    walk,
)

if TYPE_CHECKING:
    import lark  # Slow to import, and the shipped patterns come from the cache.

_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u....|\\u....|\\.|.", re.DOTALL)
"""How a single-quoted string writes one."""
_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*"|[][()]')
_CLOSER_OF = {"(": ")", "[": "]"}
_ADVICE = {
    "*": "write `(x+)?` for none or more, or `~3` for any few words",
    "?": '`?` follows one piece, as in `x?` or `(x+)?`; the mark itself is `"?"`',
    "+": '`+` follows one piece, as in `x+`; the mark itself is `"+"`',
    "!": '`!` stands before one piece, as in `!x`; the mark itself is `"!"`',
    "|": "each side of `|` needs a piece; write `x?` for one that may be missing",
    "~": "say how many tokens it may pass over, as in `~3`",
    "@": "a keyword class is written `@name`",
    "_": 'write `@name` for a class, `<name>` for a rule, or `"a_b"` for these very tokens',
    '"': 'close the quotes; the mark itself is `"\\\\""`',
    **dict.fromkeys("“”", 'use straight quotes, as in `"no."`'),
    **dict.fromkeys("<>", "a fact, a rule or an extractor is written `<name>`"),
    **dict.fromkeys(
        "{}", "braces hold one class or relation, as in `{@unit}` or `{value}`; `[ ]` holds any pieces"
    ),
    **dict.fromkeys(")]", "a piece must come before it"),
}


@functools.cache
def _grammar() -> "lark.Lark":
    import lark

    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return lark.Lark(grammar, parser="lalr")


def parse_pattern(string: Const) -> Pattern:
    """Raises `RuleError`, with a place inside the string."""
    return _Reader(string).read()


def refuse(message: str, place: Place, advice: str | None, code: str = "pattern") -> NoReturn:
    raise RuleError([Diagnostic(code, message, place, advice)])


class _Reader:
    def __init__(self, string: Const) -> None:
        self._text, self._whole, self._captures = str(string.value), string.place, 0
        if len(self._text) > MAX_PATTERN_CHARS:
            self._too_large(f"a pattern may have {MAX_PATTERN_CHARS:,} characters at most", string.place)
        written, start = string.place.text, string.place.start
        if "\\" in written and written != self._text and written[0] == "'":
            self._offsets = [start + each.start() for each in _CHARACTER.finditer(written, 1)]
        else:
            start += (len(written) - len(self._text)) // 2
            self._offsets = list(range(start, start + len(self._text) + 1))

    def read(self) -> Pattern:
        import lark

        if not self._text.strip():
            refuse("this pattern is empty", self._whole, "write the words to find, as in `cancel ~3 plan`")
        self._check_brackets()
        try:
            root = self._piece(_grammar().parse(self._text), first=True)
        except lark.UnexpectedInput as error:
            at = error.pos_in_stream or 0  # At the end, that of the last mark.
            mark = self._text[at]
            advice = _ADVICE.get(mark, f'a mark goes in double quotes, as in `"{mark}"`')
            refuse(f"unexpected `{mark}` in this pattern", self._place(at, at + 1), advice)
        if sum(isinstance(each, Leaf | Gap) for each in walk(root)) > MAX_PIECES:
            self._too_large(f"a pattern may have {MAX_PIECES} pieces at most", root.place)
        if reach(root) > MAX_REACH:
            message = f"a pattern may reach {MAX_REACH} tokens at most, and `+` takes up to {MAX_REPEATS}"
            self._too_large(message, root.place)
        return Pattern(" ".join(self._text.split()), root, self._captures)

    def _check_brackets(self) -> None:
        """The parser stops where a left-out bracket first matters, which may be far from the cause."""
        opened: list[Place] = []
        for found in _BRACKET.finditer(self._text):
            mark, place = found[0], self._place(*found.span())
            if mark in _CLOSER_OF:
                opened.append(place)
            elif mark in _CLOSER_OF.values() and (not opened or _CLOSER_OF[opened.pop().text] != mark):
                refuse(f"this `{mark}` closes nothing", place, f'the mark itself is `"{mark}"`')
            if len(opened) > MAX_NESTING:
                self._too_large(f"brackets are nested more than {MAX_NESTING} deep", place)
        for place in opened:
            refuse(
                f"this `{place.text}` is never closed", place, f"add `{_CLOSER_OF[place.text]}` where it ends"
            )

    def _piece(self, node: Any, first: bool) -> Piece:
        """`first` says that nothing but a `!` comes before it in the pattern."""
        children, place = node.children, self._place_of(node)
        match node.data:
            case "either":
                return Either(place, tuple(self._piece(child, first) for child in children))
            case "sequence":
                parts = []
                for child in children:
                    parts.append(self._piece(child, first))
                    first &= isinstance(parts[-1], Absent)
                return Series(place, tuple(parts))
            case "group":
                return self._piece(children[1], first)
            case "spanned":
                slot, _ = self._slots(2)
                return Spanned(place, (self._piece(children[1], first),), slot)
            case "perhaps":
                return Perhaps(place, (self._piece(children[0], first),))
            case "repeat":
                part = self._uncaptured(children[0], "repeated", "write `[x+]` for the span of them all")
                is_any = isinstance(part, Gap) and part.least == part.most
                return Gap(place, 1, MAX_REPEATS) if is_any else Repeat(place, (part,))
            case "absent":
                advice = "what is not there has no value: write `!@class` or `!<relation>`"
                return Absent(place, (self._uncaptured(children[1], "negated", advice),), behind=first)
        return self._unit(node.data, str(children[0]), place)

    def _unit(self, kind: str, text: str, place: Place) -> Piece:
        match kind:
            case "any":
                return Gap(place, 1, 1)
            case "gap":
                if not 0 < int(text[1:]) <= MAX_GAP:
                    self._too_large(f"`~` passes over from 1 to {MAX_GAP} tokens", place)
                return Gap(place, 0, int(text[1:]))
            case "exact":
                if not (tokens := re.sub(r"\\(.)", r"\1", text[1:-1]).strip()):
                    refuse("there is nothing between these quotes", place, "spaces are no tokens")
                return Leaf(place, "exact", tokens)
            case "word":
                return Leaf(place, "word", text)
        name, *columns = re.findall(r"[\w-]+", text)
        slots = self._slots(len(columns) or 1) if kind == "capture" else ()
        return Leaf(place, "class" if "@" in text else "relation", name, slots, tuple(columns))

    def _uncaptured(self, node: Any, how: str, advice: str) -> Piece:
        before, piece = self._captures, self._piece(node, first=False)
        if self._captures > before:
            place = next((leaf.place for leaf in leaves(piece) if leaf.slots), piece.place)
            refuse(f"a capture cannot be {how}", place, advice)
        return piece

    def _slots(self, count: int) -> tuple[int, ...]:
        self._captures += count
        return tuple(range(self._captures - count, self._captures))

    def _place_of(self, node: Any) -> Place:
        first = last = node
        while not isinstance(first, str):
            first = first.children[0]
        while not isinstance(last, str):
            last = last.children[-1]
        return self._place(first.start_pos, last.end_pos)  # type: ignore[attr-defined]

    def _place(self, start: int, end: int) -> Place:
        return Place(self._whole.source, self._offsets[start], self._offsets[end])

    def _too_large(self, message: str, place: Place) -> NoReturn:
        advice = "put a list of words in a keyword class, or a part in a rule that this reads as `<name>`"
        refuse(message, place, advice, "too-large")
