"""The gates against their peers: `python -m tests.benchmarks.speed [--plot FILE]`.

Every figure is CPU time on one core. Contenders take turns on the same texts, and see each text once.
"""

import argparse
import gc
import importlib.util
import os
import random
import resource
import statistics
import string
import subprocess
import sys
import tempfile
import time

import ucwm
from tests.benchmarks import peers
from tests.benchmarks.corpus import Corpus

PIPELINE = "en_core_web_sm"
REPETITIVE = ["1+", "q;", "Ana gave Bo 2 figs. "]
BARE_START = (
    "import click, filelock, lark, platformdirs, regex, rich.console, rich.table, simplemma, pycozo.client;"
    "import cozo_embedded; from pydantic import BaseModel; simplemma.lemmatize('figs', lang='en')"
)


def use_one_core():
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def race(contenders, rounds):
    """Mean CPU milliseconds a text for each contender. Who goes first changes from round to round."""
    gc.freeze()  # Or whoever sets off a collection pays for walking the peers' models and the corpus.
    totals, names = dict.fromkeys(contenders, 0.0), list(contenders)
    for turn, texts in enumerate(rounds):
        for name in names[turn % len(names) :] + names[: turn % len(names)]:
            start = time.process_time()
            contenders[name](texts)
            totals[name] += time.process_time() - start
    return {name: 1000 * total / sum(map(len, rounds)) for name, total in totals.items()}


def one_by_one(peer):
    return lambda texts: [peer([text]) for text in texts]


def single(engine):
    return lambda texts: [engine.evaluate(text) for text in texts]


def batch(engine):
    return lambda texts: list(engine.evaluate_many(texts))


def report(label, ratio, target=None, unit="x"):
    verdict = "" if target is None else f"(target {target:g}{unit}: {'met' if ratio <= target else 'MISSED'})"
    print(f"  {label:58}{ratio:8.2f}{unit:3} {verdict}")


def against_peers(engine, corpus):
    matchers = {"spaCy": peers.spacy_matcher()}
    if importlib.util.find_spec(PIPELINE):
        matchers[PIPELINE] = peers.spacy_matcher(PIPELINE)
    together = {"ucwm": batch(engine), **matchers}
    alone = {"ucwm": single(engine)} | {name: one_by_one(peer) for name, peer in matchers.items()}
    short = alone | {"MiniLM": peers.embedding_router()}  # It reads only the first 256 tokens.
    race(short, [corpus.sentences(200)])
    race(together, [corpus.sentences(200)])
    results = {
        "Sentence": race(short, [corpus.sentences(100) for _ in range(8)]),
        "Batch": race(together, [corpus.sentences(1000) for _ in range(3)]),
        "Prompt": race(alone, [corpus.prompts(20) for _ in range(9)]),
        "10,000 characters": race(alone, [[corpus.document(10_000)] for _ in range(15)]),
    }
    for (workload, times), target in zip(results.items(), (10, 2.5, 3.5, 1.5), strict=True):
        print(f"{workload}: " + ", ".join(f"{name} {ms:.3f} ms" for name, ms in times.items()))
        for peer in list(times)[1:]:
            report(f"against {peer}", times["ucwm"] / times[peer], target if peer == "spaCy" else None)
    return results


def without_evidence(engine, corpus):
    contenders = {
        "all": single(engine),
        "bare": lambda texts: [engine.evaluate(t, evidence=False) for t in texts],
    }
    documents = [[corpus.document(10_000)] for _ in range(10)]
    race(contenders, documents)  # Or whichever went second would find the spellings known.
    times = race(contenders, documents)
    report("10,000 characters without evidence, against with", times["bare"] / times["all"], 0.6)


def growth(engine, corpus):
    print("Long text")
    makers = {"prose": corpus.document} | {repr(s): lambda n, s=s: (s * n)[:n] for s in REPETITIVE}
    for name, make in makers.items():
        times = {10_000: [], 100_000: []}
        for size in (10_000, 100_000, 10_000) * 3:
            times[size].append(race({"": single(engine)}, [[make(size)]])[""])
        small, large = (statistics.median(each) for each in times.values())
        report(f"{name}, 10,000 characters", small, 50, " ms")
        report(f"{name}, ten times as much", large / small, 12)


def explanations(engine, corpus):
    def each_gate(call):
        return lambda texts: [call(gate, text) for gate, text in zip(engine.gate_ids, texts, strict=True)]

    contenders = {
        "explain": each_gate(engine.explain),
        "gate": each_gate(lambda g, text: engine.evaluate(text, [g])),
    }
    race(contenders, [corpus.sentences(17) for _ in range(5)])
    times = race(contenders, [corpus.sentences(17) for _ in range(20)])
    print(f"Explaining one gate on a sentence: {times['explain']:.2f} ms")
    report("against evaluating that gate alone", times["explain"] / times["gate"], 10)


def many_rules(corpus, gates=200, keywords=50_000):
    """Each added gate has two classes of invented words, and reads the library and a shipped class too."""
    chance = random.Random(0)
    rules = []
    for i in range(gates):
        lists = [
            ["".join(chance.choices(string.ascii_lowercase, k=9)) for _ in range(keywords // gates // 2)]
            for _ in "ab"
        ]
        datalog = f"""
            term[from, to] := keyword['a{i}', from, to];
            ?[confidence, from, to] := term[from, to], not negated[from, _], confidence = 0.7;
            ?[confidence, from, to] := keyword['determiner', from, x], keyword['b{i}', x, to], confidence = 0.9;
        """
        rules.append(ucwm.Rule(datalog, f"# user_{i}", f"a{i}.words = {lists[0]}\nb{i}.words = {lists[1]}"))
    start = time.process_time()
    large = ucwm.Engine(rules)
    print(f"{gates} more gates and {keywords:,} more keywords: built in {time.process_time() - start:.2f} s")
    engines = {"large": large, "shipped": ucwm.Engine()}
    for label, way, size in (("one sentence a call", single, 50), ("evaluate_many", batch, 250)):
        contenders = {name: way(engine) for name, engine in engines.items()}
        race(contenders, [corpus.sentences(50)])
        times = race(contenders, [corpus.sentences(size) for _ in range(4)])
        report(f"{label}, against the shipped engine", times["large"] / times["shipped"])


def start_up():
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    commands = {"bare": ["-c", BARE_START], "ucwm": ["-m", "ucwm", "gates", "Ana gave Bo 2 figs."]}
    times = {name: [] for name in commands}
    with (
        tempfile.TemporaryDirectory() as bytecode
    ):  # As after an install, even where writing it is turned off.
        env = os.environ | {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
        for _ in range(11):
            for name, arguments in commands.items():
                before = spent()
                subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL, env=env)
                times[name].append(spent() - before)
    bare, ours = map(statistics.median, times.values())
    print(f"`ucwm gates`, whole process: {ours:.2f} s")
    report("against importing the dependencies and lemmatizing a word", ours / bare, 1.5)


def plot(results, path):
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 2.3), layout="constrained")
    for axes, (workload, times) in zip(figure.subplots(1, len(results)), results.items(), strict=True):
        bars = axes.barh(
            list(times), times.values(), color=["#2563eb" if n == "ucwm" else "#9ca3af" for n in times]
        )
        axes.bar_label(bars, fmt="%.3g", padding=3)
        axes.set(title=workload, xlabel="CPU ms a text", xlim=(0, 1.25 * max(times.values())))
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=130)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", metavar="FILE", help="also draw the comparison with the peers")
    arguments = parser.parse_args()
    use_one_core()
    corpus, engine = Corpus(), ucwm.Engine()
    results = against_peers(engine, corpus)
    growth(engine, corpus)
    corpus = Corpus()  # The texts are used up. They are new again to the engines built below.
    explanations(ucwm.Engine(), corpus)
    without_evidence(engine, corpus)
    many_rules(corpus)
    start_up()
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
