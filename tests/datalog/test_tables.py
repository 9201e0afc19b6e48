"""Tables that stay in Cozo: in single runs, batches, proofs and plain scripts."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.benchmarks.tables import RULES, TEXT, store
from tests.datalog.support import linked, reader
from tests.generated import plain_cozo
from ucwm.datalog.facts import Tables
from ucwm.datalog.proofs import Prover
from ucwm.datalog.query import Query
from ucwm.datalog.tables import TableStore
from ucwm.datalog.writer import plain_script

TABLES = store(5)


@pytest.mark.parametrize("way", RULES)
def test_every_way_of_reading_a_table_gives_plain_cozos_rows(way):
    program, database = linked(TABLES, mine=RULES[way]), TableStore(TABLES)
    query = Query(program, ["mine.?"])
    facts = reader(query.selectors)
    script = plain_script(program, "mine.?", facts.read(TEXT), database)
    rows = plain_cozo("".join(text for text, _ in script), None)
    assert rows
    assert query.run(facts.read(TEXT), database) == [rows]
    assert Query(program, ["mine.?"], optimise=False).run(facts.read(TEXT), database) == [rows]
    assert query.run(facts.read_batch([TEXT, "", TEXT]), database) == [
        [[d, *r] for d in (0, 2) for r in rows]
    ]
    assert sorted(Prover(program, ["mine.?"]).run(facts.read(TEXT), database).rows("mine.?")) == [
        tuple(row) for row in rows
    ]


@pytest.mark.parametrize("way", RULES)
def test_cozo_plans_to_look_rows_up_and_never_to_read_a_table_whole(way):
    scripts = []

    class Watched(TableStore):
        def run(self, script, params, pieces=()):
            scripts.append((script, params))
            return super().run(script, params, pieces)

    query, database = Query(linked(TABLES, mine=RULES[way]), ["mine.?"]), Watched(TABLES)
    query.run(reader(query.selectors).read(TEXT), database)
    ((script, params),) = scripts
    steps = [(row[4], row[6]) for row in database.run(f"::explain {{{script}}}", params)]
    joins = [(op, on) for op, on in steps if re.match("stored.*join", op)]
    assert len(joins) == sum(op == "load_stored" for op, _ in steps) > 0
    assert all("prefix" in op and on for op, on in joins)


def test_cells_are_never_read_as_script():
    cells = ["'] :rm t {v0}", '"#', "$rows", "\\", None, True, 1, 1.5]
    tables = {"t": (["a name, with spaces"], [(cell,) for cell in cells]), "empty": (["a", "b"], [])}
    query = Query(linked(tables, mine="?[x] := t[x], not empty[_, x];"), ["mine.?"])
    (rows,) = query.run(Tables({}), TableStore(tables))
    assert sorted(repr(x) for (x,) in rows) == sorted(map(repr, cells))


def test_threads_share_the_first_load():
    tables = store(2000)
    query, database = Query(linked(tables, mine=RULES["table named first"]), ["mine.?"]), TableStore(tables)
    facts = reader(query.selectors)
    with ThreadPoolExecutor(4) as pool:
        assert (
            list(pool.map(lambda _: query.run(facts.read("a fig"), database), range(8))) == [[[[1, 3]]]] * 8
        )


def test_a_constant_table_may_be_long():
    rows = ", ".join(f"['w{i}', -{i}]" for i in range(1200))
    query = Query(linked(mine=f"t[w, n] <- [{rows}]; ?[n] := word[w, _, _], t[w, n];"), ["mine.?"])
    assert query.run(Tables({"word": [("w1100", 0, 1)]})) == [[[-1100]]]


def test_facts_too_many_for_a_parameter_are_stored_for_the_call_alone(monkeypatch):
    monkeypatch.setattr("ucwm.datalog.optimiser.carriers._MAX_CELLS", 0)
    monkeypatch.setattr("ucwm.datalog.tables._ROWS_AT_ONCE", 2)
    query, database = Query(linked(TABLES, mine=RULES["negated"]), ["mine.?"]), TableStore(TABLES)
    facts = reader(query.selectors)
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda size: query.run(facts.read("fig" + " a" * size), database), range(8))
    assert list(found) == [[[[at + 1] for at in range(size)]] for size in range(8)]
    assert not [name for name, *_ in database.run("::relations", {}) if name.startswith("scratch")]
