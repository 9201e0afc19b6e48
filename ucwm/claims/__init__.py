"""A ledger of claims and terms, guarded by Datalog rules.

A command checks its arguments (`arguments`), changes one entity (`transitions`), asks the rules about the
state that would result (`catalogue`), and only then stores it (`records`). Rules never see the stored
documents: they read the public `relations`, which are derived from them.
"""

from ucwm.claims.envelope import Envelope, LedgerError
from ucwm.claims.ledger import Ledger

__all__ = ["Envelope", "Ledger", "LedgerError"]
