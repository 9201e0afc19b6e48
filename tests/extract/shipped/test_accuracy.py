"""Floors under the figures that tests/benchmarks/values.py measures."""

import pytest

from tests.extract.shipped import scoring

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("kind", "least_right", "most_wrong"),
    [
        ("number", 0.92, 0.05),
        ("money", 0.92, 0.05),
        ("measure", 0.92, 0.05),
        ("date", 0.86, 0.08),
        ("time", 0.88, 0.05),
        ("duration", 0.77, 0.10),
        ("period", 0.78, 0.08),
    ],
)
def test_values(engine, shared_data, kind, least_right, most_wrong):
    right, wrong = scoring.shares(scoring.rows(shared_data, kind), scoring.ours(engine, kind))
    assert right >= least_right
    assert wrong <= most_wrong


def test_identifiers(engine, shared_data):
    assert min(scoring.recall_and_precision(engine, scoring.rows(shared_data, "identifier"))) >= 0.95
