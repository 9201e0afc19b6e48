import statistics
import subprocess
import sys

import pytest

import ucwm
from tests.tasks import accuracy

GATES = {"asks_math", "asks_code", "asks_facts", "asks_about_text", "asks_to_write"}


@pytest.fixture(scope="module")
def tasks():
    return ucwm.Engine(rules=["@tasks"])


def test_the_folder_adds_five_gates(engine, tasks):
    assert set(tasks.gate_ids) - set(engine.gate_ids) == GATES


def test_the_standard_gates_answer_as_without_it(engine, tasks):
    texts = [row["text"] for row in accuracy.own_rows()[:200:10]]
    for plain, overlaid in zip(engine.evaluate_many(texts), tasks.evaluate_many(texts), strict=True):
        assert all(plain[gate] == overlaid[gate] for gate in engine.gate_ids)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["check", "test"])
def test_the_folder_is_sound(command):
    arguments = [sys.executable, "-m", "ucwm", "rules", command, "--strict", "--rules", "@tasks"]
    done = subprocess.run(arguments, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
def test_our_own_prompts(tasks):
    scores = accuracy.balanced_accuracies(tasks, accuracy.own_rows())
    assert scores.keys() == GATES
    assert min(scores.values()) >= 0.92


@pytest.mark.slow
@pytest.mark.parametrize("joint", ["blank line", "one line break"])
def test_held_out_traffic(tasks, shared_data, joint):
    rows = accuracy.held_out_rows(shared_data / "traffic", accuracy.JOINTS[joint])
    scores = accuracy.balanced_accuracies(tasks, rows)
    assert scores.keys() == GATES - {"asks_to_write"}
    assert statistics.fmean(scores.values()) >= 0.94
    assert min(scores.values()) >= 0.90
