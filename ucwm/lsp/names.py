"""The names that a file can use: what each means, and where it is defined."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from ucwm.authoring.bench import Workbench
from ucwm.authoring.pack import Pack
from ucwm.authoring.text_pack import TextPack
from ucwm.datalog.syntax import ENTRY, Script
from ucwm.diagnostics import Place, Source
from ucwm.lsp.cursor import Cursor, heads
from ucwm.lsp.desk import rule_in
from ucwm.rules.pairs import LIBRARY, RulePair
from ucwm.rules.patterns.pieces import LONGEST, MATCH
from ucwm.rules.text_rules import TextRulebook
from ucwm.text.keyword_files import class_place
from ucwm.text.relations import KEYWORD_RELATIONS

_PATTERNS = {
    MATCH: "Every match of the pattern. Its captures follow `to`.",
    LONGEST: "The matches of the pattern that lie inside no longer one. Its captures follow `to`.",
}
_WORDS_SHOWN = 12


class Name(NamedTuple):
    name: str
    kind: Literal["relation", "class", "rule"]
    written: str
    """As in `keyword[class, from, to]`."""
    meaning: str
    place: Place | None = None
    is_public: bool = True


def completions(bench: Workbench, cursor: Cursor) -> list[Name]:
    """Without their places, each of which holds a whole file."""
    return [name._replace(place=None) for name in _names(bench, cursor).values() if name.is_public]


def named(bench: Workbench, cursor: Cursor) -> Name | None:
    """What the word under the cursor names. A class comes with some of its words."""
    text, word = cursor.word.source.text, cursor.word
    if cursor.wants == "relation" and not text[word.end :].lstrip().startswith("["):
        return None  # It is a variable.
    name, rulebook = _names(bench, cursor).get(word.text), _pack(bench, word.source).rulebook
    if name and name.kind == "class" and isinstance(rulebook, TextRulebook):
        words = rulebook.keywords.samples(name.name, _WORDS_SHOWN, rulebook.language)
        return name._replace(meaning=f"{name.meaning}\n\n{', '.join(words)}".strip())
    return name


def _names(bench: Workbench, cursor: Cursor) -> dict[str, Name]:
    pack = _pack(bench, cursor.word.source)
    if cursor.wants == "class" or cursor.relation in KEYWORD_RELATIONS:
        found = _classes(pack)
    elif cursor.wants == "key":
        found = _rules(pack, cursor.relation)
    else:
        found = _relations(bench, pack, cursor)
    return {each.name: each for each in found}


def _pack(bench: Workbench, source: Source) -> Pack:
    return bench.packs.get(Path(source.path).parent.name.lower()) or bench.packs[LIBRARY]


def _classes(pack: Pack) -> Iterator[Name]:
    if isinstance(pack.rulebook, TextRulebook):
        offered = set(pack.rulebook.keywords.offered())
        for name, each in pack.rulebook.keywords.classes.items():
            yield Name(name, "class", f"@{name}", each.doc, class_place(each.source, name), name in offered)


def _rules(pack: Pack, relation: str) -> Iterator[Name]:
    """Those that the first column of a relation such as `signal` can name."""
    if isinstance(pack, TextPack) and (offer := pack.linker.offers.get(relation)) and not offer.only:
        for name, pair in pack.linker.pairs[offer.signature.pack].items():
            yield Name(name, "rule", name, pair.translation.summary, _head(pair, ENTRY))


def _relations(bench: Workbench, pack: Pack, cursor: Cursor) -> Iterator[Name]:
    """A later one shadows an earlier one."""
    rulebook, source = pack.rulebook, cursor.word.source
    for name, meaning in _PATTERNS.items() if rulebook.reads_text and cursor.wants == "relation" else ():
        yield _relation(name, ("'pattern'", "from", "to"), meaning)
    for name, linked in ({name: name for name in rulebook.inputs} | dict(rulebook.own_inputs)).items():
        fact = rulebook.inputs[linked]
        is_public = name.isidentifier() and not rulebook.is_private(linked, None)
        yield _relation(name, fact.columns, re.sub(r"\{(\w+)\}", r"`\1`", fact.meaning), None, is_public)
    found = rule_in(bench, Path(source.path))
    reader = found.whole if found else RulePair("", pack.name, "", Script(source, {}), source, False)
    columns = rulebook.relations(reader, {})
    for name, (library, *_) in rulebook.libraries(reader).items():
        meaning = rulebook.sentence(library.linked(name)) or ""
        yield _relation(name, columns[name], meaning, _head(library, name), name in library.exports)
    for name, (signature, offered, only) in pack.linker.offers.items() if isinstance(pack, TextPack) else ():
        meaning = (
            only.translation.summary if only else f"What the {signature.noun} in its first column found."
        )
        yield _relation(name, offered, meaning, _head(only, ENTRY) if only else None)
    own = {name: (_head(reader, name), list(columns[name])) for name in reader.script.rules if name != ENTRY}
    for name, (place, written) in (own if found else heads(source)).items():
        yield _relation(name, written, rulebook.sentence(reader.linked(name)) or "", place)


def _relation(
    name: str, columns: Sequence[str], meaning: str, place: Place | None = None, is_public: bool = True
) -> Name:
    return Name(name, "relation", f"{name}[{', '.join(columns)}]", meaning, place, is_public)


def _head(pair: RulePair, rule: str) -> Place:
    clauses = pair.script.rules.get(rule)
    return clauses[0].head_place if clauses else Place(pair.script.source)
