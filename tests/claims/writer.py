"""A process that writes to a ledger. Importing this does the slow part once, for every process forked after."""

from ucwm.claims import Ledger, catalogue
from ucwm.rules.folders import read_layers

catalogue.load(read_layers([]))


def write(folder, name, shared, rounds, start, pipe):
    """Each thing sent acknowledges a command."""
    ledger = Ledger(folder, author=f"ci:{name}")
    start.wait()
    for number in range(rounds):
        pipe.send(ledger.conclude(f"Claim {number} by {name}.", depends_on=shared).data["id"])
        pipe.send(ledger.dismiss(shared, f"https://{name}.example/{number}").data["evidence"][-1])
