"""German, in what its rules' own examples cannot show: the library, whole redactions, the audit and the notes."""

import pytest

import ucwm


@pytest.fixture(scope="module")
def engine():
    return ucwm.Engine(language="de")


@pytest.fixture(scope="module")
def screener(tmp_path_factory):
    notes = tmp_path_factory.mktemp("notes")
    (notes / "versand.md").write_text("# Versand\n\nDer Versand dauert drei Werktage.\n", encoding="utf-8")
    return ucwm.Screener(notes, language="de")


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("Ich will nicht kündigen.", True),
        ("Ich kündige den Vertrag nicht.", True),
        ("Ich kündige und zahle nicht.", False),
        ("Ich kündige, weil es nicht geht.", False),
        ("Es geht nicht, deshalb kündige ich.", False),
    ],
)
def test_a_negator_reaches_its_verb_on_either_side(engine, text, negated):
    script = "?[from] := match['kündigen', from, to], negated[from, to]"
    assert bool(engine.query(script, text)) == negated


def test_a_capital_alone_makes_no_name(engine):
    text = "Der Hund von Petra mag den Küchentisch."
    assert engine.query("?[text] := name[from, to], token[text, from, to]", text) == [("Petra",)]


def test_a_letter_is_redacted(engine):
    text = (
        "Ich bin Lukas Hahn, geb. 12.03.1990, Berliner Straße 45, 60311 Frankfurt am Main. Tel. 0171/3920012"
    )
    assert engine.redact(text) == "Ich bin [PERSON], geb. [BIRTH_DATE], [ADDRESS]. Tel. [PHONE]"


def test_a_local_number_is_that_of_the_region():
    (found,) = ucwm.Engine(language="de-AT").extract("Handy 0664 1234567", ["phone"])
    assert found.fields["value"] == "+436641234567"


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        ("Ich habe die Datei gelöscht.", False),
        ("Der Server wurde neugestartet.", False),
        ("Ihre Bestellung wurde erfolgreich storniert.", False),
        ("Du hast jetzt vollen Zugriff.", False),
        ("Ich habe die Datei nicht gelöscht.", True),
        ("Wenn die Datei erfolgreich gelöscht wurde, starte neu.", True),
        ("Ich habe den Satz geändert.", True),
    ],
)
def test_the_audit_reads_a_verb_that_comes_last(screener, reply, passed):
    assert screener.audit(reply).passed == passed


def test_notes_answer_a_german_question(screener):
    assert screener.screen("Wie lange dauert der Versand?").source == "versand.md"
