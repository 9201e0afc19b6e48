"""Read-only CozoScript: parsed, checked, linked, run in Cozo and proved. Nothing here knows about text.

A `Script` is one parsed file. `Unit`s link scripts into a `Program`, each in a namespace of its own. A
`Query` runs part of a program over `Facts`, and sends Cozo only the clauses and rows that can matter. Cozo is
the only evaluator: nothing that is left out may change a result.
"""
