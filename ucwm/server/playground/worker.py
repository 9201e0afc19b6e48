"""The process in which drafts run, which is ended at a limit of time or memory."""

import contextlib
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from ucwm.diagnostics import Diagnostic
from ucwm.errors import RuleError, WorkerError
from ucwm.server.playground.bodies import Drafted
from ucwm.server.playground.desk import Desk, problems
from ucwm.server.service import Service
from ucwm.workers import FOR_ONE_RULE, Pool

Given = TypeVar("Given", bound=Drafted)

_LIMIT_ADVICE = "look for a recursion that never ends, a huge range, or a join of unrelated rows"


class DraftWorker:
    """One warm worker, used by one request at a time. It is replaced only after a draft passes a limit."""

    def __init__(self, service: Service) -> None:
        self._pool = Pool(partial(Desk, service), limits=FOR_ONE_RULE)

    def warm(self) -> None:
        threading.Thread(target=self._start, daemon=True).start()

    def ask(self, job: Callable[[Desk, Given], dict[str, Any]], body: Given) -> dict[str, Any]:
        """The job's answer, or else only `problems`."""
        try:
            return self._pool.call(job, body)
        except RuleError as error:
            return problems(error.diagnostics)
        except WorkerError as error:
            self.warm()
            return problems([Diagnostic("limit", f"the draft {error}", help=_LIMIT_ADVICE)])

    def close(self) -> None:
        self._pool.close()

    def _start(self) -> None:
        with contextlib.suppress(WorkerError):  # The server is stopping.
            self._pool.call(id)
