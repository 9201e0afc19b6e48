"""The figures that docs/screening.md publishes still hold."""

import re
from pathlib import Path

from tests.screening.measure import measure, measure_untuned

PAGE = (Path(__file__).parents[2] / "docs" / "screening.md").read_text("utf-8")
PUBLISHED = [(int(right), int(total)) for right, total in re.findall(r"\| (\d+) of (\d+) (?=\|)", PAGE)]
HELD_OUT, UNTUNED = PUBLISHED[:10], PUBLISHED[10:]


def fallen(measures, published):
    """Shared keyword tables change, so a figure may lose one row; three, in a large sample with misses."""
    return {
        name: (right, total)
        for (name, (right, total, _)), (stated, of) in zip(measures.items(), published, strict=True)
        if total != of or right < stated - (3 if 100 < stated < total else 1)
    }


def test_the_held_out_figures_hold(shared_data):
    assert fallen(measure(shared_data, held_out=True), HELD_OUT) == {}


def test_the_figures_on_untuned_requests_hold():
    assert fallen(measure_untuned(), UNTUNED) == {}
