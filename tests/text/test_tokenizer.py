import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from ucwm.text import tokenizer
from ucwm.text.languages import language_of
from ucwm.text.shapes import Shapes, containing


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("don't won’t cannot", "don't won’t cannot"),
        ("Ana's it's we'll I’m dogs'", "Ana 's it 's we 'll I ’m dogs '"),
        ("O'Brien 'sure' 1990's", "O'Brien ' sure ' 1990 's"),
        ("well-known held--never", "well - known held - - never"),
        ("3.5 1,000 1,20,000 .5 1,2 3. 1.2.3", "3.5 1,000 1,20,000 .5 1 , 2 3 . 1.2 . 3"),
        ("6am mp3 AB-12345 $5 20%", "6 am mp 3 AB - 12345 $ 5 20 %"),
        ("a_b x==y", "a _ b x = = y"),
        ("请把total告诉我", "请 把 total 告 诉 我"),
        ("be\u00adcause cafe\u0301 a\u200bb\x00c", "be\u00adcause cafe\u0301 a b c"),
        ("hi🦊👩‍🔬🇵🇹!", "hi 🦊 👩‍🔬 🇵🇹 !"),
    ],
)
def test_boundaries(text, tokens):
    assert tokenizer.split(text, language_of("en").writing)[1::2] == tokens.split(" ")


WRITINGS = st.sampled_from([language_of(code).writing for code in ("en", "de", "fr")])


@given(st.text(st.characters()), WRITINGS)
def test_the_parts_join_back_into_the_text(text, writing):
    assert "".join(tokenizer.split(text, writing)) == text


@given(st.text("aSdl'`012,.-_) \n\x00\x1c\x7f"), WRITINGS)
def test_the_ascii_pattern_agrees_with_the_unicode_one(text, writing):
    assert tokenizer.split(text, writing) == tokenizer._unicode(writing).split(text)


SHAPES = [
    r"\p{L}+",
    r"[\p{P}\d]+",
    r"[^\p{L}]b",
    r"\P{L}",
    r"(a)\1",
    r"[[:digit:]]+",
    r"(?:ab){e<=1}",
    r"a|ab",
    r"(?i)AB",
    r"\p{Han}",
]


@given(st.text("abé1.-", min_size=1, max_size=3))
def test_joined_shapes_agree_with_each_alone(word):
    found = Shapes((shape, shape) for shape in SHAPES).matching(word)
    assert set(found) == {shape for shape in SHAPES if regex.fullmatch(shape, word)}
    for expression in ("^a", "^a|b", "^(a)|(b)$", "^[|]?1$", "b$"):
        assert bool(Shapes([(containing(expression), "")]).matching(word)) == bool(
            regex.search(expression, word)
        )
