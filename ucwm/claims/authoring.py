"""The claim rules, as `ucwm rules` sees them.

An example is a fenced `dont` block in a translation. It runs in this process, on a ledger of its own, with the
configuration of the last `toml` block above it. In both, `CLAIM1` and `TERM1` stand for the ids of its first
claim and term. A command ends in `# warns` or `# refused` if the rule objects to it; any other must succeed.
"""

import re
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click

from ucwm.authoring.coverage import clauses_reached
from ucwm.authoring.pack import Pack, Trial
from ucwm.authoring.scaffolding import Sketch, filled
from ucwm.claims import Envelope, Ledger
from ucwm.claims.catalogue import Catalogue, Finding, Question
from ucwm.claims.commands import verbs
from ucwm.claims.invocation import Invocation, run
from ucwm.claims.names import ENTITY_KINDS
from ucwm.claims.project import PACK, Project
from ucwm.claims.remedies import HOW_TO
from ucwm.claims.session import Session
from ucwm.datalog.database import Database
from ucwm.datalog.program import Input, Program
from ucwm.datalog.writer import plain_script
from ucwm.diagnostics import Diagnostic, Place, Source
from ucwm.rules.folders import DATALOG, ENGLISH, RuleFolder
from ucwm.rules.pairs import RulePair

_BLOCK = re.compile(r"^```[ \t]*(dont|toml)[ \t]*\n(.*?)^```", re.MULTILINE | re.DOTALL | re.IGNORECASE)
_COMMAND = re.compile(r"^[ \t]*([^\s#].*)", re.MULTILINE)
_PARTS = re.compile(r"(?:\$ +)?(?:ucwm +)?(?:dont +)?(.*?)(?: #\s*(warns|refused)\s*)?", re.IGNORECASE)
_AUTHOR = "human:example"
_PASSES = "passes"
_PROBE = """```dont
define ex:Probe --doc 'A term.' --label probe
conclude 'An ex:Probe holds.' --atom 'It holds today.'
atom dismiss CLAIM1 0 --evidence https://example.org/log
trust CLAIM1 --reason 'The log is from another day.'
```"""


class _Example(NamedTuple):
    place: Place
    config: str
    commands: list[Place]


class ClaimPack(Pack):
    name = PACK
    few_rows = ("target", "command", "setting", "author_source")

    def __init__(self, layers: Sequence[RuleFolder], language: str | None) -> None:
        self._layers = layers
        catalogue = Catalogue(layers)
        self.rulebook, self.program = catalogue.rulebook, catalogue.program
        self._catalogue = catalogue

    @property
    def pairs(self) -> list[RulePair]:
        return list(self._catalogue.rules.values())

    def drift(self, pair: RulePair) -> Iterator[Diagnostic]:
        if pair.english.text.strip() and HOW_TO not in pair.translation.sections:
            message, advice = (
                "the translation does not say how to satisfy the rule",
                "add `## How to satisfy it`",
            )
            yield Diagnostic("drift", message, Place(pair.english), advice, "warning")
        for example in pair.translation.examples:
            advice = "write `ucwm dont` commands in a block that opens with ```dont"
            yield Diagnostic("example", "a claim rule's examples are commands", example.place, advice)

    @classmethod
    def examples(cls, english: Source) -> list[tuple[str, str, Place]]:
        blocks = (each for each in _examples(english) if each.commands)
        return [
            *super().examples(english),
            *(("dont", each.commands[-1].text, each.place) for each in blocks),
        ]

    def trials(self, pair: RulePair) -> Iterator[Trial]:
        return (self._run(pair, example) for example in _examples(pair.english))

    def probe(self, pair: RulePair) -> None:
        super().probe(pair)
        self._run(pair, next(_examples(Source("<probe>", _PROBE))), to_the_end=True)

    def script(self, pair: RulePair, text: str | None) -> str:
        """With the ledger's relations as empty tables, to be filled in by hand."""
        inputs = {name: Input(name, each.columns) for name, each in self.program.inputs.items()}
        return "".join(piece for piece, _ in plain_script(Program(inputs, self.program.rules), pair.linked()))

    @classmethod
    def scaffold(cls, name: str, pack: str, sketch: Sketch | None = None) -> dict[str, str]:
        return filled(Path(__file__).with_name("scaffold"), pack, name)

    def _run(self, pair: RulePair, example: _Example, to_the_end: bool = False) -> Trial:
        trial = Trial(example.place)
        rules = self._catalogue.rule_set(pair.name)
        plain = rules.only(pair.name, optimise=False)

        class Observed(Session):
            def ask(self, question: Question, database: Database, names: Sequence[str] = ()) -> list[Finding]:
                given = question, database
                trial.reached |= clauses_reached(rules.account(rules.read([given])).derivations)
                trial.hold_to(plain.run_many([given])[0], alone=rules.run(given))
                return super().ask(question, database, names)

        class Scratch(Ledger):
            _session_type = Observed

        with tempfile.TemporaryDirectory() as folder:
            # Only this rule joins the shipped ones, so that no other can get in the way of its examples.
            layers = [self._layers[0], *([] if pair.shipped else [_alone(pair)])]

            def ledger(author: str | None, rules: object) -> Ledger:
                return Scratch(folder, author=author or _AUTHOR, rules=layers)

            Ledger(folder).init()
            ids: dict[str, list[str]] = {kind: [] for kind in ENTITY_KINDS}
            for command in example.commands:
                Project.at(folder).config.write_text(_with_ids(example.config, ids), encoding="utf-8")
                failure = _try(pair.name, _with_ids(command.text, ids), Invocation(ledger), ids)
                if failure and not to_the_end and not trial.failure:
                    trial.place, trial.failure = command, failure
                    break
        return trial


def _try(rule: str, command: str, invocation: Invocation, ids: dict[str, list[str]]) -> str | None:
    """What went otherwise than `command` says. `ids` gains any entity that it makes."""
    parts = _PARTS.fullmatch(command)
    assert parts
    expected = (parts[2] or _PASSES).lower()
    try:
        outcome = run(verbs, shlex.split(parts[1]), invocation)
    except (ValueError, click.exceptions.Exit) as error:
        return f"this command cannot be run: {error}"
    if isinstance(outcome, Envelope):
        if outcome.kind in ids and outcome.data["id"] not in ids[outcome.kind]:
            ids[outcome.kind].append(outcome.data["id"])
        came = "warns" if any(warning["rule_name"] == rule for warning in outcome.warnings) else _PASSES
    elif outcome.rule_name == rule:
        came = "refused"
    else:
        return f"the command failed with `{outcome.code}`: {outcome.message}"
    words = {_PASSES: "pass it", "warns": "warn", "refused": "refuse it"}
    return None if came == expected else f"expected {rule} to {words[expected]}, and not to {words[came]}"


def _with_ids(text: str, ids: dict[str, list[str]]) -> str:
    """An entity that is yet to be made has an id that names nothing."""

    def id_of(placeholder: re.Match[str]) -> str:
        kind, number = placeholder[1].lower(), int(placeholder[2])
        return ids[kind][number - 1] if number <= len(ids[kind]) else f"{kind}:{placeholder[0]}"

    return re.sub(r"\b(CLAIM|TERM)([1-9]\d{0,5})\b", id_of, text)


def _examples(translation: Source) -> Iterator[_Example]:
    config = ""
    for block in _BLOCK.finditer(translation.text):
        if block[1].lower() == "toml":
            config = block[2]
        else:
            lines = _COMMAND.finditer(translation.text, *block.span(2))
            commands = [Place(translation, *line.span(1)) for line in lines]
            yield _Example(Place(translation, *block.span()), config, commands)


def _alone(pair: RulePair) -> RuleFolder:
    files = {
        f"{DATALOG}/{PACK}/{pair.name}.cozo": pair.script.source,
        f"{ENGLISH}/{PACK}/{pair.name}.md": pair.english,
    }
    return RuleFolder(files)
