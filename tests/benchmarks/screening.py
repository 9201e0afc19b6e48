"""One request against all the gates, with 1,000 notes: `python -m tests.benchmarks.screening`.

Every figure is CPU time on one core. The two take turns on the same real texts, and see each text once.
"""

import tempfile
from pathlib import Path

import ucwm
from tests.benchmarks.corpus import Corpus
from tests.benchmarks.timing import growth, one_by_one, race, report, timed, together

NOTES = 1000
REPETITIVE = ["1+", "sudo ", "I am so ", "my boss ", "restart the ", "' or "]


def write_notes(corpus, folder):
    for number in range(NOTES):
        title, *paragraphs = corpus.sentences(4)
        (folder / f"{number}.md").write_text("\n\n".join([f"# {title}", *paragraphs]), "utf-8")


def main():
    corpus, engine = Corpus(), ucwm.Engine()
    with tempfile.TemporaryDirectory() as folder:
        write_notes(corpus, Path(folder))
        screener, seconds = timed(ucwm.Screener, folder)
    print(f"Building a screener with {NOTES:,} notes: {seconds:.2f} s")
    contenders = {"screening": together(screener.screen_many), "gates": one_by_one(engine.evaluate)}
    times = race(contenders, [corpus.sentences(100) for _ in range(12)], corpus.sentences(200))
    print("One request: " + ", ".join(f"{name} {ms:.3f} ms" for name, ms in times.items()))
    report(f"against all {len(engine.gate_ids)} gates", times["screening"] / times["gates"])

    print("Long requests")
    growth(contenders["screening"], corpus, REPETITIVE)


if __name__ == "__main__":
    main()
