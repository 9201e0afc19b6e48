"""`ucwm find`"""

import itertools
import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from ucwm.batch.sources import Position, find_sources
from ucwm.batch.tasks import Task
from ucwm.cli import options
from ucwm.cli.corpus import PATH, Corpus, corpus_options
from ucwm.cli.output import print_json
from ucwm.diagnostics import printable
from ucwm.errors import InputError, UcwmError
from ucwm.query.finding import FindJob
from ucwm.records.finding import expand_patterns
from ucwm.rules.finder import Match
from ucwm.text.spans import unspanned

_CONTEXT = 40
"""Characters on each side of a match."""


@click.command()
@click.argument("pattern")
@click.argument("paths", nargs=-1, metavar="[FILE]...", type=PATH)
@click.option("--text", help="Look in this text, in place of files.")
@options.now_options
@options.facts_option
@corpus_options
@options.loading_options
@options.json_option
def find(
    pattern: str,
    text: str | None,
    now: Any,
    day_first: bool | None,
    facts: dict[str, Any],
    corpus: Corpus,
    loading: options.Loading,
    as_json: bool,
) -> None:
    """Show each match of PATTERN, in its context, in the records of files, folders or standard input.

    A pattern is a run of words, @classes, <relations> and {captures}, such as 'order (number | "#")? {value}'.
    With --json or -o, each match is a row of data.
    """
    if bool(corpus.paths) == (text is not None) and (corpus.paths or sys.stdin.isatty()):
        raise click.UsageError("give FILE or --text, or pipe records in")
    for path in map(str, expand_patterns(corpus.paths)):
        if path != "-" and not os.path.exists(path):
            raise InputError(
                f"cannot read {path:.200}: there is no such file; to look in a text, give it as --text"
            )
    engine = loading.engine()
    if text is not None:
        if corpus.output:
            raise click.UsageError("-o does not go with --text")
        found = engine.find(pattern, text, now=now, day_first=day_first, facts=facts)
        return print_json(found) if as_json else _print("", text, found)
    task = Task(FindJob(pattern), engine, facts=facts, now=now, day_first=day_first)
    if as_json or corpus.output or corpus.resume or corpus.ray or corpus.seconds or corpus.megabytes:
        return corpus.run(lambda: task, as_json)
    failed = 0
    records, items = itertools.tee(_records(corpus, task))
    results = iter(task.results((item for _, item in items if isinstance(item, dict)), corpus.workers or 1))
    for place, item in records:
        result = item if isinstance(item, UcwmError) else next(results)
        if isinstance(result, UcwmError):
            failed += 1
            click.echo(printable(f"error: {place}: {result}"), err=True)
        elif isinstance(item, dict):
            _print(f"{place}: ", item["text"], result)
    if failed:
        raise InputError(f"{failed:,} record{'s' * (failed != 1)} could not be searched")


def _records(corpus: Corpus, task: Task[Any]) -> Iterator[tuple[str, dict[str, Any] | InputError]]:
    for source in find_sources(corpus.paths or [Path("-")], corpus.reading, None):
        for record in (record for chunk in source.chunks(Position()) for record in chunk.records):
            place = f"{source.name}:{record.row}" if corpus.paths else str(record.row)
            try:
                yield place, task.item(record, source.reading.column)
            except InputError as error:
                yield place, error


def _print(place: str, text: str, matches: list[Match]) -> None:
    for match in matches:
        start, end = match.span.start, match.span.end
        before = "…" * (start > _CONTEXT) + text[max(0, start - _CONTEXT) : start]
        after = text[end : end + _CONTEXT] + "…" * (end + _CONTEXT < len(text))
        values = map(unspanned, match.captures)
        captures = ", ".join(json.dumps(each, ensure_ascii=False, default=repr) for each in values)
        line = (
            click.style(_one_line(place), dim=True),
            _one_line(before),
            click.style(f"[{_one_line(match.span.text)}]", fg="yellow", bold=True),
            _one_line(after),
            click.style(captures and f"  -> {_one_line(captures)}", dim=True),
        )
        click.echo("".join(line))


def _one_line(text: str) -> str:
    return printable(re.sub(r"\s+", " ", text))
