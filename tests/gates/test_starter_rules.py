"""Each trigger of the starter rules fires its gate at its own confidence. Other examples are in the translations."""

import pytest

from tests.support import outcome

CONNECTIVES = (
    "because, therefore, so, thus, hence, consequently, as a result, due to, caused by, leads to, "
    "results in, enables, prevents, blocks, allows"
)


@pytest.mark.parametrize("trigger", CONNECTIVES.split(", "))
def test_causal_relation_connectives(engine, trigger):
    assert outcome(engine, "has_causal_relation", f"Frost {trigger} the thing.") == (0.90, [trigger])


PRONOUNS = "he she they it him her them his hers their its"


@pytest.mark.parametrize("pronoun", PRONOUNS.split())
def test_coreference_pronouns(engine, pronoun):
    assert outcome(engine, "has_coreference", f"Alice said {pronoun} again.") == (0.70, [pronoun])
    assert outcome(engine, "has_coreference", f"Alice told Bob {pronoun} again.") == (0.90, [pronoun])


@pytest.mark.parametrize("pronoun", ["he", "she", "they", "it", "him", "her", "them"])
def test_entity_reference_pronouns(engine, pronoun):
    assert outcome(engine, "has_entity_reference", f"The note says {pronoun} and more.") == (0.75, [pronoun])


WORDS = "not no never none neither nor without unless except deny denied false incorrect wrong"


@pytest.mark.parametrize("word", WORDS.split())
def test_logical_negation_words(engine, word):
    assert outcome(engine, "has_logical_negation", f"The answer was {word} today.") == (0.92, [word])


CONTRACTIONS = "isn't aren't wasn't weren't doesn't don't didn't can't won't wouldn't couldn't shouldn't"


@pytest.mark.parametrize("apostrophe", ["'", "\u2019", ""])
@pytest.mark.parametrize("contraction", CONTRACTIONS.split())
def test_logical_negation_contractions_however_typed(engine, contraction, apostrophe):
    typed = contraction.replace("'", apostrophe)
    assert outcome(engine, "has_logical_negation", f"Sadly they {typed} here.") == (0.92, [typed])


VERBS = (
    "give gave gives take took takes sell sold sells receive received receives lose lost loses "
    "transfer transferred hand handed pass passed"
)


@pytest.mark.parametrize("verb", VERBS.split())
def test_ownership_transfer_verbs(engine, verb):
    assert outcome(engine, "has_ownership_transfer", f"The farmers {verb} the wool.") == (0.92, [verb])
    assert outcome(engine, "has_ownership_transfer", verb) == (0.92, [verb])


VOCABULARY = (
    "plan, goal, step, procedure, prerequisite, depends on, requires, in order to, so that, to achieve"
)


@pytest.mark.parametrize("trigger", VOCABULARY.split(", "))
def test_planning_vocabulary(engine, trigger):
    assert outcome(engine, "has_planning", f"Well, {trigger} it.") == (0.88, [trigger])


@pytest.mark.parametrize(
    "word",
    [
        "one",
        "two",
        "three",
        "four",
        "five",
        "six",
        "seven",
        "eight",
        "nine",
        "ten",
        "hundred",
        "thousand",
        "million",
    ],
)
def test_quantity_number_word(engine, word):
    assert outcome(engine, "has_quantity", f"We counted {word}.") == (0.80, [word])


@pytest.mark.parametrize("word", ["apples", "dollars", "meters", "kilograms", "minutes", "hours", "days"])
def test_quantity_measure_word(engine, word):
    assert outcome(engine, "has_quantity", f"We counted 5 {word}.") == (0.99, [f"5 {word}"])
    assert outcome(engine, "has_quantity", f"We counted five {word}.") == (0.90, [f"five {word}"])
    assert outcome(engine, "has_quantity", f"We counted {word}.") == (0.70, [word])


@pytest.mark.parametrize("word", ["first", "second", "third", "last"])
def test_quantity_ordinal(engine, word):
    assert outcome(engine, "has_quantity", f"She came {word}.") == (0.70, [word])


MENTAL = (
    "believe, believes, think, thinks, want, wants, know, knows, intend, intends, expect, expects, "
    "hope, hopes"
)


@pytest.mark.parametrize("trigger", MENTAL.split(", "))
def test_social_intent_mental_verbs(engine, trigger):
    assert outcome(engine, "has_social_intent", f"The farmers {trigger}.") == (0.85, [trigger])


OBLIGATION = "must, should, ought, may, allowed, permitted, required, obligated"


@pytest.mark.parametrize("trigger", OBLIGATION.split(", "))
def test_social_intent_obligation_words(engine, trigger):
    assert outcome(engine, "has_social_intent", f"The farmers {trigger}.") == (0.80, [trigger])


SOCIAL = "promise, lie, deceive, trust, cooperate, compete, agree, refuse"


@pytest.mark.parametrize("trigger", SOCIAL.split(", "))
def test_social_intent_social_verbs(engine, trigger):
    assert outcome(engine, "has_social_intent", f"The farmers {trigger}.") == (0.90, [trigger])


PREPOSITIONS = (
    "in, at, on, above, below, inside, outside, near, far, left, right, north, south, east, west, "
    "between, next to, adjacent to"
)


@pytest.mark.parametrize("trigger", PREPOSITIONS.split(", "))
def test_spatial_relation_prepositions(engine, trigger):
    assert outcome(engine, "has_spatial_relation", f"Cats nap {trigger} Bo.") == (0.72, [trigger])


PLACES = "street, city, country, room, building, floor, Lisbon"


@pytest.mark.parametrize("trigger", PLACES.split(", "))
def test_spatial_relation_a_place_alone(engine, trigger):
    assert outcome(engine, "has_spatial_relation", f"A lovely {trigger}.") == (0.70, [trigger])


@pytest.mark.parametrize("place", PLACES.split(", "))
def test_spatial_relation_a_preposition_and_a_place(engine, place):
    assert outcome(engine, "has_spatial_relation", f"Cats nap near this {place}.") == (0.92, ["near", place])


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("Wash before lunch.", "before"),
        ("Rest after lunch.", "after"),
        ("Read during lunch.", "during"),
        ("Say when.", "when"),
        ("We left then.", "then"),
        ("You are next.", "next"),
        ("Call later.", "later"),
        ("We met previously.", "previously"),
        ("You go first.", "first"),
        ("I go second.", "second"),
        ("It finally came.", "finally"),
        ("No food since lunch.", "since"),
        ("Wait until lunch.", "until"),
        ("Read while on the bus.", "while"),
    ],
)
def test_temporal_relation_connective(engine, text, word):
    assert outcome(engine, "has_temporal_relation", text) == (0.82, [word])


@pytest.mark.parametrize("when", ["yesterday", "tomorrow", "at noon", "Monday", "3 May 2031", "03/05/2031"])
def test_temporal_relation_time_expression(engine, when):
    assert outcome(engine, "has_temporal_relation", f"The fair: {when}.") == (0.70, [when])
    assert outcome(engine, "has_temporal_relation", f"The fair: {when}, after lunch.") == (
        0.97,
        [when, "after"],
    )


@pytest.mark.parametrize("marker", ["step 1", "afterward", "subsequently"])
def test_temporal_relation_marker(engine, marker):
    assert outcome(engine, "has_temporal_relation", f"We did it {marker}.") == (0.75, [marker])


@pytest.mark.parametrize(
    "keyword",
    [
        "how many",
        "total",
        "sum",
        "difference",
        "product",
        "divided by",
        "minus",
        "plus",
        "equals",
        "more than",
        "less than",
        "percent",
        "ratio",
    ],
)
def test_math_keyword(engine, keyword):
    assert outcome(engine, "is_math", f"Work with {keyword} here.") == (0.70, [keyword])


@pytest.mark.parametrize("sign", "+-*/=%^")
@pytest.mark.parametrize("form", ["Take x {} y.", "Take x{}y.", "{}"])
def test_math_operator(engine, form, sign):
    assert outcome(engine, "is_math", form.format(sign)) == (0.70, [sign])


@pytest.mark.parametrize("typed", [str, str.lower, str.upper])
@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("Who is Einstein?", ["Who is", "Einstein"]),
        ("Who is Bob?", ["Who is", "Bob"]),
        ("Who is Sting?", ["Who is", "Sting"]),
        ("What is Python?", ["What is", "Python"]),
        ("What is Bitcoin?", ["What is", "Bitcoin"]),
        ("Where is Sri Lanka?", ["Where is", "Sri Lanka"]),
        ("When did Rome fall?", ["When did", "Rome"]),
        ("How does Google work?", ["How does", "Google"]),
        ("Why does Zorvath matter", ["Why does", "Zorvath"]),
    ],
)
def test_external_knowledge_patterns_in_any_letter_case(engine, typed, text, spans):
    assert outcome(engine, "requires_external_knowledge", typed(text)) == (
        0.85,
        [typed(span) for span in spans],
    )
