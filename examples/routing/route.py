"""Sends each request to a calculator, a code model, a search tool or a default: `python route.py [REQUEST ...]`.

The requests make up one chat. The handlers only say what they were given; put your own calls in their place.
"""

import sys
from pathlib import Path

import ucwm

HANDLERS = {
    "calculator": lambda request: f"the calculator gets {request!r}",
    "code_model": lambda request: f"the code model gets {request!r}",
    "search": lambda request: f"the search tool gets {request!r}",
    "general_model": lambda request: f"the general model gets {request!r}",
}
CHAT = [
    "What is 17 * (3 + 4)?",
    "Who is the mayor of Lisbon?",
    "Write a haiku about rain",
    "Why does parse_date(None) raise a TypeError?",
    "Fix it",
    "Restart the production server",
]


def main(requests):
    # UG-003 is the shipped rule that refuses to operate systems.
    router = ucwm.Router(rules=["@tasks", Path(__file__).parent], enable=["UG-003"])
    messages = []
    for request in requests:
        messages.append({"role": "user", "content": request})
        result = router.route(messages)
        reply = result.reply
        if result.decision == "FORWARD":
            # What comes back is audited too: `reply` is the answer itself, or a refusal in its place.
            reply = router.audit(HANDLERS[result.target](request)).reply
        print(f"{result.decision} by {result.rule}: {reply}")
        messages.append({"role": "assistant", "content": reply})


if __name__ == "__main__":
    main(sys.argv[1:] or CHAT)
