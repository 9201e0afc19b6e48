"""Runs a shipped extractor over a table of cases."""

from datetime import datetime

import pytest

NOW = datetime(2031, 5, 7, 9, 0)  # A Wednesday.


def cases(table):
    return pytest.mark.parametrize(("text", "expected"), table.items(), ids=list(table))


def values(engine, kind, text, now=NOW, **options):
    """Each record's value, or a tuple of its fields if it has several."""
    found = (tuple(each.fields.values()) for each in engine.extract(text, [kind], now=now, **options))
    return [fields if len(fields) > 1 else fields[0] for fields in found]
