"""What a caller says about a text that the text itself does not."""

from datetime import datetime
from typing import NamedTuple

from ucwm.text.languages import Region


class Setting(NamedTuple):
    now: datetime | None = None
    """What relative dates are relative to. Nothing reads the clock."""
    day_first: bool | None = None
    """Whether 03/05/2031 is in May. None if the caller has not said."""
    region: Region | None = None
    """In place of the engine's own, as an example in a translation may ask."""
