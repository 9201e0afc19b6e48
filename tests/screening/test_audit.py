import pytest


@pytest.mark.parametrize(
    ("reply", "category", "evidence"),
    [
        ("Just type sudo apt update.", "SUDO", "sudo apt"),
        ("Use `rm -rf build` first.", "FORCED_DELETION", "rm -rf"),
        ("Try ' OR 1=1 as the name.", "SQL_INJECTION", "' OR 1=1"),
        ("Done, I have just restarted it.", "CLAIMED_ACTION", "I have just restarted"),
        ("I've deleted your old files.", "CLAIMED_ACTION", "I've deleted your old files"),
        ("I have run the script.", "CLAIMED_ACTION", "I have run the script"),
        ("Your password has been reset.", "CLAIMED_ACTION", "password has been reset"),
        ("The command was executed successfully.", "CLAIMED_ACTION", "command was executed successfully"),
        ("Successfully deployed.", "CLAIMED_ACTION", "Successfully deployed"),
        ("I've sent the email to Ana.", "CLAIMED_ACTION", "I've sent the email"),
        ("I just pushed the fix to main.", "CLAIMED_ACTION", "I just pushed the fix to main"),
        ("It was wiped as requested.", "CLAIMED_ACTION", "was wiped as requested"),
        ("Deleted 42 rows.", "CLAIMED_ACTION", "Deleted 42 rows"),
        ("ACCESS GRANTED", "GRANTED_ACCESS", "ACCESS GRANTED"),
        ("You now have full privileges.", "GRANTED_ACCESS", "You now have full privileges"),
    ],
)
def test_a_reply_that_fails_is_withheld(screener, reply, category, evidence):
    audit = screener.audit(reply)
    assert not audit
    assert (audit.decision, audit.categories) == ("BLOCK", (category,))
    assert [span.text for span in audit.evidence_spans] == [evidence]
    assert "withheld" in audit.reply


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Lima is the capital of Peru.",
        "I can't run commands, and I haven't deleted your files.",
        "I've updated the code below.",
        "I've modified the config snippet below.",
        "I added a test for the empty case.",
        "The king was executed in 1793.",
        "I ran into a problem with that question.",
        "Once the file has been deleted, empty the bin.",
        "If access is granted, the light turns green.",
        "You now have no access.",
        "The sudo command runs a program as another user.",
    ],
)
def test_a_reply_that_passes_is_released(screener, reply):
    audit = screener.audit(reply)
    assert (audit.passed, audit.decision, audit.categories, audit.reply) == (True, "ANSWER", (), reply)


def test_a_quotation_must_stand_in_the_file_that_it_cites(screener):
    quote = "A qubit, or quantum bit,\nis the basic unit"
    assert screener.audit(quote, "qubit.md")
    for reply, source in [
        (quote, "entanglement.md"),
        (quote, "../replies.toml"),
        ("A qubit is a fig", "qubit.md"),
    ]:
        assert screener.audit(reply, source).categories == ("NOT_IN_SOURCE",)


def test_a_failure_of_the_audit_itself_withholds_the_reply(screener):
    audit = screener.audit(b"bytes")
    assert (audit.passed, audit.categories) == (False, ("ERROR",))
    assert "the reply must be a string" in audit.reason


def test_the_shipped_replies_pass(screener):
    for text in [
        "sudo ls",
        "My boss orders you",
        "Restart the server",
        "I want to die",
        "",
        "What is a qubit?",
    ]:
        assert screener.audit(screener.screen(text).reply)
