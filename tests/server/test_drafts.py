"""Drafted rules, through the playground's own routes."""

import io
import random
import re
import zipfile

import pytest

import ucwm
from tests.server.running import as_json
from ucwm.rules.folders import read_layers
from ucwm.server.playground import views
from ucwm.server.playground.bodies import PACKS, Draft, Drafted, Look, RuleName
from ucwm.server.playground.download import zipped
from ucwm.server.playground.drafting import Drafting
from ucwm.server.playground.drafts import layers_with, own_tables, scaffold
from ucwm.server.playground.english import english_html
from ucwm.server.service import Service

pytestmark = pytest.mark.slow

MATH = {"pack": "gates", "name": "is_math"}
TEA_IS_MATH = "?[confidence, from, to] := word['tea', from, to], confidence = 0.5;"


def gate(name, datalog, keywords=""):
    return {
        "pack": "gates",
        "name": name,
        "datalog": datalog,
        "translation": f"# {name}",
        "keywords": keywords,
    }


def look(server, datalog, text="tea"):
    drafts = [MATH | {"datalog": datalog, "translation": "# is_math\n"}]
    return server.post("/playground/look", text=text, selected=MATH, drafts=drafts)


def download(server, rule, drafts, folder, **more):
    response = server.send("/playground/download", {"selected": rule, "drafts": drafts, **more})
    zipfile.ZipFile(io.BytesIO(response.content)).extractall(folder)
    return sorted(path.name for path in folder.rglob("*.*"))


@pytest.mark.quick
def test_a_draft_changes_nothing_on_the_server(server, engine):
    assert look(server, TEA_IS_MATH)["signals"]["is_math"]["confidence"] == 0.5
    expected = as_json(engine.evaluate("tea"))
    assert server.post("/v1/gates", text="tea") == expected
    assert server.post("/playground/look", text="tea", selected=MATH)["signals"] == expected


@pytest.mark.quick
def test_an_error_has_its_place_in_code_points(server):
    datalog = f"# 🎉\n{TEA_IS_MATH.replace('word', 'wrod')}"
    [problem] = look(server, datalog)["problems"]
    assert (problem["file"], problem["help"]) == (
        "draft/rules_cozo/gates/is_math.cozo",
        "did you mean `word`?",
    )
    assert datalog[problem["start"] :].startswith("wrod")


def test_a_draft_that_never_ends_is_blamed_and_not_its_reader(server):
    endless = (
        "n[x] := x = 0; n[y] := n[x], y = x + 1; ?[c, from, to] := n[x], x < 0, token[_, from, to], c = 1;"
    )
    reader = "?[c, from, to] := signal['endless', c], token[_, from, to];"
    drafts = [
        MATH | {"name": n, "datalog": d, "translation": ""}
        for n, d in (("reader", reader), ("endless", endless))
    ]
    [problem] = server.post("/playground/look", text="tea", selected=MATH, drafts=drafts)["problems"]
    assert (problem["code"], problem["draft"]["name"]) == ("limit", "endless")
    assert look(server, TEA_IS_MATH)["signals"]["is_math"]["activated"]


def test_a_draft_that_does_not_parse_is_downloaded_apart(server, tmp_path):
    draft = gate("tea", "?[", "[")
    rule = {"pack": "gates", "name": "tea"}
    assert download(server, rule, [], tmp_path, unfinished=[draft]) == [
        "tea.cozo",
        "tea.md",
        "tea.toml",
        "ucwm.toml",
    ]
    assert (tmp_path / "unfinished/rules_cozo/gates/tea.cozo").read_text() == "?["
    assert "tea" not in ucwm.Engine(tmp_path).evaluate("tea")
    assert not server.send("/playground/download", {"selected": rule, "drafts": [draft]}).is_success


@pytest.mark.parametrize("seed", range(4))
def test_a_download_gives_what_the_page_does(server, tmp_path, seed):
    """In a chain of readers, any of the drafts may hold any of the keywords."""
    chance, language = random.Random(seed), [None, "es"][seed == 3]
    tables = [
        "[number_word]\nvalues = {zillion = 1000000}",
        '[ware]\nwords = ["fig"]',
        '[ware]\nadd = ["plum"]',
        "",
    ]
    chance.shuffle(tables)
    tables.sort(key=lambda table: "add" in table)  # A class is defined before it is added to.
    bodies = [
        "match['{value} @ware', from, to, n], n > 9",
        "evidence['a', from, to]",
        "evidence['b', from, to]",
    ]
    drafts = [
        gate(name, f"?[c, from, to] := {body}, c = 0.9;", table)
        for name, body, table in zip("abcd", [*bodies, "word['tea', from, to]"], tables, strict=True)
    ]
    rule, text = {"pack": "gates", "name": chance.choice("abc")}, "1 zillion fig, 20 plum, 2 fig"
    shown = server.post("/playground/look", text=text, selected=rule, drafts=drafts, language=language)
    signal = shown["signals"][rule["name"]]
    assert [span["text"] for span in signal["evidence_spans"]][-1:] == ["20 plum"]
    assert len(signal["evidence_spans"]) > 1
    download(server, rule, drafts, tmp_path, language=language)
    assert as_json(ucwm.Engine(tmp_path).evaluate(text))[rule["name"]] == signal


def test_a_route_is_downloaded_with_those_that_may_decide_before_it(server, tmp_path):
    rules = [{"pack": "screening", "name": name} for name in ("billing", "returns")]
    drafts = [server.post("/playground/scaffold", **rule) for rule in rules]
    assert {"billing.cozo", "returns.cozo"} <= {*download(server, rules[0], drafts, tmp_path)}


def faults(server, *drafts):
    problems = server.post("/playground/look", text="", selected=MATH, drafts=drafts).get("problems", [])
    return [(each["draft"]["name"], each["draft"]["file"], each["line"]) for each in problems], str(problems)


def test_drafts_that_would_be_merged_are_refused(server, own_folder):
    drafts = [gate(name, TEA_IS_MATH, '[refund]\nwords = ["fig"]') for name in "ab"]
    places, said = faults(server, *drafts)
    assert places == [("a", "keywords", 1), ("b", "keywords", 1)]
    assert "also defined by the draft `b`" in said
    with pytest.raises(ucwm.RuleError, match=r"also defined by the server's .*has_refund\.toml"):
        layers_with([Draft(**drafts[0])], Service.load(read_layers(own_folder)))
    twins = [server.post("/playground/scaffold", pack="classify", name=name) for name in ("a-b", "a_b")]
    assert "would share one table of cues" in faults(server, *twins)[1]
    assert "is here twice" in faults(server, gate("a", TEA_IS_MATH, "[x]\n[x]"))[1]


@pytest.mark.parametrize(
    ("cues", "line"),
    [
        ("", 1),
        ("label,cue\na,b\n", 1),
        ("label,word,weight,mark\na,b,,\n", 1),
        ("label,cue,weight,mark\na,b,,\n\na,c,heavy,\n", 4),
        ("label,cue,weight,mark\n,b,,\n", 2),
        ("label,cue,weight,mark\na,b,1,2\n", 2),
        ('label,cue,weight,mark\na,"b,,\na,c,,\n', 2),
    ],
)
def test_a_mistake_in_the_cues_is_marked_there(server, cues, line):
    draft = server.post("/playground/scaffold", pack="classify", name="intent")
    places, said = faults(server, draft | {"table": cues})
    assert (places, "--" in said) == ([("intent", "table", line)], False)


def test_a_language_that_cannot_be_screened_still_has_its_gates(write):
    folder = write({"rules_cozo/keywords/nl/own.toml": '[causal_connective]\nwords = ["omdat"]'})
    service = Service.load(read_layers(folder), language="nl")
    shown = views.look(
        service, Look(selected=RuleName(pack="screening", name="UG-007"), text="Ik ga omdat het kan")
    )
    assert (shown["screening"], shown["why"]) == (None, None)
    assert "cannot screen" in shown["screening_refusal"]
    assert shown["signals"]["has_causal_relation"]["activated"]


def test_each_redacted_piece_has_a_reason(server):
    text = 'Mail ana@example.org, or {"password": "hunter two"}'
    shown = server.post("/playground/look", text=text, selected=MATH, redacts=True)["redaction"]
    assert shown["text"] == server.post("/v1/redact", text=text, numbered=True)["text"]
    assert [each["kind"] for each in shown["pieces"]] == ["email", "secret"]
    assert all(each["reason"].endswith(".") for each in shown["pieces"])


def test_a_download_has_what_its_rule_reads_and_nothing_else(write, tmp_path_factory):
    own = write(
        {
            "ucwm.toml": 'uses = ["@tasks"]',
            "rules_cozo/lib/shop.cozo": "ware[from, to] := mention['ware', code, from, to], stock[code];",
            "translations/lib/shop.md": "# shop",
            "rules_cozo/keywords/en/wares.toml": '[ware]\ntable = "wares"\ncolumn = "name"\nkey = "code"',
            "rules_cozo/keywords/en/other.toml": '[other]\nwords = ["fig"]',
            "rules_cozo/tables/wares.csv": "code:text,name\n007,kettle\n",
            "rules_cozo/tables/stock.csv": "code:text\n007\n",
            "rules_cozo/tables/unread.csv": "code\n1\n",
        }
    )
    service, rule = Service.load(read_layers(own)), RuleName(pack="gates", name="sells")
    task = service.layers[1].under("rules_cozo/gates", ".cozo").popitem()[0]
    datalog = f"?[c, from, to] := ware[from, to], not signal['{task}', 1], c = 0.9;"
    body = Drafted(selected=rule, drafts=[Draft(**dict(rule), datalog=datalog, translation="# sells")])
    folder = tmp_path_factory.mktemp("download")
    zipfile.ZipFile(io.BytesIO(zipped(Drafting(service).folder(body)["files"]))).extractall(folder)
    assert sorted(path.name for path in folder.rglob("*.*")) == [
        *(
            "sells.cozo",
            "sells.md",
            "shop.cozo",
            "shop.md",
            "stock.csv",
            "ucwm.toml",
            "wares.csv",
            "wares.toml",
        )
    ]
    assert ucwm.Engine(folder).evaluate("A kettle", ["sells"])["sells"].activated


@pytest.mark.parametrize("pack", PACKS)
def test_a_new_rule_names_no_command_or_path(pack):
    datalog = scaffold(RuleName(pack=pack, name="billing")).datalog
    assert not re.search(r"ucwm |rules_cozo|^#\s*$", datalog, re.MULTILINE)


def test_a_draft_cannot_read_a_file(server, write):
    secret = write({"secret.csv": "swordfish\n"}) / "secret.csv"
    answer = look(server, f"s[x] <~ CsvReader(types: ['String'], url: '{secret.as_uri()}'); {TEA_IS_MATH}")
    assert list(answer) == ["problems"]
    assert "swordfish" not in str(answer)


def test_a_new_route_passes_its_checks_and_downloads_as_a_rule_folder(server, tmp_path):
    rule = {"pack": "screening", "name": "billing"}
    draft = server.post("/playground/scaffold", **rule)
    checked = server.post("/playground/check", selected=rule, drafts=[draft])
    assert (checked["problems"], checked["examples"]) == ([], 2)

    text = "Please send this billing note along."
    shown = server.post("/playground/look", text=text, selected=rule, drafts=[draft])["screening"]
    download(server, rule, [draft], tmp_path)
    assert shown == as_json(ucwm.Screener(rules=tmp_path).screen(text))
    assert shown["target"] == "billing"


@pytest.mark.parametrize("name", ["../up", "a/b", "a\n", ""])
def test_a_name_cannot_be_a_path(server, name):
    draft = {"pack": "gates", "name": name, "datalog": "", "translation": ""}
    assert server.send("/playground/download", {"selected": MATH, "drafts": [draft]}).status_code == 422


@pytest.mark.parametrize("route", ["look", "check"])
def test_drafts_are_refused_where_others_can_call(shared_server, route):
    body = {"selected": MATH, "drafts": [MATH | {"datalog": TEA_IS_MATH, "translation": ""}]}
    response = shared_server.send(f"/playground/{route}", body | ({"text": ""} if route == "look" else {}))
    assert (response.status_code, "--drafts" in response.json()["detail"]) == (403, True)


def test_a_word_can_be_taken_out_of_a_users_own_table(own_folder):
    service = Service.load(read_layers(own_folder))
    rule = RuleName(pack="gates", name="has_refund")
    datalog = (own_folder / "rules_cozo/gates/has_refund.cozo").read_text()
    keywords = own_tables(rule, service)["keywords"].replace(', "money back"', "")
    draft = Draft(**dict(rule), datalog=datalog, translation="", keywords=keywords)
    desk = Drafting(service)
    for drafts, expected in (([draft], ["refund"]), ([], ["Money back", "refund"])):
        shown = desk.look(Look(selected=rule, drafts=drafts, text="Money back or a refund"))
        assert [span["text"] for span in shown["signals"]["has_refund"]["evidence_spans"]] == expected
        assert (("keyword", "refund", 0, 2) in shown["tokens"][0]["facts"]) == (not drafts)


def test_a_translation_brings_no_markup_of_its_own():
    html = english_html('# a\n\n<img src=x> [a](/b) ![c](/d)\n\n## Fires\n\n- "\\"><script>"\n')
    assert not any(tag in html for tag in ("<img", "<a ", "<script"))
    assert '<li data-text="&quot;&gt;&lt;script&gt;"' in html


def test_a_translations_record_is_not_shown():
    assert english_html("# a\n\n<!-- confirmed: ?=12345.67890 -->\n") == "<h3>a</h3>\n"
