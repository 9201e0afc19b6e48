import re
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.text.tables import read
from ucwm.diagnostics import Source
from ucwm.text.keywords import Keywords

ROWS = [
    ("007", "Desk Lamp", 20),
    ("008", "Lamp", 9.5),
    ("009", "lamp", 12),
    ("010", "a.*(", 1),
    ("011", None, 2),
]
TABLES = {"product": SimpleNamespace(columns=("sku", "name", "price"), rows=[*ROWS, ("012", " ", 3)])}
PRODUCT = "[product]\ntable = 'product'\ncolumn = 'name'\n"


def mentions(text, table, name="product"):
    return sorted(read(text, "", table, [f"mention:{name}"], tables=TABLES).rows(f"mention:{name}"))


def test_a_mention_names_every_row_that_matched():
    assert mentions("two desk-lamps", PRODUCT) == [("007", 1, 4), ("008", 3, 4), ("009", 3, 4)]
    assert mentions("lamp", PRODUCT + "key = 'price'") == [(9.5, 0, 1), (12, 0, 1)]
    assert read("desk lamp", "", PRODUCT, tables=TABLES).rows("keyword:product") == [(1, 2), (0, 2)]


def test_cells_are_no_patterns():
    assert mentions("abc( a.*( None", PRODUCT) == [("010", 2, 6)]


def test_mentions_follow_include_and_remove():
    table = PRODUCT + "[goods]\ninclude = ['product']\nremove = ['lamp']\nwords = ['desk']"
    assert mentions("desk lamp", table, "goods") == [("007", 0, 2)]


def test_values_are_keys():
    table = "size.values = { small = 1, 'extra large' = 4.5 }\ncity.values = { nyc = 'New York' }"
    assert mentions("Small or extra-large", table, "size") == [(1, 0, 1), (4.5, 2, 5)]
    assert mentions("NYC", table, "city") == [("New York", 0, 1)]
    assert mentions("m, meters", "unit.spellings.metre = ['m', 'meter']", "unit") == [
        ("metre", 0, 1),
        ("metre", 2, 3),
    ]


def test_a_mistyped_mention_names_its_cell():
    facts = read("dsek lamp", "", PRODUCT + "fuzzy = true", tables=TABLES)
    assert {row[1]: facts.forgiven("mention", row) for row in facts.rows("mention")} == {
        "007": "Desk Lamp",
        "008": None,
        "009": None,
    }


@pytest.mark.parametrize(
    ("table", "marked", "advice"),
    [
        ("table = 'products'\ncolumn = 'name'", "'products'", "did you mean `product`?"),
        ("table = 'product'\ncolumn = 'title'", "'title'", "its columns are sku, name, price"),
        ("table = 'product'\ncolumn = 'name'\nkey = \"skus\"", '"skus"', "did you mean `sku`?"),
    ],
)
def test_an_unknown_table_or_column_is_marked(table, marked, advice):
    problems = []
    Keywords([], [Source("mine.toml", f"[a]\n{table}")], problems, TABLES)
    assert [(problem.place.text, problem.help) for problem in problems] == [(marked, advice)]


PIECES = st.sampled_from(
    [*"'’- \n.é\u200d\ud800请", "it", "is", "not", "n't", "'s", "café", "refund", "refnud", "5"]
)


@given(
    st.lists(st.lists(PIECES, max_size=6).map("".join), max_size=4), st.sampled_from(["", "fuzzy", "literal"])
)
def test_any_cell_matches_itself(cells, option):
    tables = {"product": SimpleNamespace(columns=("sku", "name"), rows=list(enumerate(cells)))}
    for key, cell in enumerate(cells):
        facts = read(cell, "", PRODUCT + (option and f"{option} = true"), tables=tables)
        ((length,),) = facts.rows("length")
        if length and not re.search(r"\n\W*\n|^['’]", cell):
            assert ("product", key, 0, length) in facts.rows("mention")
