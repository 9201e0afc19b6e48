"""`ucwm eval`: scores on labelled text."""

import textwrap
from pathlib import Path

import click
from rich.console import RenderableType
from rich.table import Table

from ucwm.cli.measuring import fail_if_any, files_argument, split_option
from ucwm.cli.options import encoding_option, gates_option, json_option, language_option, rules_option
from ucwm.cli.output import plain, print_json, show
from ucwm.cli.record_options import column_option, format_option
from ucwm.diagnostics import printable
from ucwm.evaluation import Report, score
from ucwm.evaluation.report import GateScore
from ucwm.evaluation.split import Split
from ucwm.gates.engine import Engine
from ucwm.records import atomic_output
from ucwm.records.writing import check_writable


@click.command("eval")
@files_argument
@gates_option
@split_option
@click.option("--clauses", is_flag=True, help="Show each tier and clause, as is done when there is one gate.")
@click.option("--misses", is_flag=True, help="Explain each text on which a gate disagrees with its label.")
@click.option("--min-recall", type=click.FloatRange(0, 1), help="Fail if a gate's recall is lower.")
@click.option("--min-tnr", type=click.FloatRange(0, 1), help="Fail if a gate's true-negative rate is lower.")
@click.option("--html", type=click.Path(path_type=Path), help="Also write a report with plots to this file.")
@column_option
@format_option
@encoding_option
@rules_option
@language_option
@json_option
def evaluate(
    paths: tuple[Path, ...],
    gate_ids: list[str] | None,
    split: Split,
    clauses: bool,
    misses: bool,
    min_recall: float | None,
    min_tnr: float | None,
    html: Path | None,
    column: str,
    file_format: str | None,
    encoding: str,
    folders: tuple[Path, ...],
    language: str,
    as_json: bool,
) -> None:
    """Score gates on records of `text`, `gate` and `label`.

    The exit status is 1 if a minimum is not met or a record is bad.
    """
    if html:
        if html.suffix.lower() not in (".html", ".htm"):  # As when a pattern's first file lands here.
            raise click.BadParameter(f"{html} does not end in .html", param_hint="--html")
        check_writable(html)
    report = score(
        paths,
        engine=Engine(rules=folders, language=language),
        gates=gate_ids,
        split=split,
        misses=misses,
        column=column,
        format=file_format,
        encoding=encoding,
    )
    if html:
        with atomic_output(html) as page:
            page.write(report.to_html(min_recall, min_tnr).encode())
    shortfalls = report.shortfalls(min_recall, min_tnr)
    if as_json:
        print_json({**report.model_dump(), "shortfalls": shortfalls})
    else:
        _show(report, clauses or len(report.gates) == 1)

    fail_if_any(report.bad_records, shortfalls)


def _show(report: Report, detailed: bool) -> None:
    table = _table("Gate", "Pos", "Neg", "Recall", "True-negative rate", "Precision")
    for gate_id, gate in report.gates.items():
        rates = (gate.recall, gate.true_negative_rate, gate.precision)
        table.add_row(gate_id, f"{rates[0].total:,}", f"{rates[1].total:,}", *map(str, rates))
    show(table)
    if report.balanced_accuracy is not None:
        show(f"Mean balanced accuracy {report.balanced_accuracy:.3f}. Intervals are 95%.")
    for gate_id, gate in report.gates.items():
        if detailed:
            show("", plain(gate_id, "bold"), *_details(gate))
        for miss in gate.misses:
            show("", plain(f"{gate_id} {miss.kind}: {miss.place}", "bold"))
            click.echo(printable(textwrap.indent(f"{miss.text}\n{miss.explanation}", "  ")))


def _details(gate: GateScore) -> list[RenderableType]:
    tiers = _table("Tier", "Hits", "Precision")
    for tier in gate.tiers:
        tiers.add_row(f"{tier.confidence:.2f}", f"{tier.precision.total:,}", str(tier.precision))
    clauses = _table("Line", "Hits", "Alone", "Precision")
    clauses.add_column("Clause", overflow="fold")
    for clause in gate.clauses:
        figures = (f"{clause.precision.total:,}", f"{clause.alone:,}", str(clause.precision))
        body = clause.clause.partition(":=")[2] or clause.clause
        clauses.add_row(clause.place.rpartition(":")[2], *figures, plain(body))
    return [tiers, "", clauses]


def _table(*headings: str) -> Table:
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        is_count = heading in ("Pos", "Neg", "Hits", "Alone")
        table.add_column(heading, justify="right" if is_count else "left", overflow="fold")
    return table
