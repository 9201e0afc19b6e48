"""Every example in the docs runs, page by page, in a scratch folder."""

import doctest
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from ucwm.jobs.runtime import runtime_of
from ucwm.text.relations import RELATIONS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(
    r'^(?P<fence>`{3,})(?P<kind>\w*)(?: title="(?P<path>[^"]+)")?\n(?P<body>.*?)^(?P=fence)$', re.M | re.S
)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_console(body, request):
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT),
    }
    for command, expected in COMMAND.findall(body):
        if command.endswith(" &"):  # A server, which lasts as long as the page.
            server = subprocess.Popen(["bash", "-c", f"exec {command[:-2]}"], env=env)
            request.addfinalizer(server.wait)
            request.addfinalizer(server.terminate)
            continue
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            env=env,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        status = re.search(r"# exit (\d+)$", command)
        assert done.returncode == (int(status[1]) if status else 0), f"{command}\n{done.stdout}"
        assert doctest.OutputChecker().check_output(expected, done.stdout, FLAGS), f"{command}\n{done.stdout}"


def run_session(body, names, page):
    test = doctest.DocTestParser().get_doctest(body, names, page.name, str(page), 0)
    report = []
    assert (
        not doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False).failed
    ), "".join(report)
    names.update(test.globs)


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, write, monkeypatch, request):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    text = re.sub(r"(?:(?<=--port )|(?<=127\.0\.0\.1:))8000", port, page.read_text("utf-8"))
    monkeypatch.chdir(folder := write({}))
    (folder / "examples").symlink_to(ROOT / "examples")
    names = {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        if block["path"]:
            write({block["path"]: block["body"]})
        elif block["kind"] == "console":
            run_console(block["body"], request)
        elif block["kind"] == "pycon":
            run_session(block["body"], names, page)
        elif block["kind"] == "python":
            exec(block["body"], names)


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
