"""The facts that screening adds to those of the text."""

from ucwm.datalog.program import Input

EARLIER_TURN = "earlier_turn"
EARLIER_SIGNAL = "earlier_signal"
META = "meta"
BEST_PASSAGE = "best_passage"
SEARCH_TERM = "search_term"
AUDIT_FAILURE = "audit_failure"
CITATION = "citation"
SECOND_READING = "second_reading_sign"

INPUTS = (
    Input(EARLIER_TURN, ("turns_ago", "role"), "an earlier turn of the chat (role {role}, {turns_ago} ago)"),
    Input(
        EARLIER_SIGNAL,
        ("turns_ago", "role", "gate", "confidence"),
        "the gate {gate} fired on an earlier turn (role {role}, {turns_ago} ago)",
    ),
    Input(META, ("key", "value"), "the caller gave {key} as {value}"),
    Input(BEST_PASSAGE, ("source", "score"), "the passage that ranks first is in {source}"),
    Input(SEARCH_TERM, ("stem", "from", "to", "weight", "found"), "the word {stem}, looked up in the notes"),
    Input(AUDIT_FAILURE, ("category",), "the answer failed the output audit as {category}"),
    Input(CITATION, ("source", "found"), "whether {source} holds the reply: {found}"),
    Input(SECOND_READING, ("from", "to"), "a sign of self-harm in English, Spanish, German or French"),
)
