"""Thin fronts for other libraries: `litellm`, `langchain` and `mcp`. Each needs the extra of its name.

The first two redact all of a request but its `structure`, and restore `replies`.
The tools of the third do their work at a `desk`, in a worker.
"""
