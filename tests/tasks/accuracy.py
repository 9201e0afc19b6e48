"""The task gates' scores: `python -m tests.tasks.accuracy FOLDER`, with the folder of labelled traffic."""

import json
import re
import statistics
import sys
import tomllib
from pathlib import Path

import ucwm

JOINTS = {"blank line": "\n\n", "one line break": "\n", "no line break": " "}


def held_out_rows(folder, joint):
    """With `joint` for each blank line. The split goes by the text as it was."""
    lines = (line for file in sorted(folder.glob("asks_*.jsonl")) for line in file.read_bytes().splitlines())
    rows = (row for row in map(json.loads, lines) if ucwm.is_held_out(row["text"]))
    return [row | {"text": re.sub(r"\n\s*\n", joint, row["text"])} for row in rows]


def own_rows():
    """Each of our prompts, labelled for every gate."""
    prompts = tomllib.loads(Path(__file__).with_name("untuned.toml").read_text("utf-8"))
    gates = [gate for gate in prompts if gate != "none"]
    return [
        {"text": text, "gate": gate, "label": gate == task}
        for gate in gates
        for task, texts in prompts.items()
        for text in texts
    ]


def balanced_accuracies(engine, rows):
    return {gate: score.balanced_accuracy for gate, score in ucwm.score(rows, engine=engine).gates.items()}


def main(folder):
    engine = ucwm.Engine(rules=["@tasks"])
    sets = {name: held_out_rows(folder, joint) for name, joint in JOINTS.items()}
    for name, rows in sets.items():
        scores = balanced_accuracies(engine, rows)
        listed = ", ".join(f"{gate} {score:.3f}" for gate, score in scores.items())
        print(f"{name}: mean {statistics.fmean(scores.values()):.3f}; {listed}")
    for gate, score in ucwm.score(own_rows(), engine=engine).gates.items():
        print(f"Our own prompts, {gate}: recall {score.recall}, true negatives {score.true_negative_rate}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
