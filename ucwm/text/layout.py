"""How a text is laid out."""

from ucwm.text.schema import Relation

RELATIONS: tuple[Relation, ...] = ()
