"""One test for each scenario that the rule engine is specified by, under the scenario's name."""

from pathlib import Path

import pytest

from tests.claims.support import (
    OTHER_URL,
    REASON,
    STRICT,
    URL,
    claim,
    lockable,
    refusal,
    refusing_rule,
    state,
    verified,
    warned,
    weigh_hypotheses,
)
from ucwm.claims import Ledger, records
from ucwm.datalog import storage

ROOT = Path(__file__).parents[2]
SHIPPED = [
    *("ungrounded", "unresolved-terms", "dangling-definition", "stale-cascade"),
    *("lockable", "correlated-error", "term-nonfunctional-label", "rule-claim-structure"),
]
LABELS_ON = "[rules.term_nonfunctional]\nenabled = true\n"
SLOTS_ON = "[rules.rule_claim_structure]\nenabled = true\n"


def assert_paired(ledger, name):
    assert ledger.rules_show(name).data["datalog"] == (ROOT / f"rules_cozo/claims/{name}.cozo").read_text()
    translation = ledger.explain(name).data["translation"]
    assert translation == (ROOT / f"translations/claims/{name}.md").read_text()
    assert "## How to satisfy it" in translation


def tag(ledger):
    return ledger.define("team:rule-claim-type", "Tags rule claims.").data["id"]


@pytest.mark.parametrize("name", SHIPPED)
def test_shipped_rule_has_translation_sibling(ledger, name):
    assert_paired(ledger, name)


def test_dual_format_hedge_is_not_allowed(ledger, write):
    folder = write({"mine.yaml": "when: trust", "mine.md": "# mine"})
    assert "CozoScript" in refusal(ledger.rules_add, folder / "mine.yaml").message
    assert {path.name for path in (ROOT / "rules_cozo/claims").iterdir()} == {f"{n}.cozo" for n in SHIPPED}


def test_ungrounded_flags_or_refuses_unresolved_curies(ledger, configure):
    warnings = ledger.conclude("An ex:A.", depends_on="ex:B", atoms="An ex:C.").warnings
    assert [(w["rule_name"], w["message"].split()[0]) for w in warnings] == [
        ("ungrounded", curie) for curie in ("ex:A", "ex:B", "ex:C")
    ]
    configure('[rules]\nstrict = ["ungrounded"]')
    assert refusing_rule(ledger.conclude, "An ex:A.") == "ungrounded"


def test_unresolved_terms_blocks_dismiss(ledger, write):
    id = claim(ledger, "An ex:A is a GO:1.")
    ledger.define("ex:A", "A thing.")
    assert refusing_rule(ledger.dismiss, id, URL) == "unresolved-terms"
    assert state(ledger, id) == ("unverified", "unresolved-term")
    ledger.import_terms("obo", write({"go.obo": "[Term]\nid: GO:1\n"}) / "go.obo")
    assert ledger.dismiss(id, URL).data["status"] == "verified"


def test_stale_cascade_computes_derived_stale_assessment(ledger):
    ledger.define("ex:A", "A thing.")
    locked = ledger.lock(lockable(ledger, "An ex:A.")).data["id"]
    ignored = ledger.ignore(verified(ledger, depends_on=locked), REASON).data["id"]
    unverified = claim(ledger, depends_on=ignored)
    top = verified(ledger, depends_on=unverified)
    history = ledger.show(top, history=True).data["history"]
    ledger.trust("ex:A", REASON)
    assert [state(ledger, id) for id in (locked, ignored, unverified, top)] == [
        *[("locked",), ("ignored",), ("unverified",)],
        ("verified", "stale"),
    ]
    assert ledger.show(top, history=True).data["history"] == history
    assert "stale" not in str(ledger.export().data)
    ledger.undoubt("ex:A")
    assert state(ledger, top) == ("verified",)


def test_stale_cascade_traversal_is_cycle_safe(ledger):
    ledger.define("ex:Root", "A thing.")
    ledger.define("ex:A", "A thing.")
    ledger.define("ex:B", "A thing.", kind_of="ex:A")
    ledger.define("ex:A", "A thing.", related_to=["ex:B", "ex:A", "ex:Root"])
    ids = [ledger.dismiss(each, URL).data["id"] for each in ("ex:A", "ex:B", claim(ledger, "An ex:B."))]
    assert {state(ledger, id) for id in ids} == {("verified",)}
    ledger.trust("ex:Root", REASON)
    assert {state(ledger, id) for id in ids} == {("verified", "stale")}


def test_lockable_gates_lock(ledger):
    id = claim(ledger)

    def unmet():
        return [each["clause"] for each in refusal(ledger.lock, id).unmet_clauses]

    assert unmet() == [
        "must be verified, and is unverified",
        "needs 3 assessed hypotheses, and has 0",
        "needs evidence from 2 independent sources, and has 0",
    ]
    ledger.dismiss(id, [URL, "https://user@ONE.example:8443/other"])
    weigh_hypotheses(ledger, id, 2)
    ledger.hypothesis_assess(id, 0, supporting=[OTHER_URL, "More."])
    ledger.hypothesis_add(id, "Not yet weighed.")
    assert unmet() == [
        "needs 3 assessed hypotheses, and has 2",
        "needs evidence from 2 independent sources, and has 1",
    ]
    ledger.hypothesis_assess(id, 2, supporting="It could be.")
    ledger.dismiss(id, "https://sub.one.example/a")
    assert ledger.lock(id).data["status"] == "locked"


def test_correlated_error_flags_shared_source_evidence(ledger, configure, tmp_path):
    id = claim(Ledger(tmp_path, author="human:dev@One.Example"))
    assert warned(ledger.dismiss(id, URL)) == ["correlated-error"]
    configure('[rules]\nstrict = ["correlated-error"]')
    assert refusing_rule(ledger.dismiss, id, URL) == "correlated-error"
    assert warned(ledger.dismiss(id, OTHER_URL)) == []


@pytest.mark.parametrize("config", ["", STRICT])
@pytest.mark.parametrize("link", ["kind_of", "related_to"])
def test_dangling_definition_blocks_unresolved_term_relations(ledger, configure, config, link):
    configure(config)
    for missing in ("ex:B", "ex:A"):
        assert refusing_rule(ledger.define, "ex:A", "A thing.", **{link: missing}) == "dangling-definition"
    assert ledger.list(kind="terms").data == []


def test_term_nonfunctional_label_emits_warning_when_enabled(ledger, configure):
    configure(LABELS_ON)
    assert warned(ledger.define("ex:A", "A node.", label="a node that has a child")) == [
        "term-nonfunctional-label"
    ]
    assert state(ledger, "ex:A") == ("unverified",)


@pytest.mark.parametrize("config", ["", '[rules]\nstrict = ["term-nonfunctional-label"]'])
def test_term_nonfunctional_label_is_disabled_by_default(ledger, configure, config):
    configure(config)
    assert warned(ledger.define("ex:A", "A node.", label="a node that has a child")) == []


def test_term_nonfunctional_label_has_a_translation_sibling(ledger):
    assert_paired(ledger, "term-nonfunctional-label")


def test_rule_claim_structure_warns_on_missing_mandatory_slot(ledger, configure):
    configure(SLOTS_ON)
    concluded = ledger.conclude("[trigger] x [CONFIG] y", depends_on=tag(ledger))
    assert [warning["message"] for warning in concluded.warnings] == [
        "the mandatory slot [TRIGGER] is missing"
    ]
    dismissed = ledger.dismiss(concluded.data["id"], URL)
    assert warned(dismissed) == ["rule-claim-structure"]
    assert state(ledger, concluded.data["id"]) == ("verified",)
    assert (
        warned(ledger.conclude("No slots.", depends_on="team:rule-claim-type"))
        == ["rule-claim-structure"] * 2
    )


def test_rule_claim_structure_ignores_untagged_claims(ledger, configure):
    configure(SLOTS_ON)
    tag(ledger)
    assert warned(ledger.conclude("[MODE] This only mentions team:rule-claim-type.")) == []


def test_rule_claim_structure_is_disabled_by_default(ledger):
    assert warned(ledger.conclude("No slots.", depends_on=tag(ledger))) == []


def test_rule_claim_structure_has_a_translation_sibling(ledger):
    assert_paired(ledger, "rule-claim-structure")


def test_permissive_mode_keeps_ungrounded_as_warning(dont):
    dont("init")
    status, envelope = dont("conclude 'An ex:A.'")
    assert (status, [warning["rule_name"] for warning in envelope["warnings"]]) == (0, ["ungrounded"])


def test_strict_mode_escalates_ungrounded(dont):
    dont("init --strict")
    status, envelope = dont("conclude 'An ex:A.'")
    assert (status, envelope["data"]["rule_name"]) == (1, "ungrounded")
    assert dont("list")[1]["data"] == []


def test_non_overridable_rules_stay_strict(ledger, configure):
    configure(f"[rules]\nwarn = {SHIPPED}")
    doubted = ledger.trust(claim(ledger), REASON).data["id"]
    assert refusing_rule(ledger.dismiss, claim(ledger, "An ex:A."), URL) == "unresolved-terms"
    assert refusing_rule(ledger.define, "ex:A", "A thing.", kind_of="ex:B") == "dangling-definition"
    assert refusing_rule(ledger.dismiss, claim(ledger, depends_on=doubted), URL) == "stale-cascade"
    assert refusing_rule(ledger.lock, verified(ledger)) == "lockable"


def test_lockable_is_manual_gate_only(ledger, configure):
    configure('[rules]\nstrict = ["lockable"]')
    id = verified(ledger)
    results = [ledger.dismiss(id, URL), ledger.hypothesis_add(id, "Or not."), ledger.trust(id, REASON)]
    assert [warned(result) for result in results] == [[], [], []]


def test_strict_rule_failure_uses_rule_not_met(ledger, dont):
    status, envelope = dont(f"lock {verified(ledger)}")
    assert (status, envelope["data"]["code"], envelope["data"]["rule_name"]) == (
        1,
        "rule-not-met",
        "lockable",
    )


def test_warning_rule_emits_warning_payload(ledger, dont):
    id = dont("conclude 'It holds.' --author tool:one.example")[1]["data"]["id"]
    status, envelope = dont(f"dismiss {id} -e {URL}")
    assert (status, envelope["data"]["status"]) == (0, "verified")
    assert envelope["warnings"] == [
        {
            "rule_name": "correlated-error",
            "entity_id": id,
            "message": "all of its evidence shares a source with its author, tool:one.example",
            "suggested_remediation": f"ucwm dont dismiss {id} --evidence URI",
        }
    ]


def test_verb_level_validator_is_not_presented_as_rule_failure(ledger, dont):
    status, envelope = dont(f"trust {claim(ledger)} -r 'I think it might be wrong'")
    assert (status, envelope["data"]["code"], envelope["data"]["rule_name"]) == (1, "reason-not-hedge", None)


def test_shipped_rule_list_excludes_vague_reason(ledger):
    assert [rule["name"] for rule in ledger.rules_list().data] == SHIPPED


def test_custom_softer_rule_remains_possible(ledger, write):
    datalog = "?[id, detail] := target[id], command['trust', why], length(why) < 20, detail = 'terse';"
    folder = write(
        {"vague-reason.cozo": datalog, "vague-reason.md": "# vague-reason\n\nFinds short reasons."}
    )
    ledger.rules_add(folder / "vague-reason.cozo")
    assert warned(ledger.trust(claim(ledger), "Wrong date.")) == ["vague-reason"]
    assert warned(ledger.trust(claim(ledger), REASON)) == []
    assert refusal(ledger.trust, claim(ledger), "maybe").code == "reason-not-hedge"


@pytest.mark.parametrize("stored_by_host", [False, True])
def test_one_paper_is_one_source(ledger, tmp_path, stored_by_host):
    id, url = weigh_hypotheses(ledger, claim(ledger)), "https://doi.org/10.1000/a"
    ledger.dismiss(id, ["doi:10.1000/a", url])
    if stored_by_host:  # As in a ledger that an older release wrote.
        with storage.opened(tmp_path / ".ucwm/ledger.db") as store:
            rows = [(id, "doi.org", url, None)], [(id, "doi:10.1000/a", url, None)]
            evidence = storage.Change(records.TABLES["evidence"], *rows)
            store.write([evidence, storage.Change(records._HEADER, [], [("sources", 0), ("choices", "")])])
    assert "2 independent sources, and has 1" in refusal(ledger.lock, id).message
    ledger.dismiss(id, "https://doi.org/10.1000/b")
    assert ledger.lock(id).data["status"] == "locked"
