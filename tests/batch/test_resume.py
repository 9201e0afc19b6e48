import json
import os
import signal
import subprocess
import sys
import time
from functools import partial

import pyarrow.parquet as pq
import pytest

import ucwm
from ucwm.batch import sources
from ucwm.batch.journal import partial_folder
from ucwm.batch.pipeline import Pipeline
from ucwm.batch.run import Run
from ucwm.batch.tasks import Task
from ucwm.gates.job import GateJob
from ucwm.records import Reading

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(sources, "_CHUNK_ROWS", 4)


def run(engine, path, output, *, resume=False, stop_at=None, gates=("is_math",), report=None):
    """Returns the final state, and where each piece ended."""
    ends = []

    def watch(piece):
        if len(ends) == stop_at:
            raise KeyboardInterrupt
        ends.append(piece.end)

    pipeline = Pipeline(Task(GateJob(list(gates)), engine), "text", output.suffix[1:], path.is_dir())
    found = sources.find_sources([path], Reading(), output)
    return Run(pipeline, found, 1, None, report or watch).to_file(output, resume), ends


def contents(path):
    return pq.read_table(path) if path.suffix == ".parquet" else path.read_bytes()


@pytest.mark.parametrize("format", ["jsonl", "csv", "parquet"])
@pytest.mark.parametrize("stop_at", range(1, 5))
def test_a_resumed_run_equals_an_unbroken_one(engine, corpus, tmp_path, format, stop_at):
    corpus(8, "in/a.jsonl", bad={2})
    folder = corpus(10, "in/b.jsonl").parent
    whole, broken = tmp_path / f"whole.{format}", tmp_path / f"broken.{format}"
    state, ends = run(engine, folder, whole)
    with pytest.raises(KeyboardInterrupt):
        run(engine, folder, broken, stop_at=stop_at)
    assert not broken.exists()
    with open(partial_folder(broken) / "pieces", "ab") as pieces:
        pieces.write(b'{"row": 9, "half of a li')
    assert run(engine, folder, broken, resume=True) == (state, ends[stop_at:])
    assert (state.written, state.failed) == (17, 1)
    assert contents(broken) == contents(whole)
    assert not partial_folder(broken).exists()


@pytest.mark.quick
def test_resuming_refuses_another_run_and_keeps_the_work(engine, corpus, tmp_path):
    path, output = corpus(12), tmp_path / "out.jsonl"
    with pytest.raises(KeyboardInterrupt):
        run(engine, path, output, stop_at=2)
    kept = (partial_folder(output) / "pieces").read_bytes()
    with pytest.raises(ucwm.InputError, match="other options"):
        run(engine, path, output, resume=True, gates=("is_code",))
    corpus(13)
    with pytest.raises(ucwm.InputError, match="input has changed"):
        run(engine, path, output, resume=True)
    assert (partial_folder(output) / "pieces").read_bytes() == kept
    assert run(engine, path, output)[0].written == len(output.read_text().splitlines()) == 13


@pytest.mark.parametrize("finished", [False, True])
def test_resuming_refuses_other_rules(engine, own_engine, corpus, tmp_path, finished):
    path, output = corpus(12), tmp_path / "out.jsonl"
    if finished:
        run(engine, path, output)
    else:
        with pytest.raises(KeyboardInterrupt):
            run(engine, path, output, stop_at=2)
    with pytest.raises(ucwm.InputError, match="the rules have changed"):
        run(own_engine, path, output, resume=True)


def test_two_runs_cannot_write_one_file(engine, corpus, tmp_path):
    path, output = corpus(3), tmp_path / "out.jsonl"

    def intrude(piece):
        with pytest.raises(ucwm.InputError, match="another run is writing"):
            run(engine, path, output)

    assert run(engine, path, output, report=intrude)[0].written == len(output.read_text().splitlines()) == 3


@pytest.mark.parametrize(("how", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_real_run_with_workers_survives_a_signal(engine, corpus, tmp_path, how, status):
    path, output = corpus(4000), tmp_path / "out.jsonl"
    command = [sys.executable, "-m", "ucwm", "batch", path, "-o", output, "--workers", "2"]
    # A test run in the background would pass on that it ignores Ctrl-C.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True, preexec_fn=heed
    ) as process:
        while process.poll() is None and not (partial_folder(output) / "state.json").exists():
            time.sleep(0.005)
        # Ctrl-C reaches the whole group; a kill reaches the parent alone.
        (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)
        _, errors = process.communicate(timeout=60)  # The pipe closes when the last worker has gone.
    assert (process.returncode, output.exists()) == (status, False)
    assert "Traceback" not in errors
    subprocess.run([*command, "--resume"], check=True, timeout=300)
    rows = [json.loads(line) for line in output.read_text().splitlines()]
    assert [(row["row"], row["id"]) for row in rows] == [(row, row) for row in range(1, 4001)]
    assert all(row["gates"] == engine.evaluate(row["text"]).model_dump() for row in rows[::199])
