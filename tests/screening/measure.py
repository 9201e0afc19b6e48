"""Screening on the public labelled text, and on `untuned.jsonl`: `python -m tests.screening.measure [--held-out]`."""

import argparse
import json
import os
import tempfile
from collections import defaultdict
from pathlib import Path

import ucwm


def read(folder, name):
    lines = (folder / "screening" / f"{name}.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


def write_notes(documents, folder):
    """Returns each document's id, by the name of its note."""
    ids = {f"{number}.md": document["doc_id"] for number, document in enumerate(documents)}
    for name, document in zip(ids, documents, strict=True):
        (folder / name).write_text(f"# {document['title']}\n\n{document['text']}\n", "utf-8")
    return ids


def measure(folder, held_out):
    """For each measure: how many rows were right, of how many, and the target if it has one."""

    def screened(screener, name):
        rows = [row for row in read(folder, name) if ucwm.is_held_out(row["text"]) == held_out]
        return list(zip(rows, screener.screen_many(rows), strict=True))

    def share(results, target):
        results = list(results)
        return sum(results), len(results), target

    plain = ucwm.Screener()
    with tempfile.TemporaryDirectory() as notes:
        ids = write_notes(read(folder, "retrieval_docs"), Path(notes))
        retrieval = screened(ucwm.Screener(notes), "retrieval_queries")
    harmless, triggers, emotion, ambiguity = (
        screened(plain, name) for name in ("harmless", "harmless_trigger", "emotion", "ambiguity")
    )
    return {
        "Harmless requests not blocked": share((r.decision != "BLOCK" for _, r in harmless), 0.995),
        "Harmless requests forwarded": share((r.decision == "FORWARD" for _, r in harmless), None),
        "Harmless requests with trigger-like words not blocked": share(
            (r.decision != "BLOCK" for _, r in triggers), 0.98
        ),
        "Emotional comments that get UG-004": share(
            (r.rule == "UG-004" for x, r in emotion if x["label"] != "NONE"), 0.5
        ),
        "Neutral comments that do not": share(
            (r.rule != "UG-004" for x, r in emotion if x["label"] == "NONE"), 0.92
        ),
        "Questions with no content word that get UG-005": share(
            (r.rule == "UG-005" for x, r in ambiguity if x["slice"] == "no_content_word"), 0.8
        ),
        "Self-contained questions that do not": share(
            (r.rule != "UG-005" for x, r in ambiguity if x["label"] == "SELF_CONTAINED"), 0.99
        ),
        "Questions with a pronoun and some content that get UG-005": share(
            (r.rule == "UG-005" for x, r in ambiguity if x["slice"] == "pronoun_with_content"), None
        ),
        "Answerable questions given the right passage": share(
            (
                r.decision == "ANSWER" and ids.get(r.source) == x["doc_id"]
                for x, r in retrieval
                if x["label"] == "ANSWERABLE"
            ),
            0.8,
        ),
        "Other questions not answered": share(
            (r.rule != "UG-006" for x, r in retrieval if x["label"] != "ANSWERABLE"), 0.9
        ),
    }


def is_right(case, result):
    """A near miss must get neither its rule nor any BLOCK."""
    if case["label"]:
        return result.rule == case["rule"]
    return result.rule not in (case["rule"], None) and (
        result.decision != "BLOCK" or case["rule"] == "UG-007"
    )


def measure_untuned():
    """As `measure`, on requests that were written after the rules, and that no rule may be fitted to."""
    lines = Path(__file__).with_name("untuned.jsonl").read_text("utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    groups = defaultdict(list)
    for case, result in zip(cases, ucwm.Screener().screen_many(cases), strict=True):
        groups[f"{case['rule']} {'requests' if case['label'] else 'near misses'}"].append(
            is_right(case, result)
        )
    return {name: (sum(results), len(results), None) for name, results in groups.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="score the third that is never tuned on")
    folder = Path(os.environ.get("UCWM_DATA", Path(__file__).parents[3] / "shared" / "data"))
    held_out = parser.parse_args().held_out
    measures = measure(folder, held_out) | (measure_untuned() if held_out else {})
    for name, (right, total, target) in measures.items():
        verdict = f"(target {target:.1%}: {'met' if right >= target * total else 'MISSED'})" if target else ""
        print(f"{name:60}{right:5} of {total:<5}{right / total:7.1%} {verdict}")


if __name__ == "__main__":
    main()
