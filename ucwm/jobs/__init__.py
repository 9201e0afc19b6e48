"""What each pack's job is made of. The API, batches, the server, MCP and scoring all read a pack's `Job`.

runtime.py     the loaded rules that a job runs on
job.py         what a pack says of its job
arguments.py   what may come with a text
"""
