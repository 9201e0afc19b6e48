"""`ucwm screen`: the decision matrix."""

import json
import sys
from pathlib import Path
from typing import Any

import click
from rich.table import Table

from ucwm.batch.sources import find_sources
from ucwm.cli import options
from ucwm.cli.output import plain, print_json, show
from ucwm.cli.record_options import column_option, format_option
from ucwm.cli.screen_batch import BatchScreening, parse_json
from ucwm.diagnostics import printable
from ucwm.errors import InputError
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
    turns = parse_json(options.read_text(None, history, encoding), str(history)) if history else None
    off = [name.strip() for value in disable for name in value.split(",")]
    screener = Screener(
        knowledge, folders, disable=off, shipped=not no_shipped, replies=replies, language=language
    )

    if paths:
        names_files = len(paths) > 1 or paths[0].is_dir()
        sys.exit(BatchScreening(screener, meta, names_files).run(sources, output, as_json))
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
