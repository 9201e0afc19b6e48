import pytest

import ucwm


@pytest.fixture(scope="session")
def screener():
    return ucwm.Screener()
