"""How `ucwm batch` scales with workers and with rows: `python -m tests.benchmarks.scale [ROWS]`.

Each figure is of a whole process, start-up included, that writes JSON Lines to a file.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

NAMES = ["Ana", "Bo", "the council", "Dr. Okafor", "my neighbour", "the night shift", "Lisbon Water"]
PATTERNS = [
    "{a} sold {b} {n} crates of figs on Monday, and then bought {m} more.",
    "Why did {a} leave the meeting before {b} had read page {n}?",
    "What is {n} times {m}, divided by 4?",
    "Please write {a} a short, friendly note about order {n}.",
    "The pipe under the bridge burst because {a} never checked valve {n}, so {b} closed the road.",
    "{a} must finish within {n} days and spend no more than ${m}.",
    "for i in range({n}): total += prices[i] * {m}",
]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peak resident size of the largest process."""


def write_corpus(path, rows):
    chance = random.Random(rows)
    with path.open("w") as file:
        for _ in range(rows):
            a, b = chance.sample(NAMES, 2)
            n, m = chance.sample(range(2, 10**6), 2)
            print(chance.choice(PATTERNS).format(a=a, b=b, n=n, m=m), file=file)
    return path


def measure(corpus, workers):
    command = ["batch", corpus, "-o", corpus.with_suffix(".jsonl"), "--workers", str(workers)]
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "ucwm", *command], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"ucwm batch ended with status {process.returncode}")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)


def main(rows=100_000):
    with tempfile.TemporaryDirectory() as folder:
        corpora = {count: write_corpus(Path(folder, f"{count}.txt"), count) for count in (rows // 10, rows)}
        measure(write_corpus(Path(folder, "warm.txt"), 10), 1)
        costs = {}
        print("     rows  workers  seconds  CPU seconds  rows/s  peak MB")
        for count, corpus in corpora.items():
            for workers in (1, 2):
                seconds, cpu, megabytes = costs[count, workers] = measure(corpus, workers)
                rate = count / seconds
                print(f"{count:9,}  {workers:7}  {seconds:7.1f}  {cpu:11.1f}  {rate:6,.0f}  {megabytes:7.0f}")

    print(f"\nTwo workers against one: {costs[rows, 1].seconds / costs[rows, 2].seconds:.2f} times as fast")
    for workers in (1, 2):
        few, many = costs[rows // 10, workers], costs[rows, workers]
        slower, larger = many.seconds / few.seconds, many.megabytes / few.megabytes
        print(f"Ten times the rows, --workers {workers}: {slower:.1f}x the time, {larger:.2f}x the memory")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
