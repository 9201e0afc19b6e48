"""`ucwm rules`: reading, writing, checking and testing rules."""

import sys
import textwrap
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click
from rich import box
from rich.table import Table

from ucwm.cli import options, rule_versions, suggest
from ucwm.cli.output import plain, print_json, show
from ucwm.diagnostics import Diagnostic, Place, did_you_mean, printable
from ucwm.errors import InputError
from ucwm.rules import authoring
from ucwm.rules.authoring import RuleKey, Workbench
from ucwm.rules.folders import DATALOG, read_layers
from ucwm.rules.rulebook import NAME, RulePair
from ucwm.workbench import PACKS, workbench
from ucwm.workers import FOR_ONE_RULE, Limits, Pool

_names_argument = click.argument("names", nargs=-1)
_strict_option = click.option("--strict", is_flag=True, help="Fail on warnings too.")
_seconds_option = click.option(
    "--time-limit",
    "seconds",
    default=FOR_ONE_RULE.seconds,
    type=click.FloatRange(0, 86_400, min_open=True),
    show_default=True,
    help="Seconds for each rule.",
)
_megabytes_option = click.option(
    "--memory-limit",
    "megabytes",
    default=FOR_ONE_RULE.megabytes,
    type=click.IntRange(256, 2**30),
    show_default=True,
    help="Megabytes for the worker.",
)


@click.group()
def rules() -> None:
    """Read, write, check and test rules."""


rules.add_command(rule_versions.freeze)
rules.add_command(rule_versions.diff)
rules.add_command(suggest.suggest)


@rules.command("list")
@click.option("--pack", type=click.Choice(list(PACKS)), help="List only this pack.")
@options.rules_option
@options.language_option
@options.json_option
def list_rules(pack: str | None, folders: tuple[Path, ...], language: str, as_json: bool) -> None:
    """List the rules in force."""
    pairs = [
        pair for pair in _loaded(folders, language).rules.values() if pair.pack in ([pack] if pack else PACKS)
    ]
    if as_json:
        print_json([_describe(pair) for pair in pairs])
        return
    table = Table(
        "name", "pack", "from", "what it does", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False
    )
    table.columns[0].no_wrap = True
    for pair in pairs:
        origin = "shipped" if pair.shipped else pair.script.source.path
        table.add_row(
            *map(plain, (pair.name, pair.pack, origin, pair.translation.summary.partition(". ")[0]))
        )
    show(table)


@rules.command("show")
@click.argument("name")
@click.option(
    "--linked", is_flag=True, help="Print one script, with all that the rule reads, for plain Cozo."
)
@click.option("--text", help="The text whose facts go into the linked script.  [default: the first example]")
@options.rules_option
@options.language_option
@options.json_option
def show_rule(
    name: str, linked: bool, text: str | None, folders: tuple[Path, ...], language: str, as_json: bool
) -> None:
    """Print a rule's English and its Datalog."""
    bench = _loaded(folders, language)
    _require(name, bench.names())
    key = max(bench.select([name], shipped=True), key=lambda each: not bench.rules[each].shipped)
    pair = bench.rules[key]
    script = {"linked": bench.packs[key[0]].script(pair, text)} if linked else {}
    if as_json:
        print_json(
            _describe(pair) | {"datalog": pair.script.source.text, "translation": pair.english.text} | script
        )
    elif linked:
        click.echo(printable(script["linked"]), nl=False)
    else:
        for source in (pair.english, pair.script.source):
            show(plain(f"==> {source.path} <==", "bold"))
            click.echo(printable(source.text))


@rules.command()
@click.argument("name")
@click.option("--pack", default="gates", type=click.Choice(list(PACKS)), show_default=True)
@click.option(
    "--rules",
    "folder",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The rule folder to write in. It is made if need be.",
)
@options.json_option
def new(name: str, pack: str, folder: Path, as_json: bool) -> None:
    """Write a rule and its translation that work, ready to edit."""
    if not NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot be a rule's name: start with a letter, and use letters, digits, _ and -"
        )
    if pack != "lib" and name in read_layers([])[0].under(f"{DATALOG}/{pack}", ".cozo"):
        raise InputError(
            f"`{name}` is a shipped rule; to replace it, copy it and add the line `# @replaces {name}`"
        )
    files = {folder / path: text for path, text in PACKS[pack].scaffold(name, pack).items()}
    if taken := [path for path in files if path.exists()]:
        raise InputError(f"{taken[0]} already exists, so nothing was written")
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    if as_json:
        print_json({"files": [str(path) for path in files]})
    else:
        click.echo(printable("\n".join(f"wrote {path}" for path in files)))


@rules.command()
@_names_argument
@_strict_option
@_seconds_option
@_megabytes_option
@options.rules_option
@options.language_option
@options.json_option
def check(
    names: tuple[str, ...],
    strict: bool,
    seconds: float,
    megabytes: int,
    folders: tuple[Path, ...],
    language: str,
    as_json: bool,
) -> None:
    """Find every problem in the rules of --rules, or in the shipped rules, or in those named."""
    with _worker(folders, language, seconds, megabytes) as worker:
        chosen = _choose(worker, names, folders)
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


@rules.command()
@_names_argument
@_strict_option
@_seconds_option
@_megabytes_option
@options.rules_option
@options.language_option
@options.json_option
def test(
    names: tuple[str, ...],
    strict: bool,
    seconds: float,
    megabytes: int,
    folders: tuple[Path, ...],
    language: str,
    as_json: bool,
) -> None:
    """Run the examples in the translations, and list the clauses that none reaches."""
    with _worker(folders, language, seconds, megabytes) as worker:
        reports = list(authoring.test(worker, _choose(worker, names, folders)))
    failed, unreached = sum(len(r.failures) for r in reports), sum(len(r.unreached) for r in reports)
    if as_json:
        print_json({"ok": not failed, "rules": [report.to_json() for report in reports]})
    else:
        for report in reports:
            for problem, explanation in [*report.failures, *((each, "") for each in report.unreached)]:
                _show_problem(problem, explanation)
        examples = _count(sum(report.examples for report in reports), "example")
        click.echo(
            f"{_count(len(reports), 'rule')}, {examples}: {failed} failed, {_count(unreached, 'clause')} not reached"
        )
    sys.exit(1 if failed or (strict and unreached) else 0)


def _loaded(folders: Sequence[Path], language: str) -> Workbench:
    bench = workbench(read_layers(folders), language)
    bench.verify()
    return bench


def _worker(folders: Sequence[Path], language: str, seconds: float, megabytes: int) -> Pool[Workbench]:
    return Pool(partial(workbench, read_layers(folders), language), limits=Limits(seconds, megabytes))


def _choose(worker: Pool[Workbench], names: Sequence[str], folders: Sequence[Path]) -> dict[RuleKey, Place]:
    # A rule that does not parse has no name yet, and its syntax error is the better message.
    if not any(problem.severity == "error" for problem in worker.call(Workbench.load_problems)):
        for name in names:
            _require(name, worker.call(Workbench.names))
    return worker.call(Workbench.select, names, not folders)


def _require(name: str, known: Sequence[str]) -> None:
    if name not in known:
        raise InputError(f"unknown rule {name!r}; {did_you_mean(name, known, 0)}")


def _describe(pair: RulePair) -> dict[str, object]:
    return {
        "name": pair.name,
        "pack": pair.pack,
        "shipped": pair.shipped,
        "file": pair.script.source.path,
        "summary": pair.translation.summary,
    }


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
