"""A folder of notes, read whole and cut into passages that can be quoted."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

from ucwm.errors import InputError
from ucwm.limits import MAX_KNOWLEDGE_BYTES

DEFAULT_FOLDER = Path(__file__).with_name("Quantum_KB")
_EXTENSIONS = (".md", ".markdown", ".txt", ".text")
_PASSAGE_CHARS = 2000
_LEAD_IN_CHARS = 200

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?=[\w-]+:)(?:.*\n){1,100}?---[ \t]*$", re.MULTILINE)
# At most a passage's length: all that is left, or up to a line end, a sentence end, a space, or anywhere.
_PIECE = re.compile(
    "|".join(rf"\S.{{0,{_PASSAGE_CHARS}}}{end}" for end in (r"\Z", r"\n", r"[.!?。]\s", r"\s", "")), re.DOTALL
)
_BLOCKS = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "text_join"])


class NotePassage(NamedTuple):
    source: str
    """The note's path within the folder."""
    heading: str
    """The note's file name, and the headings that the passage stands under."""
    text: str


def read_notes(folder: str | os.PathLike[str]) -> dict[str, str]:
    """The text of each note, by its path within the folder. Hidden files and folders are passed over."""
    if not isinstance(folder, str | os.PathLike):
        raise InputError(f"knowledge is a folder, not {type(folder).__name__}")
    if not os.path.isdir(folder):
        problem = "is a file; name the folder that holds it" if os.path.exists(folder) else "does not exist"
        raise InputError(f"the knowledge folder {str(folder)[:200]!r} {problem}")
    notes, size = {}, 0
    try:
        for path in _note_paths(Path(folder)):
            if (size := size + path.stat().st_size) > MAX_KNOWLEDGE_BYTES:
                raise InputError(f"the notes in {folder} are over the limit of {MAX_KNOWLEDGE_BYTES:,} bytes")
            notes[path.relative_to(folder).as_posix()] = _read(path)
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None
    if not any(text.strip() for text in notes.values()):
        kinds = ", ".join(_EXTENSIONS)
        raise InputError(f"the knowledge folder {folder} is empty: it has no {kinds} file with any text")
    return dict(sorted(notes.items()))


def _note_paths(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name.startswith((".", "~$")):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from _note_paths(path)
        elif path.suffix.lower() in _EXTENSIONS and (path.is_file() or not path.exists()):
            yield path


def _read(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"cannot decode the note {path}: {error}; save it as UTF-8") from None
    if "\0" in text:
        raise InputError(f"cannot decode the note {path}: it has NUL bytes; save it as UTF-8")
    return text


def cut(source: str, text: str) -> Iterator[NotePassage]:
    """A passage is a paragraph, list, table or code block, with any line that leads into it."""
    name = source.rpartition("/")[2].rpartition(".")[0]
    lines = _FRONT_MATTER.sub("", text).split("\n")
    headings: dict[str, str] = {}
    stretches: list[tuple[str, int, int]] = []
    leads_in = False
    tokens = _BLOCKS.parse("\n".join(lines))
    for index, token in enumerate(tokens):
        if token.level or not token.map or token.type == "hr":
            continue
        start, end = token.map
        if token.type == "heading_open":
            headings = {tag: h for tag, h in headings.items() if tag < token.tag}
            headings[token.tag] = tokens[index + 1].content
            leads_in = False
            continue
        if leads_in:
            stretches[-1] = (*stretches[-1][:2], end)
        else:
            stretches.append(("\n".join([name, *headings.values()]), start, end))
        leads_in = token.type == "paragraph_open" and _leads_in(lines[start:end])
    if not stretches:  # A note of nothing but headings.
        stretches.append((name, 0, len(lines)))
    for heading, start, end in stretches:
        for piece in _PIECE.findall("\n".join(lines[start:end])):
            yield NotePassage(source, heading, piece.rstrip())


def _leads_in(lines: list[str]) -> bool:
    """Whether a paragraph ends in a colon, or is a short question, or a title with no heading marks."""
    last = lines[-1].rstrip(" \t*_")
    is_title = len(lines) == 1 and len(last.split()) <= 6 and last[-1:].isalpha() and ":" not in last
    return last.endswith(":") or (last.endswith("?") and sum(map(len, lines)) < _LEAD_IN_CHARS) or is_title
