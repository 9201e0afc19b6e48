"""Checking and testing rules, the same way for every pack."""

import contextlib
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeAlias, TypeVar

from ucwm.authoring.confirming import confirmed
from ucwm.authoring.coverage import ClauseKey, unreached
from ucwm.authoring.drift import check_translation
from ucwm.authoring.lints import lint
from ucwm.authoring.mutants import Mutant, mutants
from ucwm.authoring.pack import Pack
from ucwm.authoring.skeleton import completed
from ucwm.diagnostics import Diagnostic, Place
from ucwm.errors import EvaluationError, InputError, RuleError, WorkerError
from ucwm.rules.linker import unknown_rule
from ucwm.rules.pairs import ENGINE, RulePair
from ucwm.workers import LimitError

LIMIT_ADVICE = "look for a recursion that never ends, a huge range, or a join of unrelated rows"

Answer = TypeVar("Answer")
RuleKey: TypeAlias = tuple[str, str]
"""The name of a `Pack`, and the namespace of one of its rules."""


@dataclass(slots=True)
class RuleReport:
    name: str
    examples: int = 0
    failures: list[tuple[Diagnostic, str]] = field(default_factory=list)
    """Each with its explanation."""
    unreached: list[Diagnostic] = field(default_factory=list)
    unneeded: list[Diagnostic] = field(default_factory=list)

    def to_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "examples": self.examples,
            "failures": [problem.to_json() | {"explanation": why} for problem, why in self.failures],
            "unreached": [problem.to_json() for problem in self.unreached],
            "unneeded": [problem.to_json() for problem in self.unneeded],
        }


class Workbench:
    """Some packs, loaded. Its methods are the steps that `check` and `test` take in a worker."""

    def __init__(self, packs: Iterable[Pack]) -> None:
        self.packs = {pack.name: pack for pack in packs}
        self.rules = {
            (name, pair.namespace): pair for name, pack in self.packs.items() for pair in pack.pairs
        }

    def select(self, names: Collection[str], shipped: bool) -> dict[RuleKey, Place]:
        """The rules with these names. With no names, the shipped rules or else the users'."""
        chosen = {k: p for k, p in self.rules.items() if (p.name in names if names else p.shipped == shipped)}
        return {key: Place(pair.script.source) for key, pair in chosen.items()}

    def names(self) -> list[str]:
        return [pair.name for pair in self.rules.values()]

    def dormant(self) -> list[RulePair]:
        return [pair for pack in self.packs.values() for pair in pack.dormant]

    def require(self, name: str) -> None:
        """Raises `InputError` unless a rule of that name is in force."""
        if name in self.names():
            return
        if any(pair.name == name for pair in self.dormant()):
            raise InputError(f"the rule `{name}` is not in force: it has no words in this language")
        raise unknown_rule("rule", name, self.names())

    def load_problems(self) -> list[Diagnostic]:
        linked = {pack.rulebook: pack.program for pack in self.packs.values()}
        return [p for book, program in linked.items() for p in (*book.problems, *book.unstratified(program))]

    def verify(self) -> None:
        """Raises `RuleError` if the rules do not load."""
        for rulebook, program in {pack.rulebook: pack.program for pack in self.packs.values()}.items():
            rulebook.verify(program)

    def inspect(self, key: RuleKey) -> list[Diagnostic]:
        pack, pair = self.packs[key[0]], self.rules[key]
        missing = any(
            p.code == "missing-sibling" and p.place == Place(pair.script.source)
            for p in pack.rulebook.problems
        )
        found = (
            []
            if missing
            else [*(p for each in pair.files for p in check_translation(each)), *pack.drift(pair)]
        )
        if pair.pack != ENGINE and pack.rulebook.is_sound(pack.program, pair):
            few_rows = [
                *pack.few_rows,
                *(n for n in pack.rulebook.own_inputs.values() if not pack.program.inputs[n].stored),
            ]
            found += lint(pack.rulebook, pack.program, pair, pack.read_by_pack, few_rows)
        return found

    def translation(self, key: RuleKey, confirm: bool) -> tuple[RulePair, str]:
        """The rule, and its translation as confirmed, or else with blanks for what it lacks."""
        pack, pair = self.packs[key[0]], self.rules[key]
        if not (pair := pair.files[-1]).script.rules:  # It has only examples.
            return pair, pair.english.text
        return pair, confirmed(pair) if confirm else completed(pair, pack.has_tiers, pack.wanted)

    def mutants(self, key: RuleKey) -> list[Mutant]:
        return (
            []
            if self.rules[key].pack == ENGINE
            else list(mutants(self.rules[key], self.packs[key[0]].program))
        )

    def survives(self, key: RuleKey, mutant: Mutant) -> bool:
        return self.packs[key[0]].survives(self.rules[key], mutant)

    def compile(self, key: RuleKey) -> list[Diagnostic]:
        pack = self.packs[key[0]]
        return pack.rulebook.ask_cozo(pack.program, self.rules[key])

    def probe(self, key: RuleKey) -> list[Diagnostic]:
        try:
            if self.rules[key].pack != ENGINE:
                self.packs[key[0]].probe(self.rules[key])
        except EvaluationError as error:
            return [
                replace(d, place=d.place or Place(self.rules[key].script.source)) for d in error.diagnostics
            ]
        return []

    def test(self, key: RuleKey) -> RuleReport | None:
        pair = self.rules[key]
        if pair.pack == ENGINE:  # These run in every example of their pack.
            return None
        report = RuleReport(pair.name, failures=[(problem, "") for problem in pair.translation.problems])
        reached: set[ClauseKey] = set()
        try:
            for trial in self.packs[key[0]].trials(pair):
                report.examples += 1
                reached |= trial.reached
                if trial.failure:
                    report.failures.append(
                        (Diagnostic(trial.code, trial.failure, trial.place), trial.explanation)
                    )
        except EvaluationError as error:
            report.failures += [(problem, "") for problem in error.diagnostics]
            return report
        if pair.files[-1].has_examples:
            report.unreached += unreached(pair, reached, self.packs[key[0]].idle_clauses(pair))
        return report


class Bench(Protocol):
    """A `Workbench` in a worker, such as a `Pool` of them."""

    def call(self, step: Callable[..., Answer], /, *args: object) -> Answer: ...


def problems_of(error: Exception) -> list[Diagnostic]:
    """An error that kept a folder from loading, for a tool that shows only diagnostics."""
    return list(error.diagnostics) if isinstance(error, RuleError) else [Diagnostic("folder", str(error))]


def check(pool: Bench, rules: dict[RuleKey, Place], run: bool = True) -> list[Diagnostic]:
    """Every problem with `rules`, in order of place. Without `run`, those that show before a rule is run."""
    found = _load(pool, rules)
    if run and not any(problem.severity == "error" for problem in found):
        found += _each(pool, Workbench.probe, rules)
    found += _each(pool, Workbench.inspect, rules)
    return sorted(
        dict.fromkeys(found), key=lambda d: (d.place.source.path, d.place.start) if d.place else ("", 0)
    )


def test(pool: Bench, rules: dict[RuleKey, Place], mutate: bool) -> Iterator[RuleReport]:
    """Raises `RuleError` if the rules do not load."""
    if errors := [problem for problem in _load(pool, rules) if problem.severity == "error"]:
        raise RuleError(errors)
    for key, place in rules.items():
        try:
            report = pool.call(Workbench.test, key)
        except WorkerError as error:
            report = RuleReport(_name(key), failures=[(_past_limit(key, place, error), "")])
        if report:
            report.unneeded += _unneeded(pool, key) if mutate and not report.failures else ()
            yield report


def _unneeded(pool: Bench, key: RuleKey) -> Iterator[Diagnostic]:
    for mutant in pool.call(Workbench.mutants, key):
        with contextlib.suppress(WorkerError):  # Without it the rule never ends, so it is needed.
            if pool.call(Workbench.survives, key, mutant):
                advice = "add an example that comes out wrong without it, or remove it"
                yield Diagnostic("unneeded", "no example needs this", mutant.place, advice, "warning")


def _load(pool: Bench, rules: dict[RuleKey, Place]) -> list[Diagnostic]:
    return pool.call(Workbench.load_problems) + _each(pool, Workbench.compile, rules)


def _each(
    pool: Bench,
    step: Callable[[Workbench, RuleKey], list[Diagnostic]],
    rules: dict[RuleKey, Place],
) -> list[Diagnostic]:
    found = []
    for key, place in rules.items():
        try:
            found += pool.call(step, key)
        except WorkerError as error:
            found.append(_past_limit(key, place, error))
    return found


def _name(key: RuleKey) -> str:
    return key[1].partition("/")[2].partition("+")[0]


def _past_limit(key: RuleKey, place: Place, error: WorkerError) -> Diagnostic:
    message = f"`{_name(key)}`{'' if isinstance(error, LimitError) else ':'} {error}"
    return Diagnostic("limit", message, place, LIMIT_ADVICE)
