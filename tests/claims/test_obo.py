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


def test_continued_lines_and_every_kind_of_id(ledger, write):
    text = r"""! a comment that ends in \
[Term]
id: GO:2! comment
alt_id: GO:20
alt_id: GO:21 ! older still
name: cell \
growth
def: "Getting \
larger." []

[Term]
id: MGI:MGI:97490
name: C:\\
"""
    assert ledger.import_terms("obo", write({"go.obo": text}) / "go.obo").data["imported"] == 2
    assert [(term["curie"], term["label"], term["definition"]) for term in imported(ledger)] == [
        *((curie, "cell growth", "Getting larger.") for curie in ("GO:2", "GO:20", "GO:21")),
        ("MGI:MGI:97490", "C:\\", None),
    ]
    assert ledger.conclude("It is GO:21.", depends_on="MGI:MGI:97490").warnings == []


def test_obsolete_terms_are_warned_of_and_those_in_use_come_first(ledger, write):
    ledger.conclude("It is GO:29.")
    text = "".join(f"[Term]\nid: GO:{n}\nis_obsolete: true\nreplaced_by: GO:99\n" for n in range(30))
    warnings = ledger.import_terms(
        "obo", write({"go.obo": text + OBO.replace("GO", "ex")}) / "go.obo"
    ).warnings
    first, second, *_, last = (warning["message"] for warning in warnings)
    assert first == "GO:29 is obsolete, and this ledger refers to it; use GO:99"
    assert (second, last) == ("GO:0 is obsolete; use GO:99", "10 more terms are obsolete")
