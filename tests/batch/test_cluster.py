import json
import pickle
import shutil
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pyarrow as pa
import pytest

import ucwm
from ucwm.batch.cluster import connected

ROOT = Path(__file__).parents[2]
BATCH = [sys.executable, "-m", "ucwm", "batch"]

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not find_spec("ray"), reason="Ray has no build for this system"),
]


def program(name):
    return [sys.executable, "-c", f"import sys, tests.batch.on_ray as it; it.{name}(*sys.argv[1:])"]


def run(*command, env=None, status=0):
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, timeout=400)
    assert done.returncode == status, done.stderr
    return done


@pytest.fixture(scope="module")
def cluster():
    """The address of a real Ray on loopback, and the environment in which to join it."""
    with subprocess.Popen(
        program("hold_cluster"), cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as ray:
        address, environment = json.loads(ray.stdout.readline())
        assert address.startswith("127.0.0.1:")
        assert environment["RAY_USAGE_STATS_ENABLED"] == "0"
        yield address, environment


@pytest.fixture
def folder(corpus):
    corpus(1100, "in/a.jsonl")
    corpus(600, "in/b.jsonl")
    return corpus(3, "in/c.jsonl").parent


def test_a_local_ray_gives_the_serial_output(corpus, folder, own_rules):
    corpus(3, "in/c.jsonl", bad={2})
    serial = run(*BATCH, folder, "--rules", own_rules, status=1)
    on_ray = run(*BATCH, "--ray", folder, "--rules", own_rules, status=1)
    assert on_ray.stdout == serial.stdout
    assert on_ray.stdout.count('"gate_id": "has_refund"') == 1702
    assert serial.stderr in on_ray.stderr


def test_no_row_is_lost_or_repeated_when_an_actor_dies(cluster, folder, tmp_path):
    address, environment = cluster
    run(
        *program("lose_an_actor"),
        address,
        folder,
        tmp_path / "out.jsonl",
        tmp_path / "grave",
        env=environment,
    )
    assert (tmp_path / "grave").exists()
    assert (tmp_path / "out.jsonl").read_text() == run(*BATCH, folder).stdout


@pytest.mark.parametrize(
    "command", [["extract", "-k", "number"], ["classify", "kind"], ["route"]], ids=lambda c: c[0]
)
def test_every_pack_runs_on_a_cluster(cluster, corpus, write, command):
    address, environment = cluster
    datalog = "?[label, weight, from, to] := number[from, to], label = 'numeric', weight = 1;"
    rules = (
        write({"r/rules_cozo/classify/kind.cozo": datalog, "r/translations/classify/kind.md": "# kind"}) / "r"
    )
    command = [*BATCH[:-1], *command, "--batch", corpus(8), "--rules", rules]
    serial = run(*command).stdout
    assert serial.count("\n") >= 8
    assert run(*command, "--ray", address, "--workers", "1", env=environment).stdout == serial


def test_the_callable_carries_ones_own_rules(cluster, own_rules, own_engine, tmp_path):
    address, environment = cluster
    texts = ["I want a refund", "What is 2 + 2?", "Where is Lisbon?"]
    (tmp_path / "sent").write_bytes(pickle.dumps((own_engine, texts)))
    shutil.rmtree(own_rules)
    rows = json.loads(run(*program("map_batches"), address, tmp_path / "sent", env=environment).stdout)
    rows.sort(key=lambda row: row["text"])
    assert rows == ucwm.add_gates(pa.table({"text": texts}), engine=own_engine).to_pylist()
    assert [row["has_refund"] for row in rows] == [True, False, False]


def test_a_cluster_that_is_not_there():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(ucwm.WorkerError, match="cannot reach Ray"), connected(address):
            pass
