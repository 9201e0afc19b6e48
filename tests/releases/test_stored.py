"""What earlier releases stored. Each folder here was written by the commit that names it, and is never made again.

`frozen.zip` is a frozen folder: a few of that release's rules, and a layer of a user's. The runs are of `in`, by
those rules. The unfinished ones were interrupted after two records, when the input's time was 0.
"""

import json
import os
import pickle
import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import ucwm
from tests.support import json_lines
from ucwm.cli import main
from ucwm.rules.folders import read_layers
from ucwm.rules.text_rules import TextRulebook

HERE = Path(__file__).parent
FIRST, SECOND = "c9cbac9", "be2e36a"
LIBRARIES = ["14.0.0", "2.0.0", "0.7.6"]
"""The versions of Unicode, simplemma and Cozo that they ran with, which are part of a fingerprint."""
BATCH, EXTRACT, CLASSIFY = ["batch"], ["extract", "--batch"], ["classify", "product", "--batch"]


@pytest.fixture
def stored(release, tmp_path, monkeypatch):
    """A copy of what the release stored, as the working folder."""
    monkeypatch.chdir(shutil.copytree(HERE / release, tmp_path / release))
    monkeypatch.setattr(TextRulebook, "fact_makers", lambda self: (None, LIBRARIES))
    shutil.unpack_archive("frozen.zip")
    os.utime("in/texts.csv", (0, 0))


def command(*arguments):
    return CliRunner().invoke(main, [*arguments, "--rules", "frozen"])


def answers(path):
    """Its lines, less their fingerprints."""
    return re.sub(r"\b[0-9a-f]{32}\b", "", Path(path).read_text()).splitlines()


@pytest.mark.parametrize(
    ("release", "job", "run"),
    [
        (FIRST, BATCH, "gates.jsonl"),
        (SECOND, BATCH, "gates.jsonl"),
        (SECOND, EXTRACT, "records.jsonl"),
        (SECOND, CLASSIFY, "labels.csv"),
        (SECOND, ["screen", "--batch"], "screened.jsonl"),
    ],
)
def test_a_frozen_folder_answers_as_it_did(stored, job, run):
    assert command(*job, "in", "-o", f"again-{run}").exit_code == 0
    assert answers(f"again-{run}") == answers(run)


@pytest.mark.parametrize(
    ("release", "job", "run"),
    [
        (FIRST, BATCH, "gates.jsonl"),
        (SECOND, BATCH, "gates.csv"),
        (SECOND, EXTRACT, "records.jsonl"),
        (SECOND, CLASSIFY, "labels.csv"),
    ],
)
def test_an_unfinished_run_goes_on(stored, job, run):
    done = command(*job, "in", "-o", f"unfinished-{run}", "--resume", "--json")
    assert done.exit_code == 0, done.output
    assert answers(f"unfinished-{run}") == answers(run)
    # The rows that were done are kept, and each says which release wrote it.
    old, resumed = (Path(each).read_text().splitlines() for each in (run, f"unfinished-{run}"))
    assert resumed[: 1 + run.endswith(".csv")] == old[: 1 + run.endswith(".csv")]
    assert json.loads(done.stdout)["fingerprint"] in resumed[-1]


@pytest.mark.parametrize("release", [SECOND])
def test_an_unfinished_run_is_kept_if_other_rules_are_in_force(stored):
    before = {each: each.read_bytes() for each in Path("unfinished-gates.csv.partial").iterdir()}
    refused = CliRunner().invoke(main, ["batch", "in", "-o", "unfinished-gates.csv", "--resume"])
    assert (refused.exit_code, "the former release can finish the run" in refused.stderr) == (1, True)
    assert {each: each.read_bytes() for each in before} == before


@pytest.mark.parametrize(
    ("release", "run"), [(FIRST, "gates.jsonl"), (FIRST, f"gates-by-{SECOND}.jsonl"), (SECOND, "gates.jsonl")]
)
def test_a_run_is_explained_by_its_frozen_folder_until_that_is_edited(stored, run):
    explain = ["explain", "has_logical_negation", "--from", run, "--row", "2", "--json"]
    signal = json.loads(command(*explain).stdout)["signal"]
    assert signal["activated"]
    assert signal == json_lines(run)[1]["gates"]["has_logical_negation"]
    with open("frozen/rules_cozo/keywords/en/negation.toml", "a") as table:
        table.write('[more]\nwords = ["nope"]\n')
    refused = command(*explain)
    assert (refused.exit_code, "it has been edited" in refused.stderr) == (1, True)


@pytest.mark.parametrize("release", [SECOND])
def test_a_frozen_table_keeps_the_cells_at_which_reading_its_file_now_stops(stored):
    rows = ucwm.Engine("frozen").query("?[product, count, margin] := stock[product, count, margin]", "")
    assert rows == [("Total", 25, None), ("desk", 3, "#DIV/0!"), ("lamp", 20, "0.5")]


@pytest.mark.parametrize("release", [FIRST])
def test_a_folder_that_a_later_release_froze_is_refused(stored):
    with open("frozen/ucwm.toml", "a") as manifest:
        manifest.write("frozen_facts = 1000\n")
    with pytest.raises(ucwm.InputError, match="frozen by a later release"):
        ucwm.Engine("frozen")


@pytest.mark.slow
@pytest.mark.parametrize("release", [FIRST])
def test_the_playground_shows_a_text_by_a_library_that_knows_no_material(stored):
    from ucwm.server.playground.bodies import Look
    from ucwm.server.playground.views import look
    from ucwm.server.service import Service

    body = Look(text="Summarise: it is not red.", selected={"pack": "gates", "name": "has_refund"})
    shown = look(Service.load(read_layers("frozen"), None, "en"), body)
    assert (shown["material"], shown["signals"]["has_logical_negation"]["activated"]) == ([], True)


@pytest.mark.slow
@pytest.mark.parametrize(("release", "values"), [(FIRST, []), (SECOND, [2])])
def test_a_saved_doc_keeps_its_results(release, values):
    import spacy
    from spacy.tokens import DocBin

    nlp = spacy.blank("en")
    nlp.add_pipe("ucwm")
    (doc,) = DocBin().from_disk(HERE / release / "doc.spacy").get_docs(nlp.vocab)
    assert [span.text for span in doc._.ucwm["has_refund"].evidence_spans] == ["refund"]
    assert [span._.ucwm["value"] for span in doc.spans.get("ucwm_records", ())] == values
    doc.user_data["._.", "ucwm_format", 0, len(doc.text)] = 1000
    with pytest.raises(ucwm.InputError, match="later release"):
        assert doc._.ucwm


def test_saved_placeholders_go_on(engine):
    names = pickle.loads((HERE / SECOND / "placeholders.pickle").read_bytes())
    assert names.restore("[EMAIL_1]") == "ana@example.org"
    assert engine.redact("bo@example.org, ana@example.org", placeholders=names) == "[EMAIL_2], [EMAIL_1]"


def test_placeholders_are_saved_under_their_public_name_with_their_format():
    saved = pickle.dumps(ucwm.Placeholders(), protocol=0)
    assert saved.startswith(b"cucwm\nPlaceholders\n")
    with pytest.raises(ucwm.InputError, match="later release"):
        pickle.loads(saved.replace(b"I1\n", b"I2\n"))


@pytest.mark.parametrize("release", [SECOND])
def test_a_frozen_folder_reads_counted_quarters_as_it_did(stored):
    values = ucwm.Engine("frozen").facts("the following 2 quarters, or 3 quarters")["value"]
    assert [value for _, _, value in values] == [2, 3]


@pytest.mark.parametrize("release", [SECOND])
def test_no_rule_is_started_in_a_frozen_folder(stored):
    before = set(Path("frozen").rglob("*"))
    refused = command("rules", "new", "mine", "--pattern", "fig")
    assert (refused.exit_code, "is frozen" in refused.stderr) == (1, True)
    assert set(Path("frozen").rglob("*")) == before
