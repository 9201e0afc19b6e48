"""`ucwm serve` as a process of its own, on a free port of this machine."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx
from prometheus_client.parser import text_string_to_metric_families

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

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.client.get("/metrics").text)
        samples = (each for family in families for each in family.samples if each.name == name)
        return sum(each.value for each in samples if labels.items() <= each.labels.items())

    def connect(self, sent=b""):
        """A bare connection, for a client that misbehaves."""
        connection = socket.create_connection(("127.0.0.1", urlsplit(self.url).port), timeout=120)
        connection.sendall(sent)
        return connection


def raw_request(path, **body):
    content = json.dumps(body)
    headers = f"Host: localhost\r\nContent-Type: application/json\r\nContent-Length: {len(content)}"
    return f"POST {path} HTTP/1.1\r\n{headers}\r\n\r\n{content}".encode()


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def descendants(pid):
    """Needs Linux."""
    found = []
    for path in Path("/proc", str(pid)).glob("task/*/children"):
        with suppress(FileNotFoundError, ProcessLookupError):  # The thread has ended.
            found += [
                each for child in map(int, path.read_text().split()) for each in (child, *descendants(child))
            ]
    return found


def write_rules(folder, files):
    """Each rule gets the least translation that loads."""
    for name, text in files.items():
        written = {name: text}
        if name.endswith(".cozo"):
            written = {f"rules_cozo/{name}": text, f"translations/{name[:-5]}.md": f"# {Path(name).stem}\n"}
        for path, content in written.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(content)
    return folder


@contextmanager
def serving(*options, token=None, log=None):
    """`log` is a file for standard error."""
    env = os.environ | {"PYTHONPATH": str(ROOT)} | ({"UCWM_TOKEN": token} if token else {})
    headers = {"authorization": f"Bearer {token}"} if token else {}
    command = [*COMMAND, "--port", "0", "--json", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, env=env) as process:
        try:
            started = json.loads(process.stdout.readline())
            with httpx.Client(
                base_url=started["url"], headers=headers, timeout=120, trust_env=False
            ) as client:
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


def write_gate(folder, confidence):
    rule = f"?[c, from, to] := word['refund', from, to], c = {confidence};"
    return write_rules(folder, {"gates/mine.cozo": rule})
