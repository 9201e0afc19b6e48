"""What a rule reads, however indirectly: other rules, keyword classes, and users' files."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from ucwm.diagnostics import Source
from ucwm.rules.pairs import RulePair
from ucwm.rules.text_ruleset import TextLinker
from ucwm.text.keyword_files import read
from ucwm.text.relations import KEYWORD_RELATIONS


class Needs:
    """The rules need only be linked, and may be at fault."""

    def __init__(self, linker: TextLinker) -> None:
        self._program, self.rulebook = linker.program, linker.rulebook

    def rules(self, pair: RulePair) -> list[RulePair]:
        """`pair`, and the rules that it reads."""
        owners = map(self.rulebook.owner, self._program.needed_by(pair.linked_rules(self._program)).rules)
        return list(dict.fromkeys([pair, *filter(None, owners)]))

    def classes(self, pair: RulePair) -> list[str]:
        """Those that it or the rules that it reads name, and those that they include."""
        selectors = self._program.needed_by(pair.linked_rules(self._program)).selectors()
        named = (each.partition(":") for each in sorted(selectors))
        return self._included(name for relation, _, name in named if relation in KEYWORD_RELATIONS)

    def sources(self, *wanted: RulePair, also: Iterable[str] = ()) -> set[Source]:
        """The files without which those rules, or the classes `also`, would not load or would mean something else.

        Shipped tables are left out.
        """
        pairs = list(wanted)
        for each in pairs:  # A file loads whole, so it needs more than its reader does.
            pairs += [other for other in self.rules(each) if other not in pairs and not other.shipped]
        classes = [*self._included(also), *(name for each in pairs for name in self.classes(each))]
        tables: list[Source] = []
        for name in classes:
            for source in (
                s for s, defined in self.keyword_tables.items() if name in defined and s not in tables
            ):
                tables.append(source)
                classes += [
                    each for each in self._included(self.keyword_tables[source]) if each not in classes
                ]
        return {*tables, *(source for each in pairs for source in (each.script.source, each.english))}

    def tables(self, sources: Iterable[Source]) -> set[str]:
        """The users' tables of data that those files read."""
        scripts = {pair.script.source: pair for pair in self.rulebook.pairs}
        names = set()
        for source in sources:
            names |= {each.get("table") for each in self.keyword_tables.get(source, {}).values()}
            if pair := scripts.get(source):
                names |= {atom.relation for atom in self.rulebook.atoms(pair)}
        return {name for name in self.rulebook.tables if name in names}

    @cached_property
    def keyword_tables(self) -> Mapping[Source, dict[str, dict[str, Any]]]:
        """The classes that each table above the shipped ones defines or changes."""
        files = (each for layer in self.rulebook.layers[1:] for each in layer.files.items())
        return {source: dict(read(source, [])) for path, source in files if path.endswith(".toml")}

    def _included(self, names: Iterable[str]) -> list[str]:
        known = self.rulebook.keywords.classes
        found = [name for name in dict.fromkeys(names) if name in known]
        for name in found:
            found += [each for each in known[name].include if each in known and each not in found]
        return found
