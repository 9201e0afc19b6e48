"""What each kind of work costs, as ratios in one run: `python -m tests.benchmarks.speed [PART...]`."""

import os
import random
import resource
import statistics
import string
import subprocess
import sys
import tempfile

import ucwm
from tests.benchmarks.corpus import Corpus
from tests.benchmarks.peers import NOW
from tests.benchmarks.timing import growth, one_by_one, race, report, timed, together, use_one_core

REPETITIVE = ["1+", "q;", "Ana gave Bo 2 figs. "]
VALUES = "number ordinal percent money measure date time duration period datetime"
BARE_START = (
    "import click, filelock, lark, platformdirs, regex, rich.console, rich.table, simplemma, pycozo.client;"
    "import cozo_embedded; from pydantic import BaseModel; simplemma.lemmatize('figs', lang='en')"
)


def long_text(corpus):
    print("Long text")
    growth(one_by_one(ucwm.Engine().evaluate), corpus, REPETITIVE)


def without_evidence(corpus):
    engine, documents = ucwm.Engine(), [corpus.document(10_000) for _ in range(10)]
    contenders = {"all": one_by_one(engine.evaluate), "bare": one_by_one(engine.evaluate, evidence=False)}
    # Both see them first, or whichever went second would find the spellings known.
    times = race(contenders, [[each] for each in documents], documents)
    report("10,000 characters without evidence, against with", times["bare"] / times["all"])


def extractors(corpus):
    engine, other = ucwm.Engine(), ucwm.Engine()  # Each has its own cache of tokens.
    workloads = {
        "a sentence": (one_by_one, "", [corpus.sentences(100) for _ in range(11)]),
        "a batch": (together, "_many", [corpus.sentences(500) for _ in range(5)]),
        "10,000 characters": (one_by_one, "", [[corpus.document(10_000)] for _ in range(13)]),
    }
    for label, (way, suffix, (first, *rounds)) in workloads.items():
        contenders = {
            "gates": way(getattr(engine, f"evaluate{suffix}")),
            "amounts and the calendar": way(getattr(engine, f"extract{suffix}"), VALUES.split(), now=NOW),
            "all extractors": way(getattr(other, f"extract{suffix}"), now=NOW),
        }
        times = race(contenders, rounds, first)
        for name in list(times)[1:]:
            report(f"{name} on {label}, against the gates", times[name] / times["gates"])


def explanations(corpus):
    engine = ucwm.Engine()

    def each_gate(call):
        return lambda texts: [call(gate, text) for gate, text in zip(engine.gate_ids, texts, strict=True)]

    contenders = {
        "explain": each_gate(engine.explain),
        "gate": each_gate(lambda g, text: engine.evaluate(text, [g])),
    }
    race(contenders, [corpus.sentences(17) for _ in range(5)])
    times = race(contenders, [corpus.sentences(17) for _ in range(20)])
    print(f"Explaining one gate on a sentence: {times['explain']:.2f} ms")
    report("against evaluating that gate alone", times["explain"] / times["gate"])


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
    large, seconds = timed(ucwm.Engine, rules)
    print(f"{gates} more gates and {keywords:,} more keywords: built in {seconds:.2f} s")
    engines = {"large": large, "shipped": ucwm.Engine()}
    for label, way, size in (("evaluate", one_by_one, 50), ("evaluate_many", together, 250)):
        contenders = {name: way(getattr(engine, label)) for name, engine in engines.items()}
        times = race(contenders, [corpus.sentences(size) for _ in range(4)], corpus.sentences(50))
        report(f"{label}, against the shipped engine", times["large"] / times["shipped"])


def start_up(_):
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
    report("against importing the dependencies and lemmatizing a word", ours / bare)


PARTS = {f.__name__: f for f in (long_text, without_evidence, extractors, explanations, many_rules, start_up)}

if __name__ == "__main__":
    use_one_core()
    for part in sys.argv[1:] or PARTS:
        PARTS[part](Corpus())
