import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import ucwm
from tests import shop as shop_files
from tests.support import run

ROOT = Path(__file__).parent.parent
collect_ignore_glob = ["*.md"]  # The rule folders in here are fixtures, and their examples no tests of ours.

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A run keeps millions of objects in dictionaries and engines, and each search of them all for garbage takes seconds.
gc.set_threshold(100_000, 10, 50)


@pytest.fixture(scope="session")
def engine():
    return ucwm.Engine()


@pytest.fixture(scope="session")
def shared_data():
    """The public labelled text, which is kept outside the project."""
    folder = Path(os.environ.get("UCWM_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("needs the labelled text: set UCWM_DATA")
    return folder


def written(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


@pytest.fixture
def write(tmp_path):
    """Writes `{relative path: text}` into a scratch folder, and returns the folder."""
    return lambda files: written(tmp_path, files)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs `ucwm` in the scratch folder."""
    monkeypatch.chdir(tmp_path)
    return run


@pytest.fixture(scope="session")
def shop_rules(tmp_path_factory):
    return written(tmp_path_factory.mktemp("shop"), shop_files.FILES)


@pytest.fixture(scope="session")
def shop(shop_rules):
    return ucwm.Engine(shop_rules)
