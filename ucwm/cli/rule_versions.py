"""`ucwm rules freeze` and `ucwm rules diff`: keeping and comparing versions of the rules."""

from collections import Counter
from pathlib import Path

import click
from rich.text import Text

from ucwm.cli.measuring import fail_if_any, files_argument, split_option
from ucwm.cli.options import encoding_option, gates_option, json_option, language_option, rules_option
from ucwm.cli.output import plain, print_json, show
from ucwm.cli.record_options import column_option, format_option
from ucwm.evaluation.examples import read_records
from ucwm.evaluation.flips import Comparison, Flip
from ucwm.evaluation.split import Split
from ucwm.gates.engine import Engine

_TEXT_SHOWN = 300


@click.command()
@click.argument("target", metavar="DIR", type=click.Path(path_type=Path))
@rules_option
@language_option
@json_option
def freeze(target: Path, folders: tuple[Path, ...], language: str, as_json: bool) -> None:
    """Save the rules in force to a new folder, from which `--rules DIR` loads exactly them."""
    engine = Engine(rules=folders, language=language)
    engine.freeze(target)
    if as_json:
        print_json({"folder": str(target), "fingerprint": engine.fingerprint})
    else:
        show(plain(f"Froze the rules in {target}. Their fingerprint is {engine.fingerprint}."))


@click.command()
@files_argument
@rules_option
@click.option(
    "--against",
    multiple=True,
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="The old rule folder. Repeatable.  [default: the shipped rules]",
)
@gates_option
@click.option("--confidence", "confidences", is_flag=True, help="List changes of confidence too.")
@split_option
@column_option
@format_option
@encoding_option
@language_option
@json_option
def diff(
    paths: tuple[Path, ...],
    folders: tuple[Path, ...],
    against: tuple[Path, ...],
    gate_ids: list[str] | None,
    confidences: bool,
    split: Split,
    column: str,
    file_format: str | None,
    encoding: str,
    language: str,
    as_json: bool,
) -> None:
    """Show which texts flip from the old rules (--against) to the new (--rules), and why.

    Whichever is left out stands for the shipped rules.
    """
    if not folders and not against:
        raise click.UsageError("give the new rules with --rules, the old with --against, or both")
    old, new = (Engine(rules=layers, language=language) for layers in (against, folders))
    comparison = Comparison(old, new, gate_ids, confidences)
    flips = comparison.flips(read_records(paths, [column], file_format, encoding), column, split)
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
    if flip.old is not None and flip.new is not None:
        return "changes confidence"
    verdict = "" if flip.label is None else ", rightly" if flip.label == (flip.old is None) else ", wrongly"
    return ("now fires" if flip.old is None else "no longer fires") + verdict


def _show(flip: Flip) -> None:
    old, new = ("no" if confidence is None else f"{confidence:.2f}" for confidence in (flip.old, flip.new))
    text = flip.text if len(flip.text) <= _TEXT_SHOWN else f"{flip.text[:_TEXT_SHOWN]}..."
    show(
        plain(f"{flip.place}: {flip.gate} {_direction(flip)} ({old} -> {new})", "bold"),
        Text("  ") + plain(text),
    )
    for cause in flip.causes:
        show(Text(f"  {cause.kind:8}", "dim") + plain(f"{cause.place or ''} {cause.what}"))
    show("")
