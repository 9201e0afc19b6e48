"""This checkout beside an earlier commit, in one run: `python -m tests.benchmarks.release [COMMIT]`.

Each version has a process of its own, on the same core. They take turns on the same texts, and see each text once.
"""

import argparse
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from tests.benchmarks.corpus import Corpus
from tests.benchmarks.timing import use_one_core

LATEST_RELEASE = "be2e36a"
ROOT = Path(__file__).parents[2]
# It may use only what every release has.
TIMER = """
import gc, json, sys, time
import ucwm, ucwm.screening

gates, tasks, screener = ucwm.Engine(), ucwm.Engine("@tasks"), ucwm.screening.Screener()
task_gates = [gate for gate in tasks.gate_ids if gate not in gates.gate_ids]
jobs = {
    "gates": lambda texts: [gates.evaluate(text) for text in texts],
    "gates together": lambda texts: list(gates.evaluate_many(texts)),
    "tasks": lambda texts: [tasks.evaluate(text, task_gates) for text in texts],
    "screening": lambda texts: [screener.screen(text) for text in texts],
    "screening together": lambda texts: list(screener.screen_many(texts)),
}
for line in sys.stdin:
    job, texts, warms_up = json.loads(line)
    start = time.process_time()
    jobs[job](texts)
    print(time.process_time() - start, flush=True)
    if warms_up:
        gc.freeze()  # Or one workload would pay, by chance, for a collection that walks all three engines.
"""


def workloads(corpus):
    """Each one's label, job and rounds of texts. The first round only warms up."""

    def rounds(make, count):
        return [make() for _ in range(count + 1)]

    sentences, batches = rounds(lambda: corpus.sentences(100), 12), rounds(lambda: corpus.sentences(500), 6)
    prompts, documents = rounds(lambda: corpus.prompts(10), 16), rounds(lambda: [corpus.document(10_000)], 16)
    return [
        ("The 17 gates, a sentence", "gates", sentences),
        ("The 17 gates, in batches", "gates together", batches),
        ("The 17 gates, a prompt", "gates", prompts),
        ("The 17 gates, 10,000 characters", "gates", documents),
        ("The task gates, a sentence", "tasks", sentences),
        ("The task gates, a prompt", "tasks", prompts),
        ("Screening, a sentence", "screening", sentences),
        ("Screening, in batches", "screening together", batches),
        ("Screening, a prompt", "screening", prompts),
    ]


def version_at(root, cache):
    """How to start its processes. Bytecode is kept, as after an install, even where writing it is turned off."""
    own = {"PYTHONPATH": str(root), "XDG_CACHE_HOME": cache, "PYTHONDONTWRITEBYTECODE": ""}
    return {"cwd": root, "env": os.environ | own}


def seconds_for(timer, job, texts, warms_up=False):
    print(json.dumps([job, texts, warms_up]), file=timer.stdin, flush=True)
    return float(timer.stdout.readline())


def seconds_to_start(version):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "ucwm", "gates", "Ana gave Bo 2 figs."]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **version)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def report(label, theirs, ours):
    print(f"{label:34}{1000 * theirs:9.2f} ms{1000 * ours:9.2f} ms{ours / theirs:7.2f}", flush=True)


def compare(versions, wanted):
    with ExitStack() as running:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        timers = [
            running.enter_context(subprocess.Popen([sys.executable, "-c", TIMER], **pipes, **v))
            for v in versions
        ]
        for label, job, (warm_up, *rounds) in workloads(Corpus()):
            if wanted not in label:
                continue
            for timer in timers:
                seconds_for(timer, job, warm_up, warms_up=True)
            spent = dict.fromkeys(timers, 0.0)
            for turn, texts in enumerate(rounds):
                for timer in timers[:: 1 if turn % 2 else -1]:
                    spent[timer] += seconds_for(timer, job, texts)
            report(label, *(total / sum(map(len, rounds)) for total in spent.values()))
    if wanted in (label := "`ucwm gates`, the whole process"):
        starts = [[seconds_to_start(version) for version in versions] for _ in range(9)]
        report(label, *map(statistics.median, zip(*starts, strict=True)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default=LATEST_RELEASE)
    parser.add_argument("--only", default="", metavar="WORDS", help="the lines whose label has these")
    arguments = parser.parse_args()
    use_one_core()
    with tempfile.TemporaryDirectory() as earlier:
        archive = subprocess.check_output(["git", "archive", arguments.commit], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", earlier], input=archive, check=True)
        versions = [version_at(earlier, f"{earlier}/theirs"), version_at(ROOT, f"{earlier}/ours")]
        print(f"{'CPU time for a text':34}{arguments.commit:>12}{'now':>12}{'ratio':>7}")
        compare(versions, arguments.only)


if __name__ == "__main__":
    main()
