"""A report as one HTML page, with inline plots and no script."""

from collections import Counter
from collections.abc import Iterable, Sequence
from html import escape
from importlib import resources
from string import Template

from ucwm.diagnostics import printable
from ucwm.evaluation.figures import (
    ClassifierScore,
    Figures,
    GateScore,
    Miss,
    Rate,
    by_cause,
    figure,
    mean,
    named,
)

_PLOT_WIDTH = 220
_MARGIN = 12
_FEW_LABELS = 24
_LARGE_CELL, _SMALL_CELL = 34, 12
_LABEL_LENGTH = 32
_SPLITS = {"all": "all the texts", "tune": "the two thirds for tuning", "held-out": "the held-out third"}


def render(report: Figures, problems: Sequence[str], min_recall: float | None, min_tnr: float | None) -> str:
    template = Template(resources.files("ucwm.evaluation").joinpath("page.html").read_text("utf-8"))
    sections = [
        *([_gates(report, min_recall, min_tnr)] if report.gates else []),
        *(_section(gate, score) for gate, score in report.gates.items()),
        *(_classifier(name, score, min_recall) for name, score in report.classifiers.items()),
        *([_extractors(report, min_recall)] if report.extractors else []),
    ]
    return template.substitute(
        split=_SPLITS[report.split],
        fingerprint=_text(report.fingerprint),
        problems="".join(f"<li>{_text(problem)}</li>" for problem in problems),
        sections="".join(sections),
    )


def _gates(report: Figures, min_recall: float | None, min_tnr: float | None) -> str:
    scores = report.gates.values()
    texts = sum(score.recall.total + score.true_negative_rate.total for score in scores)
    table = _table(
        ["Gate", "Recall", _axis(), "True-negative rate", _axis(), "Precision", "F1"],
        (
            [
                f'<a href="#{_text(gate)}">{_text(gate)}</a>',
                _rate(score.recall),
                _plot(score.recall, min_recall),
                _rate(score.true_negative_rate),
                _plot(score.true_negative_rate, min_tnr),
                _rate(score.precision),
                figure(score.f1),
            ]
            for gate, score in report.gates.items()
        ),
    )
    return (
        f"<h2>Gates</h2><p>{texts:,} labelled texts. Mean balanced accuracy <b>{figure(report.balanced_accuracy)}</b>, "
        f"precision <b>{figure(mean(score.precision.value for score in scores))}</b> "
        f"and F1 <b>{figure(mean(score.f1 for score in scores))}</b>. "
        f"“Alone” counts the positives that no other clause caught.</p>{table}"
    )


def _classifier(name: str, score: ClassifierScore, min_recall: float | None) -> str:
    table = _table(
        ["Label", "Recall", _axis(), "Precision", _axis(), "F1"],
        (
            [
                _text(label),
                _rate(each.recall),
                _plot(each.recall, min_recall),
                _rate(each.precision),
                _plot(each.precision),
                figure(each.f1),
            ]
            for label, each in score.labels.items()
        ),
    )
    summary = f"Accuracy <b>{_rate(score.accuracy)}</b>. Mean F1 <b>{figure(score.macro_f1)}</b>."
    key = "A row is a label, and a column an answer. The darker a cell, the more of its row it holds."
    matrix = f'<div class="table">{_matrix(score)}</div><p class="key">{key}</p>'
    return f"<section><h2>{_text(name)}</h2><p>{summary}</p>{matrix}{table}{_misses(score.misses)}</section>"


def _matrix(score: ClassifierScore) -> str:
    labels = [*score.labels, *([None] if any(None in (c.label, c.answer) for c in score.matrix) else [])]
    side = _LARGE_CELL if len(labels) <= _FEW_LABELS else _SMALL_CELL
    names = [_shortened(named(label)) for label in labels]
    margin = 16 + 7 * max(map(len, names))
    at = {label: margin + index * side for index, label in enumerate(labels)}
    totals = Counter[str | None]()
    marks = []
    for cell in score.matrix:
        totals[cell.label] += cell.count
    for label, name in zip(labels, names, strict=True):
        middle, end = at[label] + side / 2 + 4, margin + len(labels) * side
        marks += [
            f'<text class="row" x="{margin - 6}" y="{middle}">{_text(name)}</text>',
            f'<text class="column" transform="translate({middle} {margin - 6}) rotate(-90)">{_text(name)}</text>',
            f'<path class="grid" d="M{margin} {at[label] + side}H{end}M{at[label] + side} {margin}V{end}"/>',
        ]
    for cell in score.matrix:
        x, y, share = at[cell.answer], at[cell.label], cell.count / totals[cell.label]
        title = _text(f"{named(cell.label)} taken for {named(cell.answer)}: {cell.count:,}")
        marks.append(
            f'<rect class="{"rate" if cell.label == cell.answer else "below"}" x="{x}" y="{y}" width="{side}" '
            f'height="{side}" opacity="{0.1 + 0.6 * share**0.5:.2f}"><title>{title}</title></rect>'
        )
        if side == _LARGE_CELL:
            marks.append(f'<text class="count" x="{x + side / 2}" y="{y + side / 2 + 4}">{cell.count}</text>')
    size = margin + len(labels) * side + 1
    return (
        f'<svg role="img" aria-label="Confusion matrix" width="{size}" height="{size}">{"".join(marks)}</svg>'
    )


def _shortened(label: str) -> str:
    return label if len(label) <= _LABEL_LENGTH else f"{label[: _LABEL_LENGTH - 1]}…"


def _extractors(report: Figures, min_recall: float | None) -> str:
    table = _table(
        ["Extractor", "Right", _axis(), "Wrong", _axis(), "Precision"],
        (
            [
                _text(name),
                _rate(score.recall),
                _plot(score.recall, min_recall),
                _rate(score.wrong),
                _plot(score.wrong),
                _rate(score.precision),
            ]
            for name, score in report.extractors.items()
        ),
    )
    misses = (f"<h3>{_text(n)}</h3>{_misses(s.misses)}" for n, s in report.extractors.items() if s.misses)
    return f"<section><h2>Extractors</h2>{table}{''.join(misses)}</section>"


def _misses(misses: Iterable[Miss]) -> str:
    return "".join(
        f"<details><summary><b>{len(group):,}</b> {_text(cause)}</summary>"
        + "".join(
            f"<details><summary>{_text(miss.text)}</summary>"
            f"<small>{_text(miss.place)}</small><pre>{_text(miss.explanation)}</pre></details>"
            for miss in group
        )
        + "</details>"
        for cause, group in by_cause(misses)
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
    heading = f'<h2 id="{_text(gate)}">{_text(gate)}</h2>'
    tiers = f'<div class="tiers">{tiers}</div>' if score.tiers else ""
    return f"<section>{heading}{tiers}{clauses}{_misses(score.misses)}</section>"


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


def _text(text: str) -> str:
    return escape(printable(text))
