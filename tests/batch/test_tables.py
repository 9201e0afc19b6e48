import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import ucwm

TEXTS = ["What is 2 + 2?", None, "Hello"]


def test_pandas_keeps_its_index_and_columns(engine):
    frame = pd.DataFrame({"Text": TEXTS, "is_math": ["a", "b", "c"], 7: 0}, index=[5, 5, 1])
    result = ucwm.add_gates(frame, engine=engine)
    signal = engine.evaluate(TEXTS[0])["is_math"]
    assert list(result.index) == [5, 5, 1]
    assert list(result["input_is_math"]) == ["a", "b", "c"]
    assert list(result[result["is_math"]]["Text"]) == TEXTS[:1]
    assert list(result["is_math"].isna()) == [False, True, False]
    assert result["is_math_confidence"].iloc[0] == signal.confidence
    assert result["is_math_spans"].iloc[0] == [span.model_dump() for span in signal.evidence_spans]
    assert list(frame.columns) == ["Text", "is_math", 7]


@pytest.mark.parametrize("make", [pa.table, pa.record_batch])
def test_arrow_gives_the_same_kind_back(engine, make):
    table = make({"body": TEXTS})
    result = ucwm.add_gates(table, "body", engine=engine, gates=["is_math"])
    assert type(result) is type(table)
    assert result.schema.names == ["body", "fingerprint", "is_math", "is_math_confidence", "is_math_spans"]
    assert result["is_math"].to_pylist() == [True, None, False]
    assert ucwm.add_gates(table[:0], "body", engine=engine, gates=["is_math"]).schema == result.schema


def test_a_batch_of_numpy_arrays(engine):
    result = ucwm.GateColumns(engine=engine)({"text": np.array(TEXTS, dtype=object)})
    assert result["is_math"] == [True, None, False]


def test_a_text_that_fails(engine):
    frame = pd.DataFrame({"text": ["2 + 2", 5]})
    with pytest.raises(ucwm.InputError, match="position 1"):
        ucwm.add_gates(frame, engine=engine)
    result = ucwm.add_gates(frame, engine=engine, errors="return")
    assert list(result["error"].isna()) == list(result["is_math"].notna()) == [True, False]


@pytest.mark.parametrize(
    ("table", "cause"), [(["a"], "not list"), (pa.table({"a": [1]}), "no column `text`")]
)
def test_an_unusable_table(engine, table, cause):
    with pytest.raises(ucwm.InputError, match=cause):
        ucwm.add_gates(table, engine=engine)
