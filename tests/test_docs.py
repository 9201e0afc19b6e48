"""Every example in the docs runs, page by page, in a scratch folder."""

import re

import pytest

from tests.pages import BLOCK, ROOT, run_examples
from ucwm.jobs.runtime import runtime_of
from ucwm.text.relations import RELATIONS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    run_examples(page.read_text("utf-8"), page, ROOT / "examples", tmp_path)


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


def table_rows(page, heading):
    """The cells of the first table under a heading."""
    text = (ROOT / "docs" / page).read_text("utf-8").partition(heading)[2]
    rows = re.search(r"^\|---.*\n((?:\|.*\n)+)", text, re.M)[1].splitlines()
    return [
        [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", row.strip("|"))] for row in rows
    ]


def quoted(cell):
    return re.findall(r"`([^`]+)`", cell)


def test_each_gate_fires_on_its_example(engine):
    examples = {quoted(gate)[0]: text for gate, _, text in table_rows("gates.md", "## The shipped gates")}
    assert tuple(examples) == engine.gate_ids
    assert [gate for gate, text in examples.items() if not engine.evaluate(text)[gate].activated] == []


def test_each_idiom_finds_its_words(engine):
    for _, body, text, words in table_rows("idioms.md", "# Idioms"):
        (body,), (text,) = quoted(body), quoted(text)
        tokens = [token for token, *_ in engine.facts(text)["token"]]
        found = ["".join(tokens[start:end]) for start, end in engine.query(f"?[from, to] := {body}", text)]
        assert found == [each.replace(" ", "") for each in quoted(words)], body


def test_each_piece_of_a_pattern_finds_its_words(engine):
    for pattern, _, text, words in table_rows("patterns.md", "## Pieces"):
        assert [each.span.text for each in engine.find(*quoted(pattern), *quoted(text))] == quoted(words), (
            pattern
        )


def test_the_table_of_facts_is_the_catalogue():
    listed = {quoted(relation)[0] for relation, _ in table_rows("facts.md", "# Facts")}
    assert listed == {
        f"{name}[{', '.join(each.columns)}]" for name, each in RELATIONS.items() if not each.private
    }


def test_the_table_of_token_boundaries_is_true(engine):
    for _, text, tokens in table_rows("facts.md", "## Token boundaries"):
        assert [row[0] for row in engine.facts(quoted(text)[0])["token"]] == quoted(tokens)


def test_every_public_keyword_class_and_library_rule_is_documented(engine):
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    rulebook = runtime_of(engine).rulebook
    names = [name for name, each in rulebook.keywords.classes.items() if each.public]
    names += [name for pair in rulebook.pack("lib").values() for name in pair.exports]
    assert "negated" in names
    assert [name for name in names if not re.search(rf"`{name}[`\[]", manual)] == []
