"""Writing a translation again without losing what a person made of it.

A comment lists a checksum for each entry that learning wrote. Those entries are replaced, and all others stay.
"""

import json
import re
import zlib
from collections.abc import Collection

from ucwm.rules.translation import QUOTED

_COMMENT = re.compile(r"^<!-- learnt:([\w ]*)-->\n?", re.MULTILINE)
_SECTION = re.compile(r"^(?=##\s)", re.MULTILINE)
_ENTRY = re.compile(r"^(?=\S)", re.MULTILINE)
_SUBJECT = re.compile(rf"[-*+] +(`[^`]+`|{QUOTED})")
_THRESHOLD = re.compile(r"(^[-*+] +`threshold`\D*)\d+(\.\d+)?", re.MULTILINE)
# Format 1 listed no checksums, so its entries are known by their wording.
_FORMAT_1 = (
    r"Gives whichever of \S+ labels has the weightiest cues in the text, or none. It was learnt from \S+ examples.",
    r"Fires if the cues in the text weigh enough. It was learnt from \S+ examples.",
    r"- `found`: A cue in the text. It counts once, where it first appears.",
    r"\| [\d.]+ \| The cues in the text weigh enough. \|",
    rf"- .+?: (({QUOTED}) [+-][\d.]+(, )?)+",
    r"Learning again replaces the examples below, which quote the data. Add your own above this line.",
)


def rewritten(old: str, fresh: str, threshold: float, texts: Collection[str]) -> str:
    """`old`, with the entries of `fresh`. `texts` are those of the data."""
    listed = _COMMENT.search(old)
    new = {_heading(section): section for section in _SECTION.split(fresh)}
    entries = [each for section in new.values() for each in _entries(section)[1:]]
    old = _THRESHOLD.sub(rf"\g<1>{threshold:g}", _COMMENT.sub("", old))
    ours = {*map(_checksum, entries), *(listed[1].split() if listed else _of_format_1(old, texts))}
    sections = [
        _merged(section, new.pop(_heading(section)), ours) if _heading(section) in new else section
        for section in (_SECTION.split(old) if old.strip() else ())
    ]
    text = "".join(f"{each.rstrip()}\n\n" for each in (*sections, *new.values()) if each.strip())
    return f"{text}<!-- learnt: {' '.join(sorted(ours.intersection(map(_checksum, _entries(text)))))} -->\n"


def quoted(text: str) -> str:
    """As JSON, with nothing that Markdown would make into a tag or a link, or that cannot be seen."""
    return "".join(
        f"\\u{ord(each):04x}" if each in "<[`" else each if each.isprintable() else json.dumps(each)[1:-1]
        for each in json.dumps(text, ensure_ascii=False)
    )


def _merged(old: str, fresh: str, ours: Collection[str]) -> str:
    """The fresh entries go where the first of the old ones stood, but for any that a person has reworded."""
    heading, *entries = _entries(old) or _entries(fresh)[:1]
    first = next((at for at, each in enumerate(entries) if _checksum(each) in ours), len(entries))
    own = [each for each in entries if _checksum(each) not in ours]
    reworded = {found[1] for found in map(_SUBJECT.match, own) if found}
    has_own_summary = not _heading(old) and own and first > 0
    new = [
        each for each in _entries(fresh)[1:] if not ((found := _SUBJECT.match(each)) and found[1] in reworded)
    ]
    block = "" if has_own_summary or not new else "".join(new).rstrip() + "\n\n"
    return "".join([heading, *own[:first], block, *own[first:]])


def _of_format_1(text: str, texts: Collection[str]) -> set[str]:
    ours, quotes = set(), {*map(quoted, texts)}
    for section in _SECTION.split(text):
        below_the_line = False
        for entry in _entries(section):
            below_the_line |= entry.startswith("Learning again replaces")
            is_quote = below_the_line and (found := _SUBJECT.match(entry)) and found[1] in quotes
            if is_quote or any(re.fullmatch(each, entry.strip()) for each in _FORMAT_1):
                ours.add(_checksum(entry))
    return ours


def _heading(section: str) -> str:
    return " ".join(section.partition("\n")[0].lower().split()).strip("#: ") if section[:2] == "##" else ""


def _entries(text: str) -> list[str]:
    """Each line with the indented and empty lines that follow it."""
    return [each for each in _ENTRY.split(text) if each.strip()]


def _checksum(entry: str) -> str:
    words = _THRESHOLD.sub(r"\g<1>", entry).split()
    return f"{zlib.crc32(' '.join(words).encode()) & 0xFFFFFF:06x}"
