"""What belongs to one language and fits in no keyword table."""

import functools
import re

from ucwm.text.languages.english import English
from ucwm.text.languages.french import French
from ucwm.text.languages.german import German
from ucwm.text.languages.language import Language
from ucwm.text.languages.regions import Region, region_of
from ucwm.text.languages.spanish import Spanish

__all__ = ["Language", "Region", "language_of"]

_KNOWN = {"en": English, "es": Spanish, "de": German, "fr": French}
_TAG = re.compile(r"(?P<code>[a-z]{2,3})(?P<script>-(?:latn|cyrl|arab|han[st]))?(?:-(?P<region>.*))?")


@functools.cache
def language_of(tag: str) -> Language:
    """`tag` is a BCP 47 tag such as "en" or "en-GB", in any case. Any other name is a language of the user's own."""
    if not (parts := _TAG.fullmatch(tag.strip().lower().replace("_", "-"))):
        return Language(tag.lower())
    code, region = parts["code"], parts["region"]
    return _KNOWN.get(code, Language)(
        code, parts["script"] or "", None if region is None else region_of(code, region.upper())
    )
