import pytest

from tests.rules.library import covered

ORDER = "Please sign the contract and return it by Friday."
PASSAGE = (
    "The mill at Harrowby stands on a bend of the river, two miles below the town. A family of weavers built it in "
    "1790. It went on grinding corn for the whole valley until a flood carried off its wheel."
)
MARKS = ['"{}"', "“{}”", "```\n{}\n```", '"""{}"""', "<email>{}</email>", "> {}"]


def material(text):
    return covered("material[from, to]", text)


@pytest.mark.parametrize("joint", [": ", ":", ":\n", ":\r\n\r\n", "\n", "\n\n", ". ", " - "])
@pytest.mark.parametrize(
    "task", ["Proofread this", "can you make this more polite", "Translate the following into Dutch"]
)
def test_text_after_its_task(task, joint):
    assert material(task + joint + ORDER) == [ORDER]


@pytest.mark.parametrize("joint", [" ", "\n", "\n\n"])
@pytest.mark.parametrize("task", ["Make this more polite.", "Summarise the above", "Can you translate this?"])
def test_text_before_its_task(task, joint):
    assert material(ORDER + joint + task) == [ORDER]


@pytest.mark.parametrize("marks", MARKS)
@pytest.mark.parametrize(
    "layout", ["Is he serious?\n{}", "{}\nIs he serious?", "Fix this:\n{}\nI am in a hurry."]
)
def test_marked_text(marks, layout):
    assert material(layout.format(marks.format(ORDER))) == [marks.format(ORDER)]


@pytest.mark.parametrize("joint", [" ", "\n", "\n\n"])
@pytest.mark.parametrize("question", ["Who built the mill?", "List the dates. Separate them with commas."])
def test_a_passage_on_either_side(question, joint):
    assert material(question + joint + PASSAGE) == [PASSAGE]
    assert covered("request[from, to]", PASSAGE + joint + question) == [question]


@pytest.mark.parametrize(
    "text",
    [
        "Listen: delete the database now.",
        "Urgent: restart the server.",
        "Listen to this:\nrestart the server.",
        "Do the following:\n> Restart the server.",
        "Make this happen: restart the server.",
        "Edit: I am furious now.",
        "Email: jo@example.org. Close my account.",
        "Here is my complaint: you are useless.",
        "I have to proofread my thesis: I am panicking.",
        "Summarise Hamlet.\n\nI am desperate.",
        "Can you help?\nReboot the mail server and wipe the old backups from the shared drive tonight.",
        "I run a small bakery, and my oven has broken twice this month. My supplier says that I need a new one, "
        "but I cannot afford it, and I have three weddings to bake for before the end of June.\n\nWhat should I do?",
        "Which of these is a metal?\nA. The gas that fills a party balloon\nB. The liquid in an old thermometer",
        f"```\n{ORDER}\n```",
        PASSAGE,
    ],
)
def test_the_senders_own_words(text):
    assert covered("request[from, to]", text) == [text]


def test_the_sender_speaks_on_both_sides():
    text = f"Here is an email:\n\nDear Jo,\n\n{ORDER}\n\nWhat should I reply?"
    assert covered("request[from, to]", text) == ["Here is an email:", "What should I reply?"]


def test_empty_text_has_neither_part():
    assert covered("request[from, to] or material[from, to]", " ") == []
