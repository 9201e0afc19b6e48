import pytest

from tests.claims.support import URL, refusal

OBO = r"""format-version: 1.2

[Term]
id: GO:1 ! a comment
name: cell growth {source="x"}
def: "Getting \"larger\"! Slowly." [PMID:1]

[Typedef]
id: part:of

[Term]
id: GO:2
"""
TERMS = [
    {"curie": "GO:1", "label": "cell growth", "definition": 'Getting "larger"! Slowly.', "source": "go.obo"},
    {"curie": "GO:2", "label": None, "definition": None, "source": "go.obo"},
]


def imported(ledger):
    return [
        {key: line[key] for key in TERMS[0]}
        for line in ledger.export().data
        if line["kind"] == "imported_term"
    ]


@pytest.mark.parametrize(
    "text", [OBO, "\ufeff" + OBO.replace("\n", " \r\n"), OBO.replace("[Term]", "[term]")]
)
def test_importing_twice_makes_no_duplicates(ledger, write, text):
    file = write({"go.obo": text}) / "go.obo"
    assert [ledger.import_terms("obo", file).data["new"] for _ in range(2)] == [2, 0]
    assert imported(ledger) == TERMS
    assert "imported term" in refusal(ledger.dismiss, "GO:1", URL).message
    assert ledger.define("ex:A", "A thing.", kind_of="GO:1").data["kind_of"] == ["GO:1"]


def test_a_collision_warns_and_leaves_the_coined_term(ledger, write):
    ours = ledger.define("GO:1", "Ours.").data
    warnings = ledger.import_terms("obo", write({"go.obo": OBO + "[Term]\nname: no id"}) / "go.obo").warnings
    assert [warning["message"] for warning in warnings] == [
        "go.obo:13: a term was not imported, because it has no id",
        "GO:1 is coined, and stays as it is",
    ]
    assert ledger.show("GO:1").data == ours


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,name\n", "no [Term] stanza"),
        (b"[Term]\nid: a:\xff", "can't decode"),
        (OBO + "id: GO:3", "a second id"),
    ],
)
def test_an_unusable_file_imports_nothing(ledger, write, text, cause):
    assert cause in refusal(ledger.import_terms, "obo", write({"go.obo": text}) / "go.obo").message
    assert imported(ledger) == []
