"""A report as one HTML page, with inline plots and no script."""

from collections.abc import Iterable, Sequence
from html import escape
from importlib import resources
from string import Template

from ucwm.diagnostics import printable
from ucwm.evaluation.report import GateScore, Rate, Report

_PLOT_WIDTH = 220
_MARGIN = 12
_SPLITS = {"all": "all the texts", "tune": "the two thirds for tuning", "held-out": "the held-out third"}


def render(report: Report, min_recall: float | None, min_tnr: float | None) -> str:
    texts = sum(score.recall.total + score.true_negative_rate.total for score in report.gates.values())
    problems = [*report.shortfalls(min_recall, min_tnr), *report.bad_records]
    template = Template(resources.files("ucwm.evaluation").joinpath("page.html").read_text("utf-8"))
    return template.substitute(
        summary=f"{texts:,} labelled texts: {_SPLITS[report.split]}.",
        accuracy=_number(report.balanced_accuracy),
        fingerprint=_text(report.fingerprint),
        problems="".join(f"<li>{_text(problem)}</li>" for problem in problems),
        overview=_table(
            ["Gate", "Recall", _axis(), "True-negative rate", _axis(), "Precision"],
            (
                [
                    f'<a href="#{_text(gate)}">{_text(gate)}</a>',
                    _rate(score.recall),
                    _plot(score.recall, min_recall),
                    _rate(score.true_negative_rate),
                    _plot(score.true_negative_rate, min_tnr),
                    _rate(score.precision),
                ]
                for gate, score in report.gates.items()
            ),
        ),
        gates="".join(_section(gate, score) for gate, score in report.gates.items()),
    )


def _section(gate: str, score: GateScore) -> str:
    tiers = _table(
        ["Tier", "Hits", "Precision", _axis()],
        (
            [
                f"{tier.confidence:.2f}",
                f"{tier.precision.total:,}",
                _rate(tier.precision),
                _plot(tier.precision, tier.confidence),
            ]
            for tier in score.tiers
        ),
    )
    clauses = _table(
        ["Clause", "Alone", "Hits", "Precision", _axis()],
        (
            [
                f"<code>{_text(clause.clause)}</code><br><small>{_text(clause.place)}</small>",
                f"{clause.alone:,}",
                f"{clause.precision.total:,}",
                _rate(clause.precision),
                _plot(clause.precision),
            ]
            for clause in score.clauses
        ),
    )
    misses = "".join(
        f"<details><summary><b>{miss.kind}</b> {_text(miss.text)}</summary>"
        f"<small>{_text(miss.place)}</small><pre>{_text(miss.explanation)}</pre></details>"
        for miss in score.misses
    )
    heading = f'<h2 id="{_text(gate)}">{_text(gate)}</h2>'
    tiers = f'<div class="tiers">{tiers}</div>' if score.tiers else ""
    return f"<section>{heading}{tiers}{clauses}{misses}</section>"


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f'<div class="table"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'


def _plot(rate: Rate, target: float | None = None) -> str:
    """The rate as a dot on its interval, from 0 to 1, and the target as a tick."""
    if rate.value is None or rate.interval is None:
        return ""
    low, high = rate.interval
    kind = "below" if target is not None and rate.value < target else "rate"
    marks = [f'<path class="grid" d="M{_x(0)} 10H{_x(1)}M{_x(0)} 6v8M{_x(0.5)} 6v8M{_x(1)} 6v8"/>']
    if target is not None:
        marks.append(f'<path class="target" d="M{_x(target)} 1v18"/>')
    marks.append(f'<path class="{kind}" d="M{_x(low)} 10H{_x(high)}"/>')
    marks.append(f'<circle class="{kind}" cx="{_x(rate.value)}" cy="10" r="3"/>')
    return _svg(f"<title>{rate}</title>{''.join(marks)}")


def _axis() -> str:
    return _svg("".join(f'<text x="{_x(value)}" y="15">{value:g}</text>' for value in (0, 0.5, 1)))


def _svg(content: str) -> str:
    return f'<svg role="img" width="{_PLOT_WIDTH}" height="20">{content}</svg>'


def _x(value: float) -> str:
    return f"{_MARGIN + value * (_PLOT_WIDTH - 2 * _MARGIN):.1f}"


def _rate(rate: Rate) -> str:
    return f"{rate.value:.3f} <small>{rate.count:,}/{rate.total:,}</small>" if rate.total else "n/a"


def _number(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.3f}"


def _text(text: str) -> str:
    return escape(printable(text))
