"""The gates' tables in docs/accuracy.md: `python -m tests.gates.accuracy FOLDER`, with the folder of labelled text."""

import json
import statistics
import sys
from pathlib import Path

import ucwm

WITHOUT_POSITIVES = "requires_synthesis_only"
PROMPT_CHARS = 400


def gate_files(engine, folder):
    """The traffic folder also has files for the task gates."""
    return [file for file in sorted(folder.glob("*.jsonl")) if file.stem in engine.gate_ids]


def held_out(engine, folder):
    return ucwm.score(gate_files(engine, folder), engine=engine, split="held-out")


def texts_of(folder):
    lines = (line for file in sorted(folder.glob("*.jsonl")) for line in file.read_bytes().splitlines())
    return sorted({json.loads(line)["text"] for line in lines})


def fired(engine, texts):
    return [signals.activated for signals in engine.evaluate_many(texts)]


def mean_balanced_accuracy(report):
    return statistics.fmean(
        s.balanced_accuracy for gate, s in report.gates.items() if gate != WITHOUT_POSITIVES
    )


def main(folder):
    engine = ucwm.Engine()
    clean, traffic = held_out(engine, folder / "gates"), held_out(engine, folder / "traffic")
    texts = texts_of(folder / "traffic")
    gates = fired(engine, texts)
    for gate, score in clean.gates.items():
        cells = [
            "n/a" if gate == WITHOUT_POSITIVES else f"{score.recall.value:.2f}",
            f"{score.true_negative_rate.value:.2f}",
        ]
        real = traffic.gates.get(gate)
        cells += [str(real.recall), str(real.true_negative_rate)] if real else ["", ""]
        print(f"| `{gate}` | {' | '.join(cells)} | {sum(gate in each for each in gates) / len(texts):.0%} |")
    for name, report in (("Clean", clean), ("Traffic", traffic)):
        print(f"{name}: mean balanced accuracy {mean_balanced_accuracy(report):.3f}")
    long = [len(each) for text, each in zip(texts, gates, strict=True) if len(text) > PROMPT_CHARS]
    print(f"Median gates fired: {statistics.median(map(len, gates))} on all {len(texts)} texts")
    print(f"Median gates fired: {statistics.median(long)} on the {len(long)} long ones")
    for gate, score in ucwm.score(
        [folder / "gates", *gate_files(engine, folder / "traffic")], engine=engine
    ).gates.items():
        tiers = (f"{t.confidence:.2f}: {t.precision.count}/{t.precision.total}" for t in score.tiers)
        print(f"| `{gate}` | {', '.join(tiers)} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
