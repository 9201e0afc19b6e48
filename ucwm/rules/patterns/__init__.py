"""Patterns: a run of tokens written in one atom, `match['cancel ~3 plan', from, to]`.

`parser` reads the string into `pieces`, `linking` says which rows each piece reads, and `expansion` writes plain
clauses that join those rows. Nothing here matches a text: Cozo does.
"""
