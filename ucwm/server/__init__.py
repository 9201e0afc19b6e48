"""The HTTP API and the playground, behind `ucwm serve`. Needs the `server` extra.

A request is counted by the `monitor`, passes the `guard`, and is validated as one of the `bodies`. It then waits in
one of the `lanes` for its turn in a worker, where its `work` is done on the `service`. This process runs
no rule, so no rule can stop it. The `playground` has routes of its own, and its own worker for drafted rules.
The service and its workers are one of the `editions`, and `reloading` puts the next in force.
"""
