"""What a relation of facts is. A position is a token's index, and a fact covers `[from, to)`."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from ucwm.text.scan import Scan

POSITION_COLUMNS = frozenset({"from", "to", "position", "head_position"})
SPAN = ("from", "to")

# The facts that patterns read. No rule or table can have such a name.
ANY_FORM, EXACT_FORM, CLASS_KEY = "<any form>", "<exact form>", "<class key>"


class Relation(NamedTuple):
    name: str
    columns: tuple[str, ...]
    meaning: str
    keyed: bool = False
    """Whether the rows for one value of the first column can be had alone."""
    make: Callable[["Scan"], Iterable[tuple[Any, ...]]] | None = None
    """Works out the rows, if a rule asks for them. They need a position column, counted as the scan counts."""
    private: bool = False
    """Whether it is for the shipped rules alone, and so no promise."""
    classes: tuple[str, ...] = ()
    """The shipped keyword classes that `make` reads, which must be scanned even if no rule names them."""
