"""Floors under the figures of docs/accuracy.md. They leave slack, so that nobody tunes to a held-out row."""

import statistics

import pytest

import ucwm
from tests.gates import accuracy

pytestmark = pytest.mark.slow

NOISY_LABELS = ("has_planning", "has_constraint", "has_ownership_transfer")


def below(report, floors, lower=None):
    """The gates under their floors of recall and true negatives. `lower` has the gates with floors of their own."""
    failing = []
    for gate, score in report.gates.items():
        recall, true_negatives = (lower or {}).get(gate, floors)
        misses = gate != accuracy.WITHOUT_POSITIVES and score.recall.value < recall
        if misses or score.true_negative_rate.value < true_negatives:
            failing.append(gate)
    return failing


def test_clean_text(engine, shared_data):
    report = accuracy.held_out(engine, shared_data / "gates")
    assert set(report.gates) == set(engine.gate_ids)
    assert below(report, (0.86, 0.86), dict.fromkeys(NOISY_LABELS, (0.78, 0.86))) == []
    assert accuracy.mean_balanced_accuracy(report) >= 0.955


def test_traffic(engine, shared_data):
    report = accuracy.held_out(engine, shared_data / "traffic")
    assert len(report.gates) == 7
    assert below(report, (0.83, 0.85), {"has_causal_relation": (0.74, 0.72)}) == []
    assert accuracy.mean_balanced_accuracy(report) >= 0.89


def test_a_typical_message_fires_few_gates(engine, shared_data):
    texts = accuracy.texts_of(shared_data / "traffic")[::5]
    assert statistics.median(map(len, accuracy.fired(engine, texts))) <= 5


def test_clear_cases_are_right_more_often_than_doubtful_ones(engine, shared_data):
    report = ucwm.score(shared_data / "gates", engine=engine, split="tune")
    tiers = [tier for score in report.gates.values() for tier in score.tiers]

    def precision(chosen):
        return sum(tier.precision.count for tier in chosen) / sum(tier.precision.total for tier in chosen)

    clear, doubtful = [t for t in tiers if t.confidence >= 0.85], [t for t in tiers if t.confidence < 0.85]
    assert precision(clear) > precision(doubtful) + 0.02
    too_sure = {
        (gate, tier.confidence)
        for gate, score in report.gates.items()
        for tier in score.tiers
        if tier.precision.interval[1] < tier.confidence
    }
    # The data counts neither "countless" as a quantity nor "excluded" as a negation. docs/accuracy.md warns of both.
    assert too_sure <= {("has_quantity", 0.7), ("has_logical_negation", 0.7)}
