"""`ucwm serve` as a process of its own, on a free port of this machine."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "ucwm", "serve"]


class Server(NamedTuple):
    url: str
    drafts: bool
    client: httpx.Client
    process: subprocess.Popen

    def post(self, path, **body):
        """The answer to a request that must succeed."""
        response = self.send(path, body)
        assert response.status_code == 200, response.text
        return response.json()

    def send(self, path, body, **headers):
        content = json.dumps(body) if isinstance(body, dict | list) else body
        return self.client.post(path, content=content, headers={"content-type": "application/json"} | headers)


@contextmanager
def serving(*options):
    command = [*COMMAND, "--port", "0", "--json", *map(str, options)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, env=os.environ | {"PYTHONPATH": str(ROOT)}
    ) as process:
        try:
            started = json.loads(process.stdout.readline())
            with httpx.Client(base_url=started["url"], timeout=120, trust_env=False) as client:
                client.get("/health").raise_for_status()
                yield Server(**started, client=client, process=process)
        finally:
            process.send_signal(signal.SIGINT)
            try:
                process.wait(30)
            finally:
                process.kill()


def as_json(model):
    return json.loads(json.dumps(model.model_dump()))
