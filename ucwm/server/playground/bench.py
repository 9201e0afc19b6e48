"""Some drafts, linked with the server's rules: checking one, and telling what it harms."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, cast

from ucwm.authoring.bench import RuleKey
from ucwm.authoring.text_pack import TextPack
from ucwm.datalog.lints import unbounded_recursions
from ucwm.datalog.syntax import ENTRY
from ucwm.diagnostics import Diagnostic, Place
from ucwm.errors import InputError, UcwmError
from ucwm.explaining.steps import quote
from ucwm.rules.pairs import ENGINE, LIBRARY, RulePair
from ucwm.rules.translation import Example
from ucwm.server.playground.bodies import PACKS, Draft, RuleName
from ucwm.server.playground.download import folder
from ucwm.server.playground.drafts import DRAFTED, layers_with, paths_of
from ucwm.server.playground.needs import Needs
from ucwm.server.service import Service
from ucwm.text.keyword_files import class_place
from ucwm.workbench import workbench


class Suspect(NamedTuple):
    """A draft that may be why a limit was passed."""

    name: str
    place: Place
    drafts: list[Draft]
    """Itself, and those that it cannot run without."""


class Bench:
    def __init__(self, drafts: Sequence[Draft], service: Service) -> None:
        self.drafts, self._service = drafts, service
        self._bench = workbench(layers_with(drafts, service), service.language, [*PACKS, LIBRARY])
        self._packs = cast(dict[str, TextPack[Any]], self._bench.packs)
        self._needs = {name: Needs(pack.linker) for name, pack in self._packs.items()}

    def check(self, draft: Draft) -> tuple[list[Diagnostic], int]:
        """What `ucwm rules check` and `ucwm rules test` say of it, and how many examples it has."""
        self._bench.verify()
        found = [each for each in self._bench.load_problems() if self._is_in(draft, each.place)]
        found += self._bench.inspect(_key(draft))
        if not (report := self._bench.test(_key(draft))):
            return found, 0
        return [*found, *(problem for problem, _ in report.failures), *report.unreached], report.examples

    def harm(self, draft: Draft) -> Iterator[Diagnostic]:
        """The failing examples of the other rules that read it, or a class that it changes."""
        own = self._bench.rules[_key(draft)]
        for (pack, _), pair in self._bench.rules.items():
            if pair is own or pair.pack == ENGINE or not (place := self._read_by(pack, pair, draft)):
                continue
            for example, failure in _failures(self._packs[pack], pair):
                message = f"`{pair.name}` reads this, and fails its example {quote(example.text)}: {failure}"
                yield Diagnostic("harm", message, place, severity="warning")

    def suspects(self) -> list[Suspect]:
        """Each comes after those that it reads. Of equals, one that looks endless comes last."""
        found = []
        for draft in (each for each in self.drafts if _key(each) in self._bench.rules):
            pair, program = self._bench.rules[_key(draft)], self._packs[draft.pack].program
            places = [Place(source) for source in self._needs[draft.pack].sources(pair)]
            needed = [each for each in self.drafts if any(self._is_in(each, place) for place in places)]
            endless = next(unbounded_recursions(program, pair.linked_rules(program)), None)
            heads = (clause.head_place for clause in pair.script.rules.get(ENTRY, ()))
            place = (endless and endless.place) or next(heads, Place(pair.script.source))
            found.append(((len(needed), bool(endless)), Suspect(draft.name, place, needed)))
        return [suspect for _, suspect in sorted(found, key=lambda each: each[0])]

    def folder(self, rule: RuleName) -> dict[str, str]:
        self._bench.verify()
        return folder(self._packs[rule.pack].linker, rule)

    def _read_by(self, pack: str, reader: RulePair, draft: Draft) -> Place | None:
        """The part of the draft that `reader` reads."""
        needs = self._needs[pack]
        classes = needs.classes(reader)
        for source, changed in needs.keyword_tables.items():
            if self._is_in(draft, Place(source)) and (
                shared := [name for name in changed if name in classes]
            ):
                return class_place(source, shared[0])
        places = (Place(each.script.source) for each in needs.rules(reader))
        return next((place for place in places if self._is_in(draft, place)), None)

    def _is_in(self, draft: Draft, place: Place | None) -> bool:
        if place is None or not place.source.path.startswith(DRAFTED):
            return False
        return place.source.path.removeprefix(DRAFTED) in paths_of(draft, self._service).values()


def _failures(pack: TextPack[Any], pair: RulePair) -> Iterator[tuple[Example, str]]:
    """In one batch, and unexplained, as there may be many rules to try."""
    examples = pair.translation.examples
    with contextlib.suppress(InputError):  # An example that cannot be read is no fault of the draft.
        cases = [pack.case(example) for example in examples]
        results = pack.in_place(pair).run_many([document for _, document in cases])
        for example, (expected, _), result in zip(examples, cases, results, strict=True):
            raised = isinstance(result, UcwmError)
            if failure := "it raised" if raised else pack.compare(pair, example.section, expected, result):
                yield example, failure


def _key(draft: Draft) -> RuleKey:
    return draft.pack, f"{draft.pack}/{draft.name}"
