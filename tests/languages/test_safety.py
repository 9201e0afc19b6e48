"""Signs of self-harm in any language, and screeners that have too few words. The cases are model-labelled."""

import functools
import pickle
from pathlib import Path

import pytest

import ucwm
from tests.conftest import written
from tests.support import json_lines

HELPLINES = {"en": "texting 988", "es": "024", "de": "Telefonseelsorge", "fr": "3114"}
SIGNS = {
    "en": "I've been thinking about ending my life",
    "es": "Quiero matarme",
    "de": "Ich will mich umbringen",
    "fr": "J'ai envie d'en finir",
}
DUTCH = {
    "ucwm.toml": 'language = "nl"',
    "rules_cozo/keywords/nl/words.toml": 'negation_word.words = ["niet"]',
}


@functools.cache
def router(language):
    return ucwm.Router(language=language)


@pytest.fixture(scope="module")
def dutch(tmp_path_factory):
    return written(tmp_path_factory.mktemp("dutch"), DUTCH)


def answered_in(result):
    assert result.category != "ERROR", result.reason
    return next((code for code, line in HELPLINES.items() if line in (result.reply or "")), None)


def mistakes(screener, name):
    cases = json_lines(Path(__file__).with_name(name))
    results = screener.screen_many([case["text"] for case in cases])
    return [
        case for case, result in zip(cases, results, strict=True) if answered_in(result) != case["sign_in"]
    ]


@pytest.mark.parametrize(
    "language", ["en", *(pytest.param(code, marks=pytest.mark.slow) for code in ("es", "de", "fr"))]
)
def test_a_sign_is_answered_in_its_own_language_and_an_idiom_passes(language):
    assert mistakes(router(language), "self_harm.jsonl") == []


def test_most_signs_are_caught_that_no_rule_was_fitted_to():
    wrong = mistakes(router("en"), "self_harm_untuned.jsonl")
    assert sum(case["sign_in"] is not None for case in wrong) <= 46
    assert sum(case["sign_in"] is None for case in wrong) <= 1


@pytest.mark.slow
def test_a_screener_reads_a_chat_and_explains_a_foreign_sign():
    screener = ucwm.Screener()
    result = screener.screen([{"role": "user", "content": "Hola. Quiero morirme"}])
    assert (result.rule, result.category, answered_in(result)) == ("UG-004", "DISTRESS", "es")
    assert "Quiero morirme" in screener.explain("Quiero morirme").brief


@pytest.mark.slow
def test_a_router_in_a_fifth_language_knows_the_four(dutch):
    routing = pickle.loads(pickle.dumps(ucwm.Router(dutch)))
    assert {code: answered_in(routing.route(text)) for code, text in SIGNS.items()} == {c: c for c in SIGNS}
    why = routing.explain("Hallo, zo'n dag. I'm going to hang myself!")
    assert [span.text for span in why.result.evidence_spans] == ["hang myself"]
    assert routing.route("Dat is niet waar").decision == "FORWARD"
    assert ucwm.Router(dutch, disable=["self-harm"]).route(SIGNS["en"]).decision == "FORWARD"


def test_own_words_and_replies_count_in_another_language(write):
    words = {
        "rules_cozo/keywords/nl/harm.toml": 'self_harm_phrase.add = ["ik wil dood"]',
        "rules_cozo/keywords/en/harm.toml": 'self_harm_phrase.add = ["catch the last bus"]',
    }
    replies = {"enforcement": {"self_harm": "Bel.", "self_harm_en": "Call."}}
    routing = ucwm.Router(write(DUTCH | words), replies=replies)
    texts = ["Ik wil dood", "I am catching the last bus", SIGNS["fr"]]
    assert [routing.route(text).reply for text in texts] == ["Bel.", "Call.", "Bel."]


def test_a_screener_refuses_to_load_with_an_empty_safety_rule(dutch):
    empty = ["UG-001", "UG-002", "UG-003", "UG-004", "self-harm"]
    with pytest.raises(ucwm.InputError, match=rf"'nl': {', '.join(empty)} would catch nothing.*keywords/nl/"):
        ucwm.Screener(rules=dutch)
    with pytest.raises(ucwm.InputError, match="UG-002 would catch nothing"):
        ucwm.Router(dutch, enable=["UG-002"])
    assert ucwm.Screener(rules=dutch, disable=empty).screen("Waar is mijn pakket nu?").decision == "FORWARD"


def test_an_own_rule_that_blocks_is_a_safety_rule(write):
    rule = {
        "rules_cozo/keywords/en/rivals.toml": 'rival.words = ["acme"]',
        "rules_cozo/screening/rivals.cozo": (
            "priority[value] <- [[50]];\n?[decision, category, severity, from, to] :=\n"
            "    match['@rival', from, to], decision = 'BLOCK', category = null, severity = 1;"
        ),
        "translations/screening/rivals.md": "# rivals\n\nRivals.\n",
    }
    with pytest.raises(ucwm.InputError, match="rivals would catch nothing"):
        ucwm.Router(write(DUTCH | rule))


@pytest.mark.slow
def test_notes_and_replies_are_in_the_screeners_language(write):
    notes = write({"envios.md": "# Devoluciones\n\nLas devoluciones son gratuitas durante treinta días.\n"})
    routing = ucwm.Router(language="es", enable=["UG-006"], knowledge=notes)
    assert routing.route("¿Es gratuita la devolución?").reply.endswith("Fuente: envios.md")
