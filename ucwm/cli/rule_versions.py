"""`ucwm rules freeze` and `ucwm rules diff`: keeping and comparing versions of the rules."""

from collections import Counter
from pathlib import Path
from typing import Any

import click
from rich.text import Text

from ucwm.cli.measuring import fail_if_any, files_argument, names_option, routes_option, split_option
from ucwm.cli.options import Loading, json_option, loading_options
from ucwm.cli.output import cut, plain, print_json, show
from ucwm.cli.record_options import reading_options
from ucwm.engine import Engine
from ucwm.evaluation.examples import read_records
from ucwm.evaluation.figures import named
from ucwm.evaluation.flips import Comparison, Flip
from ucwm.evaluation.scoring import EXTRACT, GATES
from ucwm.evaluation.split import Split
from ucwm.evaluation.tallies import same_label
from ucwm.records import Reading
from ucwm.screening.router import Router

_TEXT_SHOWN = 300


@click.command()
@click.argument("target", metavar="DIR", type=click.Path(path_type=Path))
@loading_options
@json_option
def freeze(target: Path, loading: Loading, as_json: bool) -> None:
    """Save the rules in force to a new folder, from which `--rules DIR` loads exactly them."""
    engine = loading.engine()
    engine.freeze(target)
    if as_json:
        print_json({"folder": str(target), "fingerprint": engine.fingerprint})
    else:
        show(plain(f"Froze the rules in {target}. Their fingerprint is {engine.fingerprint}."))


@click.command()
@files_argument
@loading_options
@click.option(
    "--against",
    multiple=True,
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="The old rule folder. Repeatable.  [default: the shipped rules]",
)
@names_option
@routes_option
@click.option("--confidence", "confidences", is_flag=True, help="List changes of confidence too.")
@split_option
@reading_options
@json_option
def diff(
    paths: tuple[Path, ...],
    loading: Loading,
    against: tuple[Path, ...],
    gate_ids: list[str] | None,
    routes: bool,
    confidences: bool,
    split: Split,
    reading: Reading,
    as_json: bool,
) -> None:
    """Show which texts flip from the old rules (--against) to the new (--rules), and why.

    Whichever is left out stands for the shipped rules.
    """
    folders = loading.folders
    if not folders and not against:
        raise click.UsageError("give the new rules with --rules, the old with --against, or both")
    old, new = (
        (Router if routes else Engine)(rules=layers, language=loading.language, tables=loading.tables)
        for layers in (against, folders)
    )
    comparison = Comparison(old, new, gate_ids, confidences)
    flips = comparison.flips(read_records(paths, [reading.column], reading), reading.column, split)
    if as_json:
        found = [flip.model_dump() for flip in flips]
        counts = {"texts": comparison.texts, "bad_records": comparison.bad_records}
        print_json({"old": old.fingerprint, "new": new.fingerprint, **counts, "flips": found})
    else:
        tally = Counter[tuple[str, str]]()
        for flip in flips:
            tally[flip.gate, _direction(flip)] += 1
            _show(flip)
        names = [" + ".join(map(str, layers)) or "the shipped rules" for layers in (against, folders)]
        show(plain(f"From {names[0]} to {names[1]}. Texts: {comparison.texts:,}. Flips: {tally.total():,}."))
        show(*(f"  {gate} {direction}: {count:,}" for (gate, direction), count in sorted(tally.items())))
    fail_if_any(comparison.bad_records)


def _direction(flip: Flip) -> str:
    if flip.pack == EXTRACT:
        return "now finds" if not flip.old else "finds otherwise" if flip.new else "no longer finds"
    if flip.pack != GATES:
        labels = None if isinstance(flip.label, bool) else flip.label
        verdicts = ((", rightly", flip.new), (", wrongly", flip.old)) if labels else ()
        return "changes" + next((v for v, answer in verdicts if same_label(labels, answer)), "")
    if flip.old is not None and flip.new is not None:
        return "changes confidence"
    verdict = "" if flip.label is None else ", rightly" if flip.label == (flip.old is None) else ", wrongly"
    return ("now fires" if flip.old is None else "no longer fires") + verdict


def _answer(pack: str, answer: Any) -> str:
    if pack == GATES:
        return "no" if answer is None else f"{answer:.2f}"
    if pack == EXTRACT:
        return "; ".join(f"{each['span']['text']!r} {each['fields']}" for each in answer or ()) or "nothing"
    return named(answer)


def _show(flip: Flip) -> None:
    old, new = (_answer(flip.pack, each) for each in (flip.old, flip.new))
    show(
        plain(f"{flip.place}: {flip.gate} {_direction(flip)} ({old} -> {new})", "bold"),
        Text("  ") + plain(cut(flip.text, _TEXT_SHOWN)),
    )
    for cause in flip.causes:
        show(Text(f"  {cause.kind:8}", "dim") + plain(f"{cause.place or ''} {cause.what}"))
    show("")
