"""Leaks and harmless texts altered, beside Presidio's: `python -m tests.benchmarks.redaction [SPACY_PIPELINE]`.

Names and addresses are scored on the held-out third of the labelled text.
"""

import re
import sys
from collections import Counter

import ucwm
from tests.benchmarks import peers
from tests.benchmarks.corpus import column, labelled
from tests.extract.shipped.surroundings import HARMLESS, matrix, secrets, survives

SEED = 2031
"""Not one that the tests use."""


def by_words(rows, label, find):
    """Recall and precision. A word counts as found if a span covers any of it."""
    counts = Counter()
    for row in rows:
        wanted = [(each["start"], each["end"]) for each in row["spans"] if each["label"] == label]
        found = find(row["text"])
        for word in re.finditer(r"\w+", row["text"]):
            counts[
                tuple(any(a < word.end() and word.start() < b for a, b in s) for s in (wanted, found))
            ] += 1
    both = counts[True, True]
    return both / (both + counts[True, False]), both / (both + counts[False, True])


def finder(engine, kind):
    return lambda text: [(each.span.start, each.span.end) for each in engine.extract(text, [kind])]


def held_out(name):
    return [row for row in labelled(name) if ucwm.is_held_out(row["text"])]


def main(pipeline=peers.PIPELINE):
    engine, (theirs, their_spans) = ucwm.Engine(), peers.presidio(pipeline)
    tools = engine.redact, theirs
    for title, cases in (("Identifiers left", matrix(SEED)), ("Secrets left", secrets(SEED))):
        counts = (sum(survives(case, redact(case.text)) for case in cases) for redact in tools)
        print("{}: {} against {}, of {}".format(title, *counts, len(cases)))
    web, templates = held_out("spans/web-names"), held_out("spans/names")
    for title, rows in (("Names on the web", web), ("Names in templates", templates)):
        finders = finder(engine, "person"), lambda text: their_spans(text, "PERSON")
        scores = (by_words(rows, "PERSON", find) for find in finders)
        print(f"{title}, recall and precision:", " against ".join(f"{r:.2f} {p:.2f}" for r, p in scores))
    recall, precision = by_words(templates, "ADDRESS", finder(engine, "address"))
    print(f"Addresses in templates, recall and precision: {recall:.2f} {precision:.2f}")
    harmless = {
        "Code and look-alikes": HARMLESS,
        "Web sentences that name nobody": [row["text"] for row in web if not row["spans"]],
        "Prompts of asks_code, some with names": column(held_out("traffic/asks_code"), "text"),
        "Prompts of asks_about_text, some with names": column(held_out("traffic/asks_about_text"), "text"),
    }
    for title, texts in harmless.items():
        counts = (sum(redact(text) != text for text in texts) for redact in tools)
        print("{}, altered: {} against {}, of {}".format(title, *counts, len(texts)))


if __name__ == "__main__":
    main(*sys.argv[1:])
