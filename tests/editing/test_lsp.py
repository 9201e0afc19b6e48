"""`ucwm lsp`, with a real client. The tests share one server, and each starts with no file open."""

from pathlib import Path

import pytest
import pytest_asyncio
from lsprotocol import types
from pygls.uris import to_fs_path

from tests.conftest import written
from tests.editing.client import editing

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]

RULE, ENGLISH = "my rules/rules_cozo/gates/cancels.cozo", "my rules/translations/gates/cancels.md"
WORDS = "my rules/rules_cozo/keywords/en/plans.toml"
FILES = {
    RULE: """\
ending[from, to] := match['cancel ~3 @plan', from, to];
ending[from, to] := word['quit', from, to];
?[confidence, from, to] := ending[from, to], not negated[from, _], confidence = 0.9;
""",
    ENGLISH: """\
# cancels

Detects a cancellation.

## Rules

- `ending`: Words that end a plan.
  1. It is cancelled.
  2. Someone quits.

## Fires

- "Cancel my plan"

## Does not fire

- "Tea is warm."
""",
    WORDS: '[plan]\ndoc = "What one pays for."\nwords = ["plan", "subscription"]\n',
}
HEAD = "?[c, from, to] := c = 1, "


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def session(tmp_path_factory):
    async with editing(tmp_path_factory.mktemp("editing"), "--time-limit", "15") as editor:
        yield editor


@pytest.fixture
def editor(session):
    for name in list(session.texts):
        session.close(name)
    written(session.folder, FILES)
    return session


def codes(found):
    return [each.code for each in found]


def cut(text, span):
    lines = [line.encode("utf-16-le") for line in text.split("\n")]
    start, end = (
        sum(len(line) + 2 for line in lines[: at.line]) + 2 * at.character for at in (span.start, span.end)
    )
    data = text.encode("utf-16-le")
    return [part.decode("utf-16-le") for part in (data[:start], data[start:end], data[end:])]


def applied(text, edits):
    (edit,) = edits
    before, _, after = cut(text, edit.range)
    return before + edit.new_text + after


async def actions(editor, name, problem):
    params = types.CodeActionParams(editor.document(name), problem.range, types.CodeActionContext([problem]))
    return await editor.client.text_document_code_action_async(params)


async def offered(editor, name, text):
    await editor.type(name, text)
    found = await editor.client.text_document_completion_async(
        types.CompletionParams(*editor.after(name, text))
    )
    return {each.label for each in found}


async def hover(editor, name, fragment):
    found = await editor.client.text_document_hover_async(types.HoverParams(*editor.after(name, fragment)))
    return found and found.contents.value


async def definitions(editor, name, fragment):
    found = await editor.client.text_document_definition_async(
        types.DefinitionParams(*editor.after(name, fragment))
    )
    paths = [Path(to_fs_path(each.uri)) for each in found]
    return [
        (p.name, p.read_text("utf-8").split("\n")[e.range.start.line])
        for p, e in zip(paths, found, strict=True)
    ]


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        (RULE, "negated", "negatd"),
        (RULE, "plan", "plam"),
        (WORDS, "words", "wrods"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.quick
async def test_a_misspelt_name_is_marked_before_it_is_saved_and_mended(editor, name, right, wrong, line_end):
    good = "# \u2028\n" + FILES[name].replace(":= ", ":= /* 😀é */ ")
    good = good.replace("\n", line_end)
    (problem,) = await editor.type(name, text := good.replace(right, wrong))
    assert cut(text, problem.range)[1].lstrip("@") == wrong
    (action,) = await actions(editor, name, problem)
    assert applied(text, action.edit.changes[editor.uri(name)]) == good
    assert await editor.type(name, good) == []


async def test_an_unsaved_keyword_file_counts_for_the_rules_that_read_it(editor):
    await editor.type(WORDS, FILES[WORDS].replace("[plan]", "[contract]"))
    assert codes(await editor.until(RULE, bool)) == ["unknown-class"]
    editor.close(WORDS)
    await editor.until(RULE, lambda found: not found)


async def test_a_missing_sentence_is_added(editor):
    editor.open(ENGLISH)
    (problem,) = await editor.type(
        RULE, FILES[RULE].replace("not negated[", "not held[") + "held[a, b] := number[a, b];"
    )
    (action,) = await actions(editor, RULE, problem)
    text = applied(FILES[ENGLISH], action.edit.changes[editor.uri(ENGLISH)])
    assert "  2. Someone quits.\n" in text
    assert "- `held`: TODO" in text
    assert codes(await editor.type(ENGLISH, text)) == ["blank"]
    await editor.until(RULE, lambda found: not found)


async def test_a_rule_that_was_never_saved_gets_a_translation(editor):
    (problem,) = await editor.type(name := RULE.replace("cancels", "fresh"), HEAD + "number[from, to];")
    (action,) = await actions(editor, name, problem)
    creation, filling = action.edit.document_changes
    assert creation.uri == editor.uri(ENGLISH.replace("cancels", "fresh"))
    assert filling.edits[0].new_text.startswith("# fresh\n")


async def test_a_failing_example_is_marked_on_save(editor):
    await editor.type(ENGLISH, text := FILES[ENGLISH].replace("my plan", "my visit"))
    editor.save(ENGLISH)
    (problem,) = await editor.until(ENGLISH, bool)
    assert cut(text, problem.range)[1] == '- "Cancel my visit"'
    assert "expected cancels to fire" in problem.message
    assert "subscription" in problem.message
    await editor.type(WORDS, FILES[WORDS].replace("subscription", "visit"))
    editor.save(WORDS)
    await editor.until(ENGLISH, lambda found: not found)


async def test_completion_knows_what_belongs_where_in_a_file_that_does_not_parse(editor):
    start = "# it's 'x\nmine[a, max(b)] := number[a, b];\n" + HEAD
    relations = await offered(editor, RULE, start + "neg")
    assert {"negated", "token", "match", "mine", "found_money", "signal"} <= relations
    assert not relations & {"plan", "name_capital"}
    for opening in ("match['cancel <", "longest['a\n  {fou"):
        assert await offered(editor, RULE, start + opening) == relations - {"match", "longest"}
    for opening in ("match['cancel {@pl", "keyword['"):
        classes = await offered(editor, RULE, start + opening)
        assert {"plan", "weekday"} <= classes
        assert "negated" not in classes
    assert {"is_math", "is_code"} <= await offered(editor, RULE, start + "signal['is")
    for opening in ("match['canc", "word['", "# neg"):
        assert await offered(editor, RULE, start + opening) == set()
    assert "weekday" in await offered(editor, WORDS, '[plan]\ninclude = ["unit", "we')


@pytest.mark.quick
async def test_hover_gives_columns_and_english_or_words(editor):
    editor.open(RULE)
    assert await hover(editor, RULE, ":= endi") == "```cozo\nending[from, to]\n```\nWords that end a plan."
    assert "word[text, from, to]" in await hover(editor, RULE, ":= wo")
    assert "negated[from, to]" in await hover(editor, RULE, "not neg")
    assert await hover(editor, RULE, "@pl") == "```cozo\n@plan\n```\nWhat one pays for.\n\nplan, subscription"
    assert await hover(editor, RULE, ", confid") is None


async def test_definitions_lead_to_rules_and_classes_and_between_a_clause_and_its_sentence(editor):
    editor.open(RULE)
    editor.open(ENGLISH)
    first, second, entry = (("cancels.cozo", line) for line in FILES[RULE].splitlines())
    assert await definitions(editor, RULE, ":= endi") == [first]
    assert await definitions(editor, RULE, "@pl") == [("plans.toml", "[plan]")]
    assert await definitions(editor, RULE, ";\nend") == [("cancels.md", "  2. Someone quits.")]
    assert await definitions(editor, ENGLISH, "Someone") == [second]
    assert await definitions(editor, ENGLISH, "Words that") == [first, second]
    assert await definitions(editor, ENGLISH, "Detects") == [entry]


async def test_a_shipped_rule_can_be_reached_and_read(editor):
    editor.open(RULE)
    (found,) = await editor.client.text_document_definition_async(
        types.DefinitionParams(*editor.after(RULE, "not neg"))
    )
    editor.open(shipped := to_fs_path(found.uri))
    before, head, _ = cut(editor.texts[shipped], found.range)
    assert head.startswith("negated[")
    assert "negated[from, to]" in await hover(editor, shipped, before + "neg")
    ((sibling, _),) = await definitions(editor, shipped, before + "neg")
    assert sibling == f"{Path(shipped).stem}.md"
    assert not editor.client.diagnostics.get(found.uri)


async def test_a_file_for_another_language_is_checked_in_that_language(editor):
    found = await editor.type(RULE.replace(".cozo", ".es.cozo"), "ending[from, to] := wrd['baja', from, to];")
    assert "unknown-relation" in codes(found)


async def test_other_packs_are_checked(editor):
    for pack, text in {"claims": "?[a, b] := clam[a, b];", "screening": "?[a] := wrd[a];"}.items():
        assert "unknown-relation" in codes(await editor.type(f"my rules/rules_cozo/{pack}/other.cozo", text))


async def test_a_folder_that_cannot_be_read_says_so(editor):
    written(editor.folder, {"odd/rules_cozo/gate/x.cozo": "", "odd/notes.md": "# Notes"})
    editor.open("odd/notes.md")
    assert codes(await editor.type("odd/rules_cozo/gate/x.cozo", "x")) == ["misplaced"]
    assert await hover(editor, "odd/rules_cozo/gate/x.cozo", "x") is None
    assert await hover(editor, "odd/notes.md", "Not") is None


async def test_an_endless_rule_is_ended_and_holds_nothing_up(editor):
    endless = FILES[RULE].replace("word['quit', from, to]", "ending[from, at], to = at + 1")
    await editor.type(RULE, endless)
    editor.save(RULE)
    assert "negated[from, to]" in await hover(editor, RULE, "not neg")
    await editor.until(RULE, lambda found: "limit" in codes(found))
    for broken in ("[" * 5000, "\0\x1b'", HEAD + "match['((((', from, to];"):
        assert await editor.type(RULE, broken)
    assert await editor.type(RULE, FILES[RULE]) == []
