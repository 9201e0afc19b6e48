"""Random programs, built from the grammar and the types of the relations' columns, with no fixed shapes."""

import random
from typing import NamedTuple

from tests.patterns import naive

POSITION, TEXT, CLASS, AMOUNT, FLAG, LIST = "position", "text", "class", "amount", "flag", "list"
SPAN = (POSITION, POSITION)

FACTS = {
    **dict.fromkeys(("token", "word", "lemma"), (TEXT, *SPAN)),
    **dict.fromkeys(("number", "capitalized", "dictionary_word", "repeated", "sentence", "clause"), SPAN),
    **dict.fromkeys(("glued", "first_word", "length"), (POSITION,)),
    "keyword": (CLASS, *SPAN),
    "value": (*SPAN, AMOUNT),
    "sentence_of": SPAN,
}
TABLES = {
    "price": ((TEXT, AMOUNT), [("fig", 2), ("fig", 0.1), ("plum", 2.0), ("red", 0.7), ("the", 6), ("zz", 1)]),
    "kind": (
        (CLASS, TEXT, POSITION),
        [("fruit", "plum", 1), ("fruit", "red", 0), ("colour", "red", 2), ("rare", "red plum", 1)],
    ),
}
WORDS = ["fig", "figs", "plum", "blood orange", "red", "deep red", "the", "Ana", "2", "0.1", "6", ".", ","]

_CONSTANTS = {
    POSITION: ["0", "1", "2", "3"],
    TEXT: ["'fig'", "'plum'", "'red'", "'the'"],
    CLASS: ["'fruit'", "'colour'", "'fruit'", "'rare'"],
    AMOUNT: ["2", "2.0", "0.1", "0.7", "6", "-1"],
    FLAG: ["true", "false"],
    LIST: ["[]", "[1]"],
}
# For a variable's type: each aggregate, with the type that it gives.
_ANY_AGGREGATE = [("count", POSITION), ("count_unique", POSITION), ("collect", LIST), ("unique", LIST)]
_AGGREGATES = {
    POSITION: [("min", POSITION), ("max", POSITION)] * 4 + [("choice", POSITION), ("sum", AMOUNT)],
    AMOUNT: [("min", AMOUNT), ("max", AMOUNT), ("sum", AMOUNT), ("mean", AMOUNT)],
    TEXT: [("choice", TEXT), ("collect", LIST)],
    FLAG: [("and", FLAG), ("or", FLAG)],
}
_MAY_RECUR = (None, "min", "max")


class Generated(NamedTuple):
    script: str
    widths: dict[str, int]
    """Of each rule, in the order written."""
    outputs: list[str]

    def written(self, patterns):
        """With each atom that stands for one of `patterns` as its author would write it."""
        script = self.script
        for name, each in patterns.items():
            script = script.replace(f"{name}[", f"{name.partition('_')[0]}['{each.text}', ")
        return script


class _Column(NamedTuple):
    takes: str
    aggregate: str | None
    gives: str


class _Taste(NamedTuple):
    """What one program leans to. A fault needs several features at once, and an even mixture seldom has them."""

    inputs: list[tuple[str, tuple[str, ...]]]
    plainness: float
    """How often a clause only passes rows on."""
    aggregates: list[str] | None
    aggregating: float
    pinning: float
    """How often a clause's variables each get a condition of their own."""


def texts(rng):
    words = rng.sample(WORDS, rng.choice([4, 8, len(WORDS)]))
    return [
        " ".join(rng.choices(words, k=size)) for size in (rng.randint(4, 7), *rng.sample([0, 2, 5, 7], 2))
    ]


def patterns(rng):
    """To a program's judge, each is a relation like any other."""
    return {name: naive.pattern(rng, captures=False) for name in ("match_0", "match_1", "longest_2")}


def program(rng: random.Random, sample, tables=True):
    """Rules `h0`, `h1` and so on, each free to read the facts, the tables, earlier rules and itself.

    `sample` has the `facts` of one text and some `patterns`, and can `solve` a script on them.
    """
    inputs = rng.choices([*FACTS.items(), *((name, FACTS[name]) for name in ("keyword", "word"))], k=5)
    if rng.random() < 0.3:  # Most real rules read nothing but spans.
        inputs = rng.choices(
            [(name, types) for name, types in FACTS.items() if set(types) <= {POSITION, CLASS}], k=5
        )
    if tables and rng.random() < 0.3:
        inputs += [(name, types) for name, (types, _) in TABLES.items()] * 2
    if sample.patterns and rng.random() < 0.4:
        inputs += [(name, SPAN) for name in sample.patterns] * 2
    aggregates = rng.choice([None, ["min", "max"], ["collect", "sum", "choice"]])
    taste = _Taste(
        inputs, rng.choice([0, 0.4, 0.8]), aggregates, rng.choice([0.1, 0.3, 0.6]), rng.choice([0, 0.8])
    )
    rules, lines = {}, []
    for number in range(rng.choice([1, 2, 2, 3, 3, 4, 6])):
        name = f"h{number}"
        if rng.random() < 0.07:
            rules[name] = types = rng.choices([POSITION, TEXT, CLASS, AMOUNT], k=rng.randint(1, 2))
            rows = [
                f"[{', '.join(rng.choice(_CONSTANTS[t]) for t in types)}]" for _ in range(rng.randint(0, 4))
            ]
            lines.append(f"{name}[{', '.join('ab'[: len(types)])}] <- [{', '.join(rows)}];")
            continue
        body = _Body(rng, taste, rules)
        body.pin(sample, "".join(lines))
        columns = body.choose_columns()
        types = [column.gives for column in columns]
        lines.append(body.clause(name, columns))
        more = 0 if body.is_plain and rng.random() < 0.7 else rng.choice([0, 0, 0, 1, 1, 2])
        lines += [_Body(rng, taste, rules).clause(name, columns) for _ in range(more)]
        if rng.random() < 0.12 and all(column.aggregate in _MAY_RECUR for column in columns):
            through = name
            if rng.random() < 0.3 and not any(column.aggregate for column in columns):
                through = f"g{number}"
                lines.append(_Body(rng, taste, rules, (name, types)).clause(through, columns))
            lines.append(_Body(rng, taste, rules, (through, types)).clause(name, columns))
            rules[through] = types
        rules[name] = types
    outputs = list(dict.fromkeys([name, rng.choice([name, name, *rules])]))
    return Generated("\n".join(lines), {name: len(types) for name, types in rules.items()}, outputs)


class _Body:
    """The conditions of one clause. `recursion` is a rule that it must read."""

    def __init__(self, rng, taste, rules, recursion=None):
        self._rng, self._taste, self._rules = rng, taste, list(rules.items())
        self._types = {}
        self._computed, self._joined = set(), set()
        self._recurs = bool(recursion)
        self.is_plain = rng.random() < taste.plainness / (1 + len(rules))
        relations = [
            self._relation()
            for _ in range(1 if self.is_plain else rng.choice([1, 1, 1 if taste.pinning else 3, 2, 2]))
        ]
        if rng.random() < 0.6:
            relations.sort(key=lambda relation: relation[0] not in rules)
        if recursion:
            relations[rng.randrange(len(relations))] = recursion
        self._conditions = []
        for relation in relations:
            self._conditions.append(self._atom(*relation))
            while rng.random() < (0.1 if self.is_plain else 0.25):
                self._conditions.append(rng.choice([self._binding, self._negation] * 2 + [self._test])())
        if not self._types:
            self._conditions.append(f"{self._new(FLAG)} = true")
        if rng.random() < 0.15:
            rng.shuffle(self._conditions)

    def pin(self, sample, earlier):
        """Add facts that hold of one solution. Conditions chosen blindly are seldom both narrow and true."""
        rng = random.Random(self._rng.random())  # So the rest of the program does not depend on Cozo.
        names = [name for name, kind in self._types.items() if kind in (POSITION, TEXT)][:3]
        if self.is_plain or not names or rng.random() >= self._taste.pinning:
            return
        solutions = sample.solve(f"{earlier} ?[{', '.join(names)}] := {', '.join(self._conditions)};")
        for name, value in zip(names, rng.choice(solutions), strict=True) if solutions else ():
            true = [
                (relation, row, column)
                for relation, types in FACTS.items()
                for row in sample.facts[relation]
                for column, kind in enumerate(types)
                if kind == self._types[name] and row[column] == value
            ]
            if true and rng.random() < 0.8:
                relation, row, column = rng.choice(true)
                args = [f"'{each}'" if isinstance(each, str) else "_" for each in row]
                args[column] = name
                self._conditions.append(f"{relation}[{', '.join(args)}]")

    def choose_columns(self):
        rng, names = self._rng, list(self._types)
        size = 3 if self.is_plain else rng.choice([1, 2, 2, 3])
        self._head = rng.sample(names, min(size, len(names)))
        if rng.random() < 0.7:
            self._head.sort(key=names.index)
        chance = rng.choice([0.5, 1, 1]) * (rng.random() < self._taste.aggregating)
        columns = []
        for kind in map(self._types.get, self._head):
            possible = _AGGREGATES.get(kind, []) + _ANY_AGGREGATE
            aggregate = rng.choice(
                [a for a in possible if a[0] in (self._taste.aggregates or ())] or possible
            )
            columns.append(_Column(kind, *(aggregate if rng.random() < chance else (None, kind))))
        return columns

    def clause(self, name, columns):
        head = getattr(self, "_head", [])
        for column in columns[len(head) :]:
            # A recursion that passed on what it computes might never end.
            barred = {*head, *(self._computed if self._recurs else ())}
            if not (var := self._old(column.takes, barred)):
                var = self._new(column.takes)
                self._conditions.append(f"{var} = {self._constant(column.takes)}")
            head.append(var)
        written = [
            f"{c.aggregate}({var})" if c.aggregate else var for c, var in zip(columns, head, strict=True)
        ]
        return f"{name}[{', '.join(written)}] := {', '.join(self._conditions)};"

    def _relation(self):
        if self._rules and self._rng.random() < 0.65:
            return self._rng.choice([self._rules[-1], self._rng.choice(self._rules)])
        return self._rng.choice(self._taste.inputs)

    def _new(self, kind):
        self._types[name := f"{kind[0]}{len(self._types)}"] = kind
        return name

    def _old(self, kind, barred=()):
        if kind in (POSITION, AMOUNT) and self._rng.random() < 0.04:
            kind = AMOUNT if kind == POSITION and not self._recurs else POSITION  # Both are numbers to Cozo.
        names = [name for name, each in self._types.items() if each == kind and name not in barred]
        unjoined = [name for name in names if name not in self._joined]
        return self._rng.choice(names + unjoined * 3) if names else None

    def _constant(self, kind):
        return self._rng.choice(_CONSTANTS[kind])

    def _atom(self, relation, types, negated=False):
        rng = self._rng
        old = [self._old(kind) for kind in types]
        joined = rng.choice([i for i, var in enumerate(old) if var] or [None])
        args = []
        for index, (kind, var) in enumerate(zip(types, old, strict=True)):
            if var and rng.random() < (0.92 if index == joined else 0.35 if negated else 0.1):
                self._joined.add(var)
                args.append(
                    f"{var} {rng.choice('+-')} 1" if kind == POSITION and rng.random() < 0.08 else var
                )
            elif rng.random() < {CLASS: 0.7, TEXT: 0.4}.get(kind, 0.04) / (1 + 2 * self.is_plain):
                args.append(self._constant(kind))
            elif negated or rng.random() < 0.15 / (1 + self.is_plain):
                args.append("_")
            else:
                args.append(self._old(kind) if var and rng.random() < 0.03 else self._new(kind))
        if set(args) == {"_"} and negated:
            args[0] = self._constant(types[0])
        return f"{relation}[{', '.join(arg or '_' for arg in args)}]"

    def _negation(self):
        atoms = [self._atom(*self._relation(), negated=True) for _ in range(self._rng.choice([1] * 7 + [2]))]
        return f"not {atoms[0]}" if len(atoms) == 1 else f"(not {atoms[0]} or not {atoms[1]})"

    def _binding(self):
        rng = self._rng
        at, word, amount = (self._old(kind) or self._constant(kind) for kind in (POSITION, TEXT, AMOUNT))
        anything = rng.choice(list(_CONSTANTS))
        kind, value = rng.choice(
            [
                (POSITION, f"= {at} {rng.choice('+-')} {rng.randint(0, 2)}"),
                (POSITION, f"= {at} {rng.choice('+-')} 1"),
                (POSITION, f"in [{at}, {at} - {rng.randint(0, 2)}]"),
                (POSITION, f"in int_range({at} - {rng.randint(0, 2)}, {at} + {rng.randint(0, 2)})"),
                (POSITION, f"= {at}"),
                (AMOUNT, f"= {amount} * {rng.choice(['2', '0.5', '1.0'])}"),
                (TEXT, f"= concat({word}, ' ', {self._old(TEXT) or word})"),
                (TEXT, f"= lowercase({word})"),
                (LIST, f"= [{at}, {word}]"),
                (anything, f"= {self._constant(anything)}"),
                (anything, f"= {self._constant(anything)}"),
            ]
        )
        var = (rng.random() < 0.15 and self._old(kind)) or self._new(kind)
        self._computed.add(var)
        return f"{var} {value}"

    def _test(self):
        rng = self._rng
        var = rng.choice([*self._types] or [None])
        kind = self._types.get(var)
        if kind in (POSITION, AMOUNT):
            other = rng.choice([self._old(kind, [var]) or "1", self._constant(kind)])
            return f"{var} {rng.choice(['<', '<=', '>', '>=', '==', '!='])} {other}"
        if kind == TEXT and rng.random() < 0.3:
            return f"to_float({var}) > 1"  # Raises on most words.
        if kind == LIST:
            return f"length({var}) {rng.choice('<>')} 2"
        return f"{var} {rng.choice(['==', '!=', '!='])} {self._constant(kind)}" if var else "true"
