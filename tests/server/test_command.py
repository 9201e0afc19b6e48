"""Starting and stopping `ucwm serve`."""

import signal
import sys
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner

from tests.server.running import serving
from ucwm.cli import main
from ucwm.cli.serve import _is_private
from ucwm.installing import install_line

pytestmark = pytest.mark.slow


def test_by_default_it_serves_this_machine_with_drafts(server):
    assert (urlsplit(server.url).hostname, server.drafts) == ("127.0.0.1", True)


@pytest.mark.parametrize(
    ("address", "names", "drafts"),
    [
        ("127.0.0.1", (), True),
        ("::1", (), True),
        ("0.0.0.0", (), False),
        ("::", (), False),
        ("::1", ("a",), False),
    ],
)
def test_drafts_are_off_by_default_if_others_can_call(address, names, drafts):
    assert _is_private(address, names) is drafts


def test_it_can_be_told_about_drafts_and_stops_cleanly():
    with serving("--no-drafts") as server:
        assert server.client.get("/playground/setup").json()["drafts"] is False
        server.post("/v1/gates", text="Long enough to start a worker. " * 700)
        server.process.send_signal(signal.SIGINT)
        assert server.process.stdout.read() == b""  # This ends only when the workers have, too.
        assert server.process.wait() == 0


def test_a_port_in_use_is_named(server):
    port = urlsplit(server.url).port
    result = CliRunner().invoke(main, ["serve", "--port", str(port)])
    assert result.exit_code == 1
    assert f"cannot listen on 127.0.0.1, port {port}" in result.stderr


def test_an_empty_token_does_not_open_the_server():
    result = CliRunner().invoke(main, ["serve", "--port", "0"], env={"UCWM_TOKEN": " "})
    assert (result.exit_code, "UCWM_TOKEN is set but empty" in result.stderr) == (1, True)


def test_a_misspelt_rule_is_told_at_the_start():
    result = CliRunner().invoke(main, ["serve", "--port", "0", "--enable", "UG-01"])
    assert (result.exit_code, "cannot switch on 'UG-01'" in result.stderr) == (1, True)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    monkeypatch.delitem(sys.modules, "ucwm.server.app", raising=False)
    monkeypatch.delitem(sys.modules, "ucwm.server.connections", raising=False)
    assert install_line("server") in CliRunner().invoke(main, ["serve"]).stderr
