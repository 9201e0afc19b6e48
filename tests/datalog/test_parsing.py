"""The parser reads what Cozo reads, and marks the cause of what it cannot."""

import pytest

from tests.datalog.support import linked
from tests.generated import plain_cozo
from ucwm.datalog.facts import Tables
from ucwm.datalog.query import Query
from ucwm.errors import RuleError


def rows(script):
    return Query(linked(mine=script), ["mine.?"]).run(Tables({}))[0]


@pytest.mark.parametrize(
    "value",
    [
        "1 /* a /* b */ + 5 # */\n + 2",
        "1 /* a /* b /* c */ */ it's */ + /**/ 2 /*/ */",
        "'/* kept */ # too' # /* \n",
        "{'a': 1}",
        "{'a':-1, 'b': {'c': [1, -2.5, {}]},} -> 'b'",
        "[-1, - 2.5, 1 - 2, [], ['r0[', null, true], !true]",
    ],
)
def test_an_expression_means_what_it_does_in_cozo(value):
    script = f"?[x] := x = {value};"
    assert repr(rows(script)) == repr(plain_cozo(script, None))


def test_a_comment_that_could_not_nest_ends_at_its_first_mark():
    assert rows("/* as in gates/*.cozo */ ?[x] := x = 1;") == [[1]]


@pytest.mark.parametrize(
    ("marked", "message"),
    [
        ("?[a] «:-» number[a, _];", "a head is followed by `:=`, not `:-`"),
        ("mine(a) «:-» number(a, _).", "a head is followed by `:=`, not `:-`"),
        ("?[a] «=» number[a, _];", "a head is followed by `:=`, not `=`"),
        ("«?[a]» number[a, _];", "`:=` is missing after this head"),
        ("mine«(»a) := number[a, _];", "a head takes square brackets"),
        ("?«[»a := number[a, _];", "this `[` is never closed"),
        ("?[a] := word«[»']', a, b, number[b, _];", "this `[` is never closed"),
        ("x[a] := a = 1;\n?[a] := (number«[»a, _ or glued[a]);", "this `[` is never closed"),
        ("?[a] := word[lowercase«(»'A', a, _];", "this `(` is never closed"),
        ("?[a] := word 'x', a, _«]», glued[a];", "this `]` closes nothing"),
        ("?a«]» := glued[a];", "this `]` closes nothing"),
        ("?[a] := number[a, _], glued[a + 1«)»];", "this `)` closes nothing"),
        ("?[a] := word[«'»x, a, _];", "unexpected `'`"),
        ("«{»?[a] := glued[a]}", "blocks and imperative scripts are not allowed"),
    ],
)
def test_the_cause_of_a_syntax_error_is_marked(marked, message):
    with pytest.raises(RuleError) as raised:
        rows(marked.replace("«", "").replace("»", ""))
    (problem,) = raised.value.diagnostics
    assert (problem.message, problem.place.start, problem.place.end) == (
        message,
        marked.index("«"),
        marked.index("»") - 1,
    )
