"""A language's figures: `python -m tests.languages.measure LANG [KIND...]`, with the labelled text in UCWM_DATA.

A kind is an extractor or a gate. The misses that are listed are never from the held-out third.
"""

import os
import statistics
import sys
from collections import Counter
from pathlib import Path

import ucwm
from tests.extract.shipped import scoring
from tests.support import json_lines


def labelled(folder, language):
    """The rows of each kind."""
    return {file.stem: json_lines(file) for file in sorted((folder / "languages" / language).glob("*.jsonl"))}


def value_outcomes(engine, kind, rows):
    """For each expected item: its row, right, wrong or missed, its words, and what was found there."""
    find = scoring.ours(engine, kind, day_first=None)
    return [(row, *outcome) for row in rows for outcome in scoring.outcomes([row], find)]


def shares(outcomes):
    """The shares that are right and wrong."""
    counts = Counter(outcome for _, outcome, _, _ in outcomes)
    return counts["right"] / counts.total(), counts["wrong"] / counts.total()


def gate_outcomes(engine, gate, rows):
    """Each row, and whether the gate agrees with its label."""
    results = engine.evaluate_many([row["text"] for row in rows], gates=[gate])
    return [(row, (gate in each.activated) == row["label"]) for row, each in zip(rows, results, strict=True)]


def balanced_accuracy(outcomes):
    return statistics.fmean(
        statistics.fmean(agrees for row, agrees in outcomes if row["label"] == label)
        for label in (True, False)
    )


def _held_out(outcomes):
    return [each for each in outcomes if ucwm.is_held_out(each[0]["text"])]


def main(language, *kinds):
    engine = ucwm.Engine(language=language)
    values, gates = {}, {}
    for kind, rows in labelled(Path(os.environ["UCWM_DATA"]), language).items():
        if kinds and kind not in kinds:
            continue
        if kind in engine.extractor_ids:
            values[kind] = value_outcomes(engine, kind, rows)
            for row, outcome, words, found in values[kind]:
                if outcome != "right" and not ucwm.is_held_out(row["text"]):
                    wanted = [item["any_of"] for item in row["expected"]]
                    print(f"{kind} {outcome}: {words!r} gave {found} for {wanted}: {row['text'][:100]}")
        elif kind in engine.gate_ids:
            gates[kind] = gate_outcomes(engine, kind, rows)
            for row, agrees in gates[kind]:
                if not agrees and not ucwm.is_held_out(row["text"]):
                    print(f"{kind} {'missed' if row['label'] else 'false alarm'}: {row['text']}")
    if values:
        together = [each for outcomes in values.values() for each in outcomes]
        for name, outcomes in (*values.items(), ("together", together), ("held out", _held_out(together))):
            if outcomes:
                print(
                    "{}: {} items, right {:.2f}, wrong {:.2f}".format(name, len(outcomes), *shares(outcomes))
                )
    for gate, outcomes in gates.items():
        whole, held_out = balanced_accuracy(outcomes), balanced_accuracy(_held_out(outcomes))
        print(f"{gate}: balanced accuracy {whole:.3f}, held out {held_out:.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
