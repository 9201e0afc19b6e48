"""What holds of generated identifiers and secrets. Each rule's own examples are in its translation."""

import csv
import io
import json
import random
import subprocess
import sys

import pytest
from stdnum import numdb

from tests.extract.shipped import surroundings
from tests.extract.shipped.surroundings import HARMLESS, identifiers, matrix, secrets, survives


def is_bare_and_named_otherwise(case):
    """Digits with no country's code are an order's number, if a label or a prefix says so."""
    labelled = case.text.startswith(("Reference", "order", "ID", "to-"))
    return labelled and case.kind == "phone" and (case.written.isdigit() or case.written.startswith("020"))


def test_no_identifier_survives_its_surroundings(engine):
    cases = [each for each in matrix(0) if not is_bare_and_named_otherwise(each)]
    results = engine.redact([each.text for each in cases])
    assert [result for case, result in zip(cases, results, strict=True) if survives(case, result)] == []


def test_no_secret_survives(engine):
    assert [case.text for case in secrets(0) if survives(case, engine.redact(case.text))] == []


def test_harmless_texts_stay_as_they_are(engine):
    assert [engine.redact(text) for text in HARMLESS] == HARMLESS


def test_every_registered_country_has_its_iban_found(engine):
    rng, numbers = random.Random(0), []
    for _, country, _, about, _ in numdb.get("iban").prefixes:
        fields = about["bban"].replace("!", " ").replace("n", "n,").replace("a", "a,").replace("c", "c,")
        sizes = [field.split() for field in fields.split(",") if field]
        letters = {"n": "0123456789", "a": "BKNW", "c": "B7K2"}
        account = "".join("".join(rng.choices(letters[kind], k=int(size))) for size, kind in sizes)
        numbers.append(surroundings.iban(country, account))
    found = engine.extract(" and ".join(surroundings.grouped(each, " ") for each in numbers), ["iban"])
    assert [each.fields["value"] for each in found] == numbers


def rows_of_details():
    others = ["Priya Raman", "14 Alder Close", "https://example.org/a", "password=Fig42leaf"]
    cells = [written for _, written in identifiers(random.Random(1))] + others
    return [
        [first, "7", second, "100", third]
        for first, second, third in zip(cells, cells[::-1], cells[3:], strict=False)
    ]


@pytest.mark.parametrize("delimiter", ",;\t|")
def test_a_redacted_table_keeps_its_rows_and_columns(engine, delimiter):
    rows = rows_of_details()
    text = engine.redact("\n".join(delimiter.join(row) for row in rows))
    after = list(csv.reader(io.StringIO(text), delimiter=delimiter))
    assert [(len(row), row[1], row[3]) for row in after] == [(5, "7", "100")] * len(rows)
    assert all(row[at].endswith("]") for row in after for at in (0, 2, 4))


def test_redacted_json_in_a_log_still_parses(engine):
    values = ['<"' + "\n".join(row) + '">\\' for row in rows_of_details()]
    values += [each.text for each in secrets(1)[::3]]
    for value in values:
        line = engine.redact(f"INFO {json.dumps({'body': value, 'ok': True})}")
        after = json.loads(line.removeprefix("INFO "))
        assert (after["ok"], after["body"] != value) == (True, True)


@pytest.mark.slow
def test_no_library_is_imported_before_a_text_has_a_candidate():
    script = (
        "import sys, ucwm; ucwm.Engine().extract('Pay $5 on 3 May'); "
        "assert not {'phonenumbers', 'stdnum', 'dateutil'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
