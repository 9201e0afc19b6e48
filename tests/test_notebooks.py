"""Results as highlighted text, and rules that are made in code."""

import pickle
from html.parser import HTMLParser

import pytest

import ucwm

REFUND = "?[confidence, from, to] := match['refund', from, to], confidence = 0.9;"
ECHO = "?[label, weight, from, to] := token[label, from, to], label == '<', weight = 2;"
HOSTILE = '</p><script>x("&amp;")</script> Do not pay $5 or $6.\nThanks'


class Page(HTMLParser):
    """What a browser would show: the passage, its marked stretches, and the table's cells."""

    def __init__(self, result):
        super().__init__()
        self.passage, self.marked, self.cells, self.tags, self._open = "", [], [], set(), []
        self.feed(result._repr_html_())
        assert self._open == []

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self._open.append(tag)
        self.cells += [""] * (tag == "td")
        self.marked += [dict(attributes)["title"]] if tag == "mark" else []

    def handle_endtag(self, tag):
        assert self._open.pop() == tag

    def handle_data(self, data):
        if "td" in self._open:
            self.cells[-1] += data
        elif "i" not in self._open:
            self.passage += f"[{data}]" if "mark" in self._open else data


@pytest.fixture(scope="module")
def own():
    return ucwm.Engine([ucwm.Rule(REFUND), ucwm.Rule(ECHO, pack="classify", name="echo")])


def test_each_result_shows_its_whole_text_as_text(own):
    pages = {
        "[not]": Page(own.evaluate(HOSTILE, ["has_logical_negation"])),
        "[$5] or [$6]": Page(own.extract(HOSTILE, ["money"])),
        "[pay $5]": Page(own.find('pay "$" {value}', HOSTILE)),
        "[<]/p>": Page(own.classify(HOSTILE, "echo")),
    }
    for marked, page in pages.items():
        assert marked in page.passage
        assert page.passage.replace("[", "").replace("]", "") == HOSTILE
        assert page.tags <= {"div", "p", "mark", "table", "tr", "td", "span"}
    assert pages["[pay $5]"].cells == ["match", "pay $5", "1: 5"]
    assert pages["[<]/p>"].cells[0] == "<"


def test_dollar_signs_are_kept_from_mathjax(own):
    results = own.extract("$5 or $6"), own.explain("money", "$5 or $6"), own.explain("money", "$5").tree
    assert all(
        each._repr_html_().startswith('<div class="tex2jax_ignore mathjax_ignore">') for each in results
    )


def test_overlapping_spans_share_their_words(own):
    page = Page(own.extract("It is 5 kg.", ["measure", "number"]))
    assert (page.passage, page.marked) == ("It is [5][ kg].", ["number, measure", "measure"])


def test_one_record_or_signal_shows_its_own_words(own):
    assert Page(own.extract("Pay $5", ["money"])[0]).cells[:2] == ["money", "$5"]
    assert Page(own.evaluate("A refund")["my_rule"]).cells == ["my_rule", "refund", "yes, 0.90"]


def test_a_long_result_is_cut_short_and_says_so(own):
    shown = own.find("refund", ("refund " + "word " * 200) * 150)._repr_html_()
    assert (shown.count("<mark"), "50 more not shown" in shown, len(shown) < 100_000) == (100, True, True)
    assert "Nothing found" in own.extract("\ud83d")._repr_html_().encode().decode()


def test_the_text_is_not_compared_dumped_or_pickled(own):
    def results(ending):
        text = f"< A refund of $5, {ending}"
        return (
            own.evaluate(text, ["my_rule"]),
            own.extract(text, ["money"]),
            own.find("refund", text),
            own.classify(text, "echo"),
        )

    private = results("Bartholomew")
    assert private == results("Cy") == pickle.loads(pickle.dumps(private))
    assert b"Bartholomew" not in pickle.dumps(private)
    assert "Bartholomew" not in repr([private, private[0].model_dump(), private[3].model_dump()])
    assert Page(pickle.loads(pickle.dumps(private[1]))).cells[:2] == ["money", "$5"]


def test_a_rule_runs_and_explains_with_no_translation_but_is_not_saved(own, tmp_path):
    assert own.explain("my_rule", "A refund").signal.activated
    with pytest.raises(ucwm.InputError, match="`my_rule` has no translation"):
        own.freeze(tmp_path / "frozen")
    assert not (tmp_path / "frozen").exists()


def test_a_name_stands_in_for_the_title(tmp_path):
    engine = ucwm.Engine(ucwm.Rule(REFUND, "Detects refunds.", name="has_refund"))
    engine.freeze(tmp_path / "frozen")
    assert ucwm.Engine(tmp_path / "frozen").evaluate("A refund")["has_refund"].activated


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (ucwm.Rule(REFUND, "# one", name="other"), "title is 'one'"),
        (ucwm.Rule(REFUND, name="../up"), "only letters"),
        (ucwm.Rule(REFUND, None), "must be a string"),
    ],
)
def test_a_bad_rule_is_refused(rule, cause):
    with pytest.raises(ucwm.InputError, match=cause):
        ucwm.Engine(rule)
