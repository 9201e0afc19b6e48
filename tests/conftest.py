import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import ucwm

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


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


@pytest.fixture
def write(tmp_path):
    """Writes `{relative path: text}` into a scratch folder, and returns the folder."""

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path

    return write
