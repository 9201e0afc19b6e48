"""Holds every way of running a random program against plain Cozo: `python -m tests.datalog.differences 100000`."""

import functools
import random
import re
import sys
from collections import Counter
from contextlib import nullcontext
from unittest import mock

from pycozo.client import Client, QueryException

from tests.datalog import programs
from tests.datalog.support import linked, reader
from tests.patterns import naive
from ucwm.datalog.attempts import Prober
from ucwm.datalog.on_demand import OnDemand
from ucwm.datalog.optimiser import carriers, staging, strata
from ucwm.datalog.proofs import Prover, frozen, matches
from ucwm.datalog.query import Query
from ucwm.datalog.tables import TableStore
from ucwm.errors import EvaluationError

GROUP = 4
"""How many programs share their texts, and run together."""
_AS_IF_LONG = {
    0: mock.patch.multiple(carriers, _MAX_CELLS=3),
    1: mock.patch.multiple(staging, _MAX_CELLS=0, _MAX_ROWS=8, _RUN=2),
    2: mock.patch.multiple(carriers, _APART=range(2, 99)),
    3: mock.patch.multiple(strata, MIN_CELLS=0),
}
"""Of every eight groups, four are each sent or run in one of the ways that only long texts are."""


class Difference(AssertionError):
    pass


class Judge:
    """Runs a script on one text exactly as it was written, over every fact. It shares no code with what it judges."""

    def __init__(self, text, patterns=()):
        made = _everything().read(text)
        self.facts = {name: made.rows(name) for name in programs.FACTS}
        self.facts |= {name: table for name, (_, table) in programs.TABLES.items()}
        self.patterns = dict(patterns)
        for name, each in self.patterns.items():
            rows = naive.matches(each, self.facts)
            self.facts[name] = sorted(naive.longest(rows) if name.startswith("longest") else rows)

    def solve(self, script):
        """The rows of `?`, or None if Cozo raises."""
        used = {name: self.facts[name] for name in re.findall(r"(\w+)\[", script) if name in self.facts}
        for name in used:
            columns = (
                programs.TABLES[name][0]
                if name in programs.TABLES
                else programs.FACTS.get(name, programs.SPAN)
            )
            script += f"{name}[{_row(len(columns))}] <- ${name};"
        try:
            return _cozo().run(f"{script} :disable_magic_rewrite true", used)["rows"]
        except QueryException:
            return None

    def rows(self, generated, names):
        """The rows of those rules and of the facts, or None if Cozo raises."""
        script = generated.script
        for name in names:
            row = _row(generated.widths[name])
            script += f"?[name, row] := {name}[{row}], name = '{name}', row = [{row}],;"
        if (found := self.solve(script)) is None:
            return None
        return self.facts | {name: [row for rule, row in found if rule == name] for name in names}


@functools.cache
def _cozo():
    return Client("mem", dataframe=False)


@functools.cache
def _everything():
    return reader(set(programs.FACTS))


@functools.cache
def _row(width):
    return ", ".join(f"c{i}" for i in range(width))


def check(seeds, tally):
    """Raises at the first difference. Each seed gives a group of programs."""
    for seed in seeds:
        with _AS_IF_LONG.get(seed % 8, nullcontext()):
            _check_group(seed, tally)


def _check_group(seed, tally):
    rng = random.Random(seed)
    texts = programs.texts(rng)
    patterns = programs.patterns(rng)
    judges = [Judge(text, patterns) for text in texts]
    group = {f"p{i}": programs.program(rng, judges[0]) for i in range(GROUP)}
    program = linked(programs.TABLES, **{space: each.written(patterns) for space, each in group.items()})
    reads_tables = any(a.relation in programs.TABLES for clause in program.clauses for a in clause.atoms)
    database = TableStore(programs.TABLES) if reads_tables else None
    together = {}
    for space, generated in group.items():
        tally["programs"] += 1
        outputs = [f"{space}.{name}" for name in generated.outputs]
        names = [name.partition(".")[2] for name in program.needed_by(outputs).rules]
        names = [name for name in names if name in generated.widths]
        truths = [judge.rows(generated, names) for judge in judges]
        judged = [(text, truth) for text, truth in zip(texts, truths, strict=True) if truth]
        tally["that raise on every text"] += not judged
        tally["with rows"] += any(truth[generated.outputs[0]] for _, truth in judged)
        if judged:
            case = Case(program, outputs, database, f"seed {seed}\n{generated.written(patterns)}")
            case.check_alone(judged, rng)
        if len(judged) == len(texts):
            together |= {f"{space}.{name}": [truth[name] for truth in truths] for name in generated.outputs}
    if together:
        about = f"seed {seed}\n" + "\n\n".join(each.written(patterns) for each in group.values())
        Case(program, list(together), database, about).check_together(texts, together.values(), rng)


class Case:
    def __init__(self, program, outputs, database, about):
        self._program, self._outputs, self._database, self._about = program, outputs, database, about
        self._query = Query(program, outputs)
        self._reader = reader(self._query.selectors)  # Which makes no other facts.

    def check_alone(self, judged, rng):
        texts = [text for text, _ in judged]
        expected = [[truth[name.partition(".")[2]] for name in self._outputs] for _, truth in judged]
        for text, rows in zip(texts, expected, strict=True):
            self._compare("single", text, self._query, self._reader.read(text), rows)
        self._check_batch(texts, expected)
        chosen = max(range(len(texts)), key=lambda i: (bool(expected[i][0]), rng.random()))
        text, truth = judged[chosen]
        self._check_batch([text] * 2, [expected[chosen]] * 2)  # Other texts would widen the pruner's bounds.
        rng.choice([self._check_plain, self._check_proofs, self._check_goals, self._check_attempts])(
            text, truth, rng
        )

    def check_together(self, texts, outputs, rng):
        expected = [list(each) for each in zip(*outputs, strict=True)]
        chosen = rng.randrange(len(texts))
        self._compare(
            "together", texts[chosen], self._query, self._reader.read(texts[chosen]), expected[chosen]
        )
        self._check_batch(texts, expected)

    def _check_batch(self, texts, expected):
        if self._query.can_batch:
            rows = [
                [[document, *row] for document, each in enumerate(expected) for row in each[output]]
                for output in range(len(self._outputs))
            ]
            self._compare("batched", texts, self._query, self._reader.read_batch(texts), rows)

    def _check_plain(self, text, truth, rng):
        query = Query(self._program, self._outputs, optimise=False)
        rows = [truth[name.partition(".")[2]] for name in self._outputs]
        self._compare("unoptimised", text, query, self._reader.read(text), rows)

    def _check_proofs(self, text, truth, rng):
        derivations = Prover(self._program, self._outputs).run(self._reader.read(text), self._database)
        for name in self._outputs:
            rows = set(map(frozen, truth[name.partition(".")[2]]))
            self._require(set(derivations.rows(name)) == rows, "proved", text, derivations.rows(name), rows)
            self._replay(derivations, [(name, row) for row in rows], text, truth)

    def _check_goals(self, text, truth, rng):
        name = self._outputs[0]
        rows = list(map(frozen, truth[name.partition(".")[2]]))
        goals = rng.sample(rows, min(2, len(rows)))
        false = tuple(rng.randrange(4) for _ in self._program.rules[name][0].columns)
        prover, facts = Prover(self._program, self._outputs), self._reader.read(text)
        derivations = prover.prove(name, [*goals, false], facts, self._database)
        found = set(derivations.rows(name))
        self._require({*goals} <= found <= {*rows}, "proved from goals", text, found, goals)
        self._replay(derivations, [(name, row) for row in goals], text, truth)
        on_demand = OnDemand(prover, facts, self._database)
        self._require(set(on_demand.rows(name)) == {*rows}, "on demand", text, on_demand.rows(name), rows)
        self._replay(on_demand, [(name, row) for row in goals], text, truth)

    def _check_attempts(self, text, truth, rng):
        """A clause gets as far with a glance as without, and to its end if it has an instance."""
        prover, facts = Prover(self._program, self._outputs), self._reader.read(text)
        name = self._outputs[0]
        positions = {name: range(len(each.columns)) for name, each in self._program.inputs.items()}
        prober = Prober(self._program, prover.templates[name], positions=positions)
        whole, glanced = (
            [attempt.met for attempt in prober.run(facts, self._database, glance).values()]
            for glance in (0, 3)
        )
        self._require(glanced == whole, "attempted", text, glanced, whole)
        holds = any(met == len(each.body) for met, each in zip(whole, prover.templates[name], strict=True))
        first, rows = self._program.rules[name][0], truth[name.partition(".")[2]]
        self._require(
            holds == bool(rows) or first.ungrouped or not first.body, "attempted", text, whole, rows
        )

    def _replay(self, derivations, claims, text, truth):
        """Every step of each proof must be true in plain Cozo."""
        recursive, seen = self._program.recursive(), set(claims)
        for relation, row in claims:
            support, first = derivations.support(relation, row), self._program.rules[relation][0]
            may_be_bare = (
                first.rows is not None or first.ungrouped or (first.aggregated and relation in recursive)
            )
            self._require(support or may_be_bare, "proved", text, (relation, row), "a proof")
            for instance in support or ():
                for atom in (each for each in instance.template.body if hasattr(each, "negated")):
                    pattern = instance.pattern(atom)
                    if (rows := truth.get(atom.relation.rpartition(".")[2])) is None:
                        assert self._program.rules[atom.relation][0].origin  # The linker wrote it.
                        continue
                    holds = any(matches(pattern, frozen(list(each))) for each in rows)
                    self._require(holds != atom.negated, "proved", text, (str(atom), pattern), rows)
                    claim = atom.relation, pattern
                    if not atom.negated and atom.relation in self._program.rules and claim not in seen:
                        seen.add(claim)
                        claims.append(claim)

    def _compare(self, way, text, query, facts, expected):
        try:
            found = query.run(facts, self._database)
        except EvaluationError as error:
            found = error
        self._require(repr(found) == repr(expected), way, text, found, expected)  # To `==`, 1 is 1.0.

    def _require(self, holds, way, text, found, expected):
        if not holds:
            raise Difference(
                f"{way}: {self._outputs} on {text!r}, {self._about}\nfound    {found}\nexpected {expected}"
            )


def main(count, first_seed=0):
    tally = Counter()
    for seed in range(first_seed, first_seed + count // GROUP):
        try:
            check([seed], tally)
        except (Difference, EvaluationError) as difference:
            tally["differences"] += 1
            print(f"At program {tally['programs']}, seed {seed}: {difference}\n", flush=True)
        if seed % 500 == 499:
            print(dict(tally), flush=True)
    print("Finished:", dict(tally))
    return bool(tally["differences"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
