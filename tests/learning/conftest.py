import csv
from pathlib import Path

import pytest
from click.testing import CliRunner

from ucwm.cli import main


@pytest.fixture(scope="session")
def tickets():
    return Path(__file__).parents[2] / "examples/learning/tickets.csv"


@pytest.fixture
def rows(tickets):
    return list(csv.DictReader(tickets.read_text("utf-8").splitlines()))


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *args: CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
