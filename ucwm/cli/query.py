"""`ucwm query`"""

import sys
from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click
from rich.table import Table

from ucwm.batch.sources import Position, Source, find_sources
from ucwm.batch.tasks import Task
from ucwm.cli import options
from ucwm.cli.corpus import PATH, Progress, progress, workers_option
from ucwm.cli.output import plain, print_json, ruled_table, show
from ucwm.cli.record_options import reading_options
from ucwm.diagnostics import did_you_mean
from ucwm.errors import InputError, UcwmError
from ucwm.jobs.runtime import runtime_of
from ucwm.query.job import QueryJob
from ucwm.query.question import Tally
from ucwm.records import Reading, Record, typed_records, write_records
from ucwm.records.cells import as_text
from ucwm.records.record import spellings
from ucwm.records.writing import format_to_write

_SHOWN_SOURCES = 10


@click.command()
@click.argument("script")
@click.argument("paths", nargs=-1, metavar="FILE...", type=PATH)
@click.option("--text", help="Ask about this text, in place of files.")
@click.option("--sources", "with_sources", is_flag=True, help="Name the records behind each row.")
@click.option("--output", "-o", type=PATH, help="Write a .jsonl, .csv, .tsv or .parquet file.")
@options.now_options
@options.facts_option
@reading_options
@workers_option
@options.loading_options
@options.json_option
def query(
    script: str,
    paths: tuple[Path, ...],
    text: str | None,
    with_sources: bool,
    output: Path | None,
    now: Any,
    day_first: bool | None,
    facts: dict[str, Any],
    reading: Reading,
    workers: int | None,
    loading: options.Loading,
    as_json: bool,
) -> None:
    """Ask one Datalog question of every record of files, folders or standard input.

    SCRIPT is the question, or a .cozo file. Its rules see one text at a time, with the record's other fields as
    column[name, value], and the aggregates of `?` run across all. A bad record is reported and left out.
    """
    if bool(paths) == (text is not None) and (paths or sys.stdin.isatty()):
        raise click.UsageError("give FILE or --text, or pipe records in")
    if output:
        format_to_write(output)
    if script.lower().endswith(".cozo"):
        script = options.read_text(None, Path(script), "utf-8-sig")
    engine = loading.engine()
    question, failed = QueryJob(script).question(runtime_of(engine)), 0
    if text is not None:
        rows, with_sources = engine.query(script, text, now=now, day_first=day_first, facts=facts), False
    else:
        sources, tally = find_sources(paths or [Path("-")], reading, output), Tally(question, with_sources)
        task = Task(QueryJob(script), engine, facts=facts, now=now, day_first=day_first)
        with progress(sources, shown=True) as advance:
            corpus = _Corpus(sources, task, question.columns_read, advance)
            for index, found in enumerate(task.results(corpus, workers or 1)):
                if isinstance(found, UcwmError):
                    corpus.report(f"{corpus.place(index)}: {found}")
                else:
                    tally.add(found, index)
        corpus.check_columns()
        rows, failed = tally.rows(), corpus.failed
        rows = [(*row[:-1], list(map(corpus.place, row[-1]))) for row in rows] if with_sources else rows

    names = [*map(str, question.head), *["sources"] * with_sources]
    if output:
        write_records(output, (dict(zip(names, row, strict=True)) for row in rows), names)
    if as_json:
        print_json({"columns": names, "rows": rows})
    elif not output:
        show(_table(names, rows, with_sources))
    if failed:
        raise InputError(f"{failed:,} record{'s' * (failed != 1)} failed, and the result leaves them out")


class _Corpus:
    """The records of some files, as `Engine.query` takes them. It keeps only where each one was."""

    def __init__(
        self, sources: Sequence[Source], task: Task[Any], columns: set[str] | None, advance: Progress
    ) -> None:
        self._sources, self._task, self._columns, self._advance = sources, task, columns, advance
        self._files, self._rows = array("L"), array("Q")
        self._seen: set[str] = set()
        self._reached = Position(), 0
        self.failed = 0

    def __iter__(self) -> Iterator[dict[str, Any]]:
        roots = self._columns and {each for name in self._columns for each in (name, name.partition(".")[0])}
        for source in self._sources:
            for record, fields in typed_records(self._records(source), roots):
                try:
                    item = self._task.item(record, source.reading.column)
                except InputError as error:
                    self.report(f"{record.place}: {error}")
                    continue
                self._seen.update(record.others, fields)
                self._files.append(source.index)
                self._rows.append(record.row)
                yield fields | item

    def _records(self, source: Source) -> Iterator[Record]:
        for chunk in source.chunks(Position()):
            self._reached = chunk.end, chunk.bytes_read
            self._advance(*self._reached, len(chunk.records), ())
            yield from chunk.records

    def report(self, failure: str) -> None:
        self.failed += 1
        self._advance(*self._reached, 0, [failure])

    def place(self, index: int) -> str:
        return f"{self._sources[self._files[index]].name}, row {self._rows[index]}"

    def check_columns(self) -> None:
        """A misspelt column would otherwise pass for an empty answer."""
        for name in sorted(self._columns or ()):
            if self._rows and not any(spellings(each, self._seen) for each in (name, name.partition(".")[0])):
                advice = did_you_mean(name, self._seen, 0) or "they have none besides the text"
                raise InputError(f"no record has the column `{name}`; {advice}")


def _table(names: Sequence[str], rows: Sequence[Sequence[Any]], with_sources: bool) -> Table:
    table = ruled_table()
    for name in names:
        table.add_column(plain(name), overflow="fold")
    for row in rows:
        cells = [as_text(value) for value in row]
        if with_sources:
            more = len(row[-1]) - _SHOWN_SOURCES
            cells[-1] = "; ".join(row[-1][:_SHOWN_SOURCES]) + f"; and {more:,} more" * (more > 0)
        table.add_row(*map(plain, cells))
    return table
