"""Cues that are no words of the table, but clauses of the extractor: shapes, classes, typed values and the intent."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ucwm.authoring.scaffolding import quoted
from ucwm.engine import Engine
from ucwm.errors import UcwmError
from ucwm.jobs.runtime import runtime_of
from ucwm.learning.material import Row
from ucwm.learning.rule import LearntRule
from ucwm.rules.documents import Document
from ucwm.rules.folders import KEYWORDS
from ucwm.rules.positions import Words
from ucwm.rules.ruleset import Rows
from ucwm.rules.streams import batches
from ucwm.rules.text_ruleset import OneFile

FOUND = "found"
ENDING = "*"
_CLASSES = (
    "function_word", "punctuation", "determiner", "preposition", "pronoun", "conjunction", "verb", "graded_adjective",
    "known_name", "given_name", "place_name", "title", "person_noun", "place_noun", "location_word", "weekday",
    "month", "time_expression", "ordinal", "unit", "currency",
)  # fmt: skip
_VALUES = (
    "date", "time", "datetime", "period", "duration", "money", "percent", "measure", "email", "url", "phone", "person",
    "address",
)  # fmt: skip
_SAMPLE = 500
_LEAST_SHARE_OF_A_LABEL = 0.3


class Kind(NamedTuple):
    cue: str
    """Or how its cues begin, if it has many."""
    body: str
    sentence: str
    is_own: bool = False
    """Whether it comes from the folder. Only so many of the others are kept, since each takes time."""


def _kind(name: str, conditions: str, sentence: str, is_own: bool = False) -> Kind:
    return Kind(f"<{name}>", f"{conditions}, cue = '<{name}>'", sentence, is_own)


_SHAPES = (
    _kind("capital", "capitalized[from, to]", "A word with a capital first letter."),
    _kind("digits", "number[from, to]", "A numeral."),
    _kind("number", "value[from, to, _]", "A number, in digits or words."),
    _kind("unknown word", "unknown_word[from, to]", "A word that is not a common one."),
    _kind("listed name", "dictionary_name[from, to]", "A word that the dictionary lists as a name."),
    _kind("inflected", "inflected[from, to]", "A word that differs from its lemma."),
    _kind("no space", "glued[from], to = from + 1", "A token with no space before it."),
    _kind("first word", "first_word[from], to = from + 1", "The first word of a sentence."),
    _kind("last token", "sentence[_, to], from = to - 1", "The last token of a sentence."),
    Kind(
        ENDING,
        "word[text, from, to], length(text) > 4,\n"
        f"    cue = '{ENDING}' ++ slice_string(text, max(length(text) - 3, 0), length(text))",
        "The last three letters of a word of five or more.",
    ),
)


def is_kind(cue: str) -> bool:
    return bool(re.fullmatch(rf"<.+>|{re.escape(ENDING)}\S{{3}}", cue, re.DOTALL))


def possible_kinds(engine: Engine, rows: Sequence[Row], classifier: str | None) -> list[Kind]:
    rulebook = runtime_of(engine).rulebook
    classes = rulebook.keywords.classes
    own = [name for name in classes if not name.endswith("_cue") and name not in rulebook.shipped_classes]
    kinds = [*_SHAPES, *_typed_values(engine, rows)]
    for name in dict.fromkeys([*filter(classes.__contains__, _CLASSES), *filter(str.isidentifier, own)]):
        sentence = f"An entry of the keyword class {name.replace('_', ' ')}."
        kinds.append(_kind(f"@{name}", f"keyword['{name}', from, to]", sentence, name in own))
    if classifier:
        body = f"classified['{classifier}', label, _], sentence[from, to], cue = '<intent ' ++ label ++ '>'"
        kinds.append(
            Kind("<intent ", body, f"A sentence of a text to which {classifier} gives a label.", True)
        )
    return kinds


def template_values(kinds: Iterable[Kind]) -> dict[str, str]:
    kinds = list(kinds)
    return {
        "kinds": "\n".join(f"{FOUND}[cue, from, to] := {each.body};" for each in kinds),
        "kind_sentences": "\n".join(f"  {number}. {each.sentence}" for number, each in enumerate(kinds, 2)),
    }


def table_classes(rule: LearntRule, rows: Sequence[Row]) -> str:
    """A keyword class for each column of the folder's tables that has some slot's words, and no class yet."""
    own, slots = rule.draft.own, {row.text[a:b].casefold() for row in rows for a, b, _ in row.slots}
    tables = (tomllib.loads(each.text) for path, each in own.files.items() if path.startswith(KEYWORDS))
    read = {(each.get("table"), each.get("column")) for classes in tables for each in classes.values()}
    lines = []
    for name, table in sorted(own.tables.items()):
        for at, column in enumerate(table.columns):
            cells = (row[at].casefold() for row in table.rows if isinstance(row[at], str))
            if not name.endswith("_cues") and (name, column) not in read and slots.intersection(cells):
                title = re.sub(r"\W", "_", f"{rule.stem}_{name}_{column}")
                lines += ["", f"[{quoted(title)}]", f"table = {quoted(name)}", f"column = {quoted(column)}"]
    return "".join(f"{line}\n" for line in lines)


def found_kinds(engine: Engine, name: str, texts: Sequence[str]) -> Iterator[tuple[str, int, int, int]]:
    """Each cue that the extractor's own clauses find, with its text's index and its positions."""
    linker = runtime_of(engine).linker
    pair = linker.pairs["extract"][name]
    if FOUND not in pair.script.rules:
        return
    probe = _Probe(linker, pair, [FOUND])
    results = (each for batch in batches(texts) for each in probe.run_many([*map(Document, batch)]))
    for text, rows in enumerate(results):
        if isinstance(rows, UcwmError):
            raise rows
        yield from ((cue, text, start, end) for cue, start, end in rows if isinstance(cue, str))


class _Probe(OneFile[Sequence[Sequence[Any]]]):
    def decode(self, rows: Rows, given: Document, words: Words) -> Sequence[Sequence[Any]]:
        return rows[FOUND]


def _typed_values(engine: Engine, rows: Sequence[Row]) -> Iterator[Kind]:
    """The extractors whose records overlap many of one label's slots. Each is slow, so it must earn its place."""
    sample = rows[:: max(len(rows) // _SAMPLE, 1)]
    names = [each for each in _VALUES if each in engine.extractor_ids]
    sizes, hits = Counter(slot.label for row in sample for slot in row.slots), Counter[tuple[str, str]]()
    found = engine.extract_many([row.text for row in sample], names, errors="return")
    for row, records in zip(sample, found, strict=True):
        for start, end, label in row.slots if isinstance(records, list) else ():
            shared = ((each.kind, min(end, each.span.end) - max(start, each.span.start)) for each in records)
            hits.update({(kind, label) for kind, size in shared if 2 * size > end - start})
    for name in names:
        if any(hits[name, label] >= max(2, _LEAST_SHARE_OF_A_LABEL * size) for label, size in sizes.items()):
            yield _kind(name, f"found_{name}[_, from, to]", f"What the extractor {name} finds.")
