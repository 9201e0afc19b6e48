"""Where the values of settings and tables start and end: at a quote, a space or the mark between two cells."""

import functools
import re
from bisect import bisect_left
from collections.abc import Iterator

import regex

from ucwm.bitsets import members
from ucwm.text.scan import Scan

_CLOSING = {'"': '"', "'": "'", "`": "`", "“": "”", "‘": "’"}
_BARE = r"""
    (?: [^\s\x00-\x1f"'`“”’,;&|<\\\p{Han}\p{Hiragana}\p{Katakana}，。]++
      | ['`] (?=\w) (?!s\b) | < (?![/a-z]{1,9}>) | \\ (?![\\nrt"])
      | [;&|] (?= [^\s"] ) (?! (?:amp;)? [\w. -]{1,40} = | \S{0,200} [;|]\S )
        # Between settings, a piece that sets nothing belongs to the value before it.
      | ; (?= (?: [^\s;="]{1,40} ; ){1,4} [\w. -]{1,40} = )
        # A comma that is the only one of its kind nearby parts no cells.
      | , (?= [^\s"'] ) (?! [\w-]{1,40} [=:] | [\s\S]{0,100} \S,\S ) (?<! \S,\S [\s\S]{0,100} , ) )++"""
# The first that fits the whole string is its form.
_FORMS = {
    "template": r"\$\{.*|\$\(.*|\$[A-Z_][A-Z_\d]*|\$[a-z_]+"
    r"|\{.*\}|\{\w+\}.*|\{\{.*|<.*>|<[\w-]+|\[[\w -]+\]|%\w+%|%\(?\w*\)?s|\#\{.*",
    "mask": r"[\W_]*|.{0,20}?(?:[*•]{3}|[xX]{5}|\.{3}|…).{0,8}|.{0,20}?[*•xX]{8,}.{0,8}|[xX]+",
    "short": r".{1,2}",
    "code": r"[A-Za-z_$][A-Za-z_\d]*(?:(?:\??\.|->|::)[A-Za-z_]+\d{0,2}[A-Za-z_]*)*"
    r"(?:[(\[](?:[A-Za-z_:][\w.]*)?(?:[()\[\].'=].*)?)"
    r"|[A-Za-z_$]+(?:(?:\??\.|->)[A-Za-z_]+)+(?i:(?<=key)|(?<=secret)|(?<=token)|(?<=password)|(?<=value))"
    r"|(?:[a-z]{3,}|[A-Z]{4,}|[A-Za-z]+(?:[._][A-Za-z]+)+)[(\[][\w.+-].*"
    r"|(?:self|this|process|os|env|config|settings|req|request|args|var)(?:\.\w+)+",
    "path": r"(?:~|\.\.?)?(?:/[a-z_.][\w.-]{0,20})+/?|(?:[a-z]+:)?//.*|[\w.+-]+@[\w-]+(?:\.[a-z]{2,})+",
    "setting": r"[A-Za-z_][A-Za-z_.-]{1,30}[=:][^=].*",
    "digits": r"\d+",
    "figures": r"[\d\W]+",
    "word": r"[^\W\d_][^\W\d_A-Z]{0,19}|[A-Z]{1,15}",
    "name": r"[a-z]+(?:[A-Z][a-z]{2,})+|(?:[A-Z][a-z]{2,})+|_?[A-Za-z]{1,15}(?:[_./-][A-Za-z]{1,15})+"
    r"|[A-Za-z]+-\d{1,4}|\d{1,3}-[a-z]+",
    "phrase": r".*\s.*",
    "random": r"(?=.*?\d[A-Za-z]+\d|.*?[a-z][A-Z]{2}|.*?[A-Za-z]{3}\d{6}|.*?\d{5}[A-Za-z])[\w+/=.~:%|!@#$^&*-]{16,}",
    "mixed": r".*",
}
_FORM = re.compile("|".join(f"(?P<{name}>{shape})" for name, shape in _FORMS.items()))
_CELL_MARK = re.compile(r"\t|\||[,;](?=\S)(?!(?<=\d,)\d{3}\b)")
_ROW = re.compile(rf"^(?=.*?\S ?(?:{_CELL_MARK.pattern})).*", re.MULTILINE)
_INSIDE = re.compile(r"[A-Za-z\d_./\\@$%+!~^})-]")
"""After one of these, a token goes on with a string and starts none."""
_MAX_LENGTH = 8_000
_REACH = 16
CUES = ("secret_name", "login_word", "loose_key_name", "pin_name", "known_secret")


def strings(scan: Scan) -> Iterator[tuple[str, int, int, int]]:
    """Only those that start near a word for a secret, since the rest are many.

    A string in quotes has a second row, of the form `quoted`, unless it is short or only stands for a value.
    """
    places: set[int] = set()
    for cue in CUES:
        for at in members(scan.starts_of(scan.lexicon.selector(cue))):
            document = scan.document_of[at]
            places.update(
                range(max(at - _REACH, scan.starts[document]), min(at + _REACH, scan.end(document)))
            )
    for at in sorted(places):
        document = scan.document_of[at]
        text, edges, first = scan.texts[document], scan.offsets(document), scan.starts[document]
        start = edges[2 * (at - first)]
        if start and _INSIDE.match(text, start - 1):
            continue
        quoted = _quoted(text, start)
        if string := quoted or _unquoted(text, start):
            fitting = _FORM.fullmatch(string[:200])
            form = (fitting and fitting.lastgroup) or "mixed"
            end = first + (bisect_left(edges, start + len(string)) + 1) // 2
            yield form, at, end, len(string)
            if quoted and form not in ("template", "mask", "short"):
                yield "quoted", at, end, len(string)


def cell_starts(scan: Scan) -> Iterator[tuple[int]]:
    """In a line that has a tab, or a bar, comma or semicolon with no space after it, other than in a number."""
    for document, text in enumerate(scan.texts):
        edges, first = scan.offsets(document), scan.starts[document]
        for line in _ROW.finditer(text):
            marks = (found.end() for found in _CELL_MARK.finditer(text, *line.span()))
            for offset in (line.start(), *marks):
                if (index := bisect_left(edges, offset + 1) // 2) < len(edges) // 2:
                    yield (first + index,)


def _quoted(text: str, start: int) -> str:
    """To the closing quote, if one opens right before `start`. The end of a key opens none."""
    closing = _CLOSING.get(text[start - 1 : start])
    if (
        not closing
        or text[start] == closing
        or re.match(r"[:,}\])]\s*[\"'\s{\[]|:\s*\d|[,}\])]+$", text[start : start + 9])
    ):
        return ""
    inside = re.compile(rf"(?:[^\\\n{closing}]|\\.|{closing}(?=\w))++(?={closing})")
    found = inside.match(text, start, start + _MAX_LENGTH)
    return found[0] if found else ""


def _unquoted(text: str, start: int) -> str:
    """Without the punctuation of the sentence or the markup around it."""
    found = None if text[start] in _CLOSING else _bare().match(text, start, start + _MAX_LENGTH)
    string = found[0] if found else ""
    if not string.endswith("..."):
        string = string.rstrip(".:?")
    for opening, closing in ("()", "[]", "{}"):
        if opening not in string:
            string = string.rstrip(closing)
    return string.removesuffix("**") if string.strip("*") else string


@functools.cache
def _bare() -> regex.Pattern[str]:
    return regex.compile(_BARE, regex.VERBOSE)
