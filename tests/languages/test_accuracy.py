"""Floors under the figures that tests/languages/measure.py measures."""

import statistics

import pytest

import ucwm
from tests.extract.shipped import scoring
from tests.languages import measure

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("language", ["es", "de", "fr"])
def test_values_and_gates(shared_data, language):
    engine = ucwm.Engine(language=language)
    values, gates = [], {}
    for kind, rows in measure.labelled(shared_data, language).items():
        if kind in scoring.KINDS:
            values += measure.value_outcomes(engine, kind, rows)
        else:
            gates[kind] = measure.balanced_accuracy(measure.gate_outcomes(engine, kind, rows))
    right, wrong = measure.shares(values)
    assert right >= 0.70
    assert wrong <= 0.12
    assert statistics.fmean(gates.values()) >= 0.88, gates
    assert min(gates.values()) >= 0.80, gates
