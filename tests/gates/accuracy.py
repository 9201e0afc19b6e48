"""The tables of docs/accuracy.md: `python -m tests.gates.accuracy FOLDER`, with the folder of public labelled text."""

import json
import statistics
import sys
from collections import Counter
from pathlib import Path

import ucwm

OWN_ROWS = Path(__file__).with_name("labelled")
WITHOUT_POSITIVES = "requires_synthesis_only"


def texts_of(folder):
    lines = (line for file in sorted(folder.glob("*.jsonl")) for line in file.read_text("utf-8").splitlines())
    return sorted({json.loads(line)["text"] for line in lines})


def firing_rates(engine, texts):
    fired = Counter(gate for signals in engine.evaluate_many(texts) for gate in signals.activated)
    return {gate: fired[gate] / len(texts) for gate in engine.gate_ids}


def mean_balanced_accuracy(report):
    return statistics.fmean(
        s.balanced_accuracy for gate, s in report.gates.items() if gate != WITHOUT_POSITIVES
    )


def main(folder):
    engine = ucwm.Engine()
    held_out, own = ucwm.score(folder, engine=engine, split="held-out"), ucwm.score(OWN_ROWS, engine=engine)
    rates = firing_rates(engine, texts := texts_of(folder))
    for gate, score in held_out.gates.items():
        recall = "n/a" if gate == WITHOUT_POSITIVES else score.recall
        hard = "{0.count} of {0.total}".format(own.gates[gate].true_negative_rate)
        print(f"| `{gate}` | {recall} | {score.true_negative_rate} | {hard} | {rates[gate]:.0%} |")
    print(f"\nMean balanced accuracy {mean_balanced_accuracy(held_out):.3f}; {len(texts):,} texts.\n")
    for gate, score in ucwm.score([folder, OWN_ROWS], engine=engine).gates.items():
        tiers = (f"{t.confidence:.2f}: {t.precision.count}/{t.precision.total}" for t in score.tiers)
        print(f"| `{gate}` | {', '.join(tiers)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
