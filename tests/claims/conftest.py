import json
import shlex

import pytest

from tests.support import run
from ucwm.claims import Ledger


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("UCWM_DIR", raising=False)
    monkeypatch.setenv("UCWM_AUTHOR", "human:tester")


@pytest.fixture
def ledger(tmp_path):
    ledger = Ledger(tmp_path)
    ledger.init()
    return ledger


@pytest.fixture
def configure(ledger, tmp_path):
    """Replaces config.toml."""
    return lambda text: (tmp_path / ".ucwm/config.toml").write_text(text)


@pytest.fixture
def cli():
    """Runs `ucwm dont COMMAND`."""
    return lambda command: run("dont", *shlex.split(command))


@pytest.fixture
def dont(cli):
    """Runs `ucwm dont COMMAND --json`, and gives the exit status and the one object that it prints."""

    def dont(command):
        result = cli(f"{command} --json")
        return result.exit_code, json.loads(result.stdout)

    return dont
