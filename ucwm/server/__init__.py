"""The HTTP API and the playground, behind `ucwm serve`. Needs the `server` extra.

A request passes the `guard`, is validated as one of the `bodies`, and is answered by the `service` in one of the
`lanes`. The `playground` has routes of its own, and runs drafted rules apart from all that, in a limited worker.
"""
