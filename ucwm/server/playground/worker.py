"""The process in which drafts run, which is ended at a limit of time or memory."""

import contextlib
import threading
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias, TypeVar

from ucwm.authoring.bench import LIMIT_ADVICE
from ucwm.diagnostics import Diagnostic
from ucwm.errors import RuleError, WorkerError
from ucwm.server.playground.bench import Suspect
from ucwm.server.playground.bodies import Drafted, Look, Sketching
from ucwm.server.playground.drafting import Drafting
from ucwm.server.playground.drafts import DRAFTED, paths_of
from ucwm.server.playground.english import english_html
from ucwm.server.playground.wording import shown
from ucwm.server.service import Service
from ucwm.workers import FOR_ONE_RULE, Pool, Template

Given = TypeVar("Given", bound=Drafted)
Job: TypeAlias = Callable[[Drafting, Given], dict[str, Any]]

_SECONDS_FOR_EXAMPLES = 30
_SECONDS_FOR_ALL_RULES = 60


class DraftWorker:
    """One warm worker, used by one request at a time. It is replaced only after a draft passes a limit."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._template = Template(partial(Drafting, service))
        self._pool = Pool(self._template, limits=FOR_ONE_RULE)

    def warm(self) -> None:
        threading.Thread(target=self._start, daemon=True).start()

    def look(self, body: Look) -> dict[str, Any]:
        """The results, or else only `problems`."""
        return self._ask(Drafting.look, body)

    def changes(self, body: Look) -> dict[str, Any]:
        try:
            return self._run(Drafting.changes, body)
        except (RuleError, WorkerError):  # On an edited text, which is no reason to set a draft aside.
            return {"changes": []}

    def check(self, body: Drafted) -> dict[str, Any]:
        """The selected draft's problems, with the examples of other rules that it breaks, and its English."""
        report = self._ask(Drafting.check, body, _SECONDS_FOR_EXAMPLES)
        if "examples" in report:
            report["problems"] += self._ask(Drafting.harm, body, _SECONDS_FOR_ALL_RULES)["problems"]
        return report | {"html": english_html(body.draft.translation if body.draft else "")}

    def sketch(self, body: Sketching) -> dict[str, Any]:
        """A `draft` that finds the pattern, or else only `problems`."""
        return self._ask(Drafting.sketch, body, _SECONDS_FOR_EXAMPLES)

    def folder(self, body: Drafted) -> dict[str, str]:
        """Raises if the drafts do not load, as no folder would then run what the page does."""
        files: dict[str, str] = self._run(Drafting.folder, body, _SECONDS_FOR_EXAMPLES)["files"]
        return files

    def close(self) -> None:
        self._template.close()
        self._pool.close()

    def _ask(self, job: Job[Given], body: Given, seconds: float | None = None) -> dict[str, Any]:
        try:
            answer = self._run(job, body, seconds)
        except RuleError as error:
            answer = {"problems": error.diagnostics}
        except WorkerError as error:
            culprit = self._culprit(job, body, seconds)
            message = f"`{culprit.name}` {error}" if culprit else f"the draft {error}"
            answer = {
                "problems": [Diagnostic("limit", message, culprit.place if culprit else None, LIMIT_ADVICE)]
            }
        if "problems" in answer:
            tabs = {
                DRAFTED + path: {"pack": draft.pack, "name": draft.name, "file": file}
                for draft in body.drafts
                for file, path in paths_of(draft, self._service, body.language).items()
            }
            answer["problems"] = [shown(each, tabs) for each in dict.fromkeys(answer["problems"])]
        return answer

    def _run(self, job: Job[Given], body: Given, seconds: float | None = None) -> dict[str, Any]:
        self._pool.call(Drafting.load, body, seconds=_SECONDS_FOR_ALL_RULES)
        return self._pool.call(job, body, seconds=seconds)

    def _culprit(self, job: Job[Given], body: Given, seconds: float | None) -> Suspect | None:
        """The first draft that passes a limit alone. If no other does, the last need not be tried."""
        suspects = []
        with contextlib.suppress(RuleError, WorkerError):
            suspects = self._pool.call(Drafting.suspects, body, seconds=_SECONDS_FOR_ALL_RULES)
        for suspect in suspects[:-1]:
            try:
                with contextlib.suppress(RuleError):
                    self._run(job, body.model_copy(update={"drafts": suspect.drafts}), seconds)
            except WorkerError:
                return suspect
        return suspects[-1] if suspects else None

    def _start(self) -> None:
        with contextlib.suppress(WorkerError):  # The server is stopping.
            self._pool.call(id)
