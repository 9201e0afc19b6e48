"""Reading the terms of an OBO ontology: the ids, `name` and `def` of each `[Term]` stanza."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ucwm.claims.entities import ImportedTerm
from ucwm.claims.envelope import LedgerError, step
from ucwm.claims.names import is_curie

_STANZA = re.compile(r"\[\s*(\w+)\s*\]\s*(?:!.*)?")
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"')
# A value ends where a comment or its modifiers start: `name: cell {source="x"} ! a comment`.
_TRAILER = re.compile(r"(?:^|\s)(?:!|\{[^{}=]*+=[^{}]*+\}\s*+(?:!|$))")
_AFTER_ID = re.compile(r"(?<!\\)[!{]")
_ESCAPES = {"n": "\n", "t": "\t", "W": " "}

_Tags = defaultdict[str, list[str]]


@dataclass
class Vocabulary:
    terms: dict[str, ImportedTerm] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    """The term that each `alt_id` stands for."""
    obsolete: dict[str, list[str]] = field(default_factory=dict)
    """What replaces each obsolete term."""
    skipped: list[str] = field(default_factory=list)
    """A note on each stanza that was passed over."""

    def under_every_id(self) -> list[ImportedTerm]:
        others = {alias: curie for alias, curie in self.aliases.items() if alias not in self.terms}
        copies = (self.terms[curie].model_copy(update={"curie": alias}) for alias, curie in others.items())
        return [*self.terms.values(), *copies]


def read_obo(path: Path) -> Vocabulary:
    found = Vocabulary()
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for line, tags in _term_stanzas(lines, path):
                curie = _id("".join(tags["id"]))
                if is_curie(curie):
                    _add(found, curie, tags, path.name)
                else:
                    problem = f"its id {curie!r:.200} is not a CURIE" if curie else "it has no id"
                    found.skipped.append(f"{path.name}:{line}: a term was not imported, because {problem}")
    except (OSError, UnicodeError) as error:
        raise _unusable(f"cannot read {path}: {error}") from None
    if not found.terms:
        raise _unusable(found.skipped[0] if found.skipped else f"{path} has no [Term] stanza")
    return found


def _add(found: Vocabulary, curie: str, tags: _Tags, source: str) -> None:
    label, definition = _value("".join(tags["name"][:1])), _value("".join(tags["def"][:1]), quoted=True)
    if earlier := found.terms.get(curie):  # The format lets a later stanza add to an earlier one.
        label, definition = label or earlier.label or "", definition or earlier.definition or ""
    found.terms[curie] = ImportedTerm(
        curie=curie, label=label or None, definition=definition or None, source=source
    )
    found.aliases.update(dict.fromkeys(filter(is_curie, map(_id, tags["alt_id"])), curie))
    if any(_id(value).lower() == "true" for value in tags["is_obsolete"]):
        found.obsolete[curie] = list(map(_id, tags["replaced_by"]))


def _term_stanzas(lines: Iterable[str], path: Path) -> Iterator[tuple[int, _Tags]]:
    start = 0
    tags: _Tags | None = None
    for number, line in _joined(lines):
        if stanza := _STANZA.fullmatch(line.strip()):
            if tags is not None:
                yield start, tags
            start, tags = number, defaultdict(list) if stanza[1].lower() == "term" else None
        elif tags is not None:
            tag, _, value = line.partition(":")
            if (tag := tag.strip().lower()) == "id" and tag in tags:
                raise _unusable(f"{path}:{number}: a second id in one stanza; is a [Term] line missing?")
            tags[tag].append(value.strip())
    if tags is not None:
        yield start, tags


def _joined(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """A line that ends in an unescaped backslash goes on in the next, unless it is a comment."""
    parts: list[str] = []
    for number, line in enumerate([*lines, ""], 1):
        text = line.rstrip()
        is_comment = not parts and text.lstrip().startswith("!")
        if (len(text) - len(text.rstrip("\\"))) % 2 and not is_comment:
            parts.append(text[:-1])
        else:
            yield number - len(parts), "".join([*parts, text])
            parts = []


def _id(written: str) -> str:
    return _value(_AFTER_ID.split(written, maxsplit=1)[0])


def _value(written: str, quoted: bool = False) -> str:
    found = _QUOTED.match(written) if quoted else None
    bare = found[1] if found else _TRAILER.split(written, maxsplit=1)[0].strip()
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), bare)


def _unusable(message: str) -> LedgerError:
    return LedgerError("usage", message, step("import obo FILE", "Give an OBO file, saved as UTF-8."))
