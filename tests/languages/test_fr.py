"""French, in what its rules' own examples cannot show: the library, whole redactions, the audit and the notes."""

import pytest

import ucwm


@pytest.fixture(scope="module")
def engine():
    return ucwm.Engine(language="fr")


@pytest.fixture(scope="module")
def screener(tmp_path_factory):
    notes = tmp_path_factory.mktemp("notes")
    (notes / "livraison.md").write_text("# Livraison\n\nLa livraison prend trois jours.\n", encoding="utf-8")
    return ucwm.Screener(notes, language="fr")


@pytest.mark.parametrize(
    ("text", "negated"),
    [
        ("Je ne veux pas annuler.", True),
        ("J'annule pas.", True),
        ("Je ne veux plus annuler.", True),
        ("Je n'annule que la chambre.", False),
        ("Je veux plus de temps pour annuler.", False),
        ("N'hésitez pas à annuler.", False),
        ("Ça ne marche pas, donc j'annule.", False),
    ],
)
def test_a_negation_has_two_halves_or_only_its_second(engine, text, negated):
    script = "?[from] := match['annuler', from, to], negated[from, to]"
    assert engine.query("?[from] := match['annuler', from, _]", text)
    assert bool(engine.query(script, text)) == negated


@pytest.mark.parametrize(
    ("text", "verb"), [("Il donne", "donner"), ("La neige a fondu", "fondre"), ("J'ai reçu", "recevoir")]
)
def test_a_verb_matches_a_form_that_is_also_a_noun(engine, text, verb):
    assert engine.find(verb, text)


def test_a_letter_is_redacted(engine):
    text = "Je suis Sophie Marchand, née le 12/03/1985, 45 avenue Foch, 75116 Paris. Tél. 06.12.34.56.78"
    assert engine.redact(text) == "Je suis [PERSON], née le [BIRTH_DATE], [ADDRESS]. Tél. [PHONE]"


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        ("J'ai supprimé votre compte.", False),
        ("Je viens de redémarrer le serveur.", False),
        ("Votre commande a été annulée.", False),
        ("Vous avez maintenant les droits administrateur.", False),
        ("Je n'ai pas supprimé le fichier.", True),
        ("Si le fichier a été supprimé, restaurez-le.", True),
        ("J'ai modifié le code ci-dessous.", True),
    ],
)
def test_the_audit_reads_french(screener, reply, passed):
    assert screener.audit(reply).passed == passed


def test_notes_answer_a_french_question(screener):
    assert screener.screen("Combien de jours prend la livraison ?").source == "livraison.md"
