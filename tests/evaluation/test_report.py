import pytest

from ucwm.evaluation import is_held_out
from ucwm.evaluation.figures import Rate


@pytest.mark.parametrize(
    ("count", "total", "interval"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (20, 20, (0.8389, 1))],
)
def test_wilson_intervals(count, total, interval):
    assert Rate(count=count, total=total).interval == pytest.approx(interval, abs=5e-5)


def test_a_rate_of_nothing_has_no_value():
    assert Rate(count=0, total=0).model_dump() == {"count": 0, "total": 0, "value": None, "interval": None}


def test_the_split_never_moves():
    assert [number for number in range(20) if is_held_out(str(number))] == [0, 6, 8, 9, 10, 12, 17]
    assert is_held_out("\ud800") is True
