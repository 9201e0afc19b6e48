"""`ucwm dont`: the claim ledger. `verbs` declares the commands, `running` runs one, `printing` shows it."""

from ucwm.cli.dont.verbs import dont

__all__ = ["dont"]
