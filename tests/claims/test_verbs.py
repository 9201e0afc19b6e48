"""What the verbs do and refuse, apart from the moves that test_model.py covers."""

import math
import re

import pytest

from tests.claims.support import (
    OTHER_URL,
    REASON,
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
from ucwm.claims import Ledger


def atom_statuses(view):
    return view["status"], [atom["status"] for atom in view["atoms"]]


def test_a_claim_has_every_field(ledger):
    term = ledger.define("ex:A", "A thing.").data["id"]
    result = ledger.conclude("It holds.", depends_on=["ex:A", term, "ex:B"], atoms=["A part."], confidence=1)
    view = dict(result.data)
    assert re.fullmatch(r"claim:[0-7][0-9A-HJKMNP-TV-Z]{25}", view.pop("id"))
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", view.pop("created_at"))
    assert view == {
        "entity_kind": "claim",
        "statement": "It holds.",
        "status": "unverified",
        "confidence": 1.0,
        "depends_on": [term, "ex:B"],
        "atoms": [{"idx": 0, "text": "A part.", "status": "unverified", "evidence": []}],
        "hypotheses": [],
        "evidence": [],
        "provenance": {"author": "human:tester"},
        "derived_assessments": ["unresolved-term"],
        "applicable_rules": {
            "ungrounded": {
                "rule_kind": "flag",
                "flagged": True,
                "detail": "ex:B is neither defined nor imported",
            },
            "unresolved-terms": {
                "rule_kind": "gate",
                "met": False,
                "unmet": ["ex:B does not resolve to a term"],
            },
            "stale-cascade": {"rule_kind": "gate", "met": True, "unmet": []},
            "lockable": {
                "rule_kind": "gate",
                "met": False,
                "unmet": [
                    "must be verified, and is unverified",
                    "needs 3 assessed hypotheses, and has 0",
                    "needs evidence from 2 independent sources, and has 0",
                ],
            },
            "correlated-error": {"rule_kind": "flag", "flagged": False},
        },
    }
    assert (result.tx, ledger.show(result.data["id"]).data) == (2, result.data)


def test_text_is_stored_as_given(ledger):
    text = "'\"}]; ::remove entities # $x \\ \0\n naïve 日本語 🙂"
    assert ledger.show(claim(ledger, text)).data["statement"] == text
    assert claim(ledger, text) != claim(ledger, text)


def test_atoms_are_verified_one_by_one(ledger):
    id = claim(ledger, atoms=["One.", "Two."])
    assert atom_statuses(ledger.atom_dismiss(id, 0, URL).data) == ("unverified", ["verified", "unverified"])
    error = refusal(ledger.dismiss, id, URL)
    assert (error.code, error.rule_name) == ("atoms-incomplete", None)
    assert error.remediation[0]["command"] == f"ucwm dont atom dismiss {id} 1 --evidence URI"
    assert atom_statuses(ledger.dismiss(id, OTHER_URL, atoms=[1]).data) == ("verified", ["verified"] * 2)
    assert ledger.show(weigh_hypotheses(ledger, id)).data["applicable_rules"]["lockable"]["met"]
    assert atom_statuses(ledger.trust(id, REASON, atom=1).data) == ("doubted", ["verified", "doubted"])
    assert refusal(ledger.trust, id, REASON, atom=1).code == "invalid-transition"
    assert atom_statuses(ledger.undoubt(id).data) == ("unverified", ["verified", "unverified"])
    ledger.atom_dismiss(id, 1, URL)
    assert ledger.atom_define(id, "Three.").data["status"] == "unverified"


def test_an_atom_passes_the_same_rules_as_its_claim(ledger):
    doubted = ledger.trust(claim(ledger), REASON).data["id"]
    for options, rule in (
        ({"depends_on": doubted}, "stale-cascade"),
        ({"depends_on": "ex:A"}, "unresolved-terms"),
    ):
        assert (
            refusing_rule(ledger.atom_dismiss, claim(ledger, atoms=["One.", "Two."], **options), 0, URL)
            == rule
        )


@pytest.mark.parametrize("status", ["locked", "ignored"])
def test_a_closed_claim_takes_no_edits(ledger, status):
    id = lockable(ledger)
    ledger.lock(id) if status == "locked" else ledger.ignore(id, REASON)
    errors = [
        refusal(ledger.atom_define, id, "More."),
        refusal(ledger.atom_dismiss, id, 0, URL),
        refusal(ledger.trust, id, REASON, atom=0),
        refusal(ledger.hypothesis_add, id, "More."),
        refusal(ledger.hypothesis_assess, id, 0, supporting="More."),
    ]
    assert {error.code for error in errors} == {f"claim-{status}"}


def test_a_redefinition_keeps_the_id_and_the_history(ledger):
    ledger.define("ex:Base", "A thing.")
    id = ledger.define("ex:A", "First.", label="a", kind_of="ex:Base").data["id"]
    ledger.dismiss("ex:A", URL)
    ledger.define("ex:A", "Second.")
    view = ledger.show("ex:A", history=True).data
    assert [view[key] for key in ("id", "status", "definition", "kind_of")] == [
        id,
        "unverified",
        "Second.",
        [],
    ]
    assert [(e["event_kind"], e["details"].get("definition")) for e in view["history"]] == [
        *[("defined", "First."), ("dismissed", None), ("defined", "Second.")]
    ]


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("conclude ' '", "empty-text"),
        ("conclude x --atom ''", "empty-text"),
        ("define ex:B --doc ''", "empty-text"),
        ("hypothesis add {id} --text ''", "empty-text"),
        ("conclude x --confidence 1.5", "schema-mismatch"),
        (f"conclude x --confidence {math.nan}", "schema-mismatch"),
        ("conclude x --depends-on claim:NOPE", "claim-not-found"),
        ("conclude x --depends-on term:NOPE", "term-not-found"),
        ("show nonsense", "claim-not-found"),
        ("why ex:Nope", "term-not-found"),
        ("trust {id}", "reason-required"),
        ("ignore {id} -r ' '", "reason-required"),
        ("ignore {id} -r 'just a hunch'", "reason-not-hedge"),
        ("dismiss {id}", "no-evidence"),
        ("atom dismiss {id} 0", "no-evidence"),
        ("dismiss {id} -e 'my notes'", "unresolvable-uri"),
        ("dismiss {id} -e doi:1 --atom -1", "atom-not-found"),
        ("hypothesis assess {id} 0", "no-assessment"),
        ("hypothesis assess {id} 0 --refuting x", "hypothesis-not-found"),
        ("lock ex:A", "wrong-entity-kind"),
        ("atom define ex:A --text x", "wrong-entity-kind"),
        ("undoubt {id}", "invalid-transition"),
        ("init", "already-initialised"),
        ("explain vague-reason", "rule-not-found"),
    ],
)
def test_a_validator_has_its_own_code(ledger, dont, command, code):
    ledger.define("ex:A", "A thing.")
    command, before = command.format(id=claim(ledger)), ledger.export().data
    status, envelope = dont(command)
    assert (status, envelope["data"]["code"], envelope["data"]["rule_name"]) == (1, code, None)
    assert ledger.export().data == before


@pytest.mark.parametrize(
    ("reason", "passes"),
    [
        ("MAYBE", False),
        ("I think it's wrong.", False),
        ("not  sure, this is probably incorrect", False),
        ("vibes are off", False),
        ("Maybe the sensor drifted overnight", True),
        ("no", True),
        ("Maybelline recall", True),
    ],
)
def test_a_reason_must_do_more_than_hedge(ledger, configure, reason, passes):
    configure('[trust.hedges]\npatterns = ["Vibes"]')
    id = claim(ledger)
    if passes:
        assert ledger.trust(id, reason).data["status"] == "doubted"
    else:
        assert refusal(ledger.trust, id, reason).code == "reason-not-hedge"


@pytest.mark.parametrize(
    ("author", "evidence", "fires"),
    [
        ("llm:Scout", "LLM:scout", True),
        ("tool:one.example", "http://ONE.example:80/x", True),
        ("ci:nightly", "https://builds.example/7", True),
        ("human:a@one.example", "https://sub.one.example", False),
        ("human:someone", "https://builds.example/7", False),
    ],
)
def test_an_authors_sources(ledger, configure, author, evidence, fires):
    configure('[authors."ci:nightly"]\nsources = ["Builds.Example"]')
    id = claim(Ledger(author=author))
    assert warned(ledger.dismiss(id, evidence)) == ["correlated-error"] * fires


@pytest.mark.parametrize(
    ("label", "fires"),
    [
        ("a thing that WRAPS  a.b", True),
        ("(c++) code", True),
        ("wraps axb", False),
        ("unwraps a.b", False),
        ("has a child", False),
    ],
)
def test_configured_labels_are_literal_and_replace_the_defaults(ledger, configure, label, fires):
    configure("[rules.term_nonfunctional]\nenabled = true\npatterns = ['Wraps a.b', 'C++', '[x\\']")
    assert (
        warned(ledger.define("ex:A", "It wraps a.b too.", label=label))
        == ["term-nonfunctional-label"] * fires
    )


def test_list_filters(ledger):
    term = ledger.define("ex:A", "A thing.").data["id"]
    stale, fresh = verified(ledger, "An ex:A."), claim(ledger)
    ledger.trust(term, REASON)

    def listed(**options):
        return [view["id"] for view in ledger.list(**options).data]

    assert (listed(), listed(all=True), listed(kind="terms")) == (
        [stale, fresh],
        [term, stale, fresh],
        [term],
    )
    assert (listed(status="unverified"), listed(derived_assessment="stale")) == ([fresh], [stale])
    assert state(ledger, stale.lower()) == ("verified", "stale")


def test_why_proves_the_chain_to_the_doubt(ledger):
    root = ledger.define("ex:Root", "A thing.").data["id"]
    leaf = ledger.define("ex:Leaf", "A thing.", kind_of="ex:Root").data["id"]
    middle = claim(ledger, "An ex:Leaf.")
    top = verified(ledger, depends_on=middle)
    ledger.trust(root, REASON)
    why = ledger.why(top).data
    result = why["applicable_rules"]["stale-cascade"]

    def facts(step):
        yield from [(step["relation"], *step["row"])] if step["kind"] == "fact" else []
        for child in step["children"]:
            yield from facts(child)

    assert result["chains"] == [[top, middle, leaf, root]]
    assert result["names"] == {top: "It holds.", middle: "An ex:Leaf.", leaf: "ex:Leaf", root: "ex:Root"}
    assert set(facts(*result["proofs"])) >= {
        *[("edge", top, middle), ("edge", middle, leaf), ("edge", leaf, root)],
        *[("status", top, "verified"), ("status", root, "doubted")],
    }
    assert [event["event_kind"] for event in why["history"]] == ["concluded", "dismissed"]
    assert why["remediation"][0]["command"] == f"ucwm dont dismiss {root} --evidence URI"


def test_a_slip_in_an_argument_is_named(ledger):
    id = claim(ledger, atoms=["One.", "Two."])
    for short in (id[:16], id.removeprefix("claim:")):
        assert "write its whole id" in refusal(ledger.show, short).message
    assert "no scheme" in refusal(ledger.dismiss, id, "www.example.org/a").message
    assert refusal(ledger.dismiss, id, None).code == "no-evidence"
    assert refusal(ledger.conclude, "It holds.", depends_on=7).code == "usage"
    assert refusal(ledger.atom_dismiss, id, True, URL).code == "usage"
    assert refusal(ledger.trust, id, REASON, atom="1").code == "usage"
    atoms = ledger.dismiss(id, URL, atoms=1).data["atoms"]
    assert [atom["status"] for atom in atoms] == ["unverified", "verified"]
