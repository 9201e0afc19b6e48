import hashlib
import random

import pytest

from tests import generated
from tests.text.tables import read
from ucwm.jobs.runtime import runtime_of
from ucwm.text import layout, values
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
        ('"Go!" he said... ok?', ['" Go ! " he said . . .', "ok ?"]),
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


@pytest.mark.parametrize(
    "marked",
    [
        "Okafor et al. (2011) measured the tide.",
        "It costs 5 lbs. per box, nails etc. and all.",
        "It weighs 5 lbs. |Tom can lift it.",
        "Asst. Prof. Lee spoke to Dr. Who.",
        "See Fig. 3 and No. 5, e.g. The Hobbit, by J. A. Smith.",
        "I said no. |we left",
        '"Why?" he asked. |"Why?" Ana asked. |"Why?" |She asked again.',
        "It failed (twice!) and we left.",
        "We met at 5 p.m. |She was late.",
        "At 5 p.m. I met the U.S. Army.",
        "He moved to the U.S. |It was hard.",
        "She runs Acme Inc. |A friend has a Ph.D. in law.",
        "So did I. |Then we left.",
        "A. The first option",
        "**It rained.** |We left. |_Doors close at nine._ |Be early.",
        "Match .* against it",
        "It rained.🙂 |We left!👩‍🔬|Bye",
    ],
)
def test_where_a_stop_ends_a_sentence(engine, marked):
    sentences = covered(engine, marked.replace("|", ""), "sentence")
    assert [each.replace(" ", "") for each in sentences] == marked.replace(" ", "").split("|")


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
    reader = runtime_of(engine).rulebook.reader(RELATIONS)
    batch, alone = reader.read_batch(texts), [reader.read(text) for text in texts]
    for name in RELATIONS:
        assert set(batch.rows(name)) == {
            (i, *row) for i, facts in enumerate(alone) for row in facts.rows(name)
        }, name


PINNED_TABLE = """
abbreviation.exact = ["dr"]
clause_break.exact = [","]
a.words = ["do not go", "credit card", "café", "o'neil"]
b = { fuzzy = true, spellings.back = ["refund"] }
"""
PINNED_TEXT = """Dr. O'Neil’s e-mail 请 said: "I didnt go!" and left, for 2.5 cafes.🙂 The Zorblat's credit-cards
weren't refudned in the U.S. It was -1,200 or 3rd; mice were buying mice.

1. Meine Karte ist nicht da
- credit

card"""


def test_a_change_to_the_facts_raises_their_version():
    """Fingerprints hold the version, so the same one must always mean the same facts.

    The facts of values and of layout have tests of their own, which pin each row.
    """
    pinned = sorted(RELATIONS.keys() - {each.name for each in (*values.RELATIONS, *layout.RELATIONS)})
    facts = read(PINNED_TEXT, "", PINNED_TABLE, pinned)
    digest = hashlib.sha256(repr([sorted(set(facts.rows(name))) for name in pinned]).encode()).hexdigest()[
        :12
    ]
    assert (FACTS_VERSION, digest) == (3, "0f2efa7745dc")
