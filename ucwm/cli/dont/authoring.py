from ucwm.claims.authoring import ClaimPack

__all__ = ["ClaimPack"]
