"""Each job's time beside its peers', as a table and a plot: `python -m tests.benchmarks.comparison [--plot FILE]`.

It needs the `benchmark` extra, spaCy's `en_core_web_sm` and the labelled text. All run on one core, take turns on the
same texts, and see each text once.
"""

import argparse
import random
from functools import partial

import ucwm
from tests.benchmarks import peers
from tests.benchmarks.corpus import Corpus, drawn, labelled, learnt
from tests.benchmarks.timing import one_by_one, race, together, use_one_core

WORKLOADS = SENTENCE, BATCH, PROMPT, LONG = "A sentence", "In a batch", "A prompt", "10,000 characters"
US = "ucwm"
PATTERN = "(have | make | take) ~3 <number>"


def of_every_length(corpus, alone, batched=None):
    """The times for each workload. `batched` are the contenders for a batch."""
    sentences, prompts, document = corpus.sentences, corpus.prompts, partial(corpus.document, 10_000)
    times = {SENTENCE: race(alone, [sentences(40) for _ in range(9)], sentences(200))}
    if batched:
        times[BATCH] = race(batched, [sentences(250) for _ in range(3)], sentences(100))
    times[PROMPT] = race(alone, [prompts(8) for _ in range(6)], prompts(20))
    return times | {LONG: race(alone, [[document()] for _ in range(6)], [document()])}


def of_requests(rows, alone, batched=None):
    """For a learnt rule, on short requests like its examples."""
    texts = random.Random(0).sample([row["text"] for row in rows], 400)
    times = {SENTENCE: race(alone, [texts[at : at + 50] for at in range(100, 300, 50)], texts[:100])}
    return times | ({BATCH: race(batched, [texts[300:]], texts[:100])} if batched else {})


def singly(matchers):
    return {name: one_by_one(lambda text, each=each: each([text])) for name, each in matchers.items()}


def on_both_pipelines(name, build):
    return {f"spaCy's {name}": build(None), f"spaCy's {name} on {peers.PIPELINE}": build(peers.PIPELINE)}


def gates(corpus):
    engine, matchers = ucwm.Engine(), on_both_pipelines("PhraseMatcher", peers.phrase_matcher)
    alone = {US: one_by_one(engine.evaluate), **singly(matchers)}
    return of_every_length(corpus, alone, {US: together(engine.evaluate_many), **matchers})


def find(corpus):
    """As in most searches, few of the texts have a match."""
    matchers = singly(on_both_pipelines("Matcher", peers.token_matcher))
    return of_every_length(corpus, {US: one_by_one(partial(ucwm.Engine().find, PATTERN)), **matchers})


def redact(corpus):
    theirs, _ = peers.presidio()
    return of_every_length(corpus, {US: one_by_one(ucwm.Engine().redact), "Presidio": one_by_one(theirs)})


def dates(corpus):
    engine, kinds, theirs = (
        ucwm.Engine(),
        ["date", "time", "datetime", "period"],
        one_by_one(peers.dateparser),
    )
    return of_every_length(
        corpus,
        {US: one_by_one(engine.extract, kinds, now=peers.NOW), "dateparser": theirs},
        {US: together(engine.extract_many, kinds, now=peers.NOW), "dateparser": theirs},
    )


def slots(_):
    examples = labelled("spans/snips-train")[:1000]
    engine, crf = learnt("slots", examples)[0], one_by_one(peers.Crf(examples))
    return of_requests(
        labelled("spans/snips-test"),
        {US: one_by_one(engine.extract, ["slots"]), "A CRF": crf},
        {US: together(engine.extract_many, ["slots"]), "A CRF": crf},
    )


def router(_):
    examples = drawn(labelled("intents/banking77-train"), labels=77, each=10)
    engine, theirs = learnt("intent", examples)[0], one_by_one(peers.embedding_router(examples))
    return of_requests(
        labelled("intents/banking77-test"),
        {US: one_by_one(engine.classify, "intent"), "An embedding router": theirs},
    )


JOBS = {
    "The 17 gates": gates,
    "Finding a pattern": find,
    "Redacting": redact,
    "Dates and times": dates,
    "Learnt slots": slots,
    "A learnt router": router,
}


def figure(number):
    """To two digits."""
    return f"{float(f'{number:.2g}'):,g}"


def table(results):
    yield f"| Job | Peer | {' | '.join(WORKLOADS)} |"
    yield "|---" * (2 + len(WORKLOADS)) + "|"
    for job, times in results.items():
        for peer in list(times[SENTENCE])[1:]:
            cells = (figure(ms[US] / ms[peer]) if (ms := times.get(load)) else "" for load in WORKLOADS)
            yield f"| {job} | {peer} | {' | '.join(cells)} |"


def plot(results, path):
    from matplotlib.figure import Figure

    rows = [(job, name) for job, times in results.items() for name in times[SENTENCE]]
    heights = {row: at + 0.6 * list(results).index(row[0]) for at, row in enumerate(rows)}
    drawing = Figure(figsize=(11, 4.6), layout="constrained")
    panels = drawing.subplots(1, len(WORKLOADS), sharey=True)
    for axes, load in zip(panels, WORKLOADS, strict=True):
        for (job, name), height in heights.items():
            if ms := results[job].get(load, {}).get(name):
                axes.plot(ms, height, "o", color="#2563eb" if name == US else "#6b7280")
                axes.annotate(figure(ms), (ms, height), (6, -3), textcoords="offset points", size=9)
        axes.set(title=load, xscale="log", xlabel="CPU ms a text (log scale)")
        axes.margins(x=0.25)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.tick_params(which="minor", labelbottom=False)
        axes.grid(axis="y", color="#e5e7eb")
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_yticks([*heights.values()], [f"{job}: {US}" if name == US else name for job, name in rows])
    panels[0].invert_yaxis()
    for label in panels[0].get_yticklabels():
        label.set_color("#2563eb" if label.get_text().endswith(US) else "#374151")
    drawing.savefig(path, dpi=130)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", metavar="FILE", help="also draw the times")
    path = parser.parse_args().plot
    use_one_core()
    corpus = Corpus()
    results = {job: measure(corpus) for job, measure in JOBS.items()}
    print("Our time over theirs:", "", *table(results), sep="\n")
    if path:
        plot(results, path)


if __name__ == "__main__":
    main()
