"""Programs that follow the last release's docs keep working.

`documented` has the examples of each of its pages, as they were. They are never edited: a deliberate break is listed
here instead. At the next release, its own examples take their place.
"""

from pathlib import Path
from typing import NamedTuple

import pytest

from tests.pages import ROOT, run_examples

DOCUMENTED = Path(__file__).with_name("be2e36a") / "documented"


class Break(NamedTuple):
    page: str
    old: str
    new: str
    step: str
    """Some words of the upgrade step, in the changelog, that leads from the one to the other."""


BREAKS = []


@pytest.mark.slow
@pytest.mark.parametrize("page", sorted(DOCUMENTED.glob("*.md")), ids=lambda page: page.name)
def test_the_examples_run_once_the_upgrade_steps_are_taken(page, tmp_path):
    text = page.read_text("utf-8")
    for each in (each for each in BREAKS if each.page == page.name):
        assert text.count(each.old) == 1
        text = text.replace(each.old, each.new)
    run_examples(text, page, DOCUMENTED / "examples", tmp_path)


@pytest.mark.parametrize("each", BREAKS, ids=lambda each: each.page)
def test_a_break_has_its_upgrade_step(each):
    steps = (ROOT / "CHANGELOG.md").read_text("utf-8").partition("### Upgrading")[2]
    assert (DOCUMENTED / each.page).exists()
    assert each.step in " ".join(steps.split())
