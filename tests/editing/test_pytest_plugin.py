"""The plugin, in real runs of pytest."""

import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.conftest import ROOT, written

CANCELS = "?[confidence, from, to] := match['cancel ~3 plan', from, to], confidence = 0.9;"
FILES = {
    "mine/rules_cozo/gates/cancels.cozo": CANCELS,
    "mine/translations/gates/cancels.md": (
        '\ufeff# cancels\r\n\r\n## Fires\r\n\r\n- "Cancel my plan"\r\n- "Cancel my visit"\r\n- "Cancel my plan"\r\n'
        '- no quotes\r\n\r\n## Does not fire\r\n\r\n- "Tea is\\nwarm."\r\n'
    ),
    "mine/rules_cozo/gates/cancels.es.cozo": CANCELS.replace("cancel ~3", "cancelar ~3"),
    "mine/translations/gates/cancels.es.md": '# cancels\n## Fires\n- "Quiero cancelar mi plan"\n',
    "mine/translations/gates/gone.md": '# gone\n## Fires\n- "Anything"\n',
    "mine/rules_cozo/claims/quiet.cozo": "?[entity_id, detail] <- [];",
    "mine/translations/claims/quiet.md": "# quiet\n```dont\nconclude 'A.'\n```\n```dont\nconclude 'B.' # warns\n```\n",
    "typo/rules_cozo/gates/typo.cozo": CANCELS.replace("match", "mach"),
    "typo/translations/gates/typo.md": '# typo\n## Does not fire\n- "Tea"\n',
    "site/translations/fr/index.md": '## Fires\n- "No rule folder"\n',
}


def run_pytest(folder, *arguments):
    """With no other plugin, as some are slow to import."""
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "pytest_ucwm",
        "-p",
        "no:cacheprovider",
        "-q",
        *arguments,
    ]
    env = os.environ | {"PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, cwd=folder, env=env, text=True, capture_output=True)


def outcomes(folder, *arguments):
    """From the JUnit report: for each test, its file, its line, and what it says if it did not pass."""
    run_pytest(folder, "--junitxml=report.xml", "-o", "junit_family=xunit1", *arguments)
    return {
        case.get("name"): (
            case.get("file").rpartition("/")[2],
            int(case.get("line")) + 1,
            "".join(f"{each.tag}: {each.text}" for each in case),
        )
        for case in ElementTree.parse(folder / "report.xml").iter("testcase")
    }


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    return outcomes(written(tmp_path_factory.mktemp("project"), FILES), "-o", "ucwm_time_limit=120")


@pytest.mark.slow
def test_each_example_is_a_test_with_its_file_and_line(ran):
    assert {name: (file, line, said.partition(":")[0]) for name, (file, line, said) in ran.items()} == {
        "fires[Cancel my plan]": ("cancels.md", 5, ""),
        "fires[Cancel my visit]": ("cancels.md", 6, "failure"),
        "fires[Cancel my plan (2)]": ("cancels.md", 7, ""),
        "unreadable[- no quotes]": ("cancels.md", 8, "failure"),
        "does_not_fire[Tea is warm.]": ("cancels.md", 12, ""),
        "fires[Quiero cancelar mi plan]": ("cancels.es.md", 3, ""),
        "fires[Anything]": ("gone.md", 3, "skipped"),
        "dont[conclude 'A.']": ("quiet.md", 2, ""),
        "dont[conclude 'B.' # warns]": ("quiet.md", 5, "failure"),
        "does_not_fire[Tea]": ("typo.md", 3, "failure"),
    }


@pytest.mark.slow
def test_a_failure_says_why_not_or_what_is_wrong_with_the_rule(ran):
    assert "expected cancels to fire" in ran["fires[Cancel my visit]"][2]
    assert "“plan”" in ran["fires[Cancel my visit]"][2]
    assert "unknown relation `mach`" in ran["does_not_fire[Tea]"][2]


@pytest.mark.slow
def test_an_endless_rule_that_reads_a_folder_beneath_fails_at_the_time_limit(write):
    folder = write(
        {
            "pytest.ini": "[pytest]\nucwm_rules = base mine\nucwm_time_limit = 5\n",
            "base/rules_cozo/lib/counting.cozo": "up[n] := n = 0; up[n] := up[m], n = m + 1;",
            "base/translations/lib/counting.md": "# counting\n",
            "mine/rules_cozo/gates/far.cozo": "?[c, from, to] := up[from], from < 0, to = 0, c = 1;",
            "mine/translations/gates/far.md": '# far\n## Does not fire\n- "Tea"\n- "Milk"\n',
        }
    )
    ((name, (*_, said)),) = outcomes(folder, "mine", "-k", "Tea").items()
    assert name == "does_not_fire[Tea]"
    assert "`far` passed the" in said


def test_a_project_with_no_rule_folder_never_imports_ucwm(write):
    test = "import sys\ndef test(): assert 'pytest_ucwm' in sys.modules and 'ucwm' not in sys.modules\n"
    done = run_pytest(write({"test_it.py": test, "translations/fr/index.md": "# Bonjour"}))
    assert "1 passed" in done.stdout


@pytest.mark.slow
def test_the_shipped_rules_and_our_fixtures_are_not_collected():
    folders = ["translations", "languages", "ucwm", "tests/rules", "examples/routing"]
    listed = run_pytest(ROOT, "--collect-only", "-o", "python_files=none", *folders).stdout.splitlines()
    assert {line.partition("/translations/")[0] for line in listed if "::" in line} == {"examples/routing"}
