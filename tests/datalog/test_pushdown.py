"""A test of one fact by another gives plain Cozo's rows, however phrases and words overlap."""

from itertools import product

import pytest

from tests.datalog.support import linked, reader
from ucwm.datalog.database import Database
from ucwm.datalog.query import Query

# "blood" is a colour and starts a fruit; "red" is a colour and ends another.
TEXTS = ["Blood orange, deep red blood. Red fig red", "fig", "", "the deep red plum. blood orange blood"]
SPANS = ["keyword['fruit', {}]", "keyword['colour', {}]", "capitalized[{}]", "sentence[{}]"]
TESTS = [
    *(each.format(ends) for each in SPANS for ends in ("a, b", "a, _", "_, a", "b, idle", "b, a")),
    *("first_word[a]", "glued[b]", "length[b]", "sentence_of[a, _]"),
]


@pytest.mark.parametrize("anchor", [each.format("a, b") for each in SPANS])
def test_every_test_of_a_span(anchor):
    bodies = [f"{anchor}, {sign}{test}" for sign, test in product(("", "not "), TESTS)]
    bodies += [f"{test}, {anchor}" for test in TESTS]
    rules = list(product(("a, b", "b", "count(a)"), bodies))
    program = linked(mine="".join(f"r{n}[{head}] := {body};" for n, (head, body) in enumerate(rules)))
    outputs = [f"mine.r{n}" for n in range(len(rules))]
    query, plain = Query(program, outputs), Query(program, outputs, optimise=False)
    facts = reader(query.selectors)
    expected = [plain.run(facts.read(text)) for text in TEXTS]
    assert [query.run(facts.read(text)) for text in TEXTS] == expected
    batched = [[[d, *row] for d, each in enumerate(expected) for row in each[n]] for n in range(len(rules))]
    assert query.run(facts.read_batch(TEXTS)) == batched


def test_a_test_that_every_row_passes_is_not_sent(monkeypatch):
    scripts, execute = [], Database._execute
    monkeypatch.setattr(Database, "_execute", lambda *given: scripts.append(given[1]) or execute(*given))
    rule = "?[a] := keyword['colour', a, b], keyword['fruit', b, _], not first_word[a];"
    query = Query(linked(mine=rule), ["mine.?"])
    assert query.run(reader(query.selectors).read("Red fig, red plum, red")) == [[[3]]]
    assert scripts[0].partition(":=")[2].count("[") == 1
