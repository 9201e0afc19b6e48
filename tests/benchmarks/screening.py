"""One request against all the gates, with 1,000 notes: `python -m tests.benchmarks.screening`.

Every figure is CPU time on one core. The two take turns on the same real texts, and see each text once.
"""

import tempfile
import time
from pathlib import Path

import ucwm
from tests.benchmarks.corpus import Corpus
from tests.benchmarks.speed import race, report, single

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
        start = time.process_time()
        screener = ucwm.Screener(folder)
        print(f"Building a screener with {NOTES:,} notes: {time.process_time() - start:.2f} s")
    contenders = {"screening": lambda texts: list(screener.screen_many(texts)), "gates": single(engine)}
    race(contenders, [corpus.sentences(200)])
    times = race(contenders, [corpus.sentences(100) for _ in range(12)])
    print("One request: " + ", ".join(f"{name} {ms:.3f} ms" for name, ms in times.items()))
    report(f"against all {len(engine.gate_ids)} gates", times["screening"] / times["gates"], 2)

    print("Long requests")
    makers = {"prose": corpus.document} | {repr(s): lambda n, s=s: (s * n)[:n] for s in REPETITIVE}
    for name, make in makers.items():
        small, large = (race({"": contenders["screening"]}, [[make(size)]])[""] for size in (10_000, 100_000))
        report(f"{name}, 10,000 characters", small, unit=" ms")
        report(f"{name}, ten times as much", large / small)


if __name__ == "__main__":
    main()
