"""Learnt extractors beside a CRF: `python -m tests.benchmarks.slots TRAIN TEST`.

Both files have `text` and `spans`. F1 is on exact spans with their labels, and times are CPU time.
"""

import argparse
import resource
import tempfile

import pycrfsuite
import regex

import ucwm
from tests.benchmarks.intents import timed
from tests.benchmarks.speed import race, report, use_one_core
from tests.support import json_lines

FEW = 200
TOKEN = regex.compile(r"\d+|\p{L}+|\S")


def read(path, lower):
    rows = json_lines(path)
    same_length = (len(row["text"].lower()) == len(row["text"]) for row in rows)
    return [
        {**row, "text": row["text"].lower()} if lower and ok else row
        for row, ok in zip(rows, same_length, strict=True)
    ]


class Crf:
    """With the usual features: each word's affixes, and the words and shapes up to two away."""

    def __init__(self, rows, folder):
        trainer = pycrfsuite.Trainer(params={"c1": 0.1, "c2": 0.1, "max_iterations": 100}, verbose=False)
        trainer.set("feature.possible_transitions", True)
        for row in rows:
            tokens = list(TOKEN.finditer(row["text"]))
            trainer.append(self.features(tokens), [self.tag(token, row["spans"]) for token in tokens])
        trainer.train(f"{folder}/model")
        self.tagger = pycrfsuite.Tagger()
        self.tagger.open(f"{folder}/model")

    def __call__(self, text):
        tokens, spans, last = list(TOKEN.finditer(text)), [], "O"
        for token, tag in zip(tokens, self.tagger.tag(self.features(tokens)), strict=True):
            if tag != "O":
                start = spans.pop()[0] if tag[0] == "I" and last[2:] == tag[2:] else token.start()
                spans.append((start, token.end(), tag[2:]))
            last = tag
        return spans

    @staticmethod
    def tag(token, spans):
        span = next((each for each in spans if each["start"] <= token.start() < each["end"]), None)
        return f"{'B' if span['start'] == token.start() else 'I'}-{span['label']}" if span else "O"

    @staticmethod
    def features(tokens):
        words = ["^", "^", *(token[0] for token in tokens), "$", "$"]
        return [
            ["bias", f"<{word[:3].lower()}", f">{word[-3:].lower()}", f">>{word[-2:].lower()}"]
            + [f"{away}={each.lower()}" for away, each in enumerate(words[at : at + 5])]
            + [
                f"{away}:{each.istitle()}{each.isupper()}{each.isdigit()}"
                for away, each in enumerate(words[at : at + 5])
            ]
            for at, word in enumerate(words[2:-2])
        ]


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--lower", action="store_true", help="Put all texts in lower case.")
    options = parser.parse_args()
    use_one_core()
    train, test = read(options.train, options.lower), read(options.test, options.lower)
    texts = [row["text"] for row in test]
    truth = {(at, s["start"], s["end"], s["label"]) for at, row in enumerate(test) for s in row["spans"]}

    print(f"{'':20}{'examples':>9}{'F1':>7}{'seconds':>9}")
    for rows in (train[:FEW], train):
        with tempfile.TemporaryDirectory() as folder:
            crf, its_seconds = timed(lambda: Crf(rows, folder))  # noqa: B023
            learnt, seconds = timed(lambda: ucwm.learn("slots", rows, f"{folder}/rules"))  # noqa: B023
            engine = ucwm.Engine([f"{folder}/rules"])
        found = {(at, *span) for at, text in enumerate(texts) for span in crf(text)}
        print(
            f"  {'CRF':18}{len(rows):9}{2 * len(found & truth) / (len(found) + len(truth)):7.3f}{its_seconds:9.1f}"
        )
        f1 = ucwm.score(test, engine=engine, extractor="slots").extractors["slots"].f1
        print(f"  {'ucwm learn':18}{len(rows):9}{f1:7.3f}{seconds:9.1f}  {learnt.cues:,} cues", flush=True)
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")

    gates = ucwm.Engine()
    contenders = {
        "extract": lambda texts: [engine.extract(text, ["slots"]) for text in texts],
        "gates": lambda texts: [gates.evaluate(text) for text in texts],
        "CRF": lambda texts: [*map(crf, texts)],
    }
    race(contenders, [texts[:100]])
    times = race(contenders, [texts[start : start + 50] for start in range(100, min(len(texts), 400), 50)])
    print("A sentence, in ms: " + ", ".join(f"{name} {each:.2f}" for name, each in times.items()))
    report("extracting, against the gates", times["extract"] / times["gates"], 3)


if __name__ == "__main__":
    main()
