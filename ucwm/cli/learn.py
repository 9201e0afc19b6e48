"""`ucwm learn`: from examples to a rule."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path

import click
from rich.console import Console
from rich.markup import escape
from rich.progress import Progress

from ucwm.cli.measuring import confusions, files_argument, label_option, none_option, redact_option
from ucwm.cli.options import json_option, language_option
from ucwm.cli.output import plain, print_json, show
from ucwm.cli.record_options import reading_options
from ucwm.diagnostics import printable
from ucwm.evaluation.figures import figure
from ucwm.learning import learner
from ucwm.learning.material import MAX_CUES
from ucwm.records import Reading

_CONFUSIONS_SHOWN = 5


@click.command()
@click.argument("name")
@files_argument
@click.option(
    "--rules",
    "folder",
    required=True,
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="The folder to write in.",
)
@label_option
@none_option
@click.option(
    "--max-cues",
    type=click.IntRange(1),
    metavar="N",
    help=f"The most cues for a label. Fewer are easier to read.  [default for a classifier: {MAX_CUES}]",
)
@click.option(
    "--unlabelled",
    multiple=True,
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="More texts, for the teacher to label. Repeatable.",
)
@click.option(
    "--teacher",
    is_flag=False,
    flag_value=learner.TEACHER,
    metavar="[MODEL]",
    help=f"Learn from a sentence-embedding model too: a Hugging Face name or a folder.  [alone: {learner.TEACHER}]",
)
@click.option("--route", is_flag=True, help="Also write a route that forwards to whichever label wins.")
@click.option(
    "--background/--no-background",
    default=True,
    help="Whether to learn that everyday texts on other subjects have no label.  [default: background]",
)
@redact_option
@reading_options
@language_option
@json_option
def learn(
    name: str,
    paths: tuple[Path, ...],
    folder: Path,
    label: str,
    none: str | None,
    max_cues: int | None,
    unlabelled: tuple[Path, ...],
    teacher: str | None,
    route: bool,
    background: bool,
    redact: bool,
    reading: Reading,
    language: str | None,
    as_json: bool,
) -> None:
    """Learn the classifier NAME from records of `text` and `label`, or a gate if the labels are yes and no.

    From `spans`, or texts such as "to [Paris](city)", it learns the extractor NAME or, with labels too, NAME_slots.

    It writes a short rule, a table of cues and their English. In the table, mark a row `pinned` or `banned`
    to keep it through learning again.
    """
    with _progress() as progress:
        learnt = learner.learn(
            name,
            paths,
            folder,
            label=label,
            none=none,
            unlabelled=unlabelled or None,
            teacher=teacher or False,
            max_cues=max_cues,
            route=route,
            background=background,
            redact=redact,
            language=language,
            progress=progress,
            **asdict(reading),
        )
    for note in learnt.notes:
        click.echo(printable(f"warning: {note}"), err=True)
    if as_json:
        print_json(learnt.model_dump())
        return
    show(*(plain(f"wrote {path}") for path in learnt.files))
    for each in filter(None, [learnt, learnt.slots]):
        _show(each)


def _show(learnt: learner.Learnt) -> None:
    score = learnt.held_out
    show(
        f"Learnt the {learnt.kind} {learnt.name} from {learnt.examples:,} examples: {learnt.cues:,} cues, "
        f"and a threshold of {learnt.threshold:g}. Its translation quotes some examples."
    )
    if learnt.kind == "extractor":
        slots = sum(each.recall.total for each in score.labels.values())
        show(f"F1 on {slots:,} held-out slots: {figure(score.micro_f1)}.")
    elif not score.accuracy.total:
        show("No example could be held out, so its accuracy is unknown.")
    else:
        show(f"Accuracy on {score.accuracy.total:,} held-out texts: {score.accuracy}.")
    if learnt.kind == "classifier" and score.accuracy.total:
        show(f"Micro F1: {figure(score.micro_f1)}.", *confusions(score, _CONFUSIONS_SHOWN))
    elif learnt.kind == "gate" and (yes := score.labels.get("yes")):
        show(f"Recall: {yes.recall}. Precision: {yes.precision}.")


@contextlib.contextmanager
def _progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar in a terminal, and elsewhere a line for each stage."""
    stages: set[str] = set()
    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Reading")

        def report(stage: str, done: int, total: int) -> None:
            bar.update(task, description=escape(printable(stage)), completed=done, total=total)
            if bar.disable and stage not in stages:
                click.echo(printable(f"{stage}..."), err=True)
            stages.add(stage)

        yield report
