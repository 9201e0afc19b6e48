import pickle
import subprocess
import sys

import pytest

import ucwm
from ucwm.text.languages import Region, language_of


@pytest.mark.parametrize(
    ("tag", "region"),
    [
        ("en", Region()),
        ("en-US", Region("US", False, 6, (("dollar", "USD"),))),
        ("EN_gb", Region("GB", True, 0, (("pound", "GBP"),))),
        ("en-Latn-AU", Region("AU", True, 0, (("dollar", "AUD"),))),
        ("en-CA", Region("CA", None, 6, (("dollar", "CAD"),))),
        ("en-MX", Region("MX", True, 6, (("dollar", "MXN"), ("peso", "MXN")))),
    ],
)
def test_a_tag_gives_its_language_and_the_conventions_of_its_region(tag, region):
    assert (language_of(tag).code, language_of(tag).region) == ("en", region)


@pytest.mark.parametrize("tag", ["en-UK", "en-XQ", "en-ZZ", "en-usa", "en-", "en-../x"])
def test_an_unknown_region_is_named(tag):
    with pytest.raises(ucwm.InputError, match="unknown region"):
        ucwm.Engine(language=tag)


def test_a_region_is_part_of_an_engine():
    engine = ucwm.Engine(language="en_au")
    copy = pickle.loads(pickle.dumps(engine))
    assert "'en-AU'" in repr(copy)
    assert copy.fingerprint == engine.fingerprint != ucwm.Engine().fingerprint


@pytest.mark.slow
def test_babel_is_loaded_only_for_a_region():
    script = "import sys, ucwm; ucwm.Engine().extract('$5 on 3/5/2031'); sys.exit('babel' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
