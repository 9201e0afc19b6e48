"""Any pack over a corpus: files, tables and clusters.

tasks.py     a pack's job, with its rules
sources.py   files become chunks of records
pipeline.py  a chunk becomes a piece of the output, here, in a worker or in a Ray actor
journal.py   pieces are appended in order, so that a run can be resumed
run.py       joins the three
frames.py    tables in memory
"""
