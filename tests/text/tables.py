"""Running a keyword table over a text."""

from ucwm.diagnostics import Source
from ucwm.text.facts import FactReader
from ucwm.text.keywords import Keywords


def read(text, shipped, users="", wanted=("keyword", "mention"), language="en", tables={}):  # noqa: B006
    problems = []
    keywords = Keywords([Source("shipped.toml", shipped)], [Source("mine.toml", users)], problems, tables)
    assert not [problem for problem in problems if problem.severity == "error"]
    return FactReader(keywords, language, None, wanted).read(text)


def matches(text, shipped, users="", name="a", **options):
    facts = read(text, shipped, users, **options)
    offsets = facts.offsets()
    return [text[offsets[2 * a] : offsets[2 * b - 1]] for a, b in sorted(set(facts.rows(f"keyword:{name}")))]
