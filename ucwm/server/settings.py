"""What `ucwm serve` can be told, besides which rules to load. It imports nothing of the `server` extra."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Capacity:
    workers: int = 1
    seconds: float = 10.0
    megabytes: int = 2048
    """With `seconds`, the limits of a short request."""
    queue: int = 256


@dataclass(frozen=True)
class Routing:
    """As for a `Router`."""

    enable: list[str] | None = None
    disable: list[str] | None = None
    report_only: list[str] | None = None


LOG_LEVELS = ("errors", "requests", "texts")
FINGERPRINT_HEADER = "Ucwm-Fingerprint"
TOKEN_VARIABLE = "UCWM_TOKEN"
