"""The pytest plugin, which makes a test of each example in a rule folder.

pytest imports this in every run of every project. So it stands outside `ucwm`, and imports that only for a rule folder.
"""

from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("ucwm_rules", "Rule folders that lie beneath those under test, in order.", type="args")
    parser.addini("ucwm_time_limit", "Seconds for the examples of one rule.")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix.lower() != ".md" or (top := file_path.parent.parent).name.lower() != "translations":
        return None
    if not any(each.name.lower() in ("rules_cozo", "ucwm.toml") for each in top.parent.iterdir()):
        return None
    from pytest_ucwm.examples import TranslationFile

    return TranslationFile.from_parent(parent, path=file_path)
