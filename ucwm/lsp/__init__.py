"""`ucwm lsp`: a language server for rule folders.

`server` speaks the protocol, and `project` keeps one folder's diagnostics fresh. Neither loads a rule: all that may
crash or never end happens in workers, each of which has a `desk`. `names`, `links` and `fixes` answer questions there.
"""
