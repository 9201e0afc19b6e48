"""The programs that test_cluster.py runs, each in its own process, which keeps Ray out of pytest's."""

import json
import os
import pickle
import signal
import sys
from dataclasses import dataclass, field
from pathlib import Path

import ucwm
from ucwm.batch.cluster import LOCAL, connected
from ucwm.batch.pipeline import Pipeline
from ucwm.batch.run import Run
from ucwm.batch.sources import find_sources
from ucwm.batch.tasks import Task
from ucwm.gates.job import GateJob
from ucwm.records import Reading


def hold_cluster():
    """Start a local Ray, say how to join it, and keep it until standard input closes."""
    with connected(LOCAL) as ray:
        address = ray.get_runtime_context().gcs_address
        print(json.dumps([address, dict(os.environ)]), file=sys.__stdout__, flush=True)
        sys.stdin.read()


@dataclass(frozen=True)
class FatalPipeline(Pipeline):
    """Kills the first actor to reach the second file."""

    grave: Path = field(kw_only=True)

    def __call__(self, chunk):
        if chunk.end.file == 1 and not self.grave.exists():
            self.grave.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return super().__call__(chunk)


def lose_an_actor(address, folder, output, grave):
    engine = ucwm.Engine()
    pipeline = FatalPipeline(Task(GateJob(), engine), "text", "jsonl", True, grave=Path(grave))
    sources = find_sources([Path(folder)], Reading(), None)
    Run(pipeline, sources, 2, address, lambda piece: None).to_file(Path(output), resume=False)


def map_batches(address, pickled):
    engine, texts = pickle.loads(Path(pickled).read_bytes())
    with connected(address) as ray:
        dataset = ray.data.from_items([{"text": text} for text in texts], override_num_blocks=2)
        rows = dataset.map_batches(
            ucwm.GateColumns,
            fn_constructor_kwargs={"engine": engine},
            batch_format="pyarrow",
            compute=ray.data.ActorPoolStrategy(size=1),
        ).take_all()
    print(json.dumps(rows))
