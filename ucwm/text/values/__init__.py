"""Facts that a library or some arithmetic works out from a few tokens."""

from ucwm.text.schema import SPAN, Relation
from ucwm.text.values.amounts import Amounts

RELATIONS = (Relation("value", (*SPAN, "amount"), "a number with the value {amount}", make=Amounts),)
