"""Learnt classifiers beside tf-idf and MiniLM: `python -m tests.benchmarks.intents TRAIN TEST`.

Both files have `text` and `label`. Times are CPU time. No label counts as a wrong answer.
"""

import argparse
import random
import string
import tempfile
from collections import Counter
from unittest import mock

import numpy
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import ucwm
from tests.benchmarks.corpus import column
from tests.benchmarks.timing import one_by_one, race, report, timed, use_one_core
from ucwm.evaluation.examples import read_records
from ucwm.learning.learner import TEACHER
from ucwm.learning.teacher import Model
from ucwm.records import Reading, read_table

FEW = 10


def read(path):
    return [record.values for record in read_records([path], ["text", "label"], Reading())]


def with_typo(text, chance):
    """A letter is added, dropped, changed or swapped, in a word of four letters or more if there is one."""
    words = text.split(" ")
    long = [at for at, word in enumerate(words) if sum(map(str.isalpha, word)) >= 4]
    at = chance.choice(long or range(len(words)))
    word, letter = words[at], chance.choice(string.ascii_lowercase)
    cut = chance.randrange(max(len(word) - 1, 1))
    head, tail = word[:cut], word[cut:]
    words[at] = head + chance.choice([letter + tail, tail[1:], letter + tail[1:], tail[1::-1] + tail[2:]])
    return " ".join(words)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--quick", action="store_true", help="Leave out all that needs MiniLM.")
    options = parser.parse_args()
    use_one_core()
    train, test, chance = read(options.train), read(options.test), random.Random(0)
    clean = column(test, "text")
    trials = [clean, [with_typo(text, chance) for text in clean]]
    shuffled, seen = chance.sample(range(len(train)), len(train)), Counter()
    few = [at for at in shuffled if seen.update([train[at]["label"]]) or seen[train[at]["label"]] <= FEW]
    rest = [{"text": train[at]["text"]} for at in sorted(set(shuffled) - set(few))]

    def line(name, answers, seconds, cues=""):
        right, typo = (numpy.mean(numpy.array(each, object) == column(test, "label")) for each in answers)
        print(f"  {name:34}{right:9.3f}{typo:12.3f}{right - typo:7.3f}{seconds:9.1f}{cues:>14}", flush=True)

    def learnt(name, examples, charged=0, **settings):
        with tempfile.TemporaryDirectory() as folder:
            _, seconds = timed(lambda: ucwm.learn("intent", examples, folder, **settings))
            engine, table = ucwm.Engine([folder]), read_table(f"{folder}/rules_cozo/tables/intent_cues.csv")
        seconds += charged
        answers = [[each.label for each in engine.classify_many(texts, "intent")] for texts in trials]
        line(name, answers, seconds, str(max(Counter(row[0] for row in table.rows).values())))
        return engine, seconds

    if not options.quick:
        model = Model(TEACHER)
        vectors, embedding = timed(lambda: model.embed(column(train, "text"), lambda done: None))
        asked = [model.embed(texts, lambda done: None) for texts in trials]
        known = dict(zip((text.strip() for text in column(train, "text")), vectors, strict=True))

    def taught(name, examples, **settings):
        """Each text is embedded once in this run, and that time is charged to all who use it."""
        if options.quick:
            return None
        with mock.patch.object(Model, "embed", lambda _, texts, progress: embed(texts)):
            return learnt(name, examples, embedding, teacher=True, **settings)[1]

    def embed(texts, really=Model.embed):
        if new := [text for text in texts if text not in known]:
            known.update(zip(new, really(model, new, lambda done: None), strict=True))
        return numpy.array([known[text] for text in texts])

    def peers(chosen):
        texts, labels = (column([train[at] for at in chosen], name) for name in ("text", "label"))
        tfidf = make_pipeline(TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), LinearSVC())
        _, seconds = timed(lambda: tfidf.fit(texts, labels))
        line("tf-idf and a linear SVM", map(tfidf.predict, trials), seconds)
        if options.quick:
            return None
        svm, seconds = timed(lambda: LinearSVC().fit(vectors[chosen], labels))
        seconds += embedding * len(chosen) / len(train)
        line("MiniLM and a linear SVM", map(svm.predict, asked), seconds)
        return seconds

    print(f"{'All labels':36}{'accuracy':>9}{'with a typo':>12}{'loss':>7}{'seconds':>9}{'cues a label':>14}")
    minilm = peers(shuffled)
    engine, seconds = learnt("ucwm learn", train)
    with_teacher = taught("  --teacher", train)
    print(f"{FEW} examples a label")
    peers(few)
    learnt("ucwm learn", [train[at] for at in few])
    taught("  --teacher --unlabelled", [train[at] for at in few], unlabelled=rest)

    contenders = {
        "classify": one_by_one(engine.classify, "intent"),
        "gates": one_by_one(ucwm.Engine().evaluate),
    }
    sample = chance.sample(clean, min(len(clean), 1100))
    times = race(contenders, [sample[at : at + 100] for at in range(100, len(sample), 100)], sample[:100])
    print(f"A sentence: {times['classify']:.2f} ms to classify, and {times['gates']:.2f} ms for the 17 gates")
    report("classifying, against the gates", times["classify"] / times["gates"])
    if not options.quick:
        report("learning, against MiniLM", seconds / minilm)
        report("learning with a teacher, against MiniLM", with_teacher / minilm)


if __name__ == "__main__":
    main()
