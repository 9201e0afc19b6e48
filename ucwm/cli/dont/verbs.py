from ucwm.claims.commands import verbs

__all__ = ["verbs"]
