"""`ucwm eval`: scores on labelled text."""

import textwrap
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import click
from rich.console import RenderableType
from rich.text import Text

from ucwm.cli.measuring import (
    confusions,
    fail_if_any,
    files_argument,
    label_option,
    names_option,
    none_option,
    routes_option,
    split_option,
    table,
)
from ucwm.cli.options import Loading, json_option, loading_options
from ucwm.cli.output import cut, plain, print_json, show
from ucwm.cli.record_options import reading_options
from ucwm.diagnostics import printable
from ucwm.evaluation import Report, score
from ucwm.evaluation.figures import (
    ClassifierScore,
    GateScore,
    Miss,
    by_cause,
    figure,
    matrix_labels,
    mean,
    named,
)
from ucwm.evaluation.split import Split
from ucwm.records import Reading, atomic_output
from ucwm.records.writing import check_writable
from ucwm.screening.router import Router

_MAX_MATRIX = 12
_CONFUSIONS_SHOWN = 10
_CAUSES_SHOWN = 5
_TEXTS_SHOWN = 2
_TEXT_LENGTH = 100


@click.command("eval")
@files_argument
@names_option
@routes_option
@label_option
@none_option
@split_option
@click.option("--clauses", is_flag=True, help="Show each tier and clause, as is done when there is one gate.")
@click.option("--misses", is_flag=True, help="Explain each text on which a rule disagrees with its label.")
@click.option("--brief", is_flag=True, help="Show the misses grouped by cause, with a few texts for each.")
@click.option(
    "--min-recall", type=click.FloatRange(0, 1), help="Fail if a rule's or a label's recall is lower."
)
@click.option("--min-tnr", type=click.FloatRange(0, 1), help="Fail if a gate's true-negative rate is lower.")
@click.option("--min-accuracy", type=click.FloatRange(0, 1), help="Fail if a classifier's accuracy is lower.")
@click.option("--html", type=click.Path(path_type=Path), help="Also write a report with plots to this file.")
@reading_options
@loading_options
@json_option
def evaluate(
    paths: tuple[Path, ...],
    gate_ids: list[str] | None,
    routes: bool,
    label: str,
    none: str | None,
    split: Split,
    clauses: bool,
    misses: bool,
    brief: bool,
    min_recall: float | None,
    min_tnr: float | None,
    min_accuracy: float | None,
    html: Path | None,
    reading: Reading,
    loading: Loading,
    as_json: bool,
) -> None:
    """Score rules on labelled text.

    \b
    Gates take `text`, `gate` and `label`.
    A classifier, or the routes, take `text` and `label`.
    Extractors take `text`, `kind` and `expected`; a learnt one takes `text` and `spans`.

    The exit status is 1 if a minimum is not met or a record is bad.
    """
    if html:
        if html.suffix.lower() not in (".html", ".htm"):  # As when a pattern's first file lands here.
            raise click.BadParameter(f"{html} does not end in .html", param_hint="--html")
        check_writable(html)
    report = score(
        paths,
        engine=Router(loading.folders, tables=loading.tables, language=loading.language)
        if routes
        else loading.engine(),
        gates=gate_ids,
        split=split,
        misses=misses or brief,
        label=label,
        none=none,
        **asdict(reading),
    )
    if html:
        with atomic_output(html) as page:
            page.write(report.to_html(min_recall, min_tnr, min_accuracy).encode(errors="replace"))
    shortfalls = report.shortfalls(min_recall, min_tnr, min_accuracy)
    if as_json:
        print_json({**report.model_dump(), "shortfalls": shortfalls})
    else:
        show(*(_gates(report, clauses or len(report.gates) == 1) if report.gates else ()))
        for name, each in report.classifiers.items():
            show(*_classifier(name, each))
        show(*([_extractors(report)] if report.extractors else ()))
        for name, found in report.misses:
            (_show_causes if brief else _show_misses)(name, found)

    fail_if_any(report.bad_records, shortfalls)


def _gates(report: Report, detailed: bool) -> list[RenderableType]:
    rates = table("Gate", "Pos", "Neg", "Recall", "True-negative rate", "Precision", "F1")
    for gate_id, gate in report.gates.items():
        recall, negatives = gate.recall, gate.true_negative_rate
        figures = (recall, negatives, gate.precision, figure(gate.f1))
        rates.add_row(gate_id, f"{recall.total:,}", f"{negatives.total:,}", *map(str, figures))
    scores = report.gates.values()
    summary = (
        f"Mean balanced accuracy {figure(report.balanced_accuracy)}, "
        f"precision {figure(mean(each.precision.value for each in scores))}, "
        f"F1 {figure(mean(each.f1 for each in scores))}. Intervals are 95%."
    )
    details = (
        ["", plain(gate_id, "bold"), *_details(gate)] for gate_id, gate in report.gates.items() if detailed
    )
    return [rates, summary, *(part for each in details for part in each)]


def _classifier(name: str, score: ClassifierScore) -> list[RenderableType]:
    rates = table("Label", "Texts", "Recall", "Precision", "F1")
    for label, each in score.labels.items():
        rates.add_row(
            plain(label), f"{each.recall.total:,}", str(each.recall), str(each.precision), figure(each.f1)
        )
    summary = f"{name}: accuracy {score.accuracy} on {score.accuracy.total:,} texts, "
    summary += f"mean F1 {figure(score.macro_f1)}, micro F1 {figure(score.micro_f1)}."
    if len(score.labels) > _MAX_MATRIX:
        return [rates, "", *confusions(score, _CONFUSIONS_SHOWN), "", summary]
    labels = matrix_labels(score)
    counts = {(cell.label, cell.answer): f"{cell.count:,}" for cell in score.matrix}
    matrix = table("Taken for")
    for number in range(1, len(labels) + 1):
        matrix.add_column(str(number), justify="right")
    for number, row in enumerate(labels, 1):
        matrix.add_row(
            plain(f"{number} {named(row)}"), *(counts.get((row, answer), ".") for answer in labels)
        )
    return [rates, "", matrix, "", summary]


def _extractors(report: Report) -> RenderableType:
    rates = table("Extractor", "Items", "Right", "Wrong", "Precision", "F1")
    for name, each in report.extractors.items():
        figures = (each.recall, each.wrong, each.precision, figure(each.f1))
        rates.add_row(name, f"{each.recall.total:,}", *map(str, figures))
    return rates


def _show_misses(name: str, misses: Sequence[Miss]) -> None:
    for miss in misses:
        show("", plain(f"{name} {miss.kind}: {miss.place}", "bold"))
        click.echo(printable(textwrap.indent(f"{miss.text}\n{miss.explanation}", "  ")))


def _show_causes(name: str, misses: Sequence[Miss]) -> None:
    groups = by_cause(misses)
    show(*(("", plain(f"{name}: {len(misses):,} misses", "bold")) if misses else ()))
    for cause, group in groups[:_CAUSES_SHOWN]:
        show(Text(f"{len(group):5,} ") + plain(cut(cause, 2 * _TEXT_LENGTH)))
        show(*(Text(" " * 8) + plain(cut(miss.text, _TEXT_LENGTH), "dim") for miss in group[:_TEXTS_SHOWN]))
    if rest := groups[_CAUSES_SHOWN:]:
        show(f"{sum(len(group) for _, group in rest):5,} of {len(rest):,} other causes")


def _details(gate: GateScore) -> list[RenderableType]:
    tiers = table("Tier", "Hits", "Precision")
    for tier in gate.tiers:
        tiers.add_row(f"{tier.confidence:.2f}", f"{tier.precision.total:,}", str(tier.precision))
    clauses = table("Line", "Hits", "Alone", "Precision")
    clauses.add_column("Clause", overflow="fold")
    for clause in gate.clauses:
        figures = (f"{clause.precision.total:,}", f"{clause.alone:,}", str(clause.precision))
        body = clause.clause.partition(":=")[2] or clause.clause
        clauses.add_row(clause.place.rpartition(":")[2], *figures, plain(body))
    return [tiers, "", clauses]
