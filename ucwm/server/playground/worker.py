"""The process in which drafts run, which is ended at a limit of time or memory."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from ucwm.diagnostics import Diagnostic
from ucwm.errors import RuleError, WorkerError
from ucwm.rules.sandbox import Sandbox
from ucwm.server.playground.bodies import Drafted
from ucwm.server.playground.desk import Desk, problems
from ucwm.server.service import Service

Given = TypeVar("Given", bound=Drafted)

_LIMIT_ADVICE = "look for a recursion that never ends, a huge range, or a join of unrelated rows"


class DraftWorker:
    """One warm worker, used by one request at a time. It is replaced only after a draft passes a limit."""

    def __init__(self, service: Service) -> None:
        self._sandbox = Sandbox(partial(Desk, service))
        self._lock = threading.Lock()
        self._closed = False

    def warm(self) -> None:
        threading.Thread(target=self._start, daemon=True).start()

    def ask(self, job: Callable[[Desk, Given], dict[str, Any]], body: Given) -> dict[str, Any]:
        """The job's answer, or else only `problems`."""
        with self._lock:
            try:
                return self._sandbox.call(job, body)
            except RuleError as error:
                return problems(error.diagnostics)
            except WorkerError as error:
                self.warm()
                return problems([Diagnostic("limit", f"the draft {error}", help=_LIMIT_ADVICE)])

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._sandbox.close()

    def _start(self) -> None:
        with self._lock:
            if not self._closed:
                self._sandbox.start()
