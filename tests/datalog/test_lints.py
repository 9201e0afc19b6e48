import pytest

from tests.datalog.support import linked
from ucwm.datalog.lints import inexact_numbers, unbounded_recursions

TABLES = {"edge": (("a", "b"), [])}


@pytest.mark.parametrize(
    ("clauses", "cause"),
    [
        ("r[n] := r[k], n = k + 1;", "n = k + 1"),
        ("r[n] := r[k], n = k + 1, n > 0;", "n = k + 1"),
        ("r[n] := r[k], n = k - 1, k < 9;", "n = k - 1"),
        ("r[n] := r[k], m = concat(k, 'a'), n = m;", "m = concat(k, 'a')"),
        ("r[n] := s[n]; s[n] := r[k], n in [k, k * 2];", "n in [k, k * 2]"),
        ("r[max(n)] := r[k], n = k + 1;", "n = k + 1"),
        ("r[a, n] := r[a, k], number[a, _], n = k + 1;", "n = k + 1"),
        ("r[b, n] := r[a, k], edge[a, b], n = k + 1;", "n = k + 1"),
        ("r[n] := r[k], n = k + 1, n < 9;", None),
        ("r[n] := r[k], n = k + 1, 9 >= k;", None),
        ("r[n] := r[k], n = k - 1, n >= 0;", None),
        ("r[n] := r[k], n = (k + 1) % 7;", None),
        ("r[n] := r[k], n = k + 1, glued[n];", None),
        ("r[n] := r[k], glued[k], n = k + 1;", None),
        ("r[n] := r[k], n = lowercase(k);", None),
        ("r[b, n] := r[a, k], number[a, b], n = k + 1;", None),
        ("r[b, min(n)] := r[a, k], edge[a, b], n = k + 1;", None),
        ("r[n] := glued[k], n = k + 1;", None),
    ],
)
def test_a_recursion_that_computes_without_a_bound(clauses, cause):
    program = linked(TABLES, mine=clauses)
    assert [each.place.text for each in unbounded_recursions(program, program.rules)] == [cause] * bool(cause)


@pytest.mark.parametrize(
    ("clauses", "advice"),
    [
        ("?[a] := value[a, _, 5.0];", "write `5`"),
        ("?[a] := number[a, _], not value[a, _, -1e3];", "write `-1000`"),
        ("?[a] := n = 5.0, value[a, _, n];", "write `5`"),
        ("most[max(n)] := value[_, _, n]; ?[a] := most[2.0], a = 1;", "write `2`"),
        ("?[a] := value[a, _, n], n = 5.0;", None),
        ("?[a] := value[a, _, 5.5];", None),
        ("total[sum(n)] := value[_, _, n]; ?[a] := total[2.0], edge[a, 1.0];", None),
    ],
)
def test_a_whole_float_never_joins_a_whole_number(clauses, advice):
    program = linked(TABLES, mine=clauses)
    found = inexact_numbers(program, program.rules, {"value", "number"})
    assert [each.help for each in found] == [advice] * bool(advice)
