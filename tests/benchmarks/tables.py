"""A sentence joined to a table of 100,000 rows, over the same joined to 100: `python -m tests.benchmarks.tables`."""

import time

from tests.datalog.support import linked, reader
from ucwm.datalog.query import Query
from ucwm.datalog.tables import TableStore

RULES = {
    "by the first column": "?[a, p] := word[w, a, _], product[w, _, p];",
    "by a later column": "?[a, p] := word[w, a, _], product[_, w, p];",
    "table named first": "?[a, p] := product[_, w, p], word[w, a, _];",
    "behind a helper": "cheap[w] := product[w, _, p], p < 50; ?[a] := cheap[w], word[w, a, _];",
    "behind an aggregate": "low[w, min(p)] := product[_, w, p]; ?[a, p] := word[w, a, _], low[w, p];",
    "negated": "?[a] := word[w, a, _], not product[_, w, _];",
    "two tables first": "?[a, p] := product[n, _, p], product[n, w, _], word[w, a, _];",
    "a scorecard": """
        cue[text, a] := lemma[text, a, _];
        cue[text, a] := lemma[x, a, b], lemma[y, b, _], text = concat(x, ' ', y);
        ?[label, sum(weight)] := product[label, text, weight], cue[text, _];""",
}
TEXT = "I would like to send back the plum and the fig that came last week."


def store(size):
    rows = [(f"name {i}", f"alias {i}", i) for i in range(size)]
    return {"product": (("name", "alias", "price"), [*rows, ("plum", "fig", 3), ("week", "the plum", 5)])}


def main():
    small, large = TableStore(store(100)), TableStore(store(100_000))
    for name, rule in RULES.items():
        query = Query(linked(store(0), mine=rule), ["mine.?"])
        read = reader(query.selectors).read
        seconds = {small: 0.0, large: 0.0}
        started = time.process_time()
        assert query.run(read(TEXT), small) == query.run(read(TEXT), large) != [[]]
        first = time.process_time() - started
        for database in [small, large] * 200:
            started = time.process_time()
            query.run(read(TEXT), database)
            seconds[database] += time.process_time() - started
        ratio, each = seconds[large] / seconds[small], seconds[large] * 5
        print(f"{name:22} {ratio:.2f} times; {each:.2f} ms a call; the first took {first:.2f} s")


if __name__ == "__main__":
    main()
