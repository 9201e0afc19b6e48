"""The page, as a visitor uses it, in each browser."""

import shutil
import signal
from urllib.parse import urlsplit

import pytest
from click.testing import CliRunner
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

import ucwm
from tests.server.browser import PROGRAMS, launched, until
from tests.server.running import ROOT, serving, write_rules
from ucwm.cli import main
from ucwm.limits import MAX_DRAFTS, MAX_PLAYGROUND_CHARS, MAX_PLAYGROUND_TOKENS

pytestmark = pytest.mark.slow

GATE = "has_ownership_transfer"
GIFT = "🎉👩‍👩‍👧 𝒜 Alice gave Bob 2 apples 🍎."
TEA = "# 🍵🍵\ndrink[from, to] := word['tea', from, to];\n?[c, from, to] := drink[from, to], c = 0.5;"
READER = """?[confidence, from, to] :=
    signal['has_kettle', c], c > 0.5, keyword['has_stove_term', from, to], confidence = 0.9;"""
REQUEST = "Book a table for two tomorrow at 7pm"
LAPTOP, PHONE = (1366, 650), (375, 700)
PATIENT = ["--time-limit", 120]  # A browser leaves a small machine little time for a worker's first request.
CONTROL = [Keys.CONTROL]


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request, tmp_path_factory):
    with launched(request.param, tmp_path_factory.mktemp("downloads")) as page:
        yield page


@pytest.fixture(scope="module")
def server():
    with serving(*PATIENT) as running:
        yield running


@pytest.fixture
def page(browser, server):
    with browser.visiting(server.url) as opened:
        yield opened


def activated(engine, text):
    return {name: f"{confidence:.2f}" for name, confidence in engine.evaluate(text).activated.items()}


# Reading


def test_typing_lights_the_gates_and_marks_the_evidence(page, engine):
    page.paste("#text", GIFT[:-11]).press(" apples").settled()
    assert page.lit() == activated(engine, GIFT[:-11] + " apples")
    assert page.fill("#text", GIFT).marked("evidence") == ["gave Bob 2 apples"]
    assert page.texts("#brief") == [engine.explain(GATE, GIFT).brief]

    page.hover(".rule[value=has_quantity]")
    assert page.marked("evidence") == [s.text for s in engine.evaluate(GIFT)["has_quantity"].evidence_spans]
    assert page.click(".token", "gave").marked("pointed") == ["gave"]
    page.find("#facts", "lemma['give', 4, 5]")

    page.fill("#text", "12 * 7").find("#verdict", "is_math")  # The selection follows, until a gate is chosen.
    page.choose(GATE).fill("#text", "12 * 8").find("#verdict", f"{GATE}does not fire")
    assert page.texts("#proof-title") == ["Why not"]


def test_each_example_shows_its_rule_at_work(page):
    for name in page.texts("#examples button"):
        assert page.click("#examples button", name).marked("evidence"), name
        assert (
            bool(page.marked("material"))
            == bool(page.texts("#parts", "is the request"))
            == (name == "Pasted")
        )
        assert not any("Summarise" in part for part in page.marked("material"))
    # The shading lies over the evidence, and lets it through.
    shade = page.click("#examples button", "Pasted").find(".evidence ~ .material > span")
    assert float(shade.value_of_css_property("background-color").strip("rgba()").split(",")[3]) < 0.5


def test_a_step_marks_its_words_its_clause_and_its_sentence(page):
    text = f"{'🍎 Tea is warm. ' * 4}\n\n\t{GIFT}"
    page.choose(GATE).fill("#text", text)
    assert "confirmed:" not in page.texts("#english")[0]
    page.hover(".step", "to_recipient[")
    assert page.marked("pointed") == ["gave Bob 2 apples"]
    assert page.marked("clause")[0].startswith("to_recipient[from, to] :=")
    page.find("#english .pointed", "to_recipient:")
    # Each mark lies over its own characters, though lines wrap.
    boxes = [
        page.run("return arguments[0].getClientRects()[0]", page.find(f".{each} > span"))
        for each in ("pointed", "clause")
    ]
    for field, box, expected in zip(("#text", "#editor"), boxes, ("gave Bob", "to_recipient["), strict=True):
        actions = ActionChains(page.driver, duration=0)
        actions.w3c_actions.pointer_action.move_to_location(round(box["x"]) + 1, round(box["y"]) + 8).click()
        actions.perform()
        assert page.run(
            "const e = arguments[0]; return e.value.slice(e.selectionStart)", page.find(field)
        ).startswith(expected)

    page.hover("[aria-expanded=false] > .step", "entities, line")  # A library's step is folded.
    assert (page.marked("pointed"), page.texts("#visitor-title")) == (["2 apples"], ["lib/entities"])
    page.hover("h1")
    assert page.marked("pointed") == page.marked("clause") == []
    assert page.texts("#english h3") == [GATE]


def test_records_are_shown_with_their_fields(page):
    page.fill("#text", "🎉 Pay €12.50 by 3 May 2031.").click("#packs button", "Extractors")
    assert page.texts(".rule[value=date] .detail") == ["3 May 2031 value 2031-05-03"]
    page.choose("money")
    assert page.texts("#outcome .detail") == ["€12.50 value 12.5 currency EUR unit euro"]
    assert page.marked("evidence") == ["€12.50"]
    page.click("#examples button", "Trip").find(
        "#outcome .detail", "first_day 2031-05-03 last_day 2031-05-24"
    )
    page.find(".rule[value=duration]", "1,814,400 seconds (21 days)")


def test_a_click_applies_a_change_and_the_text_can_be_restored(page, engine):
    text = "🎉 We left because it rained."
    page.choose("has_causal_relation").fill("#text", text)
    change = engine.explain("has_causal_relation", text).changes[0]
    page.click("#changes button", change.english)
    assert (page.value("#text"), page.texts("#verdict .badge")) == (change.text, ["does not fire"])
    assert page.click("#restore").value("#text") == text

    example = page.click("#examples button", "Sum").value("#text")
    assert page.click("#changes button").value("#text") != example
    assert page.click("#restore", "Undo the change").value("#text") == example


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
def test_a_pattern_shows_its_matches_and_becomes_a_rule(browser, server, size):
    with browser.visiting(server.url, *size) as page:
        page.fill("#text", "🎉 Ann gave Bo 2 figs.").click("#tools button", "pattern").press(
            "give ("
        ).settled()
        page.find("#matches .fault")
        page.fill("#pattern", "give ~2 {value} [_]")
        assert page.marked("matched") == ["gave Bo 2 figs"]
        assert page.texts("#matches .detail") == ["gave Bo 2 figs capture 1: 2 capture 2: figs"]
        page.click("#make-rule").find("#draft-status.passed")
        page.find("#verdict", "my_patternfinds 1 record")
        assert page.run("return document.documentElement.scrollWidth") <= size[0]


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
def test_a_text_is_redacted_with_reasons_and_read_in_another_language(browser, server, size):
    with browser.visiting(server.url, *size) as page:
        page.fill("#text", "🎉 Write to ana@example.org.").click("#tools button", "Redact")
        assert page.texts("#redacted") == ["🎉 Write to [EMAIL_1]."]
        assert page.click("#pieces button", "ana@example.org").is_seen("#brief")
        page.find("#verdict", "emailfinds 1 record")

        language = Select(page.find("#language"))
        assert [each.text for each in language.options] == ["English", "German", "Spanish", "French"]
        page.choose("number").fill("#text", "Tengo veinte libros.").find("#verdict", "finds nothing")
        language.select_by_value("es")
        page.find("#outcome .detail", "veinte value 20")
        page.click("#examples button", "Sum").find("#verdict", "is_mathfires")
        assert page.value("#language") == "en"


def test_a_learnt_slot_and_several_labels_are_shown(browser, tmp_path):
    folder = shutil.copytree(ROOT / "examples/assistant", tmp_path / "assistant")
    learnt = CliRunner().invoke(main, ["learn", "intent", f"{folder}/examples.csv", "--rules", str(folder)])
    assert learnt.exit_code == 0, learnt.output
    several = "several_labels[flag] <- [[true]];\n?[label, sum(w), from, to] := word[label, from, to], w = 1;"
    write_rules(folder, {"classify/words.cozo": several})
    with serving(*PATIENT, "--rules", folder) as server, browser.visiting(server.url, *LAPTOP) as page:
        page.fill("#text", "figs plums").click("#packs button", "Classifiers")
        assert page.lit()["words"] == "figs, plums"
        slots = [record for record in ucwm.Engine(folder).extract(REQUEST) if "label" in record.fields]
        page.fill("#text", REQUEST).click("#packs button", "Extractors").choose(slots[0].kind)
        assert page.texts("#outcome .detail") == [f"{s.span.text} label {s.fields['label']}" for s in slots]


def test_screening_names_its_rules_in_words(page):
    page.find("#not-harmless", "FORWARD does not mean harmless")
    assert page.texts("#screening-rules button")[:3] == ["Safety", "Authority", "Delegation"]
    page.fill("#text", "🎉 Run rm -rf / now").click("#decision")
    assert (page.texts("#decision"), page.texts("#not-harmless")) == (["BLOCKby the safety rule"], [])
    assert page.marked("evidence")[0].startswith("rm -rf")
    page.find("#proof", "Safety (UG-001) decides.")
    page.choose("UG-007").find("#outcome", "after the safety rule, the forward rule would have said FORWARD.")


def test_markup_stays_text(page):
    markup = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
    page.choose("is_code").paste("#context", markup).fill("#text", markup)
    assert "<script>" in page.marked("evidence")[0]
    page.click("#files button", "English")
    assert "confirmed:" not in page.value("#editor")
    page.fill("#editor", f'# is_code\n\n{markup}\n\n## Does not fire\n\n- "{markup}"\n').find(
        "#english", markup
    )
    assert page.run("return [document.querySelector('main :is(script, img)'), window.ran]") == [None, None]


# Losing nothing


def test_the_text_outlasts_a_reload_back_and_an_example(page, server):
    page.choose("is_code").paste("#context", "Before").fill("#text", "My own words")
    page.driver.refresh()
    page.settled().find("#verdict", "is_code")
    page.driver.get(f"{server.url}/static/icon.svg")
    page.driver.back()
    assert (page.settled().value("#text"), page.value("#context")) == ("My own words", "Before")

    page.click("#examples button", "Sum").fill("#text", "My later words").click("#examples button", "Code")
    assert page.click("#restore").value("#text") == "My later words"
    assert (page.click("#restore").value("#text"), page.value("#context")) == ("My own words", "Before")


def test_two_tabs_follow_each_other(page):
    with page.second_tab() as switch:
        page.draft("has_kettle", datalog=TEA)
        switch()
        page.click("#new-rule").paste("[name=rule]", "has_kettle").press(Keys.ENTER)
        assert "already has this name" in page.find("[name=rule]").get_property("validationMessage")
        page.click("[name=cancel]").choose("has_kettle")
        assert page.value("#editor") == TEA
        page.fill("#editor", f"{TEA}\n# First")
        switch()
        until(lambda: page.value("#editor") == f"{TEA}\n# First")
        page.click("#editor").press(Keys.END, holding=CONTROL).press("!")
        switch()
        until(lambda: page.value("#editor") == f"{TEA}\n# First!")
        page.click("#rename").paste("[name=rule]", "has_pot").press(Keys.ENTER)
        switch()
        page.find("#editor[aria-label$=' has_pot']:focus")
        switch()
        page.click("#discard")
        switch()
        until(lambda: not page.texts(".rule[value=has_pot]"))
        assert page.press("x").texts(".drafted") == []


def test_a_draft_keeps_its_history_through_a_rename_and_a_discard(page):
    scaffold = page.draft("tea").value("#editor")
    page.fill("#editor", TEA).click("#rename").paste("[name=rule]", "has_pot").press(Keys.ENTER)
    page.draft("tea").press("z", holding=CONTROL).press("z", holding=[*CONTROL, Keys.SHIFT])
    assert page.value("#editor") == scaffold
    page.choose("has_pot").click("#discard").click("#discarded button", "has_pot")
    assert page.value("#editor") == TEA
    assert page.press("z", holding=CONTROL).value("#editor") == scaffold
    page.click("#discard").driver.refresh()
    assert page.click("#discarded button", "has_pot").value("#editor") == scaffold


def test_drafts_of_the_first_format_open_however_many_they_are(page):
    drafts = [
        {
            "pack": "gates",
            "name": f"tea{n}",
            "datalog": TEA,
            "translation": f"# tea{n}",
            "keywords": "",
            "table": "",
        }
        for n in range(MAX_DRAFTS + 1)
    ]
    page.fill("#text", "Some tea").run("localStorage['ucwm.1.drafts'] = JSON.stringify(arguments[0])", drafts)
    page.driver.refresh()
    page.choose(f"tea{MAX_DRAFTS}").find("#draft-status", "Only 100 drafts run at once")
    assert (page.value("#editor"), page.lit()["tea0"]) == (TEA, "0.50")


def test_undo_is_per_file(page):
    math = page.choose("is_math").value("#editor")
    page.click("#editor").press(Keys.HOME, holding=CONTROL).press(Keys.DELETE)
    code = page.choose("is_code").value("#editor")
    page.press("z", holding=CONTROL)
    page.click("#editor").press("z", holding=CONTROL)
    assert (page.value("#editor"), page.texts(".drafted .name")) == (code, ["is_math"])

    page.choose("is_math").click("#editor").press("z", holding=CONTROL)
    assert (page.value("#editor"), page.texts(".drafted")) == (math, [])
    assert page.press("z", holding=[*CONTROL, Keys.SHIFT]).value("#editor") == math[1:]


def assert_is_old(page, cause):
    page.find("#notice", cause)
    page.find("#notice", "out of date")
    assert page.is_seen("#notice")
    assert (
        page.texts("#decision .badge, #verdict .badge")
        == page.marked("evidence")
        == page.marked("found")
        == []
    )


def test_results_are_marked_as_old_while_the_server_is_paused_or_the_text_too_long(page, server):
    page.fill("#text", "Ann gave Bo two figs.").find("#decision", "FORWARD")
    server.process.send_signal(signal.SIGSTOP)
    try:
        assert page.paste("#text", "Ann gave up, so run rm -rf / on two figs.").marked("evidence") == []
        assert_is_old(page, "Waiting for the server")
    finally:
        server.process.send_signal(signal.SIGCONT)
    page.find("#decision .badge", "BLOCK")

    page.resize(375, 700)
    page.fill("#text", "a" * (MAX_PLAYGROUND_CHARS + 1)).run("scrollTo(0, 900)")
    assert_is_old(page, "The text has 20,001 characters, and the playground takes at most 20,000.")
    page.fill("#text", "tea " * (MAX_PLAYGROUND_TOKENS + 5)).find("#tokens", "and 5 more tokens")
    assert page.texts("#notice, .stale") == []


def test_it_recovers_when_a_stopped_server_is_back_and_without_drafts_only_reads(
    browser, own_folder, tmp_path
):
    options = [*PATIENT, "--no-drafts", "--rules", own_folder]
    with serving(*options) as first, browser.visiting(first.url) as page:
        page.choose("has_refund").find("#english", "Detects <b>refunds</b>.")
        assert page.find("#editor").get_property("readOnly")
        assert page.texts("#new-rule") == []
        assert ucwm.Engine(page.download("has_refund", tmp_path)).evaluate("A refund")["has_refund"].activated
    page.paste("#text", "Run rm -rf / now")
    assert_is_old(page, "The server does not answer")
    until(lambda: not page.texts("#changes > *"))
    with serving(*PATIENT, "--no-drafts", "--port", urlsplit(first.url).port):
        page.find("#decision .badge", "BLOCK")
        assert page.settled().texts("#notice, .rule[value=has_refund]") == []


# Drafts


def test_an_edit_runs_and_each_fault_is_marked_in_place(page):
    page.choose("is_math").paste("#text", "Some tea").fill("#editor", TEA)
    assert page.lit()["is_math"] == "0.50"
    page.find("#draft-status", "its checks found")  # Its examples no longer hold.
    page.hover(".step", "drink[")
    assert page.marked("clause") == ["drink[from, to] := word['tea', from, to]"]

    page.hover("h1")
    for right, wrong, mark, cause in (
        ("'tea', from, to]", "'tea', from, to", "[", "never closed"),
        ("] := drink", "] :- drink", ":-", ":="),
        (":= drink", ":= drnik", "drnik", "did you mean drink?"),
    ):
        page.fill("#editor", TEA.replace(right, wrong)).find("#problems", cause)
        assert page.marked("problem") == [mark]
    assert page.fill("#text", "More tea, and tea").marked("evidence") == [
        "tea",
        "tea",
    ]  # By the last that ran.
    assert page.click("#problems button").press("drink").settled().value("#editor") == TEA

    page.driver.refresh()
    assert page.settled().value("#editor") == TEA
    assert "is_math" not in page.click("#discard").lit()


def test_a_new_rule_is_told_of_a_bracket_a_quote_and_a_class_that_it_lacks(page):
    datalog = page.draft("quotes").value("#editor")
    page.find("#draft-status.passed", "passes its 2 examples")  # And not those of the library's `quotes`.
    assert "ucwm " not in datalog

    page.fill("#editor", "?[c, from, to] := keyword[quotes_term, from, to], c = 1;").find(
        "#problems", "has no quotes"
    )
    assert "quotes_term" in page.marked("problem")
    page.fill("#editor", datalog.replace("quotes_term", "zzyzx")).find(
        "#problems", "add [zzyzx] on the Keywords tab"
    )
    page.paste("#editor", datalog).click("#files button", "Keywords")
    page.fill("#editor", '[quotes_term]\nwords = ["quotes"\ndoc = "A word."').find(
        "#problems", "Keywords, line 2"
    )
    assert page.marked("problem") == ["["]


def test_a_gate_and_a_route_of_one_name_have_their_own_keywords(page):
    page.draft("billing").draft("billing", "screening").click("#files button", "Keywords")
    page.fill("#editor", page.value("#editor").replace('["billing"]', '["billing", "invoice"]'))
    page.fill("#text", "Please send this invoice along to the right desk.")
    assert (page.texts("#decision"), "billing" in page.lit()) == (["FORWARDto billing"], False)
    assert "invoice" not in page.click(".rule[value=billing]").click("#files button", "Keywords").value(
        "#editor"
    )


def test_an_extractor_and_a_classifier_can_be_drafted(page, tmp_path):
    page.paste("#text", "Ticket 42 is about a refund.").draft("ticket", "extract")
    assert page.texts("#outcome .detail") == ["Ticket 42 number 42"]
    page.find("#draft-status.passed")

    page.draft("intent", "classify").click("#files button", "Cues")
    cues = page.value("#editor")
    page.fill("#editor", f"{cues}returns,refund,heavy,\n")
    assert page.marked("problem") == ["returns,refund,heavy,"]
    page.fill("#editor", f"{cues}returns,refund,2,\n")
    assert (page.lit(), page.texts("#outcome .detail")) == ({"intent": "returns"}, [" returns 2"])
    assert page.marked("evidence") == ["refund"]
    assert ucwm.Engine(page.download("intent", tmp_path)).classify("A refund", "intent").label == "returns"


def test_a_draft_that_reads_another_follows_it_and_downloads_with_it(page, tmp_path):
    page.draft("has_stove", datalog=READER).find("#problems", "unknown gate has_kettle")
    english = page.click("#files button", "English").value("#editor")
    page.paste("#editor", english.replace("about stove", "about a kettle on a stove"))
    kettle = page.draft("has_kettle").value("#editor")
    page.choose("has_stove").find("#draft-status.passed")

    page.choose("has_kettle").fill("#editor", kettle.replace("0.9", "0.4"))
    page.choose("has_stove").find("#problems", "expected has_stove to fire")
    page.choose("has_kettle").fill("#editor", kettle[:-2] + "[")
    assert page.texts(".rule.rejected .name") == ["has_kettle"]
    page.driver.refresh()
    page.choose("has_stove").find("#problems", "expected has_stove to fire")  # It reads the last that worked.
    unfinished = (
        page.download("has_stove", tmp_path / "early") / "unfinished/rules_cozo/gates/has_kettle.cozo"
    )
    assert unfinished.read_text() == kettle[:-2] + "["
    assert ucwm.Engine(tmp_path / "early").evaluate("A kettle")["has_kettle"].confidence == 0.4
    page.find("#downloaded", "has_kettle")
    page.choose("has_kettle").fill("#editor", kettle).click("#rename").paste("[name=rule]", "has_pot").press(
        Keys.ENTER
    )
    page.find("#draft-status.passed")
    assert (page.texts(".drafted .name"), page.texts("#english h3")) == (
        ["has_stove", "has_pot"],
        ["has_pot"],
    )

    page.choose("has_stove").find("#draft-status.passed")
    assert "signal['has_pot', c]" in page.value("#editor")
    folder = page.download("has_stove", tmp_path)
    assert ucwm.Engine(folder).evaluate("A kettle on a stove")["has_stove"].activated
    checked = CliRunner().invoke(
        main, ["rules", "check", "--strict", "--time-limit", "120", "--rules", str(folder)]
    )
    assert checked.exit_code == 0, checked.output


def test_only_an_endless_draft_is_stopped(page):
    endless = (
        "n[x] := x = 0;\nn[y] := n[x], y = x + 1;\n?[c, from, to] := n[x], x < 0, token[_, from, to], c = 1;"
    )
    page.paste("#text", "A kettle").draft("has_kettle").draft("has_loop", datalog=endless)
    page.find("#problems", "Datalog, line 2")
    assert (page.marked("problem"), page.texts(".rule.rejected .name")) == (["y = x + 1"], ["has_loop"])
    assert page.lit()["has_kettle"] == "0.90"


def test_a_word_is_added_to_a_shipped_gate_and_one_taken_out_is_missed(page):
    page.paste("#text", "We left zorply it rained.").choose("has_causal_relation").click(
        "#files button", "Keywords"
    )
    page.click("#classes summary", "causal_connective").find("#classes details[open]", "because")
    assert "[causal_connective]\nadd = [" in page.find("#editor").get_attribute("placeholder")
    page.click("#classes details[open] button", "Add a word").press("zorply").settled()
    assert page.value("#editor") == '[causal_connective]\nadd = ["zorply"]\n'
    assert "zorply" in page.marked("evidence")[0]
    page.find("#draft-status.passed")

    page.click("#discard").draft("has_kettle").click("#files button", "Keywords")
    page.fill("#editor", page.value("#editor") + '[causal_connective]\nremove = ["because"]\n')
    page.find("#problems", "has_causal_relation reads this, and fails its example")
    assert (page.marked("problem"), page.texts("#draft-status.passed")) == (["[causal_connective]"], [])


# Keeping things in view


def test_it_works_by_keyboard_and_the_focus_stays_in_view(page):
    def tab_to(selector):
        for _ in range(16):
            if page.press(Keys.TAB).run("return document.activeElement.matches(arguments[0])", selector):
                return
        pytest.fail(f"Tab does not reach {selector}")

    page.resize(1440, 600)
    tab_to("#text")
    page.press("a", holding=CONTROL).press("Ann gave Bob 2 apples.").settled()
    tab_to(".rule")
    page.press(Keys.END, Keys.UP, Keys.UP, Keys.UP, Keys.ENTER).settled().find("#verdict", GATE)
    assert page.is_seen(":focus")
    tab_to("[role=treeitem]")
    for key in (Keys.END, Keys.HOME, Keys.DOWN, Keys.DOWN, Keys.DOWN, Keys.LEFT, Keys.END):
        assert page.press(key).is_seen(":focus > .step")
    while not page.texts("#visitor-title"):  # A library's step, whose file covers the editor's controls.
        assert page.run("return document.activeElement !== document.querySelector('#proof li')")
        page.press(Keys.UP)
    page.find("#changes button")
    tab_to("#changes button")
    page.press(Keys.ENTER).settled().find("#proof-title:focus", "Why not")
    tab_to("#editor")
    tab_to("#english")


def test_another_gate_shows_the_top_of_its_proof_and_its_words_in_a_long_text(page):
    page.resize(1440, 600)
    page.choose(GATE).fill(
        "#text", f"Ann gave Bob 2 apples.\n{'Tea is warm. ' * 60}\nWe left because it rained."
    )
    assert page.run(
        "const e = document.querySelector('#proof-card .scroll'); e.scrollTop = 60; return e.scrollTop"
    )
    for gate in ("has_causal_relation", GATE):
        assert page.choose(gate).run("return document.querySelector('#proof-card .scroll').scrollTop") == 0
        assert page.is_seen(".evidence > span")


def test_on_a_laptop_a_long_text_leaves_room_for_the_proof(browser, server):
    with browser.visiting(server.url, *LAPTOP) as page:
        page.choose(GATE).fill("#text", "Ann gave Bob 2 apples.\n" * 6).click("#tools button", "Tokens")
        page.find("#changes button")
        assert page.find("#proof-card .scroll").size["height"] >= 170


def test_plumbing_is_folded_and_a_denial_marks_its_words(page):
    datalog = "?[c, from, to] := word['tea', from, to], not word['warm', from, to], to > from, c = 0.5;"
    page.choose("is_math").paste("#text", "Some tea").fill("#editor", datalog).hover(".step", "not word[")
    assert page.marked("pointed") == ["tea"]
    assert page.texts(".step", "not word[")[0].count("tea") == 1
    steps = len(page.texts(".step"))
    assert len(page.click("#every-step").texts(".step")) > steps


def test_on_a_phone_what_a_tap_changes_comes_into_view(browser, server):
    with browser.visiting(server.url, *PHONE) as page:
        assert all(page.is_seen("#examples button", name) for name in page.texts("#examples button"))
        page.fill("#text", f"{GIFT} {'x' * 200}")
        assert page.click("#decision").is_seen("#brief")
        assert page.choose(GATE).is_seen("#brief")
        page.click(".step", "to_recipient[")
        assert page.is_seen(".excerpt mark", "gave Bob 2 apples")
        assert page.is_seen(".excerpt pre", "to_recipient[from, to] :=")
        assert page.fill("#text", f"{GIFT} Yes.").texts(".excerpt") == []
        page.run("arguments[0].parentElement.focus()", page.find(".step", "to_recipient["))
        page.press(Keys.ENTER).find(".excerpt p", "Yes.")

        page.draft("a_rule_with_quite_a_long_name_that_goes_on_and_on", "classify")
        page.run("document.getElementById('source-card').scrollIntoView()")
        buttons = page.texts("#source-card header button")
        assert [name for name in buttons if page.is_seen("#source-card header button", name)] == [
            *("Datalog", "English", "Keywords", "Cues", "Rename", "Discard", "Download")
        ]
        assert page.run("return document.documentElement.scrollWidth") <= 375

        is_dark = "return getComputedStyle(document.documentElement).backgroundColor.match(/\\d+/)[0] < 99"
        assert page.run(is_dark) != page.click("#theme").run(is_dark)
