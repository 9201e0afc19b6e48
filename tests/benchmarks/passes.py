"""What each pass is worth, as the time of the gates' query without it: `python -m tests.benchmarks.passes`."""

import gc
from unittest import mock

import ucwm
from tests.benchmarks.corpus import Corpus
from tests.benchmarks.timing import race, use_one_core
from ucwm.datalog.optimiser import carriers, channels, forms, inlining, outlines, plan, strata
from ucwm.datalog.query import Query
from ucwm.gates.ruleset import Gates
from ucwm.jobs.runtime import runtime_of

# For each pass: what to replace so that it does nothing.
WITHOUT = {
    "nothing": (plan, "Plan", plan.Plan),
    "expanding": (inlining, "_expand", lambda clause, *_: clause),
    "unwrapping": (inlining, "_unwrap", lambda clause, *_: [clause]),
    "channels": (channels, "known_columns", lambda *_: []),
    "offsets": (outlines, "offset_of", lambda _: None),
    "tightening": (outlines.Outline, "tighten", lambda *_: None),
    "pushdown": (outlines, "tests_of", lambda *_: ()),
    "shapes": (forms, "_MAX_DIFFERENCES", 0),
    "channels apart": (carriers, "_APART", ()),
    "strata": (strata, "barriers", lambda *_: ()),
}


def contender(rules, patch):
    query = Query(rules.program, rules.query.outputs)

    def run(all_facts):
        with mock.patch.object(*patch):
            for facts in all_facts:
                query.run(facts)

    return run


def main():
    use_one_core()
    gc.disable()
    corpus, rules = Corpus(), runtime_of(ucwm.Engine()).rules(Gates, None)
    contenders = {name: contender(rules, patch) for name, patch in WITHOUT.items()}
    read = rules.reader
    workloads = {
        "A sentence": [list(map(read.read, corpus.sentences(2))) for _ in range(135)],
        "A batch": [[read.read_batch(corpus.sentences(100))] for _ in range(9)],
        "10,000 characters": [[read.read(corpus.document(10_000))] for _ in range(9)],
    }
    for label, rounds in workloads.items():
        race(contenders, rounds)  # Clauses are written the first time that they are needed.
        times = race(contenders, rounds)
        whole = times.pop("nothing")
        print(
            f"{label}, {whole:.1f} ms:", ", ".join(f"{name} {ms / whole:.2f}" for name, ms in times.items())
        )


if __name__ == "__main__":
    main()
