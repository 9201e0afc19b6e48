import csv
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def tickets():
    return Path(__file__).parents[2] / "examples/learning/tickets.csv"


@pytest.fixture
def rows(tickets):
    return list(csv.DictReader(tickets.read_text("utf-8").splitlines()))
