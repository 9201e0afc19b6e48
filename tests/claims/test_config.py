from pathlib import Path

import pytest

from tests.claims.support import STRICT, claim, refusal
from ucwm.claims import Ledger

CONFIG = Path(".ucwm/config.toml")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"[project\n", "line 1"),
        (b"\xff\xfe[\x00", "can't decode"),
        (b'[project]\nmode = "lenient"', "`project.mode` cannot be 'lenient'"),
        (b"[rules]\nstrickt = []", "unknown key `rules.strickt` (did you mean `rules.strict`?)"),
        (b'[rules]\nstrict = "lockable"', "`rules.strict` cannot be 'lockable'"),
        (b'[rules]\nwarn = ["ungrouned"]', "did you mean `ungrounded`?"),
        (
            b'[rules.term_nonfunctional]\nenabled = "yes"',
            "`rules.term_nonfunctional.enabled` cannot be 'yes'",
        ),
        (b'[rules.rule_claim_structure]\ntag_term_id = "ex:Tag"', "a term's id"),
        (b'[trust.hedges]\npatterns = [" "]', "`trust.hedges.patterns` cannot be ' '"),
        (b"[authors.someone]", "an author is kind:id"),
        (b"trust = 3", "`trust` cannot be 3: it should be a table"),
    ],
)
def test_a_bad_configuration_names_the_cause(ledger, text, cause):
    CONFIG.write_bytes(text)
    error = refusal(ledger.conclude, "It holds.")
    assert (error.code, error.exit_status) == ("config-invalid", 3)
    assert str(CONFIG) in error.message
    assert cause in error.message


def test_no_loss_of_the_configuration_softens_a_strict_ledger(tmp_path):
    ledger = Ledger(tmp_path)
    ledger.init(strict=True)
    whole = CONFIG.read_text()
    for text in [*(whole[:length] for length in range(len(whole))), "[rules]\nwarn = []\n"]:
        CONFIG.write_text(text)
        assert refusal(ledger.conclude, "An ex:A.").code in ("config-invalid", "rule-not-met")
    CONFIG.unlink()
    assert ledger.init().data["mode"] == "strict"


@pytest.mark.parametrize("text", [STRICT, '[rules]\nstrict = ["ungrounded"]'])
def test_an_emptied_file_is_an_error_once_any_command_has_seen_a_setting(ledger, configure, text):
    configure(text)
    ledger.list()
    configure("")
    assert "may have been cut" in refusal(ledger.conclude, "An ex:A.").message
    configure('[project]\nmode = "permissive"')
    assert ledger.conclude("An ex:A.").warnings


def test_a_file_saved_on_windows_reads_the_same(ledger):
    CONFIG.write_text(STRICT, encoding="utf-8-sig", newline="\r\n")
    assert ledger.rules_show("ungrounded").data["severity"] == "strict"


@pytest.mark.parametrize(
    ("text", "ungrounded", "correlated"),
    [
        ("", "warn", "warn"),
        (STRICT, "strict", "warn"),
        (STRICT + '[rules]\nwarn = ["ungrounded"]', "warn", "warn"),
        ('[rules]\nwarn = ["ungrounded"]\nstrict = ["ungrounded", "correlated-error"]', "strict", "strict"),
    ],
)
def test_lists_beat_the_mode_and_strict_beats_warn(ledger, configure, text, ungrounded, correlated):
    configure(text)
    severities = {rule["name"]: rule["severity"] for rule in ledger.rules_list().data}
    assert (severities["ungrounded"], severities["correlated-error"]) == (ungrounded, correlated)


def test_the_project_is_found_upward_unless_the_environment_names_one(ledger, tmp_path, monkeypatch):
    id = claim(ledger)
    (tmp_path / "a/b").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "a/b")
    assert Ledger().show(id).data == Ledger(tmp_path / ".ucwm").show(id).data
    monkeypatch.setenv("UCWM_DIR", str(tmp_path / "elsewhere"))
    assert Ledger().init().data["path"] == str(tmp_path / "elsewhere")
    assert refusal(Ledger().show, id).code == "claim-not-found"


def test_the_author_is_the_flag_then_the_environment_then_the_login(ledger, dont, monkeypatch):
    def author(command):
        return dont(command)[1]["data"]["provenance"]["author"]

    assert [author("conclude x -a llm:a:b"), author("-a ci:7 conclude x")] == ["llm:a:b", "ci:7"]
    assert author("conclude x") == "human:tester"
    monkeypatch.delenv("UCWM_AUTHOR")
    monkeypatch.setenv("LOGNAME", "login")
    assert author("conclude x") == "human:login"
