"""Seeded generators of texts and rules, and plain Cozo as the judge of what they mean."""

import json
import random
import re
from contextlib import closing

from pycozo.client import Client

from tests.support import rule
from ucwm.text.relations import RELATIONS

KEYWORDS = """
[fruit]
words = ["fig", "plum", "blood orange"]
[colour]
words = ["red", "blood", "deep red"]
[rare]
words = ["kumquat"]
"""
WORDS = [
    "figs",
    "plum",
    "blood",
    "orange",
    "red",
    "deep",
    "the",
    "not",
    "Ana",
    "2",
    "1,200",
    "six",
    ".",
    ",",
    "\n",
    "🦊",
]
SPANS = [
    "keyword['fruit', {0}, {1}]",
    "keyword['colour', {0}, {1}]",
    "keyword['rare', {0}, {1}]",
    "word['the', {0}, {1}]",
    "lemma['fig', {0}, {1}]",
    "token[_, {0}, {1}]",
    "number[{0}, {1}]",
    "value[{0}, {1}, _]",
    "capitalized[{0}, {1}]",
    "dictionary_word[{0}, {1}]",
    "repeated[{0}, {1}]",
    "clause[{0}, {1}]",
]


def text(rng: random.Random):
    return " ".join(rng.choices(WORDS, k=rng.choice([0, 1, 3, 6, 10, 16])))


def datalog(rng: random.Random):
    """A gate with helper rules of every kind: joins, `or`, negation, flags, aggregates, tables and recursion."""
    spans, lines = list(SPANS), []

    def span(a="from", b="to"):
        return rng.choice(spans[len(SPANS) :] * 3 + spans).format(a, b)

    def body(n):
        shapes = [
            lambda: span(),
            lambda: span(),
            lambda: f"{span('from', 'x')}, {span('x', 'to')}",
            lambda: f"{span()}, {span('_', 'from')}",
            lambda: f"{span()}, not {span()}",
            lambda: f"{span()}, not {span('to', '_')}, not {span('_', 'from')}",
            lambda: f"({span()} or {span()}), not glued[from]",
            lambda: f"{span()}, not ({span()}, first_word[from])",
            lambda: f"{span('from', 'x')}, y = x + 1, {span('y', 'to')}",
            lambda: f"{span('from', 'x')}, y in int_range(x, x + 3), {span('y', 'to')}",
            lambda: f"{span('from', 'x')}, y = from - 1, {span('y', '_')}, to = x",
            lambda: f"{span()}, {span('to + 1', '_')}",
            lambda: f"{span()}, y in [from - 2, from], z = y + 2, not {span('z', '_')}",
            lambda: f"{span('x', '_')}, y = x - 1, from = y + 1, {span()}",
            lambda: f"{span()}, {span(0, '_')}, to - from < 2",
            lambda: "value[from, to, amount], amount > 5",
            lambda: "length[to], from = 0",
            lambda: "from = 0, to = 0",
        ]
        extras = [
            (f"f{n}[flag] := {span('_', '_')}, flag = true;", rng.choice([f"f{n}[_]", f"not f{n}[true]"])),
            (
                f"c{n}[count(from)] := {span('from', '_')};",
                f"c{n}[k], k {rng.choice(['== 0', '> 1', '< 3'])}",
            ),
            (f"m{n}[min(from)] := {span()};", rng.choice([f"m{n}[from]", f"not m{n}[from]"])),
            (f"p{n}[at] := {span('_', 'at')};", rng.choice([f"p{n}[from]", f"not p{n}[from]"])),
            (
                f"b{n}[at] := {span('x', '_')}, at = x - 2;",
                f"u = from - 2, {rng.choice(['', 'not'])} b{n}[u]",
            ),
            (f"g{n}[from, count(to)] := {span()}; k{n}[from] := g{n}[from, _];", f"k{n}[from]"),
            (f"e{n}[from, max(to)] := {span()};", f"e{n}[from, to]"),
            (
                f"s{n}[id, count(at)] := {span('at', '_')}, sentence_of[at, id];",
                f"sentence_of[from, i], s{n}[i, 1]",
            ),
            (f"t{n}[name] <- [['plum'], ['red']];", f"word[w, from, _], t{n}[w]"),
            (f"r{n}[max(to)] := {span(0, 'to')}; r{n}[max(to)] := r{n}[x], {span('x')};", f"not r{n}[to]"),
        ]
        written = rng.choice(shapes)()
        if rng.random() < 0.4:
            helper, use = rng.choice(extras)
            lines.append(helper)
            written += f", {use}"
        return written

    for n in range(rng.randint(0, 4)):
        lines += [f"h{n}[from, to] := {body(f'{n}{i}')};" for i in range(rng.choice([1, 1, 2]))]
        if rng.random() < 0.2:
            lines.append(f"h{n}[from, to] := h{n}[from, x], {span('x')};")
        spans.append(f"h{n}[{{0}}, {{1}}]")
    for i in range(rng.randint(1, 4)):
        lines.append(
            f"?[confidence, from, to] := {body(f'q{i}')}, confidence = {rng.choice([0.5, 0.7, 0.9])};"
        )
    if rng.random() < 0.4:
        lines.append(f"veto[from, to] := {body('v')};")
    return "\n".join(lines)


def gates(seed, count):
    """`{name: Datalog}`, and the same as rules for an engine."""
    rng = random.Random(seed)
    scripts = {f"g{i}": datalog(rng) for i in range(count)}
    return scripts, [rule(script, name, KEYWORDS * (name == "g0")) for name, script in scripts.items()]


def literal(value):
    return json.dumps(value, ensure_ascii=False).replace('"', "'")


def plain_cozo(script, facts):
    """The rows of `script`, exactly as written, over every fact if any are given."""
    used = [name for name in RELATIONS if facts and re.search(rf"\b{name}\[", script)]
    tables = "".join(f"{name}[{', '.join(RELATIONS[name].columns)}] <- ${name};\n" for name in used)
    with closing(Client("mem", dataframe=False)) as client:
        params = json.loads(json.dumps({name: facts[name] for name in used}))
        return client.run(tables + script + "\n:disable_magic_rewrite true", params)["rows"]


def plain_rows(script, relation, width, facts):
    """The rows of one of a gate's rules."""
    columns = ", ".join(f"c{i}" for i in range(width))
    renamed = script.replace("?[", "result[")
    return plain_cozo(f"{renamed}\n?[{columns}] := {relation.replace('?', 'result')}[{columns}];", facts)
