"""What a newcomer reads of each shipped rule. `UPDATE_SNAPSHOTS=1` writes the snapshots again."""

import os
import re
from pathlib import Path

import pytest

import ucwm
from ucwm.explaining.shortening import folded
from ucwm.jobs.runtime import runtime_of

pytestmark = pytest.mark.slow

CODE = re.compile(
    r"`|\w\[|:=|[{}]|rule's test|does not apply|\bany characters|(number|value|of) any\b(?! \w)|no clause|on line \d"
)


def outline(step, depth=0):
    words = f"“{step.span.text}” " if step.span and step.kind not in ("failed", "absent") else ""
    yield f"{'  ' * depth}{'+' if step.holds else '-'} {words}{step.english}"
    for child in step.children if depth < 4 else ():
        yield from outline(child, depth + 1)


def first_yes_and_no(pair):
    examples = [
        each for each in pair.translation.examples if not each.context and "with" not in each.expected
    ]
    return {each.section: each.text for each in reversed(examples)}.values()


@pytest.mark.parametrize("pack", ["gates", "extract", "screening"])
def test_the_proof_and_the_why_not_of_every_rule(pack):
    door = ucwm.Screener() if pack == "screening" else ucwm.Engine("@tasks")
    lines = []
    for name, pair in runtime_of(door).linker.pairs[pack].items():
        for text in first_yes_and_no(pair):
            why = door.explain(text) if pack == "screening" else door.explain(f"{pack}/{name}", text)
            own = (
                [each for each in why.tree.children if each.relation == pair.linked()]
                if pack == "screening"
                else []
            )
            tree = own[0].model_copy(update={"relation": None}) if own else why.tree  # Opened, as by a click.
            lines += f"## {name}: {text!r}", why.brief, *outline(folded(tree)), ""
            for step in why.tree.walk():
                assert not CODE.search(re.sub(r'“[^”]*”|"[^"]*"', "“”", step.english)), step.english
                if step.kind == "absent":
                    assert re.search("“|[Tt]he (text|chat)", step.english), step.english
                    assert step.span is None or step.span.text[:20].split()[0] in step.english
    snapshot, read = Path(__file__).with_name(f"{pack}.txt"), "\n".join(lines)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(read, "utf-8")
    assert read == snapshot.read_text("utf-8")
