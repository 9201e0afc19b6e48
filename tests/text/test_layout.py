import random

import pytest

import ucwm
from tests.rules.library import covered


def laid_out(engine, kind, text):
    facts = engine.facts(text)
    tokens = [token for token, _, _ in facts["token"]]
    return ["".join(tokens[start:end]) for found, start, end in facts["layout"] if found == kind]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("kind", "text", "found"),
    [
        ("line", "a\nb\n\nc", ["a", "b", "c"]),
        ("paragraph", "\n\na\nb\n \nc\n", ["ab", "c"]),
        ("paragraph", " \n", []),
        ("fence", "a\n```py\nx\n\ny\n```\nb ```z``` c", ["```pyxy```", "```z```"]),
        ("fence", "````\n```\nx\n```\n````", ["```````x```````"]),
        ("fence", "a\n~~~\nx\n~~~\nb", ["~~~x~~~"]),
        ("fence", 'a """x""" b', ['"""x"""']),
        ("fence", "a\n```\nnever closed", ["```neverclosed"]),
        ("fence", "Title\n~~~~~\nprose", []),
        ("indented", "a\n\n    x\n\n\ty\nb", ["xy"]),
        ("indented", "    all\n    alike", []),
        ("indented", "a\n    - an item", []),
        ("indented", "```\n    x\n```", []),
        ("blockquote", "\ufeff> a\n>> b\nc\n > d", [">a>>b", ">d"]),
        ("blockquote", "3 > 2", []),
        ("tag", 'a <doc id="1"><p>x</p></DOC> b <p>y</p>', ['<docid="1"><p>x</p></DOC>', "<p>y</p>"]),
        ("tag", "<a><b></a></b>", ["<a><b></a></b>"]),
        ("tag", "if a<b and c>d, <br> or </p>", []),
        ("inline_code", "Run `ls .` or ``pwd``.", ["`ls.`", "``pwd``"]),
        ("inline_code", "don`t and won`t", []),
        (
            "url",
            "(See https://a.org/b/c.html?d=1), or WWW.e.com.",
            ["https://a.org/b/c.html?d=1", "WWW.e.com"],
        ),
        ("email", "To <jo.b+c@d.co.uk>. Not @jo.", ["jo.b+c@d.co.uk"]),
        (
            "path",
            r"/etc/hosts, ~/a, ./b.sh, C:\c\d.txt or src/ef.py.",
            ["/etc/hosts", "~/a", "./b.sh", r"C:\c\d.txt", "src/ef.py"],
        ),
        ("path", "and/or 1/2 3/5/31 km/h he/she/they a.m./p.m. https://a.org/b.html", []),
    ],
)
def test_each_kind(engine, kind, text, found, line_end):
    assert laid_out(engine, kind, text.replace("\n", line_end)) == found


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        ("Note: at 10:30 - see http://a.org. Well-known", ["Note", "at", "see", "Well"]),
        ("who won\nnobody did", ["who", "nobody"]),
        ("This line is long enough to have been wrapped by a mail\nprogram, it seems", ["This"]),
    ],
)
def test_segments(text, starts):
    assert covered("segment[from, _], to = from + 1", text) == starts


def test_a_batch_is_laid_out_as_its_texts_are():
    kinds = ("line", "paragraph", "fence", "indented", "blockquote", "tag", "inline_code", "url", "path")
    bodies = [f"layout['{kind}', from, to]" for kind in kinds] + ["segment[from, _], to = from + 1"]
    engine = ucwm.Engine(
        rules=[
            ucwm.Rule(f"?[confidence, from, to] := {body}, confidence = 0.9;", f"# kind_{index}")
            for index, body in enumerate(bodies)
        ]
    )
    gates = [f"kind_{index}" for index in range(len(bodies))]
    pieces = [
        "\n",
        "\n\n",
        "    ",
        "> ",
        "```",
        "`",
        "<a>",
        "</a>",
        "www.a.org ",
        "/a/b ",
        ": ",
        "- ",
        "word ",
        "É",
    ]
    chance = random.Random(0)
    texts = ["".join(chance.choices(pieces, k=chance.randrange(14))) for _ in range(80)]
    assert list(engine.evaluate_many(texts, gates)) == [engine.evaluate(text, gates) for text in texts]
