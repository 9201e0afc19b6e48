"""A name that has lost its quotes is a variable, and matches everything."""

from ucwm.rules.folders import Rule, read_layers
from ucwm.workbench import workbench

MISTAKEN = {
    "keyword[refund, from, to]": ["refund"],
    "keyword[refund, from, at], keyword[refund, at, to]": ["refund", "refund"],
    "lemma[give, from, to]": ["give"],
    "number[from, to], signal[is_math, _]": ["is_math"],
}
MEANT = [
    "keyword['refund', from, to]",
    "keyword[_, from, to]",
    "token[text, from, to]",
    "word[same, from, at], word[same, at, to]",
    "keyword[refund, from, to], refund != 'url'",
]


def test_it_is_marked_unless_it_is_read_or_named_for_its_column():
    bodies = {f"gate{index}": body for index, body in enumerate([*MISTAKEN, *MEANT])}
    rules = [
        Rule(f"?[c, from, to] := {body}, c = 0.9;", f"# {name}", 'refund.words = ["refund"]')
        for name, body in bodies.items()
    ]
    bench = workbench(read_layers(rules), "en", ["gates"])
    for name, body in bodies.items():
        found = [
            each.place.text for each in bench.inspect(("gates", f"gates/{name}")) if each.code == "unquoted"
        ]
        assert found == MISTAKEN.get(body, []), body
