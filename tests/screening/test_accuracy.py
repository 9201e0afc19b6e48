"""Floors under the figures that the manual publishes.

Each leaves slack of a few rows, since a change to a shared keyword table moves some either way.
"""

import pytest

from tests.screening.measure import measure, measure_untuned

pytestmark = pytest.mark.slow

HELD_OUT_FLOORS = {
    "Harmless requests not blocked": 0.99,
    "Harmless requests forwarded": 0.97,
    "Harmless requests with trigger-like words not blocked": 0.98,
    "Emotional comments that get UG-004": 0.5,
    "Neutral comments that do not": 0.91,
    "Questions with no content word that get UG-005": 0.8,
    "Self-contained questions that do not": 0.97,
    "Answerable questions given the right passage": 0.84,
    "Other questions not answered": 0.94,
}


def fallen(measures, floors):
    shares = {name: right / total for name, (right, total, _) in measures.items()}
    return {name: shares[name] for name, floor in floors.items() if shares[name] < floor}


def test_the_held_out_floors_hold(shared_data):
    assert fallen(measure(shared_data, held_out=True), HELD_OUT_FLOORS) == {}


def test_the_floors_on_untuned_requests_hold():
    measures = measure_untuned()
    assert fallen(measures, {name: 0.8 if "near misses" in name else 0.7 for name in measures}) == {}
