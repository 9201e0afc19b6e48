import json
import random

import pandas as pd
import pytest
from click.testing import CliRunner

import ucwm
from ucwm.cli import main
from ucwm.datalog.database import memory
from ucwm.datalog.proofs import frozen

TICKETS = [
    {"text": "Refund $5 and $5 for the figs", "region": "north"},
    {"text": "Refund $7 for the oak table", "region": "south"},
    {"text": "Refund $100, please", "region": "north"},
    {"text": "Refund $1 for a desk lamp", "region": "north"},
]
REFUNDS = """
    has_item[flag] := found_item[_, _, _, _, _, _, _], flag = true;
    ?[region, sum(amount), count(amount)] := has_item[true], money[_, _, amount], column['region', region];
"""


def test_one_text(shop):
    assert shop.query("?[amount] := money[_, _, amount]", "$5, $5 or $7") == [(5,), (7,)]
    assert shop.query("?[count(from), max(n)] := value[from, _, n]", "none") == [(0, None)]


def test_aggregates_run_across_texts_and_helpers_within_each(shop):
    expected = [("north", 11.0, 3, (0, 3)), ("south", 7.0, 1, (1,))]
    assert shop.query(REFUNDS, iter(TICKETS), sources=True) == expected
    assert shop.query(REFUNDS, pd.DataFrame(TICKETS)) == [row[:-1] for row in expected]


@pytest.mark.parametrize("head", ["w, count(n)", "sum(n), mean(n), unique(w)", "count_unique(n), n", "w, n"])
def test_a_corpus_gives_what_plain_cozo_gives_for_all_its_rows(shop, head):
    rng = random.Random(head)
    rows = [(d, at, rng.choice("abc"), rng.randrange(4)) for d in range(30) for at in range(rng.randrange(4))]
    texts = [" ".join(f"{w} {n}" for d, _, w, n in rows if d == document) for document in range(30)]
    judged = memory().run(f"r[d, at, w, n] <- $rows; ?[{head}] := r[_, _, w, n]", {"rows": rows})
    assert shop.query(f"?[{head}] := value[at, _, n], word[w, _, at]", texts) == [*map(frozen, judged)]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("?[x] <~ CsvReader(url: 'file://a', types: ['String'])", "impure"),
        ("?[x] := x = now()", "impure"),
        ("?[x] := wrod[x, _, _]", "did you mean `word`"),
        ("a[x] := x = 1", "has no `\\?` rule"),
    ],
)
def test_a_script_passes_the_checks_of_a_rule(shop, script, cause):
    with pytest.raises(ucwm.RuleError, match=cause):
        shop.query(script, "text")
    assert shop.query("?[n] := length[n]", "still works") == [(2,)]


def test_the_command_names_its_sources_and_a_bad_record(shop_rules, write, monkeypatch):
    lines = [json.dumps(each) for each in [*TICKETS[:2], {"text": None}, *TICKETS[2:]]]
    monkeypatch.chdir(write({"in.jsonl": "\n".join(lines), "q.cozo": REFUNDS}))
    ask = ["query", "--rules", str(shop_rules), "--json"]
    result = CliRunner().invoke(main, [*ask, "--sources", "q.cozo", "in.jsonl"])
    assert json.loads(result.stdout) == {
        "columns": ["region", "sum(amount)", "count(amount)", "sources"],
        "rows": [
            ["north", 11, 3, ["in.jsonl, row 1", "in.jsonl, row 5"]],
            ["south", 7, 1, ["in.jsonl, row 2"]],
        ],
    }
    assert (result.exit_code, "in.jsonl, row 3" in result.stderr) == (1, True)
    misspelt = CliRunner().invoke(main, [*ask, "?[r] := column['regoin', r]", "in.jsonl"])
    assert "no record has the column `regoin`; did you mean `region`" in misspelt.stderr


def test_a_sheet_as_people_keep_it_gives_the_clean_sum(write, monkeypatch):
    rows = 'Text,AMOUNT\na,"2,000"\nb,"1,250.50"\n'
    monkeypatch.chdir(write({"a.csv": f'{rows}Total,"3,250.50"\n', "b.csv": f"{rows}c,#DIV/0!\n"}))
    ask = ["query", "--json", "?[sum(x)] := column['amount', x]"]
    assert json.loads(CliRunner().invoke(main, [*ask, "a.csv"]).stdout)["rows"] == [[3250.5]]
    stopped = CliRunner().invoke(main, [*ask, "b.csv"])
    assert (stopped.exit_code, stopped.stdout) == (1, "")
    assert "line 4: `#DIV/0!`" in stopped.stderr


def test_a_field_answers_in_any_letter_case(shop):
    records = [{"text": "a", "User": {"AGE": 3}}, {"text": "b", "user": {"age": 4, "Age": 9}}]
    assert shop.query("?[x] := column['user.age', x]", records) == [(3,), (4,)]
