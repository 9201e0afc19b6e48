"""A pattern matches just what the naive matcher finds, however it is run."""

import random
from collections import Counter

import pytest

from tests.datalog import programs
from tests.datalog.differences import Judge
from tests.datalog.support import linked, reader
from tests.patterns import naive
from ucwm.datalog.query import Query


def check(seed, tally):
    rng = random.Random(seed)
    piece, words = naive.pattern(rng), rng.sample(programs.WORDS, rng.choice([3, 6, 13]))
    texts = [" ".join(rng.choices([*words, "fig", "red"], k=size)) for size in (12, 0, 24)]
    row = ", ".join(f"c{i}" for i in range(piece.width + 2))
    script = f"every[{row}] := match['{piece.text}', {row}]; best[{row}] := longest['{piece.text}', {row}];"
    program, outputs = linked(p=script), ["p.every", "p.best"]
    query, plain = Query(program, outputs), Query(program, outputs, optimise=False)
    facts = reader(query.selectors)
    batch = query.run(facts.read_batch(texts))
    for index, text in enumerate(texts):
        every = naive.matches(piece, Judge(text).facts)
        expected = [every, naive.longest(every)]
        in_batch = [[each[1:] for each in rows if each[0] == index] for rows in batch]
        for found in (query.run(facts.read(text)), plain.run(facts.read(text)), in_batch):
            assert [set(map(tuple, rows)) for rows in found] == expected, (seed, piece.text, text)
        tally[bool(every)] += 1


@pytest.mark.parametrize("first", [0, 60])
def test_random_patterns(first):
    tally = Counter()
    for seed in range(first, first + 60):
        check(seed, tally)
    assert tally[True] > 50
