"""`ucwm screen` and `ucwm route`: the ordered table, with the shipped rules or without."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from rich.table import Table

from ucwm.batch.tasks import Task, parse_json
from ucwm.cli import options
from ucwm.cli.corpus import Corpus, batch_option, corpus_options
from ucwm.cli.output import plain, print_explanation, print_json, show
from ucwm.diagnostics import printable
from ucwm.errors import InputError
from ucwm.screening import Audit, Router, Screener, Screening
from ucwm.screening.job import ScreenJob
from ucwm.screening.results import ERROR

_COLOURS = {"BLOCK": "bold red", "ANSWER": "bold yellow", "FORWARD": "bold green"}
_PATH = click.Path(path_type=Path)


def _meta(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict[str, list[Any]]:
    meta: dict[str, list[Any]] = {}
    for key, equals, value in (pair.partition("=") for pair in pairs):
        if not key or not equals:
            raise click.BadParameter("write KEY=VALUE")
        try:
            parsed = json.loads(value, parse_constant=str)
        except (ValueError, RecursionError):
            parsed = value
        meta.setdefault(key, []).extend(parsed if isinstance(parsed, list) else [parsed])
    return meta


@dataclass(frozen=True)
class _Asking:
    """The options that both commands have."""

    text: str | None
    file: Path | None
    chat: bool
    history: Path | None
    meta: dict[str, list[Any]]
    facts: dict[str, Any]
    explain: bool
    full: bool
    changes: bool
    audit: bool
    knowledge: Path | None
    disable: list[str] | None
    report_only: list[str] | None
    replies: Path | None
    corpus: Corpus
    loading: options.Loading
    as_json: bool

    def answer(self, kind: type[Screener], **own: Any) -> None:
        def build() -> Screener:
            return kind(
                rules=self.loading.folders,
                knowledge=self.knowledge,
                disable=self.disable or (),
                report_only=self.report_only or (),
                replies=self.replies,
                tables=self.loading.tables,
                language=self.loading.language,
                **own,
            )

        if self.corpus.is_given(self.text, self.file, self.chat, self.history, self.explain, self.audit):
            task = lambda: Task(ScreenJob(), build(), meta=self.meta, facts=self.facts)  # noqa: E731
            return self.corpus.run(task, self.as_json, fate=", and were blocked")
        if self.audit and (self.explain or self.history or self.meta or self.chat):
            raise click.UsageError("--audit does not go with --explain, --history, --meta or --chat")
        encoding = self.corpus.reading.encoding
        text = options.read_text(self.text, self.file, encoding)
        turns = self.history and parse_json(
            options.read_text(None, self.history, encoding), str(self.history)
        )
        asked: tuple[Any, Any, Any] = (parse_json(text, "the chat") if self.chat else text), turns, self.meta
        if self.chat and not isinstance(asked[0], list):
            raise InputError("the chat must be a JSON list of messages")
        screener = build()
        why = (
            screener.explain(*asked, facts=self.facts) if self.explain or self.full or self.changes else None
        )
        result = (
            screener.audit(text)
            if self.audit
            else why.result
            if why
            else screener.screen(*asked, facts=self.facts)
        )
        if why:
            print_explanation(why, self.as_json, self.full, self.changes)
        elif self.as_json:
            print_json(result.model_dump())
        else:
            _show(result)
        if isinstance(result, Screening) and result.category == ERROR and not result.rule:
            raise InputError(result.reason)
        sys.exit(0 if result else 1)


def _asking_options(command: Callable[..., None]) -> Callable[..., None]:
    shared = [
        click.argument("text", required=False),
        options.file_option,
        click.option("--chat", is_flag=True, help="The text is a JSON list of messages."),
        click.option("--history", metavar="FILE", type=_PATH, help="Earlier turns, as a JSON list."),
        click.option(
            "--meta",
            multiple=True,
            metavar="KEY=VALUE",
            callback=_meta,
            help="A fact for routes. Repeatable.",
        ),
        options.facts_option,
        click.option(
            "--explain", is_flag=True, help="Show the proof, and why each earlier rule did not decide."
        ),
        click.option(
            "--audit", is_flag=True, help="Check TEXT as a reply. The exit status is 1 if it fails."
        ),
        click.option("--knowledge", metavar="DIR", type=_PATH, help="A folder of notes to answer from."),
        options.names_option(
            "--disable", help="Switch off this rule, or the reply to self-harm. Repeatable."
        ),
        options.names_option(
            "--report-only", help="Let this rule show in the result, and not decide. Repeatable."
        ),
        click.option("--replies", metavar="FILE", type=_PATH, help="A TOML file of your own replies."),
        options.explanation_options,
        batch_option,
        corpus_options,
        options.loading_options,
        options.json_option,
    ]
    return options.gathered(command, "asking", _Asking, shared)


@click.command()
@_asking_options
@click.option("--no-shipped", is_flag=True, help="Switch off every shipped rule.")
def screen(asking: _Asking, no_shipped: bool) -> None:
    """Decide whether to block, answer or forward a request.

    The exit status is 0 for any decision of the rules, and 1 if screening itself failed.
    """
    asking.answer(Screener, shipped=not no_shipped)


@click.command()
@_asking_options
@options.names_option("--enable", help="Add this shipped rule, such as UG-001. Repeatable.")
def route(asking: _Asking, enable: list[str] | None) -> None:
    """As `screen`, with only your own rules. What none of them decides is forwarded."""
    asking.answer(Router, enable=enable or ())


def _show(result: Audit | Screening) -> None:
    fields = {
        name: getattr(result, name, None) for name in ("rule", "category", "severity", "target", "source")
    }
    fields["reported"] = ", ".join(getattr(result, "reported", ()))
    fields["reason"] = result.reason
    fields["evidence"] = ", ".join(f"“{span.text[:60]}”" for span in result.evidence_spans[:10])
    table = Table.grid(padding=(0, 2))
    decision = result.decision + " (final)" * getattr(result, "final", False)
    table.add_row(plain("decision", "dim"), plain(decision, _COLOURS[result.decision]))
    for name, value in fields.items():
        if value:
            table.add_row(plain(name, "dim"), plain(str(value)))
    show(table)
    if isinstance(result, Screening) and result.reply:
        click.echo(printable(f"\n{result.reply}"))
