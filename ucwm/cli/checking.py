"""`ucwm rules check`, `test` and `confirm`. Rules run in a worker, under limits."""

import sys
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click

from ucwm.authoring import bench as authoring
from ucwm.authoring.bench import RuleKey, Workbench
from ucwm.cli import options
from ucwm.cli.output import print_json
from ucwm.diagnostics import Diagnostic, Place, printable
from ucwm.errors import InputError, RuleError
from ucwm.records import atomic_output
from ucwm.rules.folders import read_layers
from ucwm.workbench import workbench
from ucwm.workers import FOR_ONE_RULE, Limits, Pool

_strict_option = click.option("--strict", is_flag=True, help="Fail on warnings too.")


@dataclass(frozen=True)
class _Choice:
    """Some rules: those named, or else those of --rules, or else the shipped ones."""

    names: Sequence[str]
    seconds: float
    megabytes: int
    loading: options.Loading

    def worker(self) -> Pool[Workbench]:
        layers = read_layers(self.loading.folders, self.loading.tables)
        return Pool(
            partial(workbench, layers, self.loading.language),
            limits=Limits(self.seconds, self.megabytes, patient=True),
        )

    def of(self, worker: Pool[Workbench]) -> dict[RuleKey, Place]:
        # A rule that does not parse has no name yet, and its syntax error is the better message.
        if not any(problem.severity == "error" for problem in worker.call(Workbench.load_problems)):
            for name in self.names:
                worker.call(Workbench.require, name)
        chosen: dict[RuleKey, Place] = worker.call(Workbench.select, self.names, not self.loading.folders)
        # A shipped folder such as @tasks that lies under the user's own is not theirs to answer for.
        own = {key: place for key, place in chosen.items() if not place.source.path.startswith("@")}
        return chosen if self.names else own or chosen


def _choice_options(command: Callable[..., None]) -> Callable[..., None]:
    shared = [
        click.argument("names", nargs=-1),
        options.time_limit_option(default=FOR_ONE_RULE.seconds, help="Seconds for each rule."),
        options.memory_limit_option(default=FOR_ONE_RULE.megabytes, help="Megabytes for the worker."),
        options.loading_options,
    ]
    return options.gathered(command, "choice", _Choice, shared)


@click.command()
@_choice_options
@_strict_option
@click.option("--fix", is_flag=True, help="First write blanks for what a translation lacks.")
@options.json_option
def check(choice: _Choice, strict: bool, fix: bool, as_json: bool) -> None:
    """Find every problem in the rules of --rules, or in the shipped rules, or in those named."""
    if fix:
        with choice.worker() as worker:
            for path in _rewrite(worker, choice.of(worker), confirm=False):
                click.echo(printable(f"wrote {path}"), err=True)
    with choice.worker() as worker:
        chosen = choice.of(worker)
        problems = authoring.check(worker, chosen)
    errors = sum(problem.severity == "error" for problem in problems)
    if as_json:
        print_json(
            {"ok": not errors, "rules": len(chosen), "problems": [each.to_json() for each in problems]}
        )
    else:
        for problem in problems:
            _show_problem(problem)
        click.echo(
            f"{_count(len(chosen), 'rule')}: {_count(errors, 'error')}, {_count(len(problems) - errors, 'warning')}"
        )
    sys.exit(1 if errors or (strict and problems) else 0)


@click.command()
@_choice_options
@_strict_option
@click.option(
    "--mutate", is_flag=True, help="Drop each condition in turn, and list those that no example needs."
)
@options.json_option
def test(choice: _Choice, strict: bool, mutate: bool, as_json: bool) -> None:
    """Run the examples in the translations, and list the clauses that none reaches."""
    with choice.worker() as worker:
        reports = list(authoring.test(worker, choice.of(worker), mutate))
    failed, unreached = sum(len(r.failures) for r in reports), sum(len(r.unreached) for r in reports)
    unneeded = sum(len(report.unneeded) for report in reports)
    if as_json:
        print_json({"ok": not failed, "rules": [report.to_json() for report in reports]})
    else:
        for report in reports:
            for problem, explanation in report.failures:
                _show_problem(problem, explanation)
            for problem in (*report.unreached, *report.unneeded):
                _show_problem(problem)
        examples = _count(sum(report.examples for report in reports), "example")
        found = f"{failed} failed, {_count(unreached, 'clause')} not reached"
        found += f", {_count(unneeded, 'condition')} not needed" * mutate
        click.echo(f"{_count(len(reports), 'rule')}, {examples}: {found}")
    sys.exit(1 if failed or (strict and (unreached or unneeded)) else 0)


@click.command()
@_choice_options
@options.json_option
def confirm(choice: _Choice, as_json: bool) -> None:
    """Record that the English is true of the Datalog. `check` then reports a change to either."""
    with choice.worker() as worker:
        chosen = choice.of(worker)
        found = [
            *worker.call(Workbench.load_problems),
            *(p for k in chosen for p in worker.call(Workbench.inspect, k)),
        ]
        if faults := [problem for problem in found if problem.severity == "error" or problem.code == "blank"]:
            raise RuleError(faults)
        written = _rewrite(worker, chosen, confirm=True)
    if as_json:
        print_json({"files": list(map(str, written))})
    else:
        click.echo(printable("\n".join(f"confirmed {path}" for path in written) or "Nothing has changed."))


def _rewrite(worker: Pool[Workbench], rules: dict[RuleKey, Place], confirm: bool) -> list[Path]:
    written = []
    for key in rules:
        pair, text = worker.call(Workbench.translation, key, confirm)
        if text == pair.english.text:
            continue
        if not Path(pair.script.source.path).is_file():
            raise InputError(
                f"`{pair.name}` is shipped with ucwm, and is not yours to write; give --rules DIR"
            )
        path = Path(pair.english.path)
        path.parent.mkdir(parents=True, exist_ok=True)
        ending = "\r\n" if path.exists() and b"\r\n" in path.read_bytes() else "\n"
        with atomic_output(path) as file:
            file.write(text.replace("\n", ending).encode())
        written.append(path)
    return written


def _show_problem(problem: Diagnostic, explanation: str = "") -> None:
    colour = "red" if problem.severity == "error" else "yellow"
    for line in str(problem).split("\n"):
        carets = line.endswith("^") and not line.strip(" |^")
        stressed = carets or line.startswith(f"{problem.severity}[")
        click.secho(
            line, fg=colour if stressed else "cyan" if line.startswith("help: ") else None, bold=stressed
        )
    click.echo(textwrap.indent(f"{explanation}\n", "  ") if explanation else "")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
