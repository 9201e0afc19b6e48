"""The one description of what a pack does: its arguments, how it runs, its columns, and how it is scored."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import (
    Annotated,
    Any,
    ClassVar,
    Generic,
    Literal,
    NamedTuple,
    Self,
    TypeAlias,
    TypeVar,
    cast,
    get_origin,
)

from ucwm.errors import InputError, UcwmError
from ucwm.explaining.ruleset import TextRules
from ucwm.jobs.runtime import Inside, Pack, Runtime
from ucwm.rules.documents import Document
from ucwm.rules.streams import run_batch, streamed
from ucwm.rules.text_ruleset import TextRuleSet
from ucwm.text.spans import Span

Result = TypeVar("Result")

Item: TypeAlias = Mapping[str, Any]
"""A `text`, and what comes with it."""
Columns: TypeAlias = dict[str, Any]
"""By name, each one's type: `str`, `int`, `float`, `bool`, a list of one type, a dict of types, or None for any."""

SPANS = [{"start": int, "end": int, "text": str}]
OTHER = "(other)"
"""In a metric, what stands for a label that cannot be shown."""

_OF_A_DOCUMENT = ("context", "span_start", "span_end", "facts", "now", "day_first")


class Metric(NamedTuple):
    """A counter of the server's `/metrics`."""

    name: str
    meaning: str
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Job(ABC, Generic[Inside, Result]):
    """A subclass's fields are its arguments, and the first chooses the rules. The server and MCP offer those that
    are `Annotated` with a description, and show the subclass's docstring.

    A job holds no rules, so it is cheap to send to a worker, and texts with equal jobs can run as one batch.
    """

    # Its arguments

    route: ClassVar[str]
    """Its name over HTTP, as in `/v1/gates`."""
    batches: ClassVar[bool] = True
    """Whether there is `/v1/gates/batch` too."""
    tool: ClassVar[str | None] = None
    """Its name over MCP, if it is offered there."""
    text_type: ClassVar[Any] = str
    """What they take as `text`."""
    takes: ClassVar[Mapping[str, Any]] = {}
    """What may come with each text, and its type."""
    gives: ClassVar[Any]
    """The type of what `plain` gives."""

    @classmethod
    def arguments(cls) -> dict[str, tuple[Any, Any]]:
        """The type and the default of each one besides the text. `...` is no default."""
        own = {
            each.name: (each.type, ... if each.default is dataclasses.MISSING else each.default)
            for each in dataclasses.fields(cls)
            if get_origin(each.type) is Annotated
        }
        return own | {name: (kind, None) for name, kind in cls.takes.items()}

    @classmethod
    def asked(cls, arguments: Mapping[str, Any]) -> tuple[Self, dict[str, Any]]:
        """A request's job, and the rest of its arguments."""
        rest = {name: value for name, value in arguments.items() if value is not None}
        own = {each.name: rest.pop(each.name) for each in dataclasses.fields(cls) if each.name in rest}
        return cls(**own), rest

    # How it runs

    @abstractmethod
    def rule_sets(self, runtime: Inside) -> Sequence[TextRuleSet[Any]]:
        """What it runs. An unknown name raises."""

    @abstractmethod
    def document(self, runtime: Inside, item: Item) -> Document:
        """What they run on. Raises `InputError` for a bad item, and runs no rule."""

    def results(self, runtime: Inside, items: Sequence[Item]) -> list[Result | UcwmError]:
        """For each item its result, or else its error."""
        (rules,) = self.rule_sets(runtime)
        return run_batch(rules, partial(self.document, runtime), items)

    def run(self, runtime: Inside, **item: Any) -> Result:
        (result,) = self.results(runtime, [item])
        if isinstance(result, UcwmError):
            raise result
        return result

    def stream(
        self, runtime: Inside, texts: Iterable[Any], workers: int, errors: str, call: str, **shared: Any
    ) -> Iterator[Any]:
        """The results of a caller's texts, lazily. `shared` is for them all, and `call` is for messages."""
        self.rule_sets(runtime)
        return streamed(partial(self._batch, runtime, shared), texts, workers, errors, call)

    def item(self, given: Any, shared: Item) -> Item:
        """One of a caller's texts. What it brings itself comes before what is `shared`."""
        if not isinstance(given, Mapping):
            return {**shared, "text": given}
        own = (n for n in ("context", "facts", "now") if given.get(n) is not None)
        return {**shared, **{name: given[name] for name in ("text", *own) if name in given}}

    def instead(self, runtime: Inside, error: UcwmError) -> Result | None:
        """What stands for a text that failed, if anything does."""
        return None

    def _batch(self, runtime: Inside, shared: Item, texts: list[Any]) -> list[Result | UcwmError]:
        return self.results(runtime, [self.item(each, shared) for each in texts])

    # Its output

    record_fields: ClassVar[tuple[str, ...]] = ("facts",)
    """What a file's record may bring with its text."""
    reads_chats: ClassVar[bool] = False
    """Whether it takes a record's whole conversation, and not the last message alone."""

    @property
    def repeats_text(self) -> bool:
        """Whether a row of the output starts with the text."""
        return True

    def plain(self, result: Any) -> Any:
        """A result, ready for JSON."""
        return [each.model_dump() for each in result] if isinstance(result, list) else result.model_dump()

    def for_agent(self, result: Result) -> dict[str, Any]:
        """A result as an MCP tool gives it: one object, and a short one."""
        return dict(self.plain(result))

    def columns(self, runtime: Inside, flat: bool) -> Columns:
        """`flat` is for a table; otherwise a row is a JSON object."""
        raise NotImplementedError

    def rows(self, runtime: Inside, result: Result, flat: bool) -> Iterable[Sequence[Any]]:
        """Each with a value for each column."""
        raise NotImplementedError

    def options(self, runtime: Inside) -> dict[str, Any]:
        """What decides the output, besides the rules. A run is resumed only with the same, so the keys must stay."""
        names = [name for rules in self.rule_sets(runtime) for name in rules.pairs]
        _, *others = vars(self).items()
        return {"job": type(self).__name__, "names": names, **dict(others)}

    # How it is counted

    metric: ClassVar[Metric | None] = None

    def counted(self, runtime: Inside, result: Result) -> Iterable[tuple[str, ...]]:
        """The labels of each thing that `metric` counts in a result. None of them may come from the text."""
        return ()

    # How it is scored

    scored_as: ClassVar[Literal["truth", "label", "records"]]
    """What an answer is: a confidence if the rule holds, a name, or a list of records. None is no answer."""

    @classmethod
    def covering(cls, names: Sequence[str]) -> list[Self]:
        """The fewest jobs that run these rules."""
        return [cls(list(names))]  # type: ignore[call-arg]

    def answers(self, result: Result) -> Mapping[str, Any]:
        """By name, what each rule answered."""
        raise NotImplementedError

    def answered(self, runtime: Inside, items: Sequence[Item]) -> list[Mapping[str, Any] | UcwmError]:
        results = self.results(runtime, items)
        return [each if isinstance(each, UcwmError) else self.answers(each) for each in results]

    def why(self, runtime: Inside, item: Item, wanted: Any = None) -> Any:
        """For a job of one rule: why it answers as it does, and not as was `wanted`."""
        (rules,) = self.rule_sets(runtime)
        return cast(TextRules[Any], rules).explain(self.document(runtime, item))


@dataclass(frozen=True)
class TextJob(Job[Runtime, Result]):
    """One of an engine's."""

    pack: ClassVar[Pack]
    """That of its rules, if they are all of one."""

    def document(self, runtime: Runtime, item: Item) -> Document:
        if "text" not in item:
            raise InputError("a mapping in place of a text needs the key `text`")
        return runtime.document(item["text"], *map(item.get, _OF_A_DOCUMENT))


def plain_spans(spans: Iterable[Span]) -> list[dict[str, Any]]:
    """The value of a column of `SPANS`."""
    return [{"start": span.start, "end": span.end, "text": span.text} for span in spans]
