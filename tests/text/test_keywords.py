import tomllib
from collections import Counter
from pathlib import Path

import pytest

from tests.text.tables import matches
from ucwm.diagnostics import Source
from ucwm.jobs.runtime import runtime_of
from ucwm.text.keywords import Keywords


@pytest.mark.parametrize(
    ("table", "text", "found"),
    [
        ("words = ['give', 'Hand over']", "Gave, HANDED\r\nover, forgive", ["Gave", "HANDED\r\nover"]),
        ("words = ['buy', 'win', 'go']", "buying won gone", ["buying", "won", "gone"]),
        (
            "words = ['think', 'cancel', 'envy', 'breed']",
            "thinking cancelled envies breeding",
            ["thinking", "cancelled", "envies", "breeding"],
        ),
        ("words = ['upvote', 'zorp']", "upvoted zorps zorpping", ["upvoted", "zorps", "zorpping"]),
        ("words = ['rat', 'see', 'even', 'in', 'new']", "rating seed evening Ines news", []),
        ("words = ['buy']\nremove = ['buy']", "buying", []),
        ('exact = ["\'ll need", "\'s", "\'cos"]', "we’ll need it's 'cos", ["’ll need", "'s", "'cos"]),
        ("words = ['due', 'due to']", "due to", ["due", "due to"]),
        ("exact = ['give']", "Give gave", ["Give"]),
        ("cased = ['May', 'New York']", "may May new York New York", ["May", "New York"]),
        (
            "words = [\"can't\", 'e-mail', 'café']",
            "can’t E-mail cafe\u0301",
            ["can’t", "E-mail", "cafe\u0301"],
        ),
        ("shapes = ['\\w+ing']\nexcept = ['thing']", "thing Singing ingot", ["Singing"]),
        ("patterns = ['[A-Z]{2}-\\d{5}']", "AB-12345 AB-123456 CAB-12345 ab-12345", ["AB-12345"]),
        ("patterns = ['[A-Z]{2}-\\d{5}']\nrequires = '\\d'", "🦊 AB‑１２３４５", ["AB‑１２３４５"]),
        ("patterns = ['x( x)* 1']\nrequires = '1'\nlead = 2", "x x x 1 x 1 x x", ["x x 1", "x 1"]),
        ("patterns = ['(?<=a )1 1']\nrequires = '1'\nlead = 0", "é a 1 1 1", ["1 1"]),
        ("patterns = ['ab|abc']", "abc", ["abc"]),
        ("patterns = ['(?m)x$', ' y ', 'z*']", "x\r\n y ", ["x", "y"]),
        (
            "include = ['b']\nremove = ['fig']\n[b]\nwords = ['fig', 'plum']\ninclude = ['a']",
            "figs plums",
            ["plums"],
        ),
    ],
)
def test_entries(table, text, found):
    assert matches(text, f"[a]\n{table}") == found


def test_a_shape_sees_only_the_ends_of_a_huge_token():
    token = f"{'a' * 500}b{'a' * 500}"
    assert matches(token, "a.shapes = ['a{100}']") == [token]


def test_users_add_and_remove_words_and_phrases():
    shipped = "[a]\nwords = ['give', 'gave', 'pass on', 'lend']\nremove = ['sell']\n[b]\ninclude = ['a']"
    users = "[a]\nadd = ['sell']\nremove = ['Give', 'pass on']"
    for name in "ab":
        assert matches("gave sold passed on lent", shipped, users, name) == ["sold", "lent"]


def test_a_users_class_extends_a_public_class_and_hides_a_private_one():
    users = "a.words = ['plum']"
    assert matches("fig plum", "[a]\npublic = true\nwords = ['fig']", users) == ["fig", "plum"]
    private = "a.words = ['fig']\nb.include = ['a']"
    assert [matches("fig plum", private, users, name) for name in ("a", "b", "ucwm/a")] == [
        ["plum"],
        ["fig"],
        ["fig"],
    ]


@pytest.mark.parametrize(
    ("table", "message", "at"),
    [
        ("[a]\nwords = [fig]", "invalid TOML", "2:10"),
        ("[a]\nwords = ['fig', ']' # ]\n\n[b]\nwords = ['x']", "this `[` is never closed", "2:9"),
        ("[a]\nwords = [\n  'fig',\n", "this `[` is never closed", "2:9"),
        ("[a\nwords = ['fig']", "this `[` is never closed", "1:1"),
        ("[a]\nvalues = { x = 1\nwords = ['fig']", "this `{` is never closed", "2:10"),
        ("[a]\nwords = 'fig', 'plum']", "this `]` closes nothing", "2:22"),
        ("a]\nwords = ['fig']", "this `]` closes nothing", "1:2"),
        ('[a]\nwords = ["fig, "plum"]', "Unclosed array", "2:17"),
        ("a = ['fig']", "`a` is not a class", "1:1"),
        ("[a]\nword = ['fig']", "unknown key `word`", "2:1"),
        ("[a]\nwords = 'fig'", "must be a list of strings", "2:1"),
        ("[a]\nwords = ['']", "no empty entry", "2:1"),
        ("[a]\npatterns = ['(x']", "invalid pattern", "2:14"),
        ("[a]\npatterns = ['x']\nlead = 1", "beside a `requires`", "3:1"),
        ("[a]\ninclude = ['zz']", "unknown keyword class `zz`", "2:13"),
        ("[a]\nliteral = true\nfuzzy = true", "both `literal` and `fuzzy`", "1:1"),
        ("[a]\nvalues = { x = 1, y = 'z' }", "a table of numbers, or one of strings", "2:1"),
        ("[number_word]\nvalues = { x = 'z' }", "a table of numbers,", "2:1"),
        ("[a]\ntable = 'product'", "needs both `table` and `column`", "1:1"),
        ("[a]\nadd = ['fig']", "there is no class `a` to change", "1:1"),
    ],
)
def test_a_bad_table_is_reported_at_its_place(table, message, at):
    problems = []
    Keywords([], [Source("mine.toml", table)], problems)
    (problem,) = problems
    assert message in problem.message
    assert str(problem.place) == f"mine.toml:{at}"


def test_no_two_shipped_classes_share_a_name():
    """Tables of one name merge. Only the first part of a class has a `doc`, so two of them mark a clash."""
    files = (Path(__file__).parents[2] / "rules_cozo" / "keywords").glob("*/*.toml")
    tables = [item for file in files for item in tomllib.loads(file.read_text("utf-8")).items()]
    defined = Counter(name for name, table in tables if "doc" in table)
    assert {name: defined[name] for name, _ in tables if defined[name] != 1} == {}


def test_each_shipped_sample_holds_a_match(engine):
    classes = runtime_of(engine).rulebook.keywords.classes.values()
    samples = [(each.name, text) for each in classes for text in each.samples]
    assert ("gerund", "running") in samples
    assert [
        (n, text) for n, text in samples if n not in {row[0] for row in engine.facts(text)["keyword"]}
    ] == []


@pytest.mark.parametrize(
    ("table", "samples"),
    [
        ("a.words = ['sell', 'give', 'hand over', 'lend']", ["sell", "give", "hand over"]),
        (
            "a.exact = ['hes', 'shes']\na.include = ['b']\nb.exact = ['he', 'she', 'they']",
            ["he", "she", "they"],
        ),
        ("""a.exact = ["can't", "cant", "cannot", "have", "has", "june"]""", ["can't", "have", "June"]),
        (
            "a.words = ['abandon', 'abdicate', 'ask', 'exonerate', 'give', 'impugn', 'run', 'scarify', 'vacillate']",
            ["ask", "give", "run"],
        ),
        ("a.words = ['zorp', 'qwop']", ["zorp", "qwop"]),
        ("a.words = ['fig']\na.samples = ['figs']", ["figs"]),
        ("a.shapes = ['x+']", ["/x+/"]),
    ],
)
def test_samples_are_typical(table, samples):
    assert Keywords([], [Source("mine.toml", table)], []).samples("a", 3) == samples
