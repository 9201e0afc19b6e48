"""Running a rule set over any number of texts: lazily, in order, in batches, and perhaps in other processes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from ucwm.errors import InputError, UcwmError
from ucwm.rules.ruleset import Given, RuleSet

Result = TypeVar("Result")

_BATCH_TEXTS = 256
_BATCH_CHARS = 30_000


def streamed(
    job: Callable[[list[Any]], Sequence[Result | UcwmError]],
    items: Iterable[Any],
    workers: int,
    errors: str,
    call: str,
) -> Iterator[Any]:
    """What `job` makes of each item. `call` is the public method's name, for messages."""
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        raise InputError(
            f"{call} takes an iterable of texts; for one text, call {call.removesuffix('_many')}"
        )
    if errors not in ("raise", "return"):
        raise InputError(f"errors must be 'raise' or 'return', not {errors!r}")
    from ucwm.workers import check_workers, map_in_workers  # Slow to import, for one text.

    check_workers(workers)
    results = (result for batch in map_in_workers(job, batches(items), workers) for result in batch)
    return results if errors == "return" else _raising(results, call)


def run_batch(
    rules: RuleSet[Given, Result], check: Callable[[Any], Given], items: Sequence[Any]
) -> list[Result | UcwmError]:
    """`rules.run(check(item))` for each item, or else its error."""
    given, failures = [], {}
    for index, item in enumerate(items):
        try:
            given.append(check(item))
        except InputError as error:
            failures[index] = error
    results = iter(rules.run_many(given))
    return [failures.get(index) or next(results) for index in range(len(items))]


def batches(items: Iterable[Any]) -> Iterator[list[Any]]:
    batch: list[Any] = []
    size = 0
    try:
        for item in items:
            batch.append(item)
            text = item.get("text") if isinstance(item, dict) else item
            size += len(text) if isinstance(text, str) else 0
            if len(batch) >= _BATCH_TEXTS or size >= _BATCH_CHARS:
                yield batch
                batch, size = [], 0
    except Exception:
        if batch:  # The texts that were read before the source failed still get their results.
            yield batch
        raise
    if batch:
        yield batch


def _raising(results: Iterable[Result | UcwmError], call: str) -> Iterator[Result]:
    for index, result in enumerate(results):
        if isinstance(result, UcwmError):
            result.add_note(f"This is text {index} of {call}, counting from 0.")
            raise result
        yield result
