"""Learnt extractors beside a CRF: `python -m tests.benchmarks.slots TRAIN TEST`.

Both files have `text` and `spans`. F1 is on exact spans with their labels, and times are CPU time.
"""

import argparse
import resource

import ucwm
from tests.benchmarks.corpus import learnt
from tests.benchmarks.peers import Crf
from tests.benchmarks.timing import timed, use_one_core
from tests.support import json_lines

FEW = 200


def read(path, lower):
    rows = json_lines(path)
    same_length = (len(row["text"].lower()) == len(row["text"]) for row in rows)
    return [
        {**row, "text": row["text"].lower()} if lower and ok else row
        for row, ok in zip(rows, same_length, strict=True)
    ]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--lower", action="store_true", help="Put all texts in lower case.")
    options = parser.parse_args()
    use_one_core()
    train, test = read(options.train, options.lower), read(options.test, options.lower)
    texts = [row["text"] for row in test]
    truth = {(at, s["start"], s["end"], s["label"]) for at, row in enumerate(test) for s in row["spans"]}

    print(f"{'':20}{'examples':>9}{'F1':>7}{'seconds':>9}")
    for rows in (train[:FEW], train):
        (crf, its_seconds), (engine, seconds) = timed(Crf, rows), learnt("slots", rows)
        found = {(at, *span) for at, text in enumerate(texts) for span in crf(text)}
        print(
            f"  {'CRF':18}{len(rows):9}{2 * len(found & truth) / (len(found) + len(truth)):7.3f}{its_seconds:9.1f}"
        )
        f1 = ucwm.score(test, engine=engine, extractor="slots").extractors["slots"].f1
        print(f"  {'ucwm learn':18}{len(rows):9}{f1:7.3f}{seconds:9.1f}", flush=True)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")


if __name__ == "__main__":
    main()
