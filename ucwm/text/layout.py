"""How a text is laid out: its lines and paragraphs, the blocks that marks set apart, and its addresses."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby, pairwise
from typing import TYPE_CHECKING, TypeAlias

from ucwm.bitsets import members
from ucwm.text import sentences
from ucwm.text.schema import SPAN, Relation

if TYPE_CHECKING:
    from ucwm.text.scan import Scan

Stretch: TypeAlias = tuple[str, int, int]
"""A kind, with a start and an end."""

_BLOCK_MARKS = ("```", '"""', "'''", "~~~", ">", "\t", "    ")
_ADDRESS_MARKS = ("@", "/", "\\", "www.", "WWW.", "Www.")
_FENCE = re.compile(r"""(`{3,}+|"{3}|^[ \t]*+~{3,}+|^[ \t]*+'{3})""", re.MULTILINE)
_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]{0,40}+)(?:\s[^<>]{0,500}+)?>")
_INLINE_CODE = re.compile(r"(?<![`\w])(``?+)[^`\r\n]++\1(?!`)")
_ADDRESS = re.compile(
    r"""(?<![\w.+/\\~@-]) (?:
        (?P<url> (?: [a-z]{2,10}+:// | www\. ) [^\s<>"`]++ )
      | (?P<email> [\w.+-]{1,64}+ @ [\w-]++ (?:\.[\w-]++)++ )
      | (?P<path> (?: [a-z]:\\ | \\\\ | ~/ | \.\.?[/\\] | /(?=[a-z_.][\w.-]*+/\w) ) [\w.][\w./\\-]*+
                | (?=[a-z_.]) (?:[\w.-]++[/\\])++ [\w-]{2,}+ (?:\.[a-z][a-z\d]{0,4}+)++ \b )
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_WORD_WITH_MARK = re.compile(r"(?<!\S)(?:[^\s@/\\]*+[@/\\]|[^\w\s]*+(?i:www)\.)\S*+")
_AFTER_AN_ADDRESS = ".,;:!?')]}’”»"
_LIST_ITEM = re.compile(r"\s*+(?:[-*+•]|\w{1,2}[.)])\s")
_CODE_INDENT = 4
_LEAD_INS = frozenset(":-–—")


def _layout(scan: "Scan") -> Iterator[Stretch]:
    breaks = scan.line_breaks
    yield from (("line", *span) for span in _cut(scan, breaks))
    yield from (("paragraph", *span) for span in _cut(scan, [at for at, n in breaks.items() if n > 1]))
    for document, text in enumerate(scan.texts):
        if marked := [*_inline(text), *_blocks(text)]:
            edges, base = scan.offsets(document), scan.starts[document]
            starts, ends = edges[:-1:2], edges[1::2]
            for kind, start, end in marked:
                first, last = bisect_right(ends, start), bisect_left(starts, end)
                if first < last:
                    yield kind, base + first, base + last


def _segments(scan: "Scan") -> list[tuple[int, int]]:
    """Sentences, cut again after a colon or a dash, and at a line break that does not just wrap a sentence."""
    cuts = members(scan.once(sentences.sentence_starts))
    cuts += [at for at in scan.line_breaks if not _wraps(scan, at)]
    cuts += [at for at, mark in enumerate(scan.lexemes, 1) if mark.word in _LEAD_INS and _leads_in(scan, at)]
    return list(_cut(scan, cuts))


def _leads_in(scan: "Scan", at: int) -> bool:
    """Whether the mark before `at` stands between words, and not in a time, an address or a compound."""
    if scan.lexemes[at - 1].word == ":":
        return bool(scan.gaps[at]) or scan.lexemes[at].word[:1].isalpha() or scan.lexemes[at].word == '"'
    return bool(scan.gaps[at - 1] and scan.gaps[at]) and at - 1 not in scan.line_breaks


def _wraps(scan: "Scan", at: int) -> bool:
    """Whether a line starts in lower case after a full one. A short line was ended on purpose."""
    return scan.lexemes[at].typed[0].islower() and not any(
        earlier in scan.line_breaks or earlier <= 0 or not scan.lexemes[earlier - 1].typed
        for earlier in range(at - 1, at - 9, -1)
    )


def _cut(scan: "Scan", cuts: Iterable[int]) -> Iterator[tuple[int, int]]:
    """Each document, in the pieces that start at `cuts`."""
    ends = {start - 1 for start in scan.starts[1:]}
    edges = sorted({*cuts, *scan.starts[:-1], *ends})
    return ((start, end) for start, end in pairwise(edges) if start not in ends)


def _blocks(text: str) -> Iterator[Stretch]:
    """In characters. What a fence holds is no other block."""
    text = text.replace("\u00a0", " ")
    if not any(map(text.__contains__, _BLOCK_MARKS)):
        return
    text = text.replace("\r\n", " \n").replace("\r", "\n").replace("\ufeff", "\n")
    outside: list[str] = []
    at = 0
    for start, end in _fences(text):
        yield "fence", start, end
        outside += text[at:start], "`" * (end - start)
        at = end
    text = "".join(outside) + text[at:]
    yield from _elements(text)
    yield from _line_blocks(text)


def _inline(text: str) -> Iterator[Stretch]:
    """In characters."""
    if "`" in text:
        yield from (("inline_code", *match.span()) for match in _INLINE_CODE.finditer(text))
    if any(map(text.__contains__, _ADDRESS_MARKS)):
        for word in _WORD_WITH_MARK.finditer(text):
            for match in _ADDRESS.finditer(text, *word.span()):
                address = match[0].rstrip(_AFTER_AN_ADDRESS)
                yield str(match.lastgroup), match.start(), match.start() + len(address)


def _fences(text: str) -> Iterator[tuple[int, int]]:
    """A fence closes at the same marks, or more of them. One left open runs to the end."""
    opened, start = "", 0
    for match in _FENCE.finditer(text):
        marks = match[0].lstrip()
        if not opened:
            opened, start = marks, match.end() - len(marks)
        elif marks.startswith(opened):
            yield start, match.end()
            opened = ""
    if opened.startswith("`"):
        yield start, len(text)


def _elements(text: str) -> Iterator[Stretch]:
    """From a tag to the one that closes it. Only the outermost count, so that they never overlap."""
    opened: dict[str, list[int]] = {}
    found: list[Stretch] = []
    for match in _TAG.finditer(text):
        starts = opened.setdefault(match[2].lower(), [])
        if not match[1]:
            starts.append(match.start())
        elif starts:
            start = starts.pop()
            while found and found[-1][2] > start:
                start = min(start, found.pop()[1])
            found.append(("tag", start, match.end()))
    return iter(found)


def _line_blocks(text: str) -> Iterator[Stretch]:
    """Runs of lines that start with `>`, or are indented further than the rest and are no list."""
    lines = text.split("\n")
    starts = accumulate((len(line) + 1 for line in lines), initial=0)
    filled = [(start, line) for start, line in zip(starts, lines, strict=False) if line.strip()]
    margin = min((_indent(line) for _, line in filled), default=0)

    def kind_of(item: tuple[int, str]) -> str | None:
        if item[1].lstrip().startswith(">"):
            return "blockquote"
        return "indented" if _indent(item[1]) >= margin + _CODE_INDENT else None

    for kind, group in groupby(filled, kind_of):
        run = list(group)
        if kind == "blockquote" or (kind and not _LIST_ITEM.match(run[0][1])):
            yield kind, run[0][0], run[-1][0] + len(run[-1][1])


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs(_CODE_INDENT))


RELATIONS: tuple[Relation, ...] = (
    Relation("layout", ("kind", *SPAN), "text laid out as {kind}", keyed=True, make=_layout),
    Relation(
        "segment",
        SPAN,
        "a sentence, or its part up to a colon, a dash or a line break",
        make=_segments,
        private=True,
    ),
    Relation(
        "segment_of", ("position", "from"), "a token of a segment, with that segment's start", private=True
    ),
)
