"""What a typo costs a user's keyword classes, with `fuzzy` and without: `python -m tests.benchmarks.typos`.

Each Banking77 intent gets a class of its most telling words and pairs of words in the training file. Recall is the
share of test messages that their own intent's class matches.
"""

import json
import random
import re
from collections import Counter, defaultdict
from itertools import pairwise

from tests.benchmarks.corpus import labelled
from ucwm.diagnostics import Source
from ucwm.text.facts import FactReader
from ucwm.text.keywords import Keywords

ENTRIES = 8


def messages(split):
    return [(row["text"], row["label"]) for row in labelled(f"intents/banking77-{split}")]


def classes(train):
    counts = defaultdict(Counter)
    for text, label in train:
        words = re.findall(r"[a-z']+", text.lower())
        counts[label].update({*words, *map(" ".join, pairwise(words))})
    total = sum(counts.values(), Counter())
    return {
        label: sorted(own, key=lambda entry, own=own: (-(own[entry] ** 2) / total[entry], entry))[:ENTRIES]
        for label, own in counts.items()
    }


def swapped(text, choose, rng):
    """`text` with two neighbouring letters swapped, in one word of four or more."""
    if not (words := list(re.finditer(r"[A-Za-z]{4,}", text))):
        return text
    word = choose(words)
    at = rng.randrange(word.start(), word.end() - 1)
    return text[:at] + text[at + 1] + text[at] + text[at + 2 :]


def main():
    entries, test, rng = classes(messages("train")), messages("test"), random.Random(0)
    versions = {
        "as written": [text for text, _ in test],
        "any word": [swapped(text, rng.choice, rng) for text, _ in test],
        "longest word": [
            swapped(text, lambda words: max(words, key=lambda w: len(w[0])), rng) for text, _ in test
        ],
    }
    for fuzzy in ("false", "true"):
        table = "".join(
            f'["{name}"]\nfuzzy = {fuzzy}\nwords = {json.dumps(each)}\n' for name, each in entries.items()
        )
        reader = FactReader(Keywords([], [Source("intents.toml", table)], []), "en", None, ["keyword"])
        for name, texts in versions.items():
            found = {row[:2] for row in reader.read_batch(texts).rows("keyword")}
            right = sum((index, label) in found for index, (_, label) in enumerate(test))
            others = (len(found) - right) / len(test)
            print(
                f"fuzzy = {fuzzy}, {name}: recall {right / len(test):.3f}, {others:.2f} other classes a message"
            )


if __name__ == "__main__":
    main()
