"""What belongs to one language and fits in no keyword table."""

import functools

from ucwm.text.languages.english import English
from ucwm.text.languages.language import Language

__all__ = ["Language", "language_of"]

_KNOWN = {"en": English}


@functools.cache
def language_of(code: str) -> Language:
    return _KNOWN.get(code, Language)(code)
