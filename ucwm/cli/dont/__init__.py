"""`ucwm dont`: the claim ledger. `front` runs one of its commands, and `printing` shows the result."""

from ucwm.cli.dont.front import Front

__all__ = ["dont"]

dont = Front()
