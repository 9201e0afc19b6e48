"""The rules keep the figures of docs/accuracy.md."""

import re
from pathlib import Path

import pytest

import ucwm
from tests.gates import accuracy

PAGE = (Path(__file__).parents[2] / "docs" / "accuracy.md").read_text("utf-8")
ROW = re.compile(r"^\| `(\w+)` \| (n/a|[\d.]+).*? \| ([\d.]+) .*? \| (\d+) of \d+ \| (\d+)% \|$", re.M)
PUBLISHED = {gate: figures for gate, *figures in ROW.findall(PAGE)}
NOISY_LABELS = ("has_planning", "has_constraint", "has_ownership_transfer")


@pytest.fixture(scope="module")
def own(engine):
    return ucwm.score(accuracy.OWN_ROWS, engine=engine)


def test_held_out_text_meets_the_contract_and_the_published_figures(engine, shared_data):
    report = ucwm.score(shared_data / "gates", engine=engine, split="held-out")
    assert tuple(PUBLISHED) == engine.gate_ids
    for gate, (recall, true_negative_rate, _, _) in PUBLISHED.items():
        score = report.gates[gate]
        assert score.true_negative_rate.value >= max(0.80, float(true_negative_rate) - 0.005), gate
        if gate != accuracy.WITHOUT_POSITIVES:
            assert score.recall.value >= max(0.80 if gate in NOISY_LABELS else 0.90, float(recall) - 0.005), (
                gate
            )
    published = float(re.search(r"balanced accuracy of (0\.\d+)", PAGE)[1])
    assert accuracy.mean_balanced_accuracy(report) == pytest.approx(published, abs=0.002)


def test_no_gate_fires_more_often_than_published(engine, shared_data):
    rates = accuracy.firing_rates(engine, accuracy.texts_of(shared_data / "gates"))
    assert [gate for gate, rate in rates.items() if 100 * rate > int(PUBLISHED[gate][3]) + 1] == []


def test_our_own_rows_keep_their_scores(own):
    for gate, (_, _, silent, _) in PUBLISHED.items():
        assert own.gates[gate].true_negative_rate.count >= int(silent), gate
        assert own.gates[gate].recall.value >= 0.80, gate


def test_clear_cases_are_right_more_often_than_doubtful_ones(engine, shared_data):
    report = ucwm.score([shared_data / "gates", accuracy.OWN_ROWS], engine=engine)
    tiers = [tier for score in report.gates.values() for tier in score.tiers]

    def precision(chosen):
        return sum(tier.precision.count for tier in chosen) / sum(tier.precision.total for tier in chosen)

    clear, doubtful = [t for t in tiers if t.confidence >= 0.85], [t for t in tiers if t.confidence < 0.85]
    assert precision(clear) > precision(doubtful) + 0.03
    assert [t for t in tiers if t.precision.interval[1] < t.confidence] == []
