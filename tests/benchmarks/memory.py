"""Peak memory and CPU time at the limit of a million characters: `python -m tests.benchmarks.memory [CALL:TEXT...]`.

Either half may be `all`. Each case has a process of its own, and may take a minute or two.
"""

import contextlib
import itertools
import os
import resource
import subprocess
import sys

import ucwm
from tests.benchmarks.corpus import Corpus
from tests.benchmarks.timing import timed
from ucwm.cli import main as command
from ucwm.limits import MAX_CHARS

TEXTS = {
    "prose": None,
    "percentages": "5%,",
    "prices": "$5",
    "numerals": "1 ",
    "measures": "5 kg 3 ft 2 in ",
    "dates": "May 5 on Friday 3/5/2031 in 2 days ",
    "identifiers": "a@b.co +1 202 555 0142 10.0.0.1 ",
    "transfers": "Ana gave Bo 2 figs. ",
    "commands": "rm -rf / ",
}
CLASSIFIER = ucwm.Rule(
    "?[label, weight, from, to] := number[from, to], label = 'n', weight = 1;", "# n", pack="classify"
)
CALLS = {
    "gates": lambda text: command(["gates", "--json", "--", text], standalone_mode=False),
    "extract": lambda text: command(["extract", "--json", "--", text], standalone_mode=False),
    "redact": lambda text: ucwm.Engine().redact(text),
    "find": lambda text: ucwm.Engine().find("{value} ~1", text),
    "classify": lambda text: ucwm.Engine(CLASSIFIER).classify(text, "n"),
    "screen": lambda text: ucwm.Screener().screen(text),
    "explain": lambda text: ucwm.Engine().explain("has_quantity", text),
    "explain-screen": lambda text: ucwm.Screener().explain(text),
}


def measure(call, name):
    piece = TEXTS[name] or Corpus().document(MAX_CHARS // 2)
    with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
        _, seconds = timed(CALLS[call], piece * (MAX_CHARS // len(piece)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{call:16}{name:14}{peak / 1e9:5.2f} GB{seconds:5.0f} s", flush=True)


def main(arguments):
    cases = [
        case
        for call, _, text in (each.partition(":") for each in arguments or ["all:all"])
        for case in itertools.product(CALLS if call == "all" else [call], TEXTS if text == "all" else [text])
    ]
    if len(cases) == 1:
        return measure(*cases[0])
    for case in cases:
        subprocess.run([sys.executable, "-m", __spec__.name, ":".join(case)], check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
