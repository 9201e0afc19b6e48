"""What kind of name belongs where the cursor is. The text is read as it stands, since mid-edit it seldom parses."""

import re
from typing import Literal, NamedTuple

from ucwm.diagnostics import Place, Source
from ucwm.rules.patterns.pieces import LONGEST, MATCH

_NOT_CODE = re.compile(r"""#[^\n]*|/\*.*?(?:\*/|\Z)|'(?:[^'\\]|\\.)*+(?P<closed>')?|"[^"]*"?""", re.DOTALL)
_HEAD = re.compile(r"(?<!\w)([^\W\d]\w*+)\s*\[([^\[\]]*)\]\s*(?::=|<-)")
_ATOM_OPENING = re.compile(r"(\w+)\s*\[\s*$")
_CLASS_IN_TOML = re.compile(r"""(?:^[ \t]*\[?|\binclude\s*=\s*\[[^\]]*["'])\Z""", re.MULTILINE)
_LOOK_BACK = 2000


class Cursor(NamedTuple):
    word: Place
    """The name under it, which may be empty."""
    wants: Literal["relation", "piece", "class", "key"]
    """A piece is a relation in a pattern, and a key is the string in the first column of `relation`."""
    relation: str = ""


def cursor_at(source: Source, at: int) -> Cursor | None:
    text, start, end = source.text, at, at
    while start and _in_name(text[start - 1]):
        start -= 1
    while _in_name(text[end : end + 1]):
        end += 1
    word, before = Place(source, start, end), text[max(0, start - _LOOK_BACK) : start]
    if source.path.lower().endswith(".toml"):
        return Cursor(word, "class") if _CLASS_IN_TOML.search(before) else None
    if source.path.lower().endswith(".md"):
        return Cursor(word, "piece") if before.endswith("`") else None
    inside = next((each for each in _NOT_CODE.finditer(text, 0, start) if each.end() == start), None)
    if not inside or inside["closed"]:
        return Cursor(word, "relation")
    opening = _ATOM_OPENING.search(text[max(0, inside.start() - 200) : inside.start()])
    if not opening or inside[0][0] not in "'\"":
        return None
    if opening[1] not in (MATCH, LONGEST):
        return Cursor(word, "key", opening[1]) if len(inside[0]) == 1 else None
    mark = before.rstrip()[-1:]
    return Cursor(word, "class") if mark == "@" else Cursor(word, "piece") if mark in "<{" else None


def heads(source: Source) -> dict[str, tuple[Place, list[str]]]:
    """Where each rule of a file is first defined, and its columns."""
    code = _NOT_CODE.sub(lambda found: " " * len(found[0]), source.text)
    return {
        head[1]: (Place(source, *head.span(1)), re.findall(r"(\w+)[\s)]*(?:,|$)", head[2]))
        for head in reversed(list(_HEAD.finditer(code)))
    }


def _in_name(character: str) -> bool:
    return character.isalnum() or character == "_"
