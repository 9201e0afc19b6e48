"""What the MCP tools do. It runs only inside a limited worker, which is why it does not import the SDK."""

import contextlib
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import click

from ucwm.claims import Ledger, LedgerError
from ucwm.claims.commands import verbs
from ucwm.claims.invocation import Invocation, run
from ucwm.engine import Engine
from ucwm.explaining.shortening import folded
from ucwm.jobs.job import TextJob
from ucwm.jobs.runtime import runtime_of
from ucwm.rules.folders import RuleFolder

Json: TypeAlias = dict[str, Any]
Layers: TypeAlias = Sequence[RuleFolder]

_READ_FILES = {"import_terms", "restore", "rules_add"}


class Desk:
    """The server's rules, and those rules under the latest draft."""

    def __init__(self, layers: Layers, language: str | None, ledger: Path | None, author: str) -> None:
        self._layers, self._language, self._ledger, self._author = layers, language, ledger, author
        self._base = self._drafted = Engine(layers, language)
        self._draft: Layers = ()

    def names(self) -> Json:
        engine = self._base
        return {
            "gates": engine.gate_ids,
            "extractors": engine.extractor_ids,
            "classifiers": engine.classifier_ids,
        }

    def rule(self, name: str) -> Json:
        (pair,) = runtime_of(self._base).rule(name).pairs.values()
        return {"pack": pair.pack, "datalog": pair.script.source.text, "translation": pair.english.text}

    def run(self, draft: Layers, job: TextJob[Any], item: Json) -> Json:
        return job.for_agent(job.run(runtime_of(self._engine(draft)), **item))

    def explain(self, draft: Layers, text: str, name: str, full: bool, options: Json) -> Json:
        why = self._engine(draft).explain(name, text, **options)
        if not full:
            return {"brief": why.brief}
        changes = [each.model_dump() for each in why.changes]
        return {"brief": why.brief, "changes": changes, "steps": str(folded(why.tree))}

    def facts(self, draft: Layers, text: str) -> Json:
        return {name: rows for name, rows in self._engine(draft).facts(text, private=False).items() if rows}

    def claims(self, arguments: Sequence[str]) -> Json:
        """One command's envelope. Whoever starts the server chooses the author, the rules and the files."""

        def ledger(author: str | None, rules: Sequence[Path]) -> Ledger:
            if author is not None or rules or invocation.verb in _READ_FILES:
                message = "--author, --rules and the commands that read a file are for the command line alone"
                raise LedgerError("usage", message)
            return Ledger(self._ledger, author=self._author, rules=self._layers)

        invocation = Invocation(ledger)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            try:
                return run(verbs, arguments or ["--help"], invocation).to_json()
            except click.exceptions.Exit:
                return {"ok": True, "help": printed.getvalue()}

    def _engine(self, draft: Layers) -> Engine:
        if not draft:
            return self._base
        if draft != self._draft:
            self._drafted, self._draft = Engine([*self._layers, *draft], self._language), draft
        return self._drafted
