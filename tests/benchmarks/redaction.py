"""Leaks, harmless texts altered and time, beside Presidio's, in one run: `python -m tests.benchmarks.redaction`.

Presidio needs `pip install presidio-analyzer` and a spaCy pipeline, which is the first argument. With the labelled
text in UCWM_DATA, names and addresses are scored too, on its held-out third, and prompts are timed.
"""

import os
import re
import sys
import time
from collections import Counter
from pathlib import Path

import ucwm
from tests.extract.shipped.surroundings import HARMLESS, matrix, secrets, survives
from tests.support import json_lines

SEED = 2031
"""Not one that the tests use."""
# Places, dates and nationalities are not among our kinds, so Presidio is not asked for them.
NOT_COMPARED = {"LOCATION", "DATE_TIME", "NRP", "ORGANIZATION"}


def presidio(pipeline):
    import tldextract
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NlpEngineProvider

    # By default it would download a list of domains' endings.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    models = [{"lang_code": "en", "model_name": pipeline}]
    provider = NlpEngineProvider(nlp_configuration={"nlp_engine_name": "spacy", "models": models})
    analyzer = AnalyzerEngine(nlp_engine=provider.create_engine())
    kinds = [each for each in analyzer.get_supported_entities() if each not in NOT_COMPARED]

    def find(text, kind=None):
        return [(each.start, each.end) for each in analyzer.analyze(text, "en", [kind] if kind else kinds)]

    def redact(text):
        hidden = {at for start, end in find(text) for at in range(start, end)}
        return "".join("█" if at in hidden else each for at, each in enumerate(text))

    return redact, find


def by_words(labelled, label, find):
    """Recall and precision. A word counts as found if a span covers any of it."""
    counts = Counter()
    for row in labelled:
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


def timed(redact, texts):
    start = time.process_time()
    results = [redact(text) for text in texts]
    return results, (time.process_time() - start) * 1000 / len(texts)


def compare(title, tools, texts, is_fault):
    figures = []
    for redact in tools:
        results, milliseconds = timed(redact, texts)
        figures.append((sum(map(is_fault, range(len(texts)), results)), milliseconds))
    (ours, our_time), (theirs, their_time) = figures
    times = f"{our_time:.2f} ms against {their_time:.2f} ms ({our_time / their_time:.2f})"
    print(f"{title}: {ours} against {theirs}, of {len(texts)}; {times}")


def main(pipeline="en_core_web_sm"):
    engine, (theirs, their_spans) = ucwm.Engine(), presidio(pipeline)
    tools = engine.redact, theirs
    for redact in tools:
        timed(redact, [each.text for each in matrix(0)[::10] + secrets(0)[::5]])
    for title, cases in (("Identifiers left", matrix(SEED)), ("Secrets left", secrets(SEED))):
        compare(title, tools, [c.text for c in cases], lambda at, result, c=cases: survives(c[at], result))
    harmless = {"Code and look-alikes altered": HARMLESS}
    prose = "\n".join([*HARMLESS, *(each.text for each in matrix(SEED)[::40])])
    if data := os.environ.get("UCWM_DATA"):
        web, templates = (
            [row for row in json_lines(Path(data, "spans", name)) if ucwm.is_held_out(row["text"])]
            for name in ("web-names.jsonl", "names.jsonl")
        )
        harmless["Web sentences that name nobody, altered"] = [row["text"] for row in web if not row["spans"]]
        for name in ("asks_code", "asks_about_text"):
            texts = [row["text"] for row in json_lines(Path(data, "traffic", f"{name}.jsonl"))]
            harmless[f"Prompts of {name}, some with names, altered"] = [
                text for text in texts if ucwm.is_held_out(text)
            ]
        prose = " ".join(row["text"] for row in web)
        for title, labelled in (("Names on the web", web), ("Names in templates", templates)):
            finders = finder(engine, "person"), lambda text: their_spans(text, "PERSON")
            scores = (by_words(labelled, "PERSON", find) for find in finders)
            print(f"{title}, recall and precision:", " against ".join(f"{r:.2f} {p:.2f}" for r, p in scores))
        recall, precision = by_words(templates, "ADDRESS", finder(engine, "address"))
        print(f"Addresses in templates, recall and precision: {recall:.2f} {precision:.2f}")
    for title, texts in harmless.items():
        compare(title, tools, texts, lambda at, result, texts=texts: result != texts[at])
    for size in (10_000, 100_000):
        text = prose[:10_000].ljust(10_000) * (size // 10_000)
        print(f"{size:,} characters:", " against ".join(f"{timed(each, [text])[1]:.0f} ms" for each in tools))


if __name__ == "__main__":
    main(*sys.argv[1:])
