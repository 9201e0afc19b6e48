"""Where the gates' time goes: `python -m tests.benchmarks.stages`."""

import gc
import time
from collections import Counter
from unittest import mock

import ucwm
from tests.benchmarks.corpus import Corpus
from tests.benchmarks.timing import one_by_one, together, use_one_core
from ucwm.datalog.database import Database
from ucwm.datalog.optimiser.pruning import Pruner
from ucwm.text.scan import Scan

STAGES = {"scanning": (Scan, "__init__"), "pruning": (Pruner, "select"), "Cozo": (Database, "_execute")}


def charged(function, stage, spent):
    def wrapper(*arguments, **options):
        start = time.process_time()
        result = function(*arguments, **options)
        spent[stage] += time.process_time() - start
        if stage == "Cozo":
            spent["clauses"] += arguments[1].count(";")
        return result

    return wrapper


def main():
    use_one_core()
    corpus, engine, spent = Corpus(), ucwm.Engine(), Counter()
    for stage, (owner, name) in STAGES.items():
        mock.patch.object(owner, name, charged(getattr(owner, name), stage, spent)).start()
    workloads = {
        "One sentence a call": (one_by_one(engine.evaluate), corpus.sentences(1200)),
        "evaluate_many": (together(engine.evaluate_many), corpus.sentences(4000)),
        "A prompt": (one_by_one(engine.evaluate), corpus.prompts(150)),
        "10,000 characters": (one_by_one(engine.evaluate), [corpus.document(10_000) for _ in range(20)]),
    }
    for label, (run, texts) in workloads.items():
        run(corpus.sentences(200))
        gc.freeze()
        spent.clear()
        charged(run, "all", spent)(texts)
        shares = {stage: spent[stage] / spent["all"] for stage in STAGES}
        shares["writing the query and the signals"] = 1 - sum(shares.values())
        listed = ", ".join(f"{stage} {share:.0%}" for stage, share in shares.items())
        print(f"{label}: {listed}; {spent['clauses'] / len(texts):.1f} clauses a text")


if __name__ == "__main__":
    main()
