"""Programs over the facts of text, linked without any pack."""

from tests.generated import KEYWORDS
from ucwm.datalog.parser import parse
from ucwm.datalog.program import Input, Program, Unit
from ucwm.diagnostics import Source
from ucwm.text.facts import FactReader
from ucwm.text.keywords import Keywords
from ucwm.text.relations import RELATIONS


def linked(tables=(), **scripts):
    """Each script under its keyword as a namespace. `tables` are as a `TableStore` takes them."""
    inputs = {name: Input(name, each.columns, keyed=each.keyed) for name, each in RELATIONS.items()}
    inputs |= {name: Input(name, tuple(columns), stored=name) for name, (columns, _) in dict(tables).items()}
    return Program(inputs).link(Unit(name, parse(Source(name, text))) for name, text in scripts.items())


def reader(selectors, keywords=KEYWORDS):
    """Makes those facts and no others, as an engine's reader does."""
    return FactReader(Keywords([], [Source("keywords.toml", keywords)], []), "en", None, selectors)
