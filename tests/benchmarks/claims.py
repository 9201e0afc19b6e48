"""Whether commands slow down as a ledger grows: `python -m tests.benchmarks.claims [CLAIMS]`.

`conclude`, `dismiss` and `show` run in this process, by turns on a ledger of 1,000 claims and on one of 100,000.
The exit status is 1 if any takes more than twice as long on the larger.
"""

import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from ucwm.claims import Ledger
from ucwm.claims.entities import Claim, Event, Provenance
from ucwm.claims.names import new_id
from ucwm.claims.project import Project
from ucwm.datalog.storage import Change

SMALL, LARGE, ROUNDS = 1_000, 100_000, 60
TERMS, CHAIN = 20, 10
AUTHOR, AT = "tool:benchmark", "2026-01-01T00:00:00Z"


def fill(folder, count):
    """Verified claims in chains of ten, each naming one of a few shared terms. Returns each chain's last id.

    They are stored as the verbs store them, but thousands to a transaction.
    """
    ledger = Ledger(folder, author=AUTHOR)
    ledger.init()
    for number in range(TERMS):
        ledger.define(f"ex:T{number}", "A shared term.")
    ids = []
    with Project.at(folder).open() as records:
        for start in range(0, count, 5_000):
            rows, tx = defaultdict(list), records.last_tx
            for number in range(start, min(start + 5_000, count)):
                tx += 1
                claim = Claim(
                    id=new_id("claim"),
                    statement=f"Reading {number} of ex:T{number % TERMS} is in range.",
                    status="verified",
                    depends_on=ids[-1:] if number % CHAIN else [],
                    evidence=[f"https://example.org/{number}"],
                    provenance=Provenance(author=AUTHOR),
                    created_at=AT,
                )
                event = Event(
                    entity_id=claim.id, event_kind="concluded", tx=tx, at=AT, author=AUTHOR, status="verified"
                )
                for change in records.changes(None, claim, event):
                    rows[change.table] += change.put
                ids.append(claim.id)
            records.commit([Change(table, put) for table, put in rows.items()], tx)
    return ledger, ids[CHAIN - 1 :: CHAIN]


def main(large=LARGE):
    chance = random.Random(0)
    seconds = defaultdict(list)

    def timed(size, verb, *args, **options):
        start = time.perf_counter()
        result = verb(*args, **options)
        seconds[verb.__name__, size].append(time.perf_counter() - start)
        return result.data

    with tempfile.TemporaryDirectory() as scratch:
        ledgers = {size: fill(Path(scratch, str(size)), size) for size in (SMALL, large)}
        for _ in range(ROUNDS):
            for size, (ledger, tips) in ledgers.items():
                id = timed(size, ledger.conclude, "So ex:T1 holds.", depends_on=chance.choice(tips))["id"]
                timed(size, ledger.dismiss, id, "https://example.net/check")
                assert timed(size, ledger.show, id)["status"] == "verified"
                timed(size, ledger.why, id)
    print(f"median ms  {SMALL:>8,} {large:>8,}  ratio")
    ratios = []
    for verb in ("conclude", "dismiss", "show", "why"):
        few, many = (1000 * statistics.median(seconds[verb, size]) for size in (SMALL, large))
        ratios.append(many / few)
        print(f"{verb:10} {few:8.1f} {many:8.1f} {ratios[-1]:6.2f}")
    return int(max(ratios) > 2)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
