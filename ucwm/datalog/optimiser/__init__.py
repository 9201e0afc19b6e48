"""Passes that give Cozo less to do. Each states its precondition, and none may change an answer.

Where the rules as written give rows in plain Cozo, the passes give the same rows. Where they raise, the passes
may leave out the clause or the row that raises. `Query` applies the passes in this order:

    selecting, precomputing, trimming, inlining, renaming, slicing, batching, channels,
    pruning, pushdown, documents, forms, carriers, strata, plan

`staging` then runs the script of a very long text in parts.
"""
