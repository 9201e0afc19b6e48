import pytest

from tests.server.running import serving


@pytest.fixture(scope="session")
def server():
    """With every default."""
    with serving() as running:
        yield running


@pytest.fixture(scope="session")
def own_folder(tmp_path_factory):
    """A user's gate with its table, and a user's notes."""
    folder = tmp_path_factory.mktemp("own")
    files = {
        "rules_cozo/gates/has_refund.cozo": "?[c, from, to] := keyword['refund', from, to], c = 0.9, ratio = 1 / 0;",
        "rules_cozo/keywords/en/has_refund.toml": '[refund]\nwords = ["refund", "money back"]\n',
        "translations/gates/has_refund.md": "# has_refund\n\nDetects <b>refunds</b>.\n",
        "notes/returns.md": "# Returns\n\nReturns are free within 30 days.\n",
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="session")
def shared_server(own_folder):
    """With a user's rules and notes, and set up to stand behind a proxy."""
    options = ["--rules", own_folder, "--knowledge", own_folder / "notes", "--allow-host", "Gates.Example"]
    with serving(*options) as running:
        yield running
