import importlib
import sys

import pytest
from click.testing import CliRunner

from ucwm.cli import main
from ucwm.installing import install_line


def without(monkeypatch, library, extra):
    for name in [library, *(name for name in sys.modules if name.startswith(f"{library}."))]:
        monkeypatch.setitem(sys.modules, name, None)
    for name in [name for name in sys.modules if name.startswith(f"ucwm.integrations.{extra}")]:
        monkeypatch.delitem(sys.modules, name)


@pytest.mark.parametrize(("library", "extra"), [("litellm", "litellm"), ("langchain_core", "langchain")])
def test_an_import_names_its_missing_extra(monkeypatch, library, extra):
    without(monkeypatch, library, extra)
    with pytest.raises(ImportError, match=rf"pip install .*\[{extra}\]"):
        importlib.import_module(f"ucwm.integrations.{extra}")


def test_the_command_names_its_missing_extra(monkeypatch):
    without(monkeypatch, "mcp", "mcp")
    done = CliRunner().invoke(main, ["mcp"])
    assert (done.exit_code, done.stdout) == (1, "")
    assert install_line("mcp") in done.stderr
