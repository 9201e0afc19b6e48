"""How every benchmark takes its times. They are CPU time, which other work on the machine disturbs least."""

import gc
import os
import time


def use_one_core():
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def timed(work, *arguments, **options):
    """Its result, and its seconds."""
    start = time.process_time()
    return work(*arguments, **options), time.process_time() - start


def race(contenders, rounds, warm_up=()):
    """Mean milliseconds a text for each contender, which takes a list of texts. Who goes first changes each round."""
    for contender in contenders.values() if warm_up else ():
        contender(warm_up)
    gc.freeze()  # Or whoever sets off a collection pays for walking the peers' models and the corpus.
    totals, names = dict.fromkeys(contenders, 0.0), list(contenders)
    for turn, texts in enumerate(rounds):
        for name in names[turn % len(names) :] + names[: turn % len(names)]:
            totals[name] += timed(contenders[name], texts)[1]
    return {name: 1000 * total / sum(map(len, rounds)) for name, total in totals.items()}


def one_by_one(call, *arguments, **options):
    """The contender that makes a call for each text."""
    return lambda texts: [call(text, *arguments, **options) for text in texts]


def together(call, *arguments, **options):
    """The contender that makes one call for all the texts."""
    return lambda texts: list(call(texts, *arguments, **options))


def report(label, figure, unit="x"):
    print(f"  {label:64}{figure:8.2f}{unit}", flush=True)


def growth(contender, corpus, repeated):
    """On prose, and on each of some pieces repeated."""
    contender([corpus.document(10_000)])
    makers = {"prose": corpus.document} | {repr(s): lambda n, s=s: (s * n)[:n] for s in repeated}
    for name, make in makers.items():
        small, large = (race({"": contender}, [[make(n)] for _ in range(3)])[""] for n in (10_000, 100_000))
        report(f"{name}, 10,000 characters", small, " ms")
        report(f"{name}, ten times as much", large / small)
