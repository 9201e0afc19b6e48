"""Tokens, sentences, lemmas and numbers in each shipped language."""

import functools

import pytest

from tests.support import rule
from ucwm.rules.folders import read_layers
from ucwm.rules.text_rules import TextRulebook

TABLE = rule("", keywords='month.exact = ["mai"]\nfunction_word.exact = ["dann"]')
WORDS = ["querer", "matar", "für", "karte", "größe", "ne", "être", "si", "cœur"]
FACTS = [
    "token",
    "sentence",
    "value",
    "ordinal_value",
    "name_capital",
    *(f"<any form>:{each}" for each in WORDS),
]


@functools.cache
def reader(language):
    return TextRulebook(read_layers([TABLE]), [], language).reader(FACTS)


@pytest.mark.parametrize(
    ("language", "text", "tokens"),
    [
        ("fr", "J'ai l’eau qu'il a aujourd'hui", "J' ai l’ eau qu' il a aujourd'hui"),
        ("de", "3,5 kg, 1.250,75 und 1,2,3", "3,5 kg , 1.250,75 und 1 , 2 , 3"),
        ("es", "Ana,4111111111111111,09", "Ana , 4111111111111111 , 09"),
        ("es-MX", "3,5", "3 , 5"),
    ],
)
def test_tokens(language, text, tokens):
    assert [row[0] for row in reader(language).read(text).rows("token")] == tokens.split()


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Am 3. Mai kommt er.", 1),
        ("Vom 3. bis 5. Mai.", 1),
        ("Es sind 3. Das reicht.", 2),
        ("Er kam am 3. Dann ging er.", 2),
    ],
)
def test_an_ordinals_dot_ends_no_sentence(text, count):
    assert len(reader("de").read(text).rows("sentence")) == count


@pytest.mark.parametrize(
    ("language", "text", "amounts"),
    [
        (
            "es",
            "treinta y uno; doscientas veintidós; mil millones; dos mil quinientos millones",
            [31, 222, 1e9, 2.5e9],
        ),
        (
            "es",
            "un millón y medio; dos tercios; tres coma cinco; dieciseis; 1.500; un gato",
            [1.5e6, 2 / 3, 3.5, 16, 1500],
        ),
        ("es-MX", "1,500 y 2.5", [1500, 2.5]),
        (
            "fr",
            "quatre-vingt-dix-sept; soixante et onze; vingt et un; deux cents; dix-huit",
            [97, 71, 21, 200, 18],
        ),
        (
            "fr",
            "mille neuf cent quatre-vingts; 12 500,75; trois quarts; 2,5 millions; une idée",
            [1980, 12500.75, 0.75, 2.5e6],
        ),
        (
            "de",
            "einundzwanzig; dreihundertfünfundvierzigtausendsechs; neunzehnhundertachtzig",
            [21, 345006, 1980],
        ),
        (
            "de",
            "zweieinhalb; eine Million; fuenf; 3,5; 1.250,75; ein Hund; hundertprozentig",
            [2.5, 1e6, 5, 3.5, 1250.75],
        ),
        ("de", "unser Viertel; 3 Viertel der Leute; zwei Viertel", [0.75, 2]),
        ("fr", "3 quarts des gens", [0.75]),
        ("de", "zwei Millionen dreihunderttausend; eine halbe Million; dreiviertel", [2.3e6, 5e5, 0.75]),
    ],
)
def test_numbers(language, text, amounts):
    assert [row[2] for row in reader(language).read(text).rows("value")] == pytest.approx(amounts)


@pytest.mark.parametrize(
    ("language", "text", "ranks"),
    [
        ("es", "vigésimo primero, 2º", [21, 2]),
        ("fr", "vingt et unième, 1er", [21, 1]),
        ("de", "am 3., einundzwanzigsten", [3, 21]),
    ],
)
def test_ordinals(language, text, ranks):
    assert [row[2] for row in reader(language).read(text).rows("ordinal_value")] == ranks


@pytest.mark.parametrize(
    ("language", "entry", "forms", "others"),
    [
        ("es", "querer", "quería queria queri\u0301a", "quedar"),
        ("es", "matar", "matarme matándolo", "materia"),
        ("es", "si", "Si", "sí"),
        ("de", "für", "fuer FÜR fu\u0308r", "fuhr"),
        ("de", "karte", "Karten Bonuskarte Zauberkarte", "Kartoffel"),
        ("de", "größe", "Groesse Grösse Größen", "Gruß"),
        ("fr", "ne", "ne n'", "né"),
        ("fr", "être", "etre était etait", "étage"),
        ("fr", "cœur", "coeur cœurs", "cour"),
    ],
)
def test_an_entry_matches_as_people_write_it(language, entry, forms, others):
    matching = [
        each
        for each in f"{forms} {others}".split()
        if reader(language).read(each).rows(f"<any form>:{entry}")
    ]
    assert matching == forms.split()


def test_a_german_nouns_capital_marks_no_name():
    assert reader("de").read("Der Hund von Okonkwo").rows("name_capital") == [(3, 4)]
