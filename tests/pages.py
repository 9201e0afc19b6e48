"""Running the examples of a page of docs."""

import contextlib
import doctest
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

from tests.conftest import ROOT, written

BLOCK = re.compile(
    r'^(?P<fence>`{3,})(?P<kind>\w*)(?: title="(?P<path>[^"]+)")?\n(?P<body>.*?)^(?P=fence)$', re.M | re.S
)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_examples(text, page, examples, scratch):
    """In order, in the folder `scratch`, where `examples` is at hand by that name."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    text = re.sub(r"(?:(?<=--port )|(?<=127\.0\.0\.1:))8000", port, text)
    (scratch / "examples").symlink_to(examples)
    names = {"__name__": "__main__"}
    with contextlib.chdir(scratch), contextlib.ExitStack() as servers:
        for block in BLOCK.finditer(text):
            if block["path"]:
                written(scratch, {block["path"]: block["body"]})
            elif block["kind"] == "console":
                run_console(block["body"], servers)
            elif block["kind"] == "pycon":
                run_session(block["body"], names, page)
            elif block["kind"] == "python":
                exec(block["body"], names)


def run_console(body, servers):
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT),
    }
    for command, expected in COMMAND.findall(body):
        if command.endswith(" &"):  # A server, which lasts as long as the page.
            server = subprocess.Popen(["bash", "-c", f"exec {command[:-2]}"], env=env)
            servers.callback(server.wait)
            servers.callback(server.terminate)
            continue
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            env=env,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        status = re.search(r"# exit (\d+)$", command)
        assert done.returncode == (int(status[1]) if status else 0), f"{command}\n{done.stdout}"
        assert doctest.OutputChecker().check_output(expected, done.stdout, FLAGS), f"{command}\n{done.stdout}"


def run_session(body, names, page):
    test = doctest.DocTestParser().get_doctest(body, names, page.name, str(page), 0)
    report = []
    assert (
        not doctest.DocTestRunner(optionflags=FLAGS).run(test, out=report.append, clear_globs=False).failed
    ), "".join(report)
    names.update(test.globs)
