"""Worker processes, with limits on time and memory. Ending its process is the only way to stop a Cozo query.

Each worker has a pipe of its own, so one that dies, even halfway through an answer, is seen at once and can hold up
no other. That is why this is not `concurrent.futures` or Pebble, whose workers share a pipe and its lock.
Cozo hangs in a process forked after a query, so workers are spawned, or forked from a `Template` that runs none.
"""

from ucwm.workers.pool import FOR_ONE_RULE, UNLIMITED, Limits, Pool, check_workers, holding, map_in_workers
from ucwm.workers.processes import LimitError, StoppedError, Template, Watch

__all__ = [
    "FOR_ONE_RULE",
    "UNLIMITED",
    "LimitError",
    "Limits",
    "Pool",
    "StoppedError",
    "Template",
    "Watch",
    "check_workers",
    "holding",
    "map_in_workers",
]
