import hashlib
import random

import pytest

from tests import generated
from ucwm.text.facts import FactReader
from ucwm.text.keywords import Keywords
from ucwm.text.relations import FACTS_VERSION, RELATIONS


def covered(engine, text, relation, **options):
    facts = engine.facts(text, **options)
    tokens = [token for token, _, _ in facts["token"]]
    return [" ".join(tokens[row[0] : row[1] if len(row) > 1 else row[0] + 1]) for row in facts[relation]]


def test_forms(engine):
    facts = engine.facts("Mice WON’T ５ \ud800")
    assert facts["token"] == [("Mice", 0, 1), ("WON’T", 1, 2), ("５", 2, 3), ("\ufffd", 3, 4)]
    assert [row[0] for row in facts["word"]] == ["mice", "won't", "5", "\ufffd"]
    assert facts["lemma"][0] == ("mouse", 0, 1)
    assert facts["length"] == [(4,)]


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("1,200 and 3.50 and .5", [1200, 3.5, 0.5]),
        ("2k, 1.5 million, 3bn, 5m", [2000, 1_500_000, 3_000_000_000, 5]),
        ("six hundred and twenty-one", [621]),
        ("two million three hundred thousand and five", [2_300_005]),
        ("a hundred, two dozen", [100, 24]),
        ("one two, five and six, ten-twenty", [1, 2, 5, 6, 10, 20]),
        ("-5, 7-3, (-2)", [-5, 7, 3, -2]),
        ("１２, ½, ٣", [12, 0.5, 3]),
        ("9" * 30, [1e30]),
        ("9" * 5000, []),
    ],
)
def test_values(engine, text, amounts):
    assert [amount for _, _, amount in engine.facts(text)["value"]] == amounts


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Dr. Ito left. J. Doe stayed, e.g. here", ["Dr . Ito left .", "J . Doe stayed , e . g . here"]),
        ('"Go!" he said... ok?', ['" Go ! "', "he said . . .", "ok ?"]),
        ("see a.txt now\nplease", ["see a . txt now please"]),
        ("Title\r\n\r\nBody", ["Title", "Body"]),
        ("1. Mix\n2. Bake\n- Eat", ["1 . Mix", "2 . Bake", "- Eat"]),
        ("It costs 5. Pay", ["It costs 5 .", "Pay"]),
        ("好。走", ["好 。", "走"]),
        ("  ", []),
    ],
)
def test_sentences(engine, text, sentences):
    assert covered(engine, text, "sentence") == sentences


def test_positions_and_membership(engine):
    text = '"Figs rot, but figs sell."\n- 2 Bo'
    assert covered(engine, text, "first_word") == ["Figs", "Bo"]
    assert covered(engine, text, "line_start") == ['"', "-"]
    assert covered(engine, text, "glued") == ["Figs", ",", ".", '"']
    assert covered(engine, text, "repeated") == ["figs"]
    assert [id for _, id in engine.facts(text)["sentence_of"]] == [0] * 9 + [1] * 3
    assert [id for _, id in engine.facts(text)["clause_of"]] == [0, 0, 0, 1, 2, 2, 2, 2, 2, 3, 3, 3]
    assert covered(engine, "The Zorblat met Alice", "unknown_word") == ["Zorblat", "Alice"]


def test_context_stays_apart(engine):
    facts = engine.facts("the fig", context="No figs")
    assert facts["context_word"] == [("figs",), ("no",)]
    assert ("negator",) in facts["context_keyword"]
    assert "negator" not in {name for name, _, _ in facts["keyword"]}
    assert facts["repeated"] == [(1, 2)]


def test_a_batch_has_the_facts_of_each_text_however_long(engine):
    rng = random.Random(0)
    texts = [generated.text(rng) for _ in range(600)]  # More tokens than one block of a bitset.
    batch = engine._full_reader.read_batch(texts)
    alone = [engine.facts(text) for text in texts]
    for name in RELATIONS:
        assert set(batch.rows(name)) == {(i, *row) for i, facts in enumerate(alone) for row in facts[name]}, (
            name
        )


def test_a_change_to_the_facts_raises_their_version():
    """Fingerprints hold the version, so the same one must always mean the same facts."""
    rng = random.Random(1)
    reader = FactReader(Keywords([], [], []), "en", None, RELATIONS)
    facts = reader.read(" ".join(generated.text(rng) for _ in range(50)) + " Dr. O'Neil’s e-mail 请")
    digest = hashlib.sha256(repr([sorted(facts.rows(name)) for name in RELATIONS]).encode()).hexdigest()[:12]
    assert (FACTS_VERSION, digest) == (1, "e3785cc6fa99")
