"""A split of labelled text that depends on nothing but each text."""

import hashlib
from typing import Literal

Split = Literal["all", "tune", "held-out"]


def is_held_out(text: str) -> bool:
    """Whether `text` is in the third that is kept for measuring, and never tuned on."""
    digest = hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()
    return int.from_bytes(digest[:8], "big") % 3 == 0


def is_in(split: Split, text: str) -> bool:
    return split == "all" or is_held_out(text) == (split == "held-out")
