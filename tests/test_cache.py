import pytest

from ucwm import cache
from ucwm.diagnostics import Source


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Parses a text as a new process would. Returns the result, and whether it took any parsing."""
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path / name)

    def start(text):
        calls = []
        words = cache.remembered(lambda source: calls.append(source) or source.text.split())
        return words(Source("rules/gates/a.cozo", text)), bool(calls)

    return start


def test_a_file_is_parsed_again_only_when_it_changes(start, tmp_path):
    assert [start(text) for text in ("a b", "a b", "a c")] == [
        (["a", "b"], True),
        (["a", "b"], False),
        (["a", "c"], True),
    ]
    assert [entry.name for entry in (tmp_path / "ucwm").iterdir()] == ["gates-a.cozo"]


def test_a_damaged_entry_is_replaced(start, tmp_path):
    start("a")
    entry = tmp_path / "ucwm" / "gates-a.cozo"
    entry.write_bytes(entry.read_bytes()[:-3])
    assert [start("a"), start("a")] == [(["a"], True), (["a"], False)]


def test_a_folder_that_cannot_be_written_does_no_harm(start, tmp_path):
    (tmp_path / "ucwm").touch()
    assert [start("a"), start("a")] == [(["a"], True)] * 2
