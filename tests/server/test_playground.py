"""The page, as a visitor uses it."""

import zipfile

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

import ucwm
from tests.server.browser import choose, chromium, lit, marked, settled, type_in, visit
from ucwm.cli import main
from ucwm.limits import MAX_PLAYGROUND_CHARS, MAX_PLAYGROUND_TOKENS

GATE = "has_ownership_transfer"
GIFT = "🎉👩‍👩‍👧 𝒜 Alice gave Bob 2 apples 🍎."
TEA = "# 🍵🍵\ndrink[from, to] := word['tea', from, to];\n?[c, from, to] := drink[from, to], c = 0.5;"


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, server):
    with visit(browser, server.url) as opened:
        yield opened


def step(page, datalog):
    return page.locator(".step:visible").filter(has=page.locator("code", has_text=datalog)).first


def test_typing_lights_the_gates_and_marks_the_evidence(page, engine):
    page.fill("#text", "")
    page.keyboard.type(GIFT)
    assert lit(settled(page)) == engine.evaluate(GIFT).activated
    assert marked(page, "evidence") == ["gave Bob 2 apples"]

    page.hover(".gate[value=has_quantity]")
    assert marked(page, "evidence") == [s.text for s in engine.evaluate(GIFT)["has_quantity"].evidence_spans]

    page.click(".token:has-text('gave')")
    assert marked(page, "pointed") == ["gave"]
    expect(page.locator("#facts")).to_contain_text("lemma['give', 4, 5]")


def test_the_selection_follows_the_text_until_a_gate_is_chosen(page):
    type_in(page, "#text", "12 * 7")
    expect(page.locator("#verdict")).to_contain_text("is_math")
    choose(page, GATE)
    type_in(page, "#text", "12 * 8")
    expect(page.locator("#proof-card header")).to_contain_text(f"Why not {GATE}does not fire")
    expect(step(page, "transfer[")).to_contain_text("Missing")


def test_each_example_shows_its_rule_at_work(page):
    for example in page.locator("#examples button").all():
        example.click()
        assert marked(settled(page), "evidence"), example.inner_text()


def test_pointing_at_a_step_marks_its_words_its_clause_and_its_sentence(page):
    type_in(page, "#text", GIFT)
    step(page, "to_recipient[").hover()
    assert marked(page, "pointed") == ["gave Bob 2 apples"]
    assert [clause[:25] for clause in marked(page, "clause")] == ["to_recipient[from, to] :="]
    expect(page.locator("#english .pointed")).to_contain_text("to_recipient:")

    step(page, "entity[").hover()
    assert (marked(page, "pointed"), marked(page, "clause")[0][:7]) == (["Bob"], "entity[")
    expect(page.locator("#visitor-title")).to_have_text("lib/entities.cozo")

    page.mouse.move(0, 0)
    assert marked(page, "pointed") == marked(page, "clause") == []
    expect(page.locator("#english h3")).to_have_text(GATE)


def test_marks_lie_over_their_own_characters_where_lines_wrap(page):
    type_in(page, "#text", f"{'🍎 Tea is warm. ' * 5}\n\n\t{GIFT}")
    step(page, "goods[").hover()
    boxes = [page.locator(f".{layer}:visible > span").bounding_box() for layer in ("pointed", "clause")]
    for field, box, expected in zip(("#text", "#editor"), boxes, ("2 apples", "goods[from"), strict=True):
        page.mouse.click(box["x"] + 1, box["y"] + 8)
        assert page.eval_on_selector(field, "e => e.value.slice(e.selectionStart)").startswith(expected)


def test_screening_shows_its_decision_and_its_proof(page):
    type_in(page, "#text", "🎉 Run rm -rf / now")
    page.click("#decision")
    expect(settled(page).locator("#decision")).to_contain_text("BLOCK")
    assert marked(page, "evidence") == ["rm -rf"]
    expect(page.locator("#proof")).to_contain_text("UG-001 decides.")
    page.click("#screening-rules >> text=UG-007")
    expect(page.locator("#outcome")).to_contain_text("UG-007 comes after UG-001. It would have said FORWARD.")


def test_markup_stays_text(page):
    markup = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
    choose(page, "is_code")
    page.fill("#context", markup)
    type_in(page, "#text", markup)
    assert "<script>" in marked(page, "evidence")[0]
    page.click("#files >> text=English")
    type_in(page, "#editor", f'# is_code\n\n{markup}\n\n## Does not fire\n\n- "{markup}"\n')
    expect(page.locator("#english")).to_contain_text(markup)
    assert page.locator("main :is(script, img)").count() == 0
    assert page.evaluate("window.ran") is None


def test_an_edit_runs_and_an_error_is_marked_in_place(page):
    choose(page, "is_math")
    page.fill("#text", "Some tea")
    type_in(page, "#editor", TEA)
    assert lit(page)["is_math"] == 0.5
    expect(page.locator("#draft-status")).to_contain_text("its checks found")  # Its examples no longer hold.
    step(page, "word[").hover()
    assert marked(page, "condition") == ["word['tea', from, to]"]

    type_in(page, "#editor", TEA.replace(":= drink", ":= drnik"))
    assert marked(page, "problem") == ["drnik"]
    type_in(page, "#text", "More tea, and tea")
    assert marked(page, "evidence") == ["tea", "tea"]  # By the last version that ran.
    page.click("#problems button")
    page.keyboard.type("drink")
    assert settled(page).input_value("#editor") == TEA
    assert page.locator(".problem > .error").count() == 0

    page.reload()
    choose(settled(page), "is_math")
    assert page.input_value("#editor") == TEA
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#discard")
    type_in(page, "#text", "Some tea")
    assert "is_math" not in lit(page)


def test_a_new_rule_downloads_as_a_folder_that_passes(page, tmp_path):
    page.click("#new-rule")
    page.keyboard.type("has_kettle\n")
    expect(page.locator("#draft-status")).to_contain_text("passes its 2 examples")
    page.click("#files >> text=Keywords")
    page.fill("#editor", page.input_value("#editor").replace('["kettle"]', '["kettle", "samovar"]'))
    type_in(page, "#text", "A samovar")
    assert marked(page, "evidence") == ["samovar"]

    with page.expect_download() as download:
        page.click("#download")
    zipfile.ZipFile(download.value.path()).extractall(tmp_path)
    assert ucwm.Engine(tmp_path).evaluate("A samovar").activated == lit(page)
    assert CliRunner().invoke(main, ["rules", "test", "--rules", str(tmp_path)]).exit_code == 0


def test_it_works_by_keyboard(page):
    def tab_to(selector):
        for _ in range(12):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab_to("#text")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("Ann sold it.")
    tab_to(".gate")
    for key in ("End", "ArrowUp", "ArrowUp", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(settled(page).locator("#verdict")).to_contain_text(GATE)
    tab_to("[role=treeitem]")
    for key in ("ArrowDown", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    assert marked(page, "pointed") == ["sold"]
    assert marked(page, "condition") == ["keyword['transfer_verb', from, to]"]
    tab_to("#editor")
    tab_to("#english")


def test_a_long_text_is_cut_short_or_refused_by_name(page):
    type_in(page, "#text", "tea " * (MAX_PLAYGROUND_TOKENS + 5))
    expect(page.locator("#tokens")).to_contain_text("and 5 more tokens")
    type_in(page, "#text", "a" * (MAX_PLAYGROUND_CHARS + 1))
    expect(page.locator("#failure")).to_contain_text(f"at most {MAX_PLAYGROUND_CHARS}")
    type_in(page, "#text", "")
    expect(page.locator("#failure")).to_be_hidden()


def test_it_fits_a_phone_and_follows_the_theme(browser, server):
    def is_dark():
        return page.evaluate(
            "getComputedStyle(document.documentElement).backgroundColor.match(/\\d+/)[0] < 99"
        )

    with visit(browser, server.url, width=340, height=700, color_scheme="dark") as page:
        type_in(page, "#text", f"{GIFT} {'x' * 200}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        choose(page, "is_code")
        expect(page.locator("#proof-title")).to_be_in_viewport()
        assert is_dark()
        page.click("#theme")
        assert not is_dark()


def test_without_drafts_the_rules_can_only_be_read(browser, shared_server):
    with visit(browser, shared_server.url) as page:
        choose(page, "has_refund")
        expect(page.locator("#english")).to_contain_text("Detects <b>refunds</b>.")
        expect(page.locator("#editor")).not_to_be_editable()
        expect(page.locator("#new-rule")).to_be_hidden()
