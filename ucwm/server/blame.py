"""Which of the user's rules ended a worker. They run as one query, so afterwards each is tried alone."""

import contextlib
import signal
from collections.abc import Callable
from typing import Any, NamedTuple

from ucwm.engine import PACKS
from ucwm.errors import UcwmError, WorkerError
from ucwm.jobs.job import Item
from ucwm.rules.documents import Document
from ucwm.rules.pairs import RulePair
from ucwm.screening.matrix import Matrix, Request
from ucwm.server.service import Service
from ucwm.server.work import Rules, Work
from ucwm.workers import LimitError

_PACKS = {pack.signature.pack: pack for pack in PACKS}


class _Suspect(NamedTuple):
    pack: str
    noun: str
    name: str


def blamed(
    error: WorkerError, call: Callable[..., Any], work: Work, item: Item, seconds: float
) -> WorkerError:
    """`error`, naming the first rule that cannot answer alone in `seconds` of CPU time, or within the limits.

    `call` is a pool's, under those limits.
    """
    cause = f"the request {error}" if isinstance(error, LimitError) else str(error)
    with contextlib.suppress(UcwmError):  # Such as workers that cannot start.
        for suspect in call(_suspects, work):
            try:
                call(_try, work, item, suspect, seconds)
            except WorkerError:
                named = WorkerError(f"{cause}, in {suspect.noun} `{suspect.name}`")
                named.rule = suspect.name
                return named
    return WorkerError(cause)


def _suspects(service: Service, work: Work) -> list[_Suspect]:
    """A rule comes after those that it reads, since it is stuck if they are."""
    needs: dict[_Suspect, int] = {}
    for rules in work.rule_sets(service):
        for pair in _users_rules(rules):
            signature = _PACKS.get(pair.pack, Matrix).signature
            needed = rules.linker.program.needed_by([pair.linked()])
            needs[_Suspect(pair.pack, signature.noun, pair.name)] = len(needed.rules)
    return sorted(needs, key=lambda suspect: (suspect.pack not in _PACKS, needs[suspect], suspect))


def _users_rules(rules: Rules) -> list[RulePair]:
    read = {*map(rules.linker.rulebook.owner, rules.query.program.rules)}
    if isinstance(rules, Matrix):
        read.update(_users_rules(rules.earlier.gates))
    return [
        pair for pair in read if pair and not pair.shipped and pair.pack in (*_PACKS, Matrix.signature.pack)
    ]


def _try(service: Service, work: Work, item: Item, suspect: _Suspect, seconds: float) -> None:
    documents = work.documents(service, item)
    if suspect.pack in _PACKS:
        rules: Rules = service.runtime.rules(_PACKS[suspect.pack], [suspect.name])
        turns = [text for each in documents if isinstance(each, Request) for *_, text in each.turns]
        documents += map(Document, turns)
    else:
        rules = next(each for each in work.rule_sets(service) if isinstance(each, Matrix)).only(suspect.name)
    _end_process_after(seconds)
    try:
        rules.run_many(documents)
    finally:
        _end_process_after(0)


def _end_process_after(cpu_seconds: float) -> None:
    """0 is never. By the clock, a busy machine would put the blame on a sound rule."""
    if hasattr(signal, "setitimer"):  # Not on Windows.
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
