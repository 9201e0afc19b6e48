"""Real texts for the benchmarks, each handed out once so that no cache is flattered."""

import os
import random
import sys
import tempfile
from itertools import islice
from pathlib import Path

import ucwm
from tests.benchmarks.timing import timed
from tests.support import json_lines

DATA = Path(os.environ.get("UCWM_DATA", Path(__file__).parents[3] / "shared" / "data"))
SENTENCE_CHARS = 200
PROMPT_CHARS = 400


def labelled(*names):
    """The rows of some files, such as `intents/banking77-test` or `gates/*`."""
    if not (files := sorted(file for name in names for file in DATA.glob(f"{name}.jsonl"))):
        sys.exit("The benchmarks need real text: set UCWM_DATA to the labelled data (see docs/accuracy.md).")
    return [row for file in files for row in json_lines(file)]


def column(rows, name):
    return [row[name] for row in rows]


def drawn(rows, labels, each=30, seed=0):
    """So many examples of each of so many labels."""
    chance = random.Random(seed)
    chosen = chance.sample(sorted({*column(rows, "label")}), labels)
    return [row for label in chosen for row in chance.sample([r for r in rows if r["label"] == label], each)]


def learnt(name, rows, **options):
    """An engine with the rule, and the seconds that learning it took."""
    with tempfile.TemporaryDirectory() as folder:
        _, seconds = timed(ucwm.learn, name, rows, folder, **options)
        return ucwm.Engine([folder]), seconds


class Corpus:
    def __init__(self):
        texts = sorted({row["text"] for row in labelled("gates/*", "screening/*") if "text" in row})
        random.Random(0).shuffle(texts)
        traffic = column(labelled("traffic/*"), "text")
        self._prompts = sorted({text for text in traffic if len(text) > PROMPT_CHARS} - {*texts})
        random.Random(0).shuffle(self._prompts)
        self._unused = dict.fromkeys(texts)

    def sentences(self, count):
        taken = list(islice((text for text in self._unused if len(text) <= SENTENCE_CHARS), count))
        if len(taken) < count:
            sys.exit("The data has too few texts for this benchmark.")
        for text in taken:
            del self._unused[text]
        return taken

    def prompts(self, count):
        return [self._prompts.pop() for _ in range(count)]

    def document(self, characters):
        """Texts of any length, a paragraph each."""
        document = ""
        while len(document) < characters:
            document += f"{self._unused.popitem()[0]}\n\n"
        return document[:characters]
