"""The server under a bounded load, on this machine alone: `python -m tests.benchmarks.server`. Needs Linux.

Throughput is by CPU time, of the server's processes or of the library in this one. The two take turns on the
same real texts. Waits are by the clock.
"""

import os
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ucwm
from tests.benchmarks.corpus import Corpus
from tests.server.running import as_json, serving

CLIENTS = 8
ROUNDS = 10
SOAK_ROUNDS = 80
ROUND_TEXTS = 500
BATCH_TEXTS = 100
LONG_CHARS = 300_000


def usage(pid):
    """The CPU seconds and resident megabytes of a process and its workers."""
    seconds = megabytes = 0
    for path in Path("/proc", str(pid)).glob("task/*/children"):
        for child in path.read_text().split() if path.exists() else ():
            more = usage(child)
            seconds, megabytes = seconds + more[0], megabytes + more[1]
    fields = Path("/proc", str(pid), "stat").read_text().rpartition(")")[2].split()
    seconds += (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return seconds, megabytes + int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def compare(server, name, path, bodies_of, library):
    ours = theirs = errors = requests = 0
    corpus = Corpus()
    for number in range(ROUNDS + 1):
        bodies = bodies_of(corpus.sentences(ROUND_TEXTS))
        start = time.process_time()
        expected = [library(body) for body in bodies]
        library_seconds, before = time.process_time() - start, usage(server.process.pid)[0]
        with ThreadPoolExecutor(CLIENTS) as pool:
            responses = list(pool.map(lambda body: server.send(path, body), bodies))
        after = usage(server.process.pid)[0]
        if number:  # The first round warms both up.
            ours, theirs, requests = ours + after - before, theirs + library_seconds, requests + len(bodies)
            errors += sum(
                response.status_code != 200 or response.json() != plain(result)
                for response, result in zip(responses, expected, strict=True)
            )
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
    texts = Corpus().sentences(ROUND_TEXTS)
    requests = [("/v1/gates/batch", body) for body in in_batches(texts)]
    for text in texts[:20]:
        requests += [("/v1/gates", {"text": text}), ("/v1/screen", {"text": text})]
        requests.append(("/v1/explain", {"text": text, "gate_id": "is_math"}))
    errors, memory = 0, []
    with ThreadPoolExecutor(CLIENTS) as pool:
        for _ in range(SOAK_ROUNDS):
            errors += sum(each.status_code != 200 for each in pool.map(lambda r: server.send(*r), requests))
            memory.append(usage(server.process.pid)[1])
    print(f"A mixed load: {len(requests) * SOAK_ROUNDS:,} requests, {errors} failed")
    print(f"  MB after every tenth round: {', '.join(f'{each:.0f}' for each in memory[9::10])}")
    return errors


def in_batches(texts):
    return [{"texts": texts[at : at + BATCH_TEXTS]} for at in range(0, len(texts), BATCH_TEXTS)]


def wait_for(server, text):
    start = time.perf_counter()
    server.post("/v1/gates", text=text)
    return (time.perf_counter() - start) * 1000


def beside_a_long_text(server, corpus):
    wait_for(server, corpus.document(30_000))  # Starts a worker.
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
