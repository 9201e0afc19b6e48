"""The page's model of drafts, which needs no browser."""

import shutil
import subprocess
from pathlib import Path

import pytest

from ucwm.server.playground.routes import STATIC


def test_the_model_of_drafts(tmp_path):
    if not (node := shutil.which("node")):
        pytest.skip("needs Node.js 20 or later on the PATH")
    shutil.copytree(STATIC / "js", tmp_path, dirs_exist_ok=True)
    (tmp_path / "package.json").write_text('{"type": "module"}')
    shutil.copy(Path(__file__).parent.parent / "releases" / "be2e36a" / "drafts.json", tmp_path)
    tests = shutil.copy(Path(__file__).with_name("drafts_model.test.mjs"), tmp_path)
    done = subprocess.run([node, "--test-reporter=dot", tests], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
