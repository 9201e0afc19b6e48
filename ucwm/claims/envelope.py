"""What a command gives back: an `Envelope` or a `LedgerError`, and the JSON object that either becomes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from ucwm._version import __version__
from ucwm.errors import UcwmError

Json: TypeAlias = dict[str, Any]

_ENVELOPE_VERSION = "0.2"
_EXIT_STATUSES = {"usage": 2, "config-missing": 3, "config-invalid": 3, "db-locked": 3, "internal": 4}


def step(command: str, description: str) -> Json:
    """A hint or a remedy. `command` follows `ucwm dont`."""
    return {"command": f"ucwm dont {command}", "description": description}


@dataclass(frozen=True, slots=True)
class Envelope:
    """The result of a command that succeeded. Its parts are plain JSON values."""

    kind: str
    data: Any
    warnings: Sequence[Json] = ()
    hints: Sequence[Json] = ()
    tx: int | None = None
    """The transaction that stored the command. None for a read."""

    def to_json(self, duration_ms: int = 0) -> Json:
        return _wrap(self.kind, self.data, self.warnings, duration_ms, self.tx) | {"hints": list(self.hints)}


class LedgerError(UcwmError):
    """A command that was refused, or failed. It has stored nothing."""

    def __init__(
        self,
        code: str,
        message: str,
        *remediation: Json,
        entity_id: str | None = None,
        rule_name: str | None = None,
        unmet_clauses: Iterable[Json] = (),
        warnings: Iterable[Json] = (),
    ) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.remediation = list(remediation) or [step("--help", "See the commands and their arguments.")]
        self.entity_id = entity_id
        self.rule_name = rule_name
        self.unmet_clauses = list(unmet_clauses)
        self.warnings = list(warnings)

    def __str__(self) -> str:
        return self.message

    @property
    def exit_status(self) -> int:
        return _EXIT_STATUSES.get(self.code, 1)

    def to_json(self, duration_ms: int = 0) -> Json:
        fields = ("code", "message", "rule_name", "entity_id", "unmet_clauses", "remediation")
        return _wrap(
            "error", {name: getattr(self, name) for name in fields}, self.warnings, duration_ms, None
        )


def _wrap(kind: str, data: object, warnings: Sequence[Json], duration_ms: int, tx: int | None) -> Json:
    return {
        "envelope_version": _ENVELOPE_VERSION,
        "cli_version": __version__,
        "ok": kind != "error",
        "envelope_kind": kind,
        "data": data,
        "warnings": list(warnings),
        "meta": {"duration_ms": duration_ms, "tx": tx, "request_id": None},
    }
