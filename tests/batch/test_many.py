import pytest

import ucwm

pytestmark = pytest.mark.slow


def test_workers_give_the_serial_results_under_ones_own_rules(own_engine):
    texts = [*(f"Ana wants a refund of {n} dollars" for n in range(520)), None]
    *serial, error = own_engine.evaluate_many(texts, errors="return")
    *parallel, sent_error = own_engine.evaluate_many(texts, workers=2, errors="return")
    assert parallel == serial
    assert parallel[-1]["has_refund"].activated
    assert repr(sent_error) == repr(error)


@pytest.mark.parametrize("workers", [0, -1, 1.5, None])
def test_an_impossible_number_of_workers_is_refused_at_once(engine, workers):
    with pytest.raises(ucwm.InputError, match="workers must be"):
        engine.evaluate_many([], workers=workers)
