"""A shop's assistant: `python chat.py [REQUEST ...]`. In a checkout, first `pip install '.[learn]' openai`.

Each request is redacted, routed by its task or else by a learnt intent, and sent to a mock model. The reply is
restored as it streams. For real models, give `Chat` a client of your own, and map its targets to their names.
"""

import sys
import tempfile
from pathlib import Path

import mock_models
import openai

import ucwm

HERE = Path(__file__).parent
REQUESTS = [
    "I was charged twice. Please send the invoice to ana@example.com",
    "Write a Python function that checks whether 192.0.2.7 is private",
    "My parcel has not arrived. Call +44 20 7946 0958, or write to ana@example.com",
    "Write a poem about a late parcel",
    "Hello!",
    "Restart the production server",
]


class Chat:
    """One conversation. Its history holds only placeholders, so no later turn can give away an earlier one."""

    def __init__(self, engine, router, client):
        self.engine, self.router, self.client = engine, router, client
        self.placeholders, self.messages = ucwm.Placeholders(), []

    def reply(self, request):
        """The reply to `request`, piece by piece."""
        turn = {"role": "user", "content": self.engine.redact(request, placeholders=self.placeholders)}
        result = self.router.route([*self.messages, turn])
        if result.decision != "FORWARD":
            yield result.reply
            return
        self.messages.append(turn)
        yield from self.placeholders.restore_stream(self.ask(result.target or "general"))

    def ask(self, model):
        pieces = []
        for chunk in self.client.chat.completions.create(model=model, messages=self.messages, stream=True):
            if chunk.choices and (piece := chunk.choices[0].delta.content):
                pieces.append(piece)
                yield piece
        self.messages.append({"role": "assistant", "content": "".join(pieces)})


def load_router():
    # An application would run `ucwm learn --route` once, and keep the folder.
    with tempfile.TemporaryDirectory() as learnt:
        ucwm.learn("intent", HERE.parent / "learning" / "tickets.csv", learnt, route=True)
        # UG-003 is the shipped rule that refuses to operate systems.
        return ucwm.Router(rules=["@tasks", HERE, learnt], enable=["UG-003"])


def main(requests, models):
    chat = Chat(ucwm.Engine(), load_router(), openai.OpenAI(base_url=models.url, api_key="unused"))
    for request in requests:
        print(f"> {request}")
        for piece in chat.reply(request):
            print(piece, end="", flush=True)
        print()


if __name__ == "__main__":
    with mock_models.serving() as models:
        main(sys.argv[1:] or REQUESTS, models)
