import importlib
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from ucwm.cli import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "chat"

pytestmark = pytest.mark.slow


def test_a_chat_is_redacted_routed_and_restored(models, monkeypatch, capsys):
    monkeypatch.syspath_prepend(EXAMPLE)
    chat = importlib.import_module("chat")
    chat.main(chat.REQUESTS, models)

    chosen = ["billing", "coder", "delivery", "writer", "general"]
    assert [request["model"] for request in models.requests] == chosen
    *replies, refusal = capsys.readouterr().out.splitlines()[1::2]
    assert replies == [f"{m} here. You said: {r}" for m, r in zip(chosen, chat.REQUESTS[:-1], strict=True)]
    assert "can't operate" in refusal

    sent = json.dumps(models.requests)
    assert [each for each in ("ana@", "192.0.2.7", "7946") if each in sent] == []
    assert models.requests[2]["messages"][-1]["content"].endswith("Call [PHONE_1], or write to [EMAIL_1]")
    assert all(request["stream"] for request in models.requests)


@pytest.mark.parametrize("command", ["check", "test"])
def test_its_rules_are_sound(command):
    done = CliRunner().invoke(
        main, ["rules", command, "--strict", "--time-limit", "120", "--rules", str(EXAMPLE)]
    )
    assert done.exit_code == 0, done.output
