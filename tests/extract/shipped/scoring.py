"""Scores extractions against the labelled values, as their SOURCES.md lays down."""

import math
from collections import Counter
from datetime import datetime

from tests.support import json_lines

KINDS = ("number", "money", "measure", "date", "time", "duration", "period")
IDENTIFIERS = ("email", "url", "ip", "phone", "card", "iban", "ssn")


def rows(folder, kind):
    return json_lines(folder / "values" / f"{kind}.jsonl")


def now_of(row):
    return datetime.fromisoformat(row["now"]) if row.get("now") else None


def ours(engine, kind, day_first=False):
    def find(row):
        found = engine.extract(row["text"], [kind], now=now_of(row), day_first=day_first)
        valued = (each for each in found if each.fields["value"] is not None)
        return [(each.span.start, each.span.end, each.fields["value"]) for each in valued]

    return find


def _same(value, expected):
    if isinstance(value, int | float) and isinstance(expected, int | float):
        return math.isclose(value, expected, rel_tol=1e-9)
    return value == expected


def outcomes(rows, find):
    """For each expected item: right, wrong or missed, its words, and what was found there."""
    for row in rows:
        found = find(row)
        for item in row["expected"]:
            there = [value for start, end, value in found if start < item["end"] and item["start"] < end]
            right = any(_same(value, expected) for value in there for expected in item["any_of"])
            yield (
                "right" if right else "wrong" if there else "missed",
                row["text"][item["start"] : item["end"]],
                there,
            )


def shares(rows, find):
    """The shares that are right and wrong."""
    counts = Counter(outcome for outcome, _, _ in outcomes(rows, find))
    return counts["right"] / counts.total(), counts["wrong"] / counts.total()


def identifier_outcomes(engine, rows):
    """Each expected item as found or missed, and each record as true or false."""
    for row, found in zip(rows, engine.extract_many([row["text"] for row in rows], IDENTIFIERS), strict=True):
        pairs = [
            (each, item)
            for each in found
            for item in row["expected"]
            if each.kind == item["type"] and each.span.start < item["end"] and item["start"] < each.span.end
        ]
        for item in row["expected"]:
            outcome = "found" if any(item is other for _, other in pairs) else "missed"
            yield outcome, item["type"], row["text"][item["start"] : item["end"]]
        for each in found:
            yield "true" if any(each is other for other, _ in pairs) else "false", each.kind, each.span.text


def recall_and_precision(engine, rows):
    counts = Counter(outcome for outcome, _, _ in identifier_outcomes(engine, rows))
    return counts["found"] / (counts["found"] + counts["missed"]), counts["true"] / (
        counts["true"] + counts["false"]
    )
