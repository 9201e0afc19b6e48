"""The server under a bounded load, on this machine alone: `python -m tests.benchmarks.server`. Needs Linux.

Throughput is by CPU time, of the server and its workers or of the library in this process. The two take turns on the
same real texts. Waits are by the clock.
"""

import json
import os
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import ucwm
from tests.benchmarks.corpus import Corpus
from tests.server.running import as_json, descendants, serving

CLIENTS = 32
ROUNDS = 5
ROUND_TEXTS = 640
SOAK_ROUNDS = 24
BATCH_TEXTS = 80
LONG_CHARS = 200_000


def usage(server):
    """The CPU seconds and megabytes of all its processes, living or ended. A shared page counts once."""
    ticks = kilobytes = 0
    for pid in (server.process.pid, *descendants(server.process.pid)):
        ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]))
        kilobytes += int(Path(f"/proc/{pid}/smaps_rollup").read_text().partition("Pss:")[2].split()[0])
    return ticks / os.sysconf("SC_CLK_TCK"), kilobytes / 1000


def load(server, requests):
    """The body of each answer, or None if it failed. Each client sends its next request when it has an answer."""

    def client(share):
        answers = []
        with closing(HTTPConnection(urlsplit(server.url).netloc, timeout=60)) as connection:
            for path, body in share:
                connection.request(
                    "POST", path, json.dumps(body).encode(), {"Content-Type": "application/json"}
                )
                response = connection.getresponse()
                content = response.read()
                answers.append(content if response.status == 200 else None)
        return answers

    with ThreadPoolExecutor(CLIENTS) as pool:
        shares = list(pool.map(client, (requests[first::CLIENTS] for first in range(CLIENTS))))
    return [shares[index % CLIENTS][index // CLIENTS] for index in range(len(requests))]


def compare(server, name, path, bodies_of, library):
    ours = theirs = errors = requests = 0
    corpus = Corpus()
    for number in range(ROUNDS + 1):
        bodies = bodies_of(corpus.sentences(ROUND_TEXTS))
        start = time.process_time()
        expected = [library(body) for body in bodies]
        library_seconds, before = time.process_time() - start, usage(server)[0]
        answers = load(server, [(path, body) for body in bodies])
        if number:  # The first round warms both up.
            ours, theirs = ours + usage(server)[0] - before, theirs + library_seconds
        requests += len(bodies)
        errors += sum(json.loads(a or "null") != plain(e) for a, e in zip(answers, expected, strict=True))
    texts = ROUNDS * ROUND_TEXTS
    print(f"{name}: {requests:,} requests, {errors} failed or unlike the library's")
    print(
        f"  {texts / ours:,.0f} texts a CPU second, {theirs / ours:.2f} of the library's {texts / theirs:,.0f}"
    )
    return errors


def plain(result):
    return [*map(as_json, result)] if isinstance(result, list) else as_json(result)


def soak(server):
    """The same mixed load over and over, which gives no cache a reason to grow."""
    texts = Corpus().sentences(BATCH_TEXTS)
    requests = [("/v1/gates/batch", {"texts": texts}), ("/v1/explain", {"text": texts[0], "name": "is_math"})]
    routes = ("gates", "screen", "route", "extract", "redact")
    requests += [(f"/v1/{route}", {"text": text}) for text in texts for route in routes]
    errors, memory = 0, []
    for _ in range(SOAK_ROUNDS):
        errors += load(server, requests).count(None)
        memory.append(usage(server)[1])
    print(f"A mixed load: {len(requests) * SOAK_ROUNDS:,} requests, {errors} failed")
    print(f"  MB after every third round: {', '.join(f'{each:.0f}' for each in memory[2::3])}")
    return errors


def in_batches(texts):
    return [{"texts": texts[at : at + BATCH_TEXTS]} for at in range(0, len(texts), BATCH_TEXTS)]


def wait_for(server, text):
    start = time.perf_counter()
    server.post("/v1/gates", text=text)
    return (time.perf_counter() - start) * 1000


def beside_a_long_text(server, corpus):
    texts = corpus.sentences(200)
    alone, beside = [wait_for(server, text) for text in texts], []
    with ThreadPoolExecutor(1) as pool:
        long = pool.submit(wait_for, server, corpus.document(LONG_CHARS))
        while not long.done():
            beside.append(wait_for(server, texts[len(beside) % len(texts)]))
    print(f"A text of {LONG_CHARS:,} characters took {long.result():,.0f} ms. Short texts waited:")
    for name, waits in (("alone", alone), ("beside it", beside)):
        print(
            f"  {name}: median {statistics.median(waits):.1f} ms, longest {max(waits):.0f} ms, of {len(waits)}"
        )


def main():
    engine = ucwm.Engine()
    with serving() as server:
        errors = compare(
            server,
            "One text a request",
            "/v1/gates",
            lambda texts: [{"text": text} for text in texts],
            lambda body: engine.evaluate(body["text"]),
        )
        errors += compare(
            server,
            f"{BATCH_TEXTS} texts a request",
            "/v1/gates/batch",
            in_batches,
            lambda body: list(engine.evaluate_many(body["texts"])),
        )
        errors += soak(server)
        beside_a_long_text(server, Corpus())
    raise SystemExit(bool(errors))


if __name__ == "__main__":
    main()
