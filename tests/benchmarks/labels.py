"""Several labels, "none" and the growth of learning's time: `python -m tests.benchmarks.labels DATA`.

DATA is the folder of labelled text. Times are CPU time.
"""

import argparse
import random
import tempfile
from pathlib import Path

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import ucwm
from tests.benchmarks.intents import column, timed
from tests.benchmarks.speed import use_one_core
from tests.support import json_lines
from ucwm.evaluation.split import is_held_out

EXAMPLES = 30


def learnt(rows, **options):
    with tempfile.TemporaryDirectory() as folder:
        _, seconds = timed(lambda: ucwm.learn("intent", rows, folder, **options))
        return ucwm.Engine([folder]), seconds


def drawn(rows, count, seed):
    chance = random.Random(seed)
    labels = chance.sample(sorted({*column(rows, "label")}), count)
    return [
        row for label in labels for row in chance.sample([r for r in rows if r["label"] == label], EXAMPLES)
    ]


def several(data):
    train, test = (
        json_lines(data / "intents/several-train.jsonl"),
        json_lines(data / "intents/several-test.jsonl"),
    )
    matrix = MultiLabelBinarizer().fit(column(train + test, "label"))
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    for name, features in {"words": words, "words and letters": make_union(words, letters)}.items():
        svm = make_pipeline(features, OneVsRestClassifier(LinearSVC(class_weight="balanced")))
        answers = svm.fit(column(train, "text"), matrix.transform(column(train, "label"))).predict(
            column(test, "text")
        )
        f1 = f1_score(matrix.transform(column(test, "label")), answers, average="micro")
        print(f"Several labels, micro F1 of tf-idf on {name}: {f1:.3f}")
    print(
        f"  and of ucwm learn: {ucwm.score(test, engine=learnt(train)[0]).classifiers['intent'].micro_f1:.3f}"
    )


def none(data):
    train, test = (
        json_lines(data / "intents/banking77-train.jsonl"),
        json_lines(data / "intents/banking77-test.jsonl"),
    )
    rows = (
        row
        for folder in ("gates", "traffic")
        for path in (data / folder).glob("*.jsonl")
        for row in json_lines(path)
    )
    stray = sorted(
        {r["text"] for r in rows if r.get("source") in ("clinc150", "slurp") and is_held_out(r["text"])}
    )
    for seed, background in ((seed, each) for seed in (10, 11, 12) for each in (False, True)):
        engine, _ = learnt(examples := drawn(train, 10, seed), background=background)
        own = [row for row in test if row["label"] in column(examples, "label")]
        accuracy = ucwm.score(own, engine=engine).classifiers["intent"].accuracy.value
        refused = sum(each.label is None for each in engine.classify_many(stray, "intent")) / len(stray)
        print(
            f"Ten intents, {background=}: accuracy {accuracy:.3f}; refuses {refused:.3f} of {len(stray)}",
            flush=True,
        )


def growth(data):
    train = json_lines(data / "intents/banking77-train.jsonl")
    learnt(drawn(train, 2, 0))  # So that neither waits for imports.
    small, large = (learnt(drawn(train, count, 0))[1] for count in (7, 70))
    print(f"7 labels take {small:.1f} s, and 70 take {large:.1f} s: {large / small:.1f} times as long")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    use_one_core()
    for measure in (several, none, growth):
        measure(data)


if __name__ == "__main__":
    main()
