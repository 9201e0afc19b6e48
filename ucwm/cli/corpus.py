"""What the commands share that run a task over files."""

import contextlib
import itertools
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click

from ucwm.cli.options import gathered, memory_limit_option, time_limit_option
from ucwm.cli.output import print_json
from ucwm.cli.record_options import reading_options
from ucwm.diagnostics import printable
from ucwm.records.reading import Reading

if TYPE_CHECKING:  # Slow to import, for a command that is given one text.
    from ucwm.batch.journal import State
    from ucwm.batch.pipeline import Piece
    from ucwm.batch.sources import Position, Source
    from ucwm.batch.tasks import Task

PATH = click.Path(path_type=Path, allow_dash=True)

Progress: TypeAlias = Callable[["Position", int, int, Sequence[str]], None]
"""Told how far a run has come, the bytes of that file read, how many more records are done, and their failures."""

workers_option = click.option(
    "--workers",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Processes to run in.  [default: 1; with --ray, one for each processor]",
)
batch_option = click.option(
    "--batch", "paths", multiple=True, metavar="FILE", type=PATH, help="Do each record of a file. Repeatable."
)


@dataclass(frozen=True)
class Corpus:
    paths: Sequence[Path]
    reading: Reading
    output: Path | None
    workers: int | None
    resume: bool
    ray: str | None
    seconds: float | None
    megabytes: int | None

    def is_given(self, *instead: object) -> bool:
        """Whether there is a --batch. `instead` are the command's options for one text."""
        if self.paths and any(each is not None and each is not False for each in instead):
            raise click.UsageError("--batch does not go with TEXT, --file or the other options for one text")
        alone = Corpus((), Reading(encoding=self.reading.encoding), None, None, False, None, None, None)
        if not self.paths and self != alone:
            raise click.UsageError("-o, --column, --format and the other options for files need --batch FILE")
        return bool(self.paths)

    def run(
        self,
        make_task: Callable[[], "Task[Any]"],
        as_json: bool,
        fate: str = "",
        redacts: tuple[str, ...] | None = None,
    ) -> None:
        """Exits with 1 if any record failed. `fate` says what became of those, if they were not left out.

        With `redacts`, which names some fields or none for all, the output is the records themselves.
        """
        from ucwm.batch.pipeline import Pipeline
        from ucwm.batch.redacting import Redacting, format_to_redact_to
        from ucwm.batch.run import Run
        from ucwm.batch.sources import find_sources
        from ucwm.records.writing import format_to_write
        from ucwm.workers import Limits

        if self.ray not in (None, "local", "auto") and Path(self.ray).exists():  # As in `--ray FOLDER`.
            return replace(self, paths=(Path(self.ray), *self.paths), ray="local").run(
                make_task, as_json, fate, redacts
            )
        if not self.paths and sys.stdin.isatty():
            raise click.UsageError("give FILE, or pipe records in")
        output = None if str(self.output) == "-" else self.output
        if self.resume and not output:
            raise click.UsageError("--resume needs -o, the file that the run was writing")
        format = format_to_write(output) if output and redacts is None else "jsonl"
        sources = find_sources(self.paths or [Path("-")], self.reading, output, redacts is not None)
        names_files = len(sources) > 1 or any(path.is_dir() for path in self.paths)
        limits = Limits(self.seconds, self.megabytes)
        if redacts is None:
            pipeline = Pipeline(make_task(), self.reading.column, format, names_files, limits)
        else:
            format = format_to_redact_to(output, sources)
            pipeline = Redacting(make_task(), "", format, names_files, limits, redacts)

        stdout = sys.stdout.buffer
        with _mentioning_resume(output), progress(sources, bool(output) or not stdout.isatty()) as advance:

            def report(piece: "Piece") -> None:
                advance(piece.end, piece.bytes_read, piece.records, piece.failures)

            run = Run(pipeline, sources, self.workers, self.ray, report)
            state = run.to_file(output, self.resume) if output else run.to_stream(stdout)
        _summarise(state, output, as_json, fate)


def corpus_options(command: Callable[..., None], reading: Any = reading_options) -> Callable[..., None]:
    """Hands the command a `corpus`. Its `paths` come from `batch_option`, or from an argument."""
    options = [
        click.option(
            "--output",
            "-o",
            type=PATH,
            help="Write a .jsonl, .csv, .tsv or .parquet file, and not to standard output.",
        ),
        reading,
        workers_option,
        click.option("--resume", is_flag=True, help="Continue an interrupted run."),
        click.option(
            "--ray",
            is_flag=False,
            flag_value="local",
            metavar="[ADDRESS]",
            help="Run on the Ray cluster at HOST:PORT or `auto`. Without an address, start a local one.",
        ),
        time_limit_option(metavar="SECONDS", help="Report a record that takes longer, and go on."),
        memory_limit_option(metavar="MB", help="The same, for memory."),
    ]
    return gathered(command, "corpus", Corpus, options)


@contextlib.contextmanager
def progress(sources: Sequence["Source"], shown: bool) -> Iterator[Progress]:
    from rich import progress as bars
    from rich.console import Console

    starts = [0, *itertools.accumulate(source.size or 0 for source in sources)]
    bar = bars.Progress(
        bars.TextColumn("{task.fields[rows]:,} records"),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    with bar if shown and sys.stderr.isatty() else contextlib.nullcontext():
        task = bar.add_task("", total=starts[-1] or None, rows=0)

        def advance(end: "Position", bytes_read: int, records: int, failures: Sequence[str]) -> None:
            for failure in failures:
                bar.console.out(printable(f"error: {failure}"), highlight=False)
            bar.update(
                task, completed=starts[end.file] + bytes_read, rows=bar.tasks[0].fields["rows"] + records
            )

        yield advance


def _summarise(state: "State", output: Path | None, as_json: bool, fate: str) -> None:
    if output and as_json:
        print_json({"written": state.written, "failed": state.failed, "fingerprint": state.fingerprint})
    elif output and state.has_results:
        click.echo(
            printable(f"Wrote {state.written:,} record{'s' * (state.written != 1)} to {output}"), err=True
        )
    if state.failed:
        unwritten = f", so {output} was not written" if output and not state.has_results else fate
        click.echo(
            printable(f"error: {state.failed:,} of {state.records:,} records failed{unwritten}"), err=True
        )
        sys.exit(1)


@contextlib.contextmanager
def _mentioning_resume(output: Path | None) -> Iterator[None]:
    from ucwm.batch.journal import partial_folder

    try:
        yield
    finally:
        if output and (partial_folder(output) / "state.json").exists():
            kept = f"The unfinished work is in {partial_folder(output)}; --resume continues it."
            click.echo(printable(kept), err=True)
