"""The gates in a spaCy pipeline, and spaCy as their tokenizer."""

import json
import pickle
import re
import shutil
import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span

import ucwm
from tests.support import outcome, rule
from ucwm.spacy import SpacyTokenizer
from ucwm.text.facts import FactReader
from ucwm.text.keywords import Keywords
from ucwm.text.spacy_tokens import named_tokenizer

pytestmark = pytest.mark.slow

TEXTS = ["🎉 Alice gave Bob 2 apples.", "", "  \n", "What is 12*7?", "I don't know.", "What is 12*7?"]
BUYS = "?[c, from, to] := named_entity['ORG', from, verb], pos['VERB', verb, to], lemma['acquire', verb, to], c = 0.8;"
BUYER_FILES = {"own/rules_cozo/gates/mine.cozo": BUYS, "own/translations/gates/mine.md": "# mine\n"}


def tagging():
    """A pipeline with tags, lemmas and entities, and no model to download."""
    nlp = spacy.blank("en")
    nlp.add_pipe("attribute_ruler").add([[{"LOWER": "bought"}]], {"POS": "VERB", "LEMMA": "acquire"})
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": "Acme Corp"}])
    return nlp


def evidence(doc, gate_id, key="ucwm"):
    return [span.text for span in doc.spans[key] if span.label_ == gate_id]


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("ucwm")
    return nlp


@pytest.mark.quick
def test_signals_equal_the_librarys_alone_and_in_a_stream(nlp, engine):
    expected = [engine.evaluate(text) for text in TEXTS]
    assert [nlp(text)._.ucwm for text in TEXTS] == expected
    assert [doc._.ucwm for doc in nlp.pipe(iter(TEXTS), batch_size=2)] == expected
    assert nlp.make_doc("Not yet run")._.ucwm is None


@pytest.mark.quick
def test_evidence_is_labelled_by_gate(nlp):
    assert evidence(nlp(TEXTS[0]), "has_ownership_transfer") == ["gave Bob 2 apples"]


def test_evidence_inside_a_token_widens_to_it_once(write):
    files = BUYER_FILES | {"own/rules_cozo/gates/mine.cozo": "?[c, from, to] := number[from, to], c = 1;"}
    nlp = spacy.blank("en")
    nlp.add_pipe("ucwm", name="digits", config={"rules": [str(write(files) / "own")], "gates": ["mine"]})
    doc = nlp("See a1b2.")
    assert [span.text for span in doc._.digits["mine"].evidence_spans] == ["1", "2"]
    assert (list(doc._.digits), evidence(doc, "mine", "digits")) == (["mine"], ["a1b2"])


@pytest.mark.quick
def test_a_saved_doc_keeps_its_signals(nlp):
    doc = nlp(TEXTS[0])
    [back] = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    assert back._.ucwm == doc._.ucwm
    assert evidence(back, "has_quantity") == evidence(doc, "has_quantity") != []


def test_a_pipeline_reads_its_own_tags_and_is_saved_with_its_rules(write):
    folder, nlp = write(BUYER_FILES), tagging()
    nlp.add_pipe("ucwm", config={"rules": [str(folder / "own")], "spacy_tokens": True})
    nlp.to_disk(folder / "saved")
    shutil.rmtree(folder / "own")
    loaded = spacy.load(folder / "saved")
    loaded.to_disk(folder / "saved")
    for each in (nlp, loaded, pickle.loads(pickle.dumps(loaded))):
        docs = each.pipe(["Acme  Corp bought it.", "Acme Corp bought it."])
        assert [evidence(doc, "mine") for doc in docs] == [[], ["Acme Corp bought"]]


@pytest.mark.quick
def test_a_doc_from_the_first_release_keeps_its_signals(nlp, engine):
    doc = nlp.make_doc("2 + 2")
    doc.user_data["ucwm"] = engine.evaluate("2 + 2").model_dump()
    assert doc._.ucwm == engine.evaluate("2 + 2")


def test_signals_go_to_json_and_back(nlp, engine):
    doc, signals = nlp(TEXTS[0]), engine.evaluate(TEXTS[0])
    saved = json.loads(json.dumps(doc.to_json(underscore=["ucwm"])))
    assert saved["_"] == {"ucwm": signals.model_dump()}
    assert Doc(nlp.vocab).from_json(saved)._.ucwm == signals == pickle.loads(pickle.dumps(doc._.ucwm))
    assert isinstance(doc._.ucwm, ucwm.Signals)
    assert (doc._.ucwm.activated, repr(doc._.ucwm)) == (signals.activated, repr(signals))
    with pytest.raises(ucwm.UnknownGateError, match="is_math"):
        doc._.ucwm["is_mth"]


def test_joined_docs_merge_their_signals_and_a_cut_has_none(nlp):
    first, second = nlp(TEXTS[0]), nlp("What is 12*7?")
    joined = Doc.from_docs([first, second])
    assert joined._.ucwm.activated.keys() == {*first._.ucwm.activated, *second._.ucwm.activated}
    assert joined._.ucwm["is_math"].confidence == second._.ucwm["is_math"].confidence
    spans = [span for signal in joined._.ucwm.values() for span in signal.evidence_spans]
    assert [joined.text[span.start : span.end] for span in spans] == [span.text for span in spans] != []
    assert joined[len(first) :].as_doc(copy_user_data=True)._.ucwm == second._.ucwm
    assert [first[a:b].as_doc(copy_user_data=True)._.ucwm for a, b in ((0, 3), (2, 7))] == [None, None]
    assert Doc.from_docs([first, nlp.make_doc("Not run")])._.ucwm is None


def test_a_failing_doc_goes_to_the_error_handler(write):
    failing = "?[c, from, to] := word['boom', from, to], c = to_float('x');"
    files = BUYER_FILES | {"own/rules_cozo/gates/mine.cozo": failing}
    nlp, seen = spacy.blank("en"), []
    nlp.add_pipe("ucwm", config={"rules": [str(write(files) / "own")], "gates": ["mine"]})
    with pytest.raises(ucwm.RuleError):
        list(nlp.pipe(["fine", "boom"]))
    nlp.set_error_handler(lambda name, component, docs, error: seen.append((name, docs[0].text)))
    assert [doc.text for doc in nlp.pipe(["fine", "boom", "after"])] == ["fine", "after"]
    assert nlp("boom")._.ucwm is None
    assert seen == [("ucwm", "boom")] * 2


def test_a_pipelines_bytes_carry_its_rules(write):
    files = BUYER_FILES | {
        "own/rules_cozo/gates/mine.cozo": "?[c, from, to] := word['acme', from, to], c = 1;"
    }
    folder, nlp = write(files), spacy.blank("en")
    nlp.add_pipe("ucwm", config={"rules": [str(folder / "own")], "gates": ["mine"]})
    saved = nlp.to_bytes()
    shutil.rmtree(folder / "own")
    loaded = spacy.blank("en").from_config(nlp.config).from_bytes(saved)
    assert evidence(loaded("Acme Corp bought it."), "mine") == ["Acme"]
    assert loaded.get_pipe("ucwm").to_bytes() == nlp.get_pipe("ucwm").to_bytes()


@pytest.mark.quick
def test_records_are_spans_with_their_fields(write):
    counted = """?[c, from, to, count, what_from, what_to] :=
        value[from, what_from, count], word[_, what_from, to], what_to = to, c = 1;"""
    folder = write(
        {"own/rules_cozo/extract/stock.cozo": counted, "own/translations/extract/stock.md": "# stock\n"}
    )
    nlp = spacy.blank("en")
    nlp.add_pipe("ucwm", config={"rules": [str(folder / "own")], "gates": [], "extract": ["stock"]})
    docs = DocBin(docs=nlp.pipe(["I have two figs", "and 3 plums or 4 pears"]), store_user_data=True)
    joined = Doc.from_docs(list(DocBin().from_bytes(docs.to_bytes()).get_docs(nlp.vocab)))
    found = [
        (s.label_, s.text, s._.ucwm["count"], s._.ucwm["what"].text) for s in joined.spans["ucwm_records"]
    ]
    assert found == [
        ("stock", "two figs", 2, "figs"),
        ("stock", "3 plums", 3, "plums"),
        ("stock", "4 pears", 4, "pears"),
    ]
    assert joined[:2]._.ucwm is None


@pytest.fixture(scope="module")
def extracting():
    nlp = spacy.blank("en")
    nlp.add_pipe("ucwm", config={"gates": ["has_logical_negation"], "extract": ["money"]})
    return nlp


def records(doc):
    return [(span.text, span._.ucwm["value"]) for span in doc.spans["ucwm_records"]]


def test_only_a_records_own_span_has_its_fields(extracting):
    doc = extracting("Pay $5 or $7 now")
    strangers = [Span(doc, a, b, label, span_id="0") for a, b, label in ((0, 1, "money"), (1, 3, "PRICE"))]
    assert [span._.ucwm for span in strangers] == [None, None]
    doc.ents = doc.spans.pop("ucwm_records")
    assert [span._.ucwm["value"] for span in doc.ents] == [5, 7]


def test_records_that_were_saved_with_plain_numbers_keep_their_fields(extracting):
    doc = extracting("Pay $5 now")
    doc.spans["ucwm_records"] = [Span(doc, 1, 3, "money", span_id="0")]
    assert (records(doc), Span(doc, 0, 1, "money", span_id="0")._.ucwm) == ([("$5", 5)], None)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda doc, tokens: tokens.merge(doc[0:3]), [("$5", 5), ("$7", 7)]),
        (lambda doc, tokens: tokens.merge(doc[6:9]), [("pay $5", 5), ("$7", 7)]),
        (lambda doc, tokens: tokens.split(doc[1], ["Yo", "rk"], [doc[0], doc[0]]), [("$5", 5), ("$7", 7)]),
    ],
)
def test_spans_stay_on_their_words_when_tokens_are_merged_or_split(extracting, change, expected):
    doc = extracting("New York City folk will never pay $5, only $7")
    negation = evidence(doc, "has_logical_negation")
    with doc.retokenize() as tokens:
        change(doc, tokens)
    saved = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(doc.vocab)
    for each in (doc, *saved, doc.copy(), pickle.loads(pickle.dumps(doc)), Doc.from_docs([doc])):
        assert records(each) == expected
        assert each.spans["ucwm_records"][-1].text == "$7"
        assert evidence(each, "has_logical_negation") == negation != []


def test_an_unknown_gate_is_named():
    nlp = spacy.blank("en")
    nlp.add_pipe("ucwm", config={"gates": ["is_mth"]})
    with pytest.raises(ucwm.InputError, match="did you mean `is_math`"):
        nlp("2 + 2")


def test_the_component_needs_no_import_and_runs_in_several_processes():
    script = (
        "import spacy; nlp = spacy.blank('en'); nlp.add_pipe('ucwm');"
        "print([d._.ucwm['is_math'].activated for d in nlp.pipe(['2 + 2', 'Hi'], n_process=2, batch_size=1)])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert done.stdout == "[True, False]\n", done.stderr


@pytest.fixture(scope="module")
def tagged():
    datalog = "?[c, from, to] := keyword['dislike', from, to], c = 1;"
    dislikes = rule(datalog, "dislikes", '[dislike]\nwords = ["can\'t stand"]')
    return ucwm.Engine([rule(BUYS), dislikes], tokenizer=SpacyTokenizer(tagging()))


def test_as_a_tokenizer_it_adds_tags_lemmas_and_entities(tagged):
    text = "\ud83d 🎉  Acme Corp bought it."
    assert outcome(tagged, "mine", text) == (0.8, ["Acme Corp bought"])
    assert outcome(tagged, "mine", text, span_start=5) == (0.8, ["Acme Corp bought"])
    facts = tagged.facts(text)
    assert (facts["named_entity"], facts["pos"]) == ([("ORG", 2, 4)], [("VERB", 4, 5)])


def test_keywords_follow_spacys_boundaries(tagged):
    assert [row[0] for row in tagged.facts("I don't")["token"]] == ["I", "do", "n't"]
    assert outcome(tagged, "dislikes", "I can't stand it.") == (1, ["can't stand"])


def test_the_fingerprint_follows_the_pipeline_and_not_its_use():
    used, changed = tagging(), tagging()
    used("Words that the vocabulary has never met.")
    changed.get_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": "Globex"}])
    fresh, used, changed = (SpacyTokenizer(nlp).fingerprint for nlp in (tagging(), used, changed))
    assert fresh == used != changed


def test_a_text_past_spacys_limit_is_refused():
    nlp = spacy.blank("en")
    nlp.max_length = 5
    with pytest.raises(ucwm.InputError, match="max_length"):
        SpacyTokenizer(nlp)("Too long")


def test_heads_are_positions_in_their_own_text():
    def tokenizer(text):
        spans = [found.span() for found in re.finditer(r"\S+|\s+", text)]
        return [ucwm.Token(*span, dependency="dep", head=len(spans) - 1) for span in spans]

    reader = FactReader(Keywords([], [], []), "en", tokenizer, ["dependency"])
    rows = reader.read_batch(["a b", "c", "d "]).rows("dependency:dep")
    assert rows == [(0, 0, 1), (0, 1, 1), (1, 0, 0)]


@pytest.mark.skipif(not spacy.util.is_package("en_core_web_sm"), reason="en_core_web_sm is not installed")
def test_a_named_pipeline_gives_dependencies():
    tokenizer = pickle.loads(pickle.dumps(named_tokenizer("spacy:en_core_web_sm")))
    datalog = (
        "?[c, from, to] := lemma['sell', verb, _], dependency['nsubj', from, verb], to = from + 1, c = 1;"
    )
    engine = ucwm.Engine([rule(datalog)], tokenizer=tokenizer)
    assert outcome(engine, "mine", "The farmer who knew Ana sold the mill.") == (1, ["farmer"])
    assert "en_core_web_sm 3." in tokenizer.fingerprint


@pytest.mark.parametrize(
    "name", ["planted", "planted:run", "spacy:planted", "spacy:./planted", "spacy:", "spacy:json"]
)
def test_a_name_is_never_a_module_or_a_path(name, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("raise SystemExit")
    spacy.blank("en").to_disk(tmp_path / "planted")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(ucwm.InputError, match=r"unknown tokenizer|no spaCy pipeline named"):
        named_tokenizer(name)
