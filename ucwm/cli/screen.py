"""`ucwm screen`: the decision matrix."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click
from rich.table import Table

from ucwm.batch.sources import Position, Source, find_sources
from ucwm.cli import options
from ucwm.cli.output import plain, print_json, show
from ucwm.cli.record_options import column_option, format_option
from ucwm.diagnostics import printable
from ucwm.errors import InputError
from ucwm.records import Record, carry, write_records
from ucwm.records.cells import as_json as json_line
from ucwm.records.record import spellings
from ucwm.screening import Audit, Screener, Screening
from ucwm.screening.results import ERROR

_COLOURS = {"BLOCK": "bold red", "ANSWER": "bold yellow", "FORWARD": "bold green"}
_PATH = click.Path(path_type=Path, allow_dash=True)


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


@click.command()
@click.argument("text", required=False)
@options.file_option
@click.option(
    "--knowledge", metavar="DIR", type=click.Path(path_type=Path), help="A folder of notes to answer from."
)
@click.option(
    "--history", metavar="FILE", type=click.Path(path_type=Path), help="Earlier turns, as a JSON list."
)
@click.option(
    "--meta", multiple=True, metavar="KEY=VALUE", callback=_meta, help="A fact for routes. Repeatable."
)
@click.option("--explain", is_flag=True, help="Show the proof, and why each earlier rule did not decide.")
@click.option("--audit", is_flag=True, help="Check TEXT as a reply. The exit status is 1 if it fails.")
@click.option(
    "--batch", "paths", multiple=True, metavar="FILE", type=_PATH, help="Screen each record. Repeatable."
)
@click.option("--output", "-o", type=_PATH, help="With --batch, write a .jsonl, .csv, .tsv or .parquet file.")
@column_option
@format_option
@options.encoding_option
@click.option("--disable", multiple=True, metavar="RULE", help="Switch this rule off. Repeatable.")
@click.option("--no-shipped", is_flag=True, help="Switch off every shipped rule.")
@click.option(
    "--replies", metavar="FILE", type=click.Path(path_type=Path), help="A TOML file of your own replies."
)
@options.rules_option
@options.language_option
@options.json_option
def screen(
    text: str | None,
    file: Path | None,
    knowledge: Path | None,
    history: Path | None,
    meta: dict[str, list[Any]],
    explain: bool,
    audit: bool,
    paths: tuple[Path, ...],
    output: Path | None,
    column: str,
    file_format: str | None,
    encoding: str,
    disable: tuple[str, ...],
    no_shipped: bool,
    replies: Path | None,
    folders: tuple[Path, ...],
    language: str,
    as_json: bool,
) -> None:
    """Decide whether to block, answer or forward a request.

    The exit status is 0 for any decision of the rules, and 1 if screening itself failed.
    """
    if paths and (text is not None or file or history or explain or audit):
        raise click.UsageError("--batch does not go with TEXT, --file, --history, --explain or --audit")
    if not paths and (output or file_format or column != "text"):
        raise click.UsageError("-o, --column and --format need --batch FILE")
    if audit and (explain or history or meta):
        raise click.UsageError("--audit does not go with --explain, --history or --meta")
    output = None if str(output) == "-" else output
    sources = find_sources(paths, column, file_format, encoding, output)
    request = "" if paths else options.read_text(text, file, encoding)
    turns = _parse_json(options.read_text(None, history, encoding), str(history)) if history else None
    off = [name.strip() for value in disable for name in value.split(",")]
    screener = Screener(
        knowledge, folders, disable=off, shipped=not no_shipped, replies=replies, language=language
    )

    if paths:
        names_files = len(paths) > 1 or paths[0].is_dir()
        sys.exit(_Batch(screener, meta, names_files).run(sources, output, as_json))
    explanation = screener.explain(request, turns, meta) if explain else None
    result: Audit | Screening
    if audit:
        result = screener.audit(request)
    else:
        result = explanation.result if explanation else screener.screen(request, turns, meta)
    if as_json:
        print_json((explanation or result).model_dump())
    elif explanation:
        show(explanation)
    else:
        _show(result)
    if isinstance(result, Screening) and result.category == ERROR and not result.rule:
        raise InputError(result.reason)
    sys.exit(0 if result else 1)


def _show(result: Audit | Screening) -> None:
    fields = {
        name: getattr(result, name, None) for name in ("rule", "category", "severity", "target", "source")
    }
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


def _parse_json(text: str, what: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{what} is not valid JSON: {error}") from None


class _Batch:
    """Screens records. One that cannot be screened is reported, and still gets its row: a BLOCK."""

    def __init__(self, screener: Screener, meta: dict[str, Any], names_files: bool) -> None:
        self._screener, self._meta = screener, meta
        self._columns = [*["file"] * names_files, "row", "text", *Screening.model_fields]
        self._written = self._failed = 0

    def run(self, sources: Sequence[Source], output: Path | None, as_json: bool) -> int:
        """The exit status."""
        if output:
            write_records(output, self._rows(sources), self._columns)
            click.echo(
                printable(f"Wrote {self._written:,} record{'s' * (self._written != 1)} to {output}"), err=True
            )
            if as_json:
                print_json(
                    {
                        "written": self._written,
                        "failed": self._failed,
                        "fingerprint": self._screener.fingerprint,
                    }
                )
        else:
            for row in self._rows(sources):
                click.echo(json_line(row))
        if self._failed:
            click.echo(
                f"error: {self._failed:,} of {self._written:,} records failed, and were blocked", err=True
            )
        return int(self._failed > 0)

    def _rows(self, sources: Sequence[Source]) -> Iterator[dict[str, Any]]:
        for source in sources:
            for record in (record for chunk in source.chunks(Position()) for record in chunk.records):
                text = None
                try:
                    text = record.text(source.column)
                    result = self._screener.screen(text, *self._conversation(record))
                except InputError as error:
                    result = self._screener._failed(error)
                if result.category == ERROR and not result.rule:
                    click.echo(printable(f"error: {record.place}: {result.reason}"), err=True)
                    self._failed += 1
                self._written += 1
                place = {"file": record.source} if "file" in self._columns else {}
                others = carry(record.others, self._columns)
                yield {**place, "row": record.row, "text": text, **others, **result.model_dump(mode="python")}

    def _conversation(self, record: Record) -> tuple[Any, Any]:
        """The record's `history` and `meta`. A table's cell holds them as JSON."""
        found = []
        for field in ("history", "meta"):
            value = next((record.others[name] for name in spellings(field, record.others)), None)
            found.append(
                _parse_json(value.strip() or "null", f"`{field}`") if isinstance(value, str) else value
            )
        history, meta = found
        return history, self._meta | meta if isinstance(meta, dict) else self._meta if meta is None else meta
