"""Programs over the facts of text, linked without any pack."""

import functools

from tests.generated import KEYWORDS
from ucwm.datalog.parser import parse
from ucwm.datalog.program import Input, Program
from ucwm.diagnostics import Source
from ucwm.rules.folders import RuleFolder
from ucwm.rules.pairs import RulePair
from ucwm.rules.text_rules import TextRulebook
from ucwm.text.facts import FactReader
from ucwm.text.keywords import Keywords


def linked(tables=(), **scripts):
    """Each script under its keyword as a namespace. `tables` are as a `TableStore` takes them."""
    rulebook = _rulebook()
    inputs = dict(rulebook.inputs)
    inputs |= {name: Input(name, tuple(columns), stored=name) for name, (columns, _) in dict(tables).items()}
    pairs = (RulePair(n, "", n, parse(Source(n, text)), Source("", ""), False) for n, text in scripts.items())
    program = Program(inputs).link(map(rulebook.unit, pairs))
    assert not rulebook.problems
    return program


@functools.cache
def _rulebook():
    table = Source("rules_cozo/keywords/en/fruit.toml", KEYWORDS)
    return TextRulebook([RuleFolder({table.path: table}, shipped=True)], [])


def reader(selectors, keywords=KEYWORDS):
    """Makes those facts and no others, as an engine's reader does."""
    return FactReader(Keywords([], [Source("keywords.toml", keywords)], []), "en", None, selectors)
