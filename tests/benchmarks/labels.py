"""Several labels, "none" and the growth of learning's time: `python -m tests.benchmarks.labels [PART...]`."""

import sys

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

import ucwm
from tests.benchmarks.corpus import column, drawn, labelled, learnt
from tests.benchmarks.timing import use_one_core


def several():
    train, test = labelled("intents/several-train"), labelled("intents/several-test")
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
    score = ucwm.score(test, engine=learnt("intent", train)[0]).classifiers["intent"]
    print(f"  and of ucwm learn: {score.micro_f1:.3f}", flush=True)


def none():
    train, test = labelled("intents/banking77-train"), labelled("intents/banking77-test")
    rows = (row for row in labelled("gates/*", "traffic/*") if row.get("source") in ("clinc150", "slurp"))
    stray = sorted({row["text"] for row in rows if ucwm.is_held_out(row["text"])})
    for seed, background in ((seed, each) for seed in (10, 11, 12) for each in (False, True)):
        engine, _ = learnt("intent", examples := drawn(train, 10, seed=seed), background=background)
        own = [row for row in test if row["label"] in column(examples, "label")]
        accuracy = ucwm.score(own, engine=engine).classifiers["intent"].accuracy.value
        refused = sum(each.label is None for each in engine.classify_many(stray, "intent")) / len(stray)
        print(
            f"Ten intents, {background=}: accuracy {accuracy:.3f}; refuses {refused:.3f} of {len(stray)}",
            flush=True,
        )


def growth():
    train = labelled("intents/banking77-train")
    learnt("intent", drawn(train, 2))  # So that neither waits for imports.
    small, large = (learnt("intent", drawn(train, labels))[1] for labels in (7, 70))
    print(
        f"7 labels take {small:.1f} s, and 70 take {large:.1f} s: {large / small:.1f} times as long",
        flush=True,
    )


PARTS = {part.__name__: part for part in (growth, several, none)}

if __name__ == "__main__":
    use_one_core()
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
