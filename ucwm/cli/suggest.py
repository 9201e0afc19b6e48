"""`ucwm rules suggest`: words and vetoes that would mend a gate."""

from pathlib import Path

import click
from rich.text import Text

from ucwm.cli.measuring import fail_if_any, files_argument, label_option, redact_option, split_option
from ucwm.cli.options import json_option, language_option, rules_option
from ucwm.cli.output import plain, print_json, show
from ucwm.cli.record_options import reading_options
from ucwm.errors import InputError
from ucwm.evaluation.examples import Example, field, has_field, read_records
from ucwm.evaluation.labels import as_label, as_truth
from ucwm.evaluation.split import Split, is_in
from ucwm.learning.suggest import Advisor, Suggestion
from ucwm.records import Reading

_TEXTS_SHOWN = 3
_TEXT_LENGTH = 100


@click.command()
@click.argument("gate")
@files_argument
@click.option(
    "--top", type=click.IntRange(1, 50), default=8, metavar="N", help="How many to show.  [default: 8]"
)
@click.option(
    "--apply", "chosen", metavar="N,N|all", help="Write these, by number, into the last --rules folder."
)
@label_option
@split_option
@redact_option
@reading_options
@rules_option
@language_option
@json_option
def suggest(
    gate: str,
    paths: tuple[Path, ...],
    top: int,
    chosen: str | None,
    label: str,
    split: Split,
    redact: bool,
    reading: Reading,
    folders: tuple[Path, ...],
    language: str | None,
    as_json: bool,
) -> None:
    """Propose words to add and vetoes for GATE, from records of `text` and a yes-or-no `label`."""
    advisor = Advisor(gate, folders, language, redact)
    examples, bad = [], []
    for record in read_records(paths, [reading.column, label], reading):
        try:
            if not has_field(record, "gate") or as_label(field(record, "gate")).lower() == gate.lower():
                examples.append(
                    Example(record.place, record.text(reading.column), as_truth(record.value(label)))
                )
        except InputError as error:
            bad.append(f"{record.place}: {error}")
    if not (examples := [each for each in examples if is_in(split, each.text)]):
        raise InputError(f"there is no labelled text for {gate}" + (f"; {bad[0]}" if bad else ""))
    suggestions = advisor.suggest(examples, top)
    picked = _picked(suggestions, chosen) if chosen else []
    written = advisor.apply(picked) if picked else []
    if as_json:
        found = [each.model_dump() | {"applied": each in picked} for each in suggestions]
        print_json({"suggestions": found, "files": list(map(str, written)), "bad_records": bad})
    else:
        for number, each in enumerate(suggestions, 1):
            _show(number, each)
        show(*(plain(f"wrote {path}") for path in written))
        if not written:
            show(
                "Choose some with --apply 1,2."
                if suggestions
                else "No word or veto mends more than it breaks."
            )
    fail_if_any(bad)


def _picked(suggestions: list[Suggestion], chosen: str) -> list[Suggestion]:
    numbered = {str(number): each for number, each in enumerate(suggestions, 1)}
    wanted = list(numbered) if chosen.lower() == "all" else chosen.replace(",", " ").split()
    for unknown in (each for each in wanted if each not in numbered):
        raise click.BadParameter(
            f"there is no suggestion {unknown!r}, but {len(numbered)} in all", param_hint="--apply"
        )
    return [numbered[each] for each in wanted]


def _show(number: int, each: Suggestion) -> None:
    edit = f"add {each.words!r} to {each.keyword_class}" if each.kind == "add" else f"veto {each.words!r}"
    mends, breaks = ("misses", "false alarms") if each.kind == "add" else ("false alarms", "misses")
    show(
        plain(
            f"{number}. {edit}. Mends {mends}: {len(each.mends):,}. Causes {breaks}: {len(each.breaks):,}.",
            "bold",
        )
    )
    for mark, texts in (("✓", each.mends), ("✗", each.breaks)):
        show(*(Text(f"   {mark} ") + plain(text[:_TEXT_LENGTH]) for text in texts[:_TEXTS_SHOWN]))
