"""Facts that a library or some arithmetic works out from a few tokens."""

from ucwm.text.schema import SPAN, Relation
from ucwm.text.values import amounts

RELATIONS = (Relation("value", (*SPAN, "amount"), "a number with the value {amount}", make=amounts.values),)
