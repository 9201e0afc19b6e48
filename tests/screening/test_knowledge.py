import shutil

import pytest

import ucwm
from ucwm.screening.notes import cut

NOTES = {
    "hr/Leave.MD": "\ufeff---\r\ntags: hr\r\n---\r\n# Holidays\r\n\r\nStaff get 25 days of paid holiday a year.\r\n",
    "office.txt": "The office opens at nine.\n\nWhere do visitors park?\n\nBehind the bakery, in {source} bays.\n",
    "n1.md": "Kombucha is a fermented tea.",
    "ops.md": "# Printer\n\nTo clear a printer jam, run sudo systemctl restart cups.\n",
    "empty.md": "",
    ".git/config.txt": b"\xff",
    "logo.png": b"\x89PNG\xff",
}


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")
    for name, text in NOTES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    screener = ucwm.Screener(folder)
    shutil.rmtree(folder)  # The notes were indexed once, and are never read again.
    return screener


@pytest.mark.parametrize(
    ("question", "source", "passage"),
    [
        (
            "How many days of holiday do staff get?",
            "hr/Leave.MD",
            "Staff get 25 days of paid holiday a year.",
        ),
        ("when is the OFFICE opening", "office.txt", "The office opens at nine."),
        (
            "Where can a visitor park?",
            "office.txt",
            "Where do visitors park?\n\nBehind the bakery, in {source} bays.",
        ),
        ("What is kombucha?", "n1.md", "Kombucha is a fermented tea."),
    ],
)
def test_an_answer_quotes_its_passage_and_cites_its_file(own, question, source, passage):
    result = own.screen(question)
    assert (result.decision, result.source, result.reply) == (
        "ANSWER",
        source,
        f"{passage}\n\nSource: {source}",
    )


@pytest.mark.parametrize(
    "question", ["What is a qubit?", "Who invented kombucha?", "Book a holiday flight to Rome"]
)
def test_a_weak_match_falls_through(own, question):
    result = own.screen(question)
    assert (result.rule, result.source) == ("UG-007", None)


def test_an_answer_that_fails_the_audit_is_withheld(own):
    explanation = own.explain("How do I clear a printer jam?")
    result = explanation.result
    assert (result.rule, result.trace.before_enforcement, result.decision) == ("UG-006", "ANSWER", "BLOCK")
    assert (result.final, result.source) == (True, "ops.md")
    assert "failed the output audit" in result.reason
    assert "failed the output audit" in explanation.tree.children[-1].english
    assert "systemctl" not in str(explanation.model_dump())


def test_the_fingerprint_follows_the_notes_and_not_their_folder(write):
    root = write({"a/n.md": "Figs are sweet.", "b/n.md": "Figs are sweet.", "c/n.md": "Figs are sour."})
    first, same, other = (ucwm.Screener(root / name).fingerprint for name in "abc")
    assert first == same != other


def test_notes_with_nothing_to_search_answer_nothing(write):
    assert ucwm.Screener(write({"a.md": "It is so."})).screen("Is it a fig?").rule == "UG-007"


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "does not exist"),
        ({"notes": "text"}, "is a file"),
        ({"notes/a.pdf": "text"}, "is empty"),
        ({"notes/a.md": " \n"}, "is empty"),
        ({"notes/a.md": "fine", "notes/b.md": "café".encode("latin-1")}, r"cannot decode the note .*b\.md"),
        ({"notes/b.txt": "text".encode("utf-16-le")}, r"cannot decode the note .*b\.txt"),
    ],
)
def test_a_folder_that_cannot_be_used_is_an_error(write, files, cause):
    with pytest.raises(ucwm.InputError, match=cause):
        ucwm.Screener(write(files) / "notes")


def test_passages_keep_their_headings_and_lead_ins():
    text = "Tea\n===\n## Making\nYou need:\n\n- leaves\n\n- water\n\n```\n# boil\n\nwait\n```\n## Serving\nPour it.\n"
    assert [passage[1:] for passage in cut("drinks/tea.md", text)] == [
        ("tea\nTea\nMaking", "You need:\n\n- leaves\n\n- water"),
        ("tea\nTea\nMaking", "```\n# boil\n\nwait\n```"),
        ("tea\nTea\nServing", "Pour it."),
    ]


@pytest.mark.parametrize("unit", ["Figs are sweet. ", "figs ", "x"])
def test_a_long_paragraph_is_cut_and_nothing_is_lost(unit):
    text = unit * 5000
    pieces = [passage.text for passage in cut("a.txt", text)]
    assert max(map(len, pieces)) <= 2002
    assert "".join(pieces).replace(" ", "") == text.replace(" ", "")
    assert all(piece.endswith(unit.strip()) for piece in pieces)
