"""`ucwm batch`: gates over files."""

import contextlib
import itertools
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from ucwm.batch.job import Job, Piece
from ucwm.batch.journal import State, partial_folder
from ucwm.batch.run import Run
from ucwm.batch.sources import Source, find_sources
from ucwm.cli.options import encoding_option, gates_option, json_option, language_option, rules_option
from ucwm.cli.output import print_json
from ucwm.cli.record_options import column_option, format_option
from ucwm.diagnostics import printable
from ucwm.gates.engine import Engine
from ucwm.records.writing import format_to_write


@click.command()
@click.argument("paths", nargs=-1, metavar="FILE...", type=click.Path(path_type=Path, allow_dash=True))
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path, allow_dash=True),
    help="Write a .jsonl, .csv, .tsv or .parquet file, and not to standard output.",
)
@column_option
@format_option
@encoding_option
@gates_option
@click.option(
    "--workers",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Processes to evaluate in.  [default: 1; with --ray, one for each processor]",
)
@click.option("--resume", is_flag=True, help="Continue an interrupted run.")
@click.option(
    "--ray",
    "ray_address",
    is_flag=False,
    flag_value="local",
    metavar="[ADDRESS]",
    help="Run on the Ray cluster at HOST:PORT or `auto`. Without an address, start a local one.",
)
@rules_option
@language_option
@json_option
def batch(
    paths: tuple[Path, ...],
    output: Path | None,
    column: str,
    file_format: str | None,
    encoding: str,
    gate_ids: list[str] | None,
    workers: int | None,
    resume: bool,
    ray_address: str | None,
    folders: tuple[Path, ...],
    language: str,
    as_json: bool,
) -> None:
    """Run the gates on every record of files, folders or standard input.

    Prints one JSON line a record, in order, with the record's other fields. A bad record is
    reported and left out; the rest still run, and the exit status is 1. With -o, --json prints a summary.
    """
    if ray_address not in (None, "local", "auto") and Path(ray_address).exists():
        paths, ray_address = (Path(ray_address), *paths), "local"  # As in `--ray FOLDER`.
    if not paths and sys.stdin.isatty():
        raise click.UsageError("give FILE, or pipe records in")
    output = None if str(output) == "-" else output
    if resume and not output:
        raise click.UsageError("--resume needs -o, the file that the run was writing")
    format = format_to_write(output) if output else "jsonl"
    sources = find_sources(paths or [Path("-")], column, file_format, encoding, output)
    engine = Engine(rules=folders, language=language)
    names_files = len(paths) > 1 or any(path.is_dir() for path in paths)
    job = Job(engine, tuple(engine.evaluate("", gates=gate_ids)), column, format, names_files)

    stdout = sys.stdout.buffer
    with _stopping_cleanly(output), _progress(sources, shown=bool(output) or not stdout.isatty()) as report:
        run = Run(job, sources, workers, ray_address, report)
        state = run.to_file(output, resume) if output else run.to_stream(stdout)

    if output and as_json:
        print_json({"written": state.written, "failed": state.failed, "fingerprint": state.fingerprint})
    elif output and (state.written or not state.failed):
        click.echo(
            printable(f"Wrote {state.written:,} record{'s' * (state.written != 1)} to {output}"), err=True
        )
    if state.failed:
        unwritten = f", so {output} was not written" if output and not state.written else ""
        total = state.written + state.failed
        click.echo(printable(f"error: {state.failed:,} of {total:,} records failed{unwritten}"), err=True)
        sys.exit(1)


@contextlib.contextmanager
def _stopping_cleanly(output: Path | None) -> Iterator[None]:
    """Treat a scheduler's SIGTERM as Ctrl-C, and say when there is work to resume."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        click.echo("Interrupted.", err=True)
        sys.exit(128 + signal.SIGINT)
    finally:
        signal.signal(signal.SIGTERM, before)
        if output and (partial_folder(output) / "state.json").exists():
            kept = f"The unfinished work is in {partial_folder(output)}; --resume continues it."
            click.echo(printable(kept), err=True)


@contextlib.contextmanager
def _progress(sources: Sequence[Source], shown: bool) -> Iterator[Callable[[Piece, State], None]]:
    starts = [0, *itertools.accumulate(source.size or 0 for source in sources)]
    with Progress(
        TextColumn("{task.fields[rows]:,} records"),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
        disable=not (shown and sys.stderr.isatty()),
    ) as bar:
        task = bar.add_task("", total=starts[-1] or None, rows=0)

        def report(piece: Piece, state: State) -> None:
            for failure in piece.failures:
                bar.console.out(printable(f"error: {failure}"), highlight=False)
            bar.update(
                task, completed=starts[piece.end.file] + piece.bytes_read, rows=state.written + state.failed
            )

        yield report
