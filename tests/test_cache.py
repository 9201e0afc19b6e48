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


def test_an_entry_with_any_bit_flipped_is_not_believed(start, tmp_path):
    start("fig")
    entry = tmp_path / "ucwm" / "gates-a.cozo"
    whole = entry.read_bytes()
    for at in range(len(whole)):
        entry.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        assert start("fig") == (["fig"], True)


def test_a_failed_write_leaves_nothing_behind(start, tmp_path):
    (tmp_path / "ucwm" / "gates-a.cozo").mkdir(parents=True)
    assert start("a") == (["a"], True)
    assert [entry.name for entry in (tmp_path / "ucwm").rglob("*")] == ["gates-a.cozo"]
