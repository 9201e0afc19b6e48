"""How `ucwm batch` scales with workers and with rows: `python -m tests.benchmarks.scale [ROWS]`.

Each figure is of a whole process, start-up included, that writes JSON Lines to a file.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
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


def speed_up(folder, rows):
    """Taking turns. Cores that share hardware cannot double anything, so two unrelated processes run too."""
    whole = write_corpus(folder / "whole.txt", rows)
    halves = [write_corpus(folder / f"{name}.txt", rows // 2) for name in "ab"]
    one = two = apart = 0
    for _ in range(3):
        one += measure(whole, 1).seconds
        two += measure(whole, 2).seconds
        with ThreadPoolExecutor() as threads:
            apart += max(cost.seconds for cost in threads.map(measure, halves, (1, 1)))
    print(f"Two workers against one, on {rows:,} rows: {one / two:.2f} times as fast")
    print(f"Two processes, on half of the rows each: {one / apart:.2f} times as fast")


def growth(folder, rows):
    corpora = [write_corpus(folder / f"{count}.txt", count) for count in (rows // 10, rows)]
    for workers in (1, 2):
        few, many = (measure(corpus, workers) for corpus in corpora)
        print(
            f"{rows:,} rows against a tenth, --workers {workers}: {many.cpu_seconds / few.cpu_seconds:.1f}x the CPU "
            f"time ({many.cpu_seconds:.0f} s); {few.megabytes:.0f} MB, then {many.megabytes:.0f} MB"
        )


def main(rows=100_000):
    with tempfile.TemporaryDirectory() as folder:
        measure(write_corpus(Path(folder, "warm.txt"), 10), 1)
        speed_up(Path(folder), rows // 3)
        growth(Path(folder), rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
