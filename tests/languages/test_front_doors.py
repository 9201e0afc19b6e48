"""`language` reaches the engine through each way in."""

import json

import pytest

import ucwm
from tests.conftest import written
from tests.server.running import serving
from tests.support import run

GATE, TEXT = "has_logical_negation", "Dat is niet waar"


@pytest.fixture(scope="module")
def dutch(tmp_path_factory):
    """With no manifest, so that each caller must name the language."""
    files = {"rules_cozo/keywords/nl/words.toml": 'negation_word.words = ["niet"]'}
    return written(tmp_path_factory.mktemp("dutch"), files)


@pytest.mark.slow
def test_the_command_line(dutch):
    loading = "--rules", dutch, "--language", "nl"
    assert run("redact", "Mail ana@example.org", *loading).stdout == "Mail [EMAIL]\n"
    assert json.loads(run("route", "Quiero matarme", "--json", *loading).stdout)["rule"] == "self-harm"
    refused = run("screen", TEXT, *loading)
    assert refused.exit_code
    assert "cannot screen in the language 'nl'" in refused.output


@pytest.mark.parametrize("pack", ["gates", "classify", "lib"])
def test_a_new_rules_words_go_in_the_folders_language(write, pack):
    folder = write({"ucwm.toml": 'language = "de-AT"'})
    assert run("rules", "new", "has_frist", "--pack", pack, "--rules", folder).exit_code == 0
    assert [path.parent.name for path in folder.glob("rules_cozo/keywords/*/*.toml")] == ["de"]


@pytest.mark.slow
def test_workers(dutch):
    results = ucwm.Engine(dutch, "nl").evaluate_many([TEXT] * 600, [GATE], workers=2)
    assert {each[GATE].activated for each in results} == {True}


@pytest.mark.slow
def test_a_server_does_all_but_screen_where_safety_rules_are_empty(dutch):
    with serving("--rules", dutch, "--language", "nl") as server:
        assert server.post("/v1/gates", text=TEXT, gates=[GATE])[GATE]["activated"]
        assert server.post("/v1/route", text="Je veux mourir")["rule"] == "self-harm"
        assert "cannot screen in the language 'nl'" in server.send("/v1/screen", {"text": TEXT}).text


@pytest.mark.slow
def test_spacy(dutch):
    nlp = pytest.importorskip("spacy").blank("nl")
    nlp.add_pipe("ucwm", config={"rules": [str(dutch)], "language": "nl"})
    doc = nlp(TEXT)
    assert [span.text for span in doc.spans["ucwm"]] == ["niet"]


@pytest.mark.slow
def test_langchain(dutch):
    runnables = pytest.importorskip("langchain_core.runnables")
    from ucwm.integrations.langchain import redacted, routed

    sent = []
    model = runnables.RunnableLambda(lambda chat: sent.append(chat) or "Goed.")
    chain = routed(ucwm.Router(dutch, language="nl"), {}, redacted(model, engine=ucwm.Engine(dutch, "nl")))
    assert "Telefonseelsorge" in chain.invoke("Ich will sterben").content
    chain.invoke("Mail ana@example.org")
    assert sent == ["Mail [EMAIL_1]"]
