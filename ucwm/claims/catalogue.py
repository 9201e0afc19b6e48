"""The rules in force, shipped and the project's own: loading them, and asking them about some entities."""

import functools
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ucwm.claims.config import Config
from ucwm.claims.envelope import LedgerError, step
from ucwm.claims.project import PACK
from ucwm.claims.relations import INPUTS
from ucwm.claims.severities import SHIPPED
from ucwm.datalog.database import Database
from ucwm.datalog.facts import Tables
from ucwm.datalog.storage import StorageError
from ucwm.datalog.syntax import Row
from ucwm.diagnostics import Diagnostic, Place, Source, did_you_mean
from ucwm.errors import EvaluationError, RuleError
from ucwm.explaining.ruleset import Explainable
from ucwm.rules.folders import DATALOG, ENGLISH, RuleFolder
from ucwm.rules.linker import Linker
from ucwm.rules.pairs import RulePair
from ucwm.rules.positions import Words
from ucwm.rules.rulebook import Rulebook
from ucwm.rules.ruleset import Reading, Rows
from ucwm.rules.signature import Column, Gathered, Signature

_RESERVED = "reserved"

_CODES = {_RESERVED: "cannot-shadow-shipped-rule", "missing-sibling": "rule-doc-missing"}


class Finding(NamedTuple):
    rule_name: str
    entity_id: str
    detail: str


class Question(NamedTuple):
    """What the rules are told besides the ledger itself."""

    config: Config
    targets: Sequence[str]
    verb: str
    reason: str = ""

    def facts(self) -> Tables:
        targets = [(id,) for id in self.targets]
        return Tables({**self.config.facts(), "target": targets, "command": [(self.verb, self.reason)]})


class Findings(Explainable[tuple[Question, Database], list[Finding]]):
    """What some rules find about a question's targets, in the order of the rules."""

    signature = Signature(
        PACK,
        "rule",
        head=(Column("entity_id"), Column("detail")),
        gathered=(Gathered("finding", ("entity_id", "detail")),),
        standard=tuple(SHIPPED),
        inputs=tuple(INPUTS),
    )
    outputs = ("finding",)

    def read(self, given: Sequence[tuple[Question, Database]]) -> Reading[tuple[Question, Database]]:
        ((question, database),) = given
        return Reading(question.facts(), given, [Words("", ())], database)

    def decode(self, rows: Rows, given: tuple[Question, Database], words: Words) -> list[Finding]:
        targets, order = set(given[0].targets), list(self.pairs)
        found = (
            Finding(name, id, as_text(detail))
            for name, id, detail in rows["finding"]
            if isinstance(id, str) and id in targets
        )
        return sorted(found, key=lambda finding: order.index(finding.rule_name))

    def headline(self, relation: str, row: Row) -> str:
        return as_text(row[1])


class Catalogue:
    """Building one leaves what is wrong in `rulebook.problems`. `load` gives one that is fit to run."""

    def __init__(self, layers: Sequence[RuleFolder]) -> None:
        self.rulebook = rulebook = Rulebook(layers, [PACK], INPUTS)
        rulebook.problems[:0] = (problem for layer in layers[1:] for problem in _reserved_names(layer))
        linker = Linker(rulebook, [Findings.signature])
        self.rules, self.program = linker.pairs[PACK], linker.program
        self.rule_set = functools.cache(lambda *names: Findings(linker, names or None))
        """Of the named rules, or else of all."""

    def rule(self, name: str) -> RulePair:
        if name not in self.rules:
            advice = did_you_mean(name, self.rules)
            message = f"there is no rule {name!r:.200}" + (f"; {advice}" if advice else "")
            raise LedgerError("rule-not-found", message, step("rules list", "See the rules in force."))
        return self.rules[name]

    def findings(self, question: Question, database: Database, names: Iterable[str] = ()) -> list[Finding]:
        try:
            return self.rule_set(*names).run((question, database))
        except EvaluationError as error:
            if error.rule and not self.rules[error.rule].shipped:
                raise refusal(error, f"the rule `{error.rule}` failed as it ran") from None
            raise StorageError(error.diagnostics[0].message) from None


def as_text(detail: object) -> str:
    return detail if isinstance(detail, str) else json.dumps(detail, default=repr)


def load(layers: Sequence[RuleFolder]) -> Catalogue:
    """Raises `RuleError`. Rules are parsed again only when their files have changed."""
    wanted = (f"{DATALOG}/{PACK}/", f"{ENGLISH}/{PACK}/")
    files = (tuple(item for item in layer.files.items() if item[0].startswith(wanted)) for layer in layers)
    return _load(tuple(files))


@functools.lru_cache(maxsize=16)
def _load(files: tuple[tuple[tuple[str, Source], ...], ...]) -> Catalogue:
    catalogue = Catalogue([RuleFolder(dict(own), shipped=not index) for index, own in enumerate(files)])
    catalogue.rulebook.verify(catalogue.program)
    return catalogue


def refusal(error: RuleError, what: str = "the rules do not load") -> LedgerError:
    problems = error.diagnostics
    return LedgerError(
        _CODES.get(problems[0].code, "rule-compile-error"),
        f"{what}:\n\n{error}",
        {
            "command": "ucwm rules check --rules .ucwm",
            "description": "Correct or remove the rule, and check it.",
        },
        unmet_clauses=[
            {
                "clause": f"{p.place}: {p.message}" if p.place else p.message,
                "fix": p.help or "correct the rule",
            }
            for p in problems
        ],
    )


def _reserved_names(layer: RuleFolder) -> Iterator[Diagnostic]:
    """Unlike a gate, a shipped rule cannot be replaced: that would soften what must stay strict."""
    for name, source in layer.under(f"{DATALOG}/{PACK}", ".cozo").items():
        if name.lower() in SHIPPED:
            yield Diagnostic(_RESERVED, f"`{name}` is a shipped rule", Place(source), "choose another name")
