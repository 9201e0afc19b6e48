"""Reading the terms of an OBO ontology: `id`, `name` and `def` of each `[Term]` stanza."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ucwm.claims.entities import ImportedTerm
from ucwm.claims.envelope import LedgerError, step
from ucwm.claims.names import is_curie

_STANZA = re.compile(r"\[\s*(\w+)\s*\]\s*(?:!.*)?")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"')
# A value ends where a comment or its modifiers start: `name: cell {source="x"} ! a comment`.
_TRAILER = re.compile(r"(?:^|\s)(?:!|\{[^{}=]*+=[^{}]*+\}\s*+(?:!|$))")
_ESCAPES = {"n": "\n", "t": "\t", "W": " "}


def read_obo(path: Path) -> tuple[list[ImportedTerm], list[str]]:
    """The terms, and a note on each stanza that was passed over."""
    terms: dict[str, ImportedTerm] = {}
    notes = []
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for line, tags in _term_stanzas(lines, path):
                curie = _value(tags.get("id", ""))
                if not is_curie(curie):
                    problem = f"its id {curie!r:.200} is not a CURIE" if curie else "it has no id"
                    notes.append(f"{path.name}:{line}: a term was not imported, because {problem}")
                    continue
                label, definition = _value(tags.get("name", "")), _value(tags.get("def", ""), quoted=True)
                if earlier := terms.get(curie):  # The format lets a later stanza add to an earlier one.
                    label, definition = label or earlier.label or "", definition or earlier.definition or ""
                terms[curie] = ImportedTerm(
                    curie=curie, label=label or None, definition=definition or None, source=path.name
                )
    except (OSError, UnicodeError) as error:
        raise _unusable(f"cannot read {path}: {error}") from None
    if not terms:
        raise _unusable(notes[0] if notes else f"{path} has no [Term] stanza")
    return list(terms.values()), notes


def _term_stanzas(lines: Iterable[str], path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    start = 0
    tags: dict[str, str] | None = None
    for number, line in enumerate(lines, 1):
        if stanza := _STANZA.fullmatch(line.strip()):
            if tags is not None:
                yield start, tags
            start, tags = number, {} if stanza[1].lower() == "term" else None
        elif tags is not None:
            tag, _, value = line.partition(":")
            if (tag := tag.strip().lower()) == "id" and tag in tags:
                raise _unusable(f"{path}:{number}: a second id in one stanza; is a [Term] line missing?")
            tags.setdefault(tag, value.strip())
    if tags is not None:
        yield start, tags


def _value(written: str, quoted: bool = False) -> str:
    found = _QUOTED.match(written) if quoted else None
    bare = found[1] if found else _TRAILER.split(written, maxsplit=1)[0].strip()
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), bare)


def _unusable(message: str) -> LedgerError:
    return LedgerError("usage", message, step("import obo FILE", "Give an OBO file, saved as UTF-8."))
