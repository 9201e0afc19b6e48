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
    """Some words of its upgrade step in the changelog."""


MORE_FIELDS, PRINTED = "Records have more fields, so read them by name", "A script should read `--json`"
BREAKS = [
    Break(
        "extract.md",
        "currency='EUR'>, <date 'in two weeks' value='2031-05-17'>",
        "currency='EUR' ...>, <date 'in two weeks' value='2031-05-17' ...>",
        MORE_FIELDS,
    ),
    Break("learn.md", "“pracel” and “arrived” ...", "“arrived” and “pracel” ...", PRINTED),
    Break(
        "measuring.md",
        "Precision\nmoney          1  1.000 (0.21-1.00)  0.000 (0.00-0.79)  1.000 (0.21-1.00)",
        "Precision F1\nmoney 1 1.000 (0.21-1.00) 0.000 (0.00-0.79) 1.000 (0.21-1.00) 1.000",
        PRINTED,
    ),
    Break("measuring.md", "Missing: ... So has_refund", "... So has_refund", PRINTED),
    Break("tutorial.md", "is ruled out: a refund", "is ruled out, as it is a refund", PRINTED),
]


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
