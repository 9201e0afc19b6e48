"""Gates over corpora: files, tables and clusters.

sources.py   files become chunks of records
job.py       a chunk becomes a piece of the output, here, in a worker or in a Ray actor
journal.py   pieces are appended in order, so that a run can be resumed
run.py       joins the three
"""
