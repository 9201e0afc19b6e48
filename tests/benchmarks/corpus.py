"""Real texts for the benchmarks, each handed out once so that no cache is flattered."""

import json
import os
import random
import sys
from itertools import islice
from pathlib import Path

SENTENCE_CHARS = 200
PROMPT_CHARS = 400


class Corpus:
    def __init__(self):
        folder = Path(os.environ.get("UCWM_DATA", Path(__file__).parents[3] / "shared" / "data"))
        files = sorted([*folder.glob("gates/*.jsonl"), *folder.glob("screening/*.jsonl")])
        rows = (json.loads(line) for file in files for line in file.read_text("utf-8").splitlines())
        texts = sorted({row["text"] for row in rows if "text" in row})
        if not texts:
            sys.exit(
                "The benchmarks need real text: set UCWM_DATA to the labelled data (see docs/accuracy.md)."
            )
        random.Random(0).shuffle(texts)
        traffic = (json.loads(line) for file in folder.glob("traffic/*.jsonl") for line in file.open("rb"))
        self._prompts = sorted({row["text"] for row in traffic if len(row["text"]) > PROMPT_CHARS} - {*texts})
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
