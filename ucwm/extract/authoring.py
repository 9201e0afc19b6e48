"""How an extractor's examples are written: `-> "words" {"field": value}; "more words"`."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ucwm.authoring.drift import check_tiers
from ucwm.authoring.scaffolding import Sketch, plain_sketch, sketched
from ucwm.authoring.text_pack import TextPack
from ucwm.diagnostics import Diagnostic
from ucwm.errors import InputError
from ucwm.extract.ruleset import SENSITIVE, VERBATIM, Extraction, Extractors, is_sensitive
from ucwm.rules.pairs import RulePair
from ucwm.rules.translation import FINDS, FINDS_NOTHING, QUOTED, unquote
from ucwm.text.spans import unspanned

_WORDS = re.compile(rf"[\s;,`]*({QUOTED})[\s`]*")
_FORM = 'write `-> "the words" {"field": value}`, with `;` between records'


class ExtractPack(TextPack[list[Extraction]]):
    name = Extractors.signature.pack
    read_by_pack = ("veto", SENSITIVE, VERBATIM)
    sections = wanted = (FINDS, FINDS_NOTHING)
    frame = "{}"

    def alone(self, pair: RulePair) -> Extractors:
        return Extractors(self.linker, [pair.name])

    def drift(self, pair: RulePair) -> Iterator[Diagnostic]:
        yield from check_tiers(pair) if pair.translation.tiers else ()
        read = {atom.relation for clause in pair.script.clauses for atom in clause.atoms}
        if SENSITIVE in pair.script.rules.keys() - read and not is_sensitive(pair):
            message = f"this does not make redaction hide `{pair.name}` by default"
            place, advice = pair.script.rules[SENSITIVE][0].place, "write `sensitive[flag] <- [[true]];`"
            yield Diagnostic("declaration", message, place, advice, "warning")
        yield from super().drift(pair)

    def compare(self, pair: RulePair, section: str, expected: str, result: list[Extraction]) -> str | None:
        found = [(each.span.text, _plain(each.fields)) for each in result]
        wanted = list(_records(expected)) if section == FINDS else []
        if section == FINDS and not wanted:
            return None if found else f"expected {pair.name} to find something, but it found nothing"
        if len(wanted) == len(found) and all(
            words == theirs
            and all(name in fields and fields[name] == value for name, value in listed.items())
            for (words, listed), (theirs, fields) in zip(wanted, found, strict=True)
        ):
            return None
        return f"expected {_written(wanted)}, but {pair.name} found {_written(found)}"

    @classmethod
    def scaffold(cls, name: str, pack: str, sketch: Sketch | None = None) -> dict[str, str]:
        sketch = sketch or plain_sketch(name, numbered=True)
        return sketched(
            Path(__file__).with_name("scaffold"),
            pack,
            name,
            sketch,
            lambda found: _written(found) if found else "",
        )


def _plain(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: unspanned(value) for name, value in fields.items()}


def _records(expected: str) -> Iterator[tuple[str, dict[str, Any]]]:
    at, expected = 0, expected.rstrip(" ;`")
    while at < len(expected):
        try:
            if not (words := _WORDS.match(expected, at)):
                raise ValueError("the words come first, in double quotes")
            fields: dict[str, Any] = {}
            at = words.end()
            if expected.startswith("{", at):
                fields, at = json.JSONDecoder().raw_decode(expected, at)
            yield unquote(words[1]), fields
        except (ValueError, RecursionError) as error:
            raise InputError(f"cannot read {expected!r}: {error}; {_FORM}") from None


def _written(records: list[tuple[str, dict[str, Any]]]) -> str:
    parts = ([words, fields] if fields else [words] for words, fields in records)
    return (
        "; ".join(" ".join(json.dumps(part, ensure_ascii=False) for part in each) for each in parts)
        or "nothing"
    )
