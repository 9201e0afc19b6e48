"""The extractors beside dateparser and quantulum3, and their time beside the gates'.

python -m tests.benchmarks.values [accuracy] [speed] [dense]
"""

import gc
import os
import resource
import subprocess
import sys
import time
import warnings
from datetime import datetime
from functools import partial
from pathlib import Path

import ucwm
from tests.benchmarks.corpus import Corpus
from tests.extract.shipped import scoring

DATA = Path(os.environ.get("UCWM_DATA", Path(__file__).parents[3] / "shared" / "data"))
NOW = datetime(2031, 5, 7, 9)
VALUES = (
    "number",
    "ordinal",
    "percent",
    "money",
    "measure",
    "date",
    "time",
    "duration",
    "period",
    "datetime",
)
DENSE = {
    "numerals": "1 2.5 300 ",
    "words": "twenty one and a half million ",
    "money": "$5 and 3 euros 20 ",
    "measures": "5 kg 3 ft 2 in ",
    "dates": "May 5 on Friday 3/5/2031 in 2 days ",
    "times": "at 5:30 pm 1 hour 2 min ",
    "identifiers": "a@b.co +1 202 555 0142 10.0.0.1 ",
    "transfers": "Ana gave Bo a hat. ",
}


def by_dateparser(kind):
    from dateparser.search import search_dates

    def find(row):
        found, at = [], 0
        for words, moment in search_dates(row["text"], ["en"], {"RELATIVE_BASE": scoring.now_of(row)}) or ():
            start = max(row["text"].find(words, at), 0)
            at = start + len(words)
            found.append((start, at, (moment.date() if kind == "date" else moment.time()).isoformat()))
        return found

    return find


def by_quantulum(kind):
    from quantulum3 import parser

    seconds = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800, "month": 2592000}
    seconds["year"] = 31536000

    def find(row):
        try:
            found = parser.parse(row["text"])
        except ImportError:  # It asks for its optional classifier on a few texts.
            return []
        if kind == "duration":
            return [
                (*each.span, each.value * seconds[each.unit.name])
                for each in found
                if each.unit.name in seconds
            ]
        is_money = [each.unit.entity.name == "currency" for each in found]
        fits = {"number": [True] * len(found), "money": is_money}.get(kind) or [
            kind == "measure" and each.unit.name != "dimensionless" for each in found
        ]
        return [(*each.span, each.value) for each, fit in zip(found, fits, strict=True) if fit]

    return find


def accuracy(engine):
    warnings.simplefilter("ignore")
    print("| Kind | Items | ucwm right | wrong | Peer | right | wrong |\n|---|---|---|---|---|---|---|")
    for kind in scoring.KINDS:
        rows = scoring.rows(DATA, kind)
        if kind == "period":  # No peer reads these, and the first day of the week matters.
            name, peer = 'ucwm with "en-US"', scoring.ours(ucwm.Engine(language="en-US"), kind)
        elif kind in ("date", "time"):
            name, peer = "dateparser", by_dateparser(kind)
        else:
            name, peer = "quantulum3", by_quantulum(kind)
        ours, theirs = (
            " | ".join(f"{share:.2f}" for share in scoring.shares(rows, find))
            for find in (scoring.ours(engine, kind), peer)
        )
        print(f"| {kind} | {sum(len(row['expected']) for row in rows)} | {ours} | {name} | {theirs} |")
    recall, precision = scoring.recall_and_precision(engine, scoring.rows(DATA, "identifier"))
    print(f"Identifiers: recall {recall:.2f}, precision {precision:.2f}")


def cpu_time(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def speed(engine):
    corpus = Corpus()
    other = ucwm.Engine()  # With a cache of tokens of its own, which the values have not filled.
    one = [engine.evaluate, partial(engine.extract, kinds=VALUES, now=NOW), partial(other.extract, now=NOW)]
    many = [
        lambda texts: list(engine.evaluate_many(texts)),
        lambda texts: list(engine.extract_many(texts, VALUES, now=NOW)),
        lambda texts: list(other.extract_many(texts, now=NOW)),
    ]
    loads = {
        "warming up": (one, [*corpus.sentences(500), *(corpus.document(10_000) for _ in range(3))]),
        "a sentence": (one, corpus.sentences(1000)),
        "a batch of 500": (many, [corpus.sentences(500) for _ in range(6)]),
        "10,000 characters": (one, [corpus.document(10_000) for _ in range(18)]),
    }
    for name, (calls, inputs) in loads.items():
        gc.freeze()  # Or one sweep of the dictionaries is charged to whichever call it falls in.
        times = [[cpu_time(call, each) for call in calls] for each in inputs]
        gates, values, every = map(sum, zip(*times, strict=True))
        print(
            f"{name}: gates {1000 * gates / len(inputs):.2f} ms; "
            f"values {values / gates:.2f} times that, all extractors {every / gates:.2f}"
        )


def dense(_engine):
    """Each in a process of its own, for its peak memory."""
    for name in DENSE:
        subprocess.run([sys.executable, "-m", __spec__.name, "--dense", name], check=True)


def one_dense(name, size=1_000_000):
    engine, piece = ucwm.Engine(), DENSE[name]
    engine.extract(piece, now=NOW)
    small, large = (
        cpu_time(lambda text: engine.extract(text, now=NOW), piece * (length // len(piece)))
        for length in (size // 10, size)
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{name}: {large:.1f} s, {large / small:.1f} times a tenth of the text, {peak} MB")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--dense"]:
        one_dense(sys.argv[2], *map(int, sys.argv[3:]))
    else:
        parts = {"accuracy": accuracy, "speed": speed, "dense": dense}
        for part in sys.argv[1:] or parts:
            parts[part](ucwm.Engine())
