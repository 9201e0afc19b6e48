"""The package as users get it: installed elsewhere, and run away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

pytestmark = pytest.mark.slow


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """A copy of what the package is built from."""
    copy = tmp_path / "source"
    for folder in ("ucwm", "pytest_ucwm", "languages", "rules_cozo", "translations"):
        shutil.copytree(ROOT / folder, copy / folder)
    for file in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / file, copy)
    return copy


def wheel(source):
    run(sys.executable, "-m", "build", "--wheel", "--outdir", source.parent / "dist", cwd=source)
    return next((source.parent / "dist").glob("*.whl"))


def git_url(source):
    run("git", "init", cwd=source)
    run("git", "add", ".", cwd=source)
    run(
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "commit",
        "-m",
        "All",
        cwd=source,
    )
    return f"git+{source.as_uri()}"


@pytest.fixture
def files(request, write):
    try:
        return sorted((request.getfixturevalue("shared_data") / "gates").glob("is_*.jsonl"))
    except pytest.skip.Exception:
        return [write({"own.jsonl": '{"text": "What is 2 + 2?"}\n{"text": "Hello"}\n'}) / "own.jsonl"]


@pytest.mark.parametrize("package", [wheel, git_url])
def test_the_installed_command_runs_over_a_corpus(package, source, files, tmp_path):
    home = tmp_path / "venv"
    venv.create(home)
    install = [sys.executable, "-m", "pip", "--python", home / "bin/python", "install", "--no-compile"]
    run(*install, package(source), cwd=tmp_path)
    shutil.rmtree(source)

    output = run(home / "bin/ucwm", "batch", *files, "--workers", "2", cwd=tmp_path)
    rows = [json.loads(line) for line in output.splitlines()]
    texts = [json.loads(line)["text"] for file in files for line in file.read_bytes().splitlines()]
    assert [row["text"] for row in rows] == texts
    assert {len(row["gates"]) for row in rows} == {17}
    assert {row["gates"]["is_math"]["activated"] for row in rows} == {True, False}
    # The wheel carries the named folders, and the core install has all that the extractors need.
    text = "Call +1 415 555 2671 about card 4111 1111 1111 1111 tomorrow"
    found = run(
        home / "bin/ucwm", "extract", "--rules", "@tasks", "--now", "2031-05-03", "--json", text, cwd=tmp_path
    )
    assert {"phone", "card", "date"} <= {each["kind"] for each in json.loads(found)}
