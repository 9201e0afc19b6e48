"""Fifty reloads of a server that is answering requests: `python -m tests.benchmarks.reloads`. Needs Linux.

Any arguments are options for the server.
"""

import os
import signal
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx

from tests.benchmarks.server import usage
from tests.server.running import descendants, serving, write_gate

RELOADS = 50
CLIENTS = 2
SECONDS_BETWEEN_REQUESTS = 0.2


def asking(server, stop):
    """The status and the wait of each request."""
    answers = []
    with httpx.Client(base_url=server.url, timeout=120, trust_env=False) as client:
        while not stop.wait(SECONDS_BETWEEN_REQUESTS):
            answer = client.post("/v1/gates", json={"text": "A refund, please.", "gates": ["mine"]})
            answers.append((answer.status_code, answer.elapsed.total_seconds()))
    return answers


def report(server, number):
    time.sleep(1)  # For the old workers to end.
    pid = server.process.pid
    own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6
    files, threads = (len(os.listdir(f"/proc/{pid}/{each}")) for each in ("fd", "task"))
    processes, megabytes = 1 + len(descendants(pid)), usage(server)[1]
    print(f"{number:7} {processes:9} {threads:7} {files:5} {own:9.0f} {megabytes:9.0f}", flush=True)


def main():
    stop = threading.Event()
    with (
        tempfile.TemporaryDirectory() as folder,
        open(os.devnull, "w") as log,
        serving(*sys.argv[1:], "--rules", write_gate(Path(folder), 0.01), log=log) as server,
        ThreadPoolExecutor(CLIENTS) as clients,
    ):
        running = [clients.submit(asking, server, stop) for _ in range(CLIENTS)]
        print("reloads processes threads files server MB    all MB")
        try:
            report(server, 0)
            for number in range(1, RELOADS + 1):
                write_gate(Path(folder), (number + 1) / 100)
                server.process.send_signal(signal.SIGHUP)
                while server.metric("ucwm_reloads_total") < number:
                    time.sleep(1)
                if number % 5 == 0:
                    report(server, number)
        finally:
            stop.set()
        failed = server.metric("ucwm_reloads_total", outcome="failed")
        statuses, waits = zip(*(answer for each in running for answer in each.result()), strict=True)
    print(f"Failed reloads: {failed:.0f}. Answers by status: {dict(Counter(statuses))}")
    print(f"Waits: median {statistics.median(waits) * 1000:.0f} ms, longest {max(waits) * 1000:.0f} ms")


if __name__ == "__main__":
    main()
