"""editors/neovim, in Neovim."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT

FILES = {
    "my rules/rules_cozo/gates/cancels.cozo": (
        "?[confidence, from, to] := match['cancel ~3 @weekday', from, to], /* 😀é */ not negated[from, _], "
        "confidence = 0.9;\n"
    ),
    "my rules/translations/gates/cancels.md": (
        '# cancels\n\nA day off.\n\n## Fires\n\n- "Cancel Monday"\n\n## Does not fire\n\n- "Cancel Friday"\n'
    ),
}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("nvim"), reason="needs Neovim")
def test_a_rule_is_coloured_checked_and_tested_in_neovim(write):
    folder, server = write(FILES), [sys.executable, "-m", "ucwm", "lsp", "--time-limit", "100"]
    command = ["nvim", "--clean", "--headless", "-n", "--cmd", f"set runtimepath+={ROOT}/editors/neovim"]
    command += ["--cmd", f"let g:ucwm_command = {json.dumps(server)}"]
    command += ["-c", f"luafile {ROOT}/tests/editing/in_neovim.lua"]
    env = os.environ | {"PYTHONPATH": str(ROOT), "XDG_STATE_HOME": str(folder)}
    done = subprocess.run(
        command, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=600
    )
    seen = json.loads(done.stdout)
    assert seen.pop("hover", "").startswith("```cozo\nmatch['pattern', from, to]"), (seen, done.stderr)
    assert seen == {
        "colours": {
            "?": "cozoHead",
            "match": "cozoMatch",
            "cancel": "cozoPattern",
            "~3": "cozoMark",
            "@weekday": "cozoClass",
            "not": "cozoKeyword",
            "negated": "cozoRelation",
            "0.9": "cozoNumber",
        },
        "marked": "negatd",
        "failing": '- "Cancel Friday"',
    }
