"""Where "go to definition" leads: from a name to its definition, from a clause to its sentence, and back."""

from collections.abc import Iterator
from pathlib import Path

from ucwm.authoring.bench import Workbench
from ucwm.datalog.syntax import ENTRY
from ucwm.diagnostics import Place, Source
from ucwm.lsp.cursor import cursor_at
from ucwm.lsp.desk import rule_in
from ucwm.lsp.names import named
from ucwm.rules.pairs import RulePair


def targets(bench: Workbench, source: Source, at: int) -> list[Place]:
    found = rule_in(bench, Path(source.path))
    is_english = source.path.lower().endswith(".md")
    if found and is_english:
        links = _links(found.part)
        if clauses := [clause for clause, sentences in links if any(_holds(each, at) for each in sentences)]:
            return clauses
    cursor = cursor_at(source, at)
    clauses_here = found.part.script.clauses if found and not is_english else ()
    is_head = any(_holds(clause.head_place, at) for clause in clauses_here)
    if cursor and not is_head and (name := named(bench, cursor)) and name.place:
        return [name.place]
    if not found or not found.part.english.text:
        return []
    if is_english:  # The summary and the examples are about the rule as a whole.
        return found.part.clause_places(ENTRY) or [Place(found.part.script.source)]
    return [sentences[0] for clause, sentences in _links(found.part) if _holds(clause, at)][:1]


def _links(pair: RulePair) -> Iterator[tuple[Place, list[Place]]]:
    """Each clause, with the places that speak of it, the most exact first."""
    for rule in pair.script.rules:
        for clause in pair.clause_places(rule):
            said = pair.said_of(rule, clause), pair.translation.sentences.get(rule)
            yield clause, [each.place for each in said if each] or [Place(pair.english)]


def _holds(place: Place, at: int) -> bool:
    return place.start <= at <= place.end
