"""Peak memory and CPU time at the limit of a million characters: `python -m tests.benchmarks.memory [CASE...]`.

Each case has a process of its own.
"""

import resource
import subprocess
import sys
import time

import ucwm
from tests.benchmarks.corpus import Corpus
from ucwm.cli import main as command
from ucwm.limits import MAX_CHARS

TEXTS = {
    "prose": lambda: Corpus().document(MAX_CHARS // 2) * 2,
    "percentages": lambda: "5%," * (MAX_CHARS // 3),
    "transfers": lambda: "Ana gave Bo 2 figs. " * (MAX_CHARS // 20),
}
CLASSIFIER = ucwm.Rule(
    "?[label, weight, from, to] := number[from, to], label = 'n', weight = 1;", "# n", pack="classify"
)


def timed(call, *arguments):
    start = time.process_time()
    call(*arguments)
    return time.process_time() - start


def gates_json(text):
    sys.stdout = open("/dev/null", "w")  # noqa: SIM115
    return timed(lambda: command(["gates", "--json", "--", text], standalone_mode=False)), None


def explaining(run, explain):
    """The time of explaining, and of only running."""

    def both(text):
        explain(text[:20_000])
        return timed(explain, text), timed(run, text)

    return both


def is_math(text):
    engine = ucwm.Engine()
    return explaining(lambda t: engine.evaluate(t, "is_math"), lambda t: engine.explain("is_math", t))(text)


def screening(text):
    screener = ucwm.Screener()
    return explaining(screener.screen, screener.explain)(text)


CALLS = {
    "gates": gates_json,
    "explain": is_math,
    "screen": screening,
    "extract": lambda text: (timed(ucwm.Engine().extract, text), None),
    "classify": lambda text: (timed(ucwm.Engine(CLASSIFIER).classify, text, "n"), None),
}


def main():
    if len(cases := sys.argv[1:] or [f"{call}:{text}" for call in CALLS for text in TEXTS]) > 1:
        for case in cases:
            subprocess.run([sys.executable, "-m", __spec__.name, case], check=False)
        return
    call, text = cases[0].split(":")
    seconds, alone = CALLS[call](TEXTS[text]())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    ratio = f"; {seconds / alone:.1f} times the run alone" if alone else ""
    print(f"{cases[0]:24}{peak:6.0f} MB{seconds:6.1f} s{ratio}", file=sys.stderr)


if __name__ == "__main__":
    main()
