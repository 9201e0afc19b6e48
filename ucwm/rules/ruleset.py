"""Some rule files with a declared head: running them, and blaming an error on its rule.

A pack subclasses `RuleSet` to say how its input becomes facts, and how rows become a result.
"""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeAlias, TypeVar

from ucwm.collector import collector_paused
from ucwm.datalog.database import Database
from ucwm.datalog.facts import Facts
from ucwm.datalog.program import Program
from ucwm.datalog.query import Query
from ucwm.datalog.syntax import Clause
from ucwm.diagnostics import Diagnostic, Place
from ucwm.errors import EvaluationError, InputError, UcwmError
from ucwm.rules.glue import Constants
from ucwm.rules.linker import Linker
from ucwm.rules.positions import Words
from ucwm.rules.signature import Column, Signature
from ucwm.text.spans import Span

Given = TypeVar("Given")
Result = TypeVar("Result")

Rows: TypeAlias = Mapping[str, list[Sequence[Any]]]
"""For one input, the rows of each of a rule set's `outputs`. They are `decode`'s to use up."""


def drained(rows: list[Sequence[Any]]) -> Iterator[Sequence[Any]]:
    """Lets go of each row in turn, so that a long text's rows and its results are never both held whole."""
    rows.reverse()
    while rows:
        yield rows.pop()


class Reading(NamedTuple, Generic[Given]):
    """The facts of some inputs. Those of more than one are a batch."""

    facts: Facts
    given: Sequence[Given]
    words: Sequence[Words]
    database: Database | None = None


class RuleSet(ABC, Generic[Given, Result]):
    """The files of one pack that `names` lists, or all of them. Safe to share between threads."""

    signature: ClassVar[Signature]
    outputs: tuple[str, ...]
    """The shared or gathered rules whose rows `decode` needs."""

    def __init__(self, linker: Linker, names: Iterable[str] | None = None) -> None:
        self.linker = linker
        self.optimise = linker.optimise
        files = linker.pairs[self.signature.pack]
        try:
            self.pairs = {name: files[name] for name in (files if names is None else names)}
        except KeyError as error:
            raise linker.unknown(error.args[0], self.signature) from None

    @abstractmethod
    def read(self, given: Sequence[Given]) -> Reading[Given]:
        """Gets several inputs only if `can_join` holds of each."""

    @abstractmethod
    def decode(self, rows: Rows, given: Given, words: Words) -> Result: ...

    def can_join(self, given: Given) -> bool:
        """Whether the input can be one of a batch."""
        return False

    def constants(self) -> Mapping[str, Constants]:
        """Tables for the shared rules."""
        return {}

    @collector_paused()
    def run(self, given: Given) -> Result:
        return self._results(self.read([given]))[0]

    def run_many(self, given: Sequence[Given]) -> list[Result | UcwmError]:
        """In one query if it can be done. An input that fails has its error in its place."""
        try:
            if len(given) == 1:
                return [self.run(given[0])]
            if given and self.query.can_batch and all(map(self.can_join, given)):
                with collector_paused():
                    return [*self._results(self.read(given))]
        except (InputError, EvaluationError) as error:
            if len(given) == 1:
                return [error]
        # One bad input fails its whole batch, so halve the batch until it stands alone.
        half = len(given) // 2
        return [*self.run_many(given[:half]), *self.run_many(given[half:])] if given else []

    def only(self, *names: str, optimise: bool | None = None) -> Self:
        """The same rule set, with fewer files or in plain Cozo."""
        other = copy.copy(self)
        for name in [
            name for name in vars(other) if isinstance(getattr(type(self), name, None), cached_property)
        ]:
            delattr(other, name)
        other.pairs = {name: self.pairs[name] for name in names}
        other.optimise = self.optimise if optimise is None else optimise
        return other

    def with_rules(self, rules: Mapping[str, list[Clause]]) -> Self:
        """The same rule set, with other clauses for some linked rules. They must read no new facts."""
        other = self.only(*self.pairs)
        other.linker = copy.copy(self.linker)
        other.linker.program = self.linker.program.with_rules(rules)
        return other

    def linked(self, shared: str) -> str:
        """The name of a shared rule in `program`, for a rule set of one group."""
        return self._linking[1][-1][shared]

    @cached_property
    def program(self) -> Program:
        return self._linking[0]

    @cached_property
    def query(self) -> Query:
        outputs = [names[output] for names in self._linking[1] for output in self.outputs]
        return Query(self.program, outputs, optimise=self.optimise)

    def checked(self, name: str, column: Column, value: Any) -> Any:
        """`value`, which the file `name` gave in `column`, if that can hold it."""
        if not column.accepts(value):
            raise self.bad_row(name, f"the {column.name} {value!r:.80} is not {column.expected}")
        return value

    def spans(self, name: str, words: Words, ranges: Iterable[Sequence[Any]]) -> tuple[Span, ...]:
        """The words that the file `name` gave as sorted ranges of positions."""
        try:
            return words.spans(ranges)
        except ValueError as error:
            raise self.bad_row(name, str(error)) from None

    def bad_row(self, name: str, problem: str) -> EvaluationError:
        return self._failure(name, Diagnostic("bad-result", problem))

    @cached_property
    def _linking(self) -> tuple[Program, list[dict[str, str]]]:
        """The program, and the names of each instance of the shared rules."""
        groups = self.linker.groups(self.signature.pack, self.pairs)
        instances = [self.linker.instance(self.signature, group, self.constants()) for group in groups]
        program = self.linker.program.link(unit for each in instances for unit in each.units)
        return program, [each.names for each in instances]

    def _results(self, reading: Reading[Given]) -> list[Result]:
        try:
            tables = self.query.run(reading.facts, reading.database)
        except EvaluationError as error:
            raise (self._blame(error, reading) if len(reading.given) == 1 else error) from None
        rows: list[dict[str, list[Sequence[Any]]]] = [
            {name: [] for name in self.outputs} for _ in reading.given
        ]
        for index, table in enumerate(tables):
            name = self.outputs[index % len(self.outputs)]
            if reading.facts.documents is None:
                rows[0][name] += table
            else:
                for document, *row in table:
                    rows[document][name].append(row)
            table.clear()
        return list(map(self.decode, rows, reading.given, reading.words))

    def _blame(self, error: EvaluationError, reading: Reading[Given]) -> EvaluationError:
        """A panic has no place, and a bad row can raise in a shared rule, so each file is run alone."""
        if len(self.pairs) == 1:
            return self._failure(next(iter(self.pairs)), error.diagnostics[0])
        for name in sorted(self.pairs, key=lambda name: self.pairs[name].shipped):
            try:
                self.only(name)._results(reading)
            except EvaluationError as narrowed:
                return narrowed
        return error

    def _failure(self, name: str, cause: Diagnostic) -> EvaluationError:
        place = (
            cause.place if cause.place and cause.place.source.text else Place(self.pairs[name].script.source)
        )
        message = f"in {self.signature.noun} `{name}`: {cause.message}"
        failure = EvaluationError([replace(cause, message=message, place=place)])
        failure.rule = name
        return failure
