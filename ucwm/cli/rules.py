"""`ucwm rules`: listing, showing and starting rules."""

from collections.abc import Sequence
from pathlib import Path

import click

from ucwm.authoring.bench import Workbench
from ucwm.authoring.scaffolding import Sketch, in_language
from ucwm.authoring.sketching import sketch_of
from ucwm.cli import checking, options, rule_versions, suggest
from ucwm.cli.output import plain, print_json, ruled_table, show
from ucwm.diagnostics import printable
from ucwm.engine import SIGNATURES
from ucwm.errors import InputError
from ucwm.rules.folders import DATALOG, RuleFolder, language_for, read_layers
from ucwm.rules.homes import is_rule_folder
from ucwm.rules.pairs import NAME, RulePair
from ucwm.rules.pending import write_together
from ucwm.text.languages import language_of
from ucwm.workbench import PACKS, workbench


@click.group()
def rules() -> None:
    """Read, write, check and test rules."""


rules.add_command(checking.check)
rules.add_command(checking.test)
rules.add_command(checking.confirm)
rules.add_command(rule_versions.freeze)
rules.add_command(rule_versions.diff)
rules.add_command(suggest.suggest)


@rules.command("list")
@click.option("--pack", type=click.Choice(list(PACKS)), help="List only this pack.")
@options.rules_option
@options.language_option
@options.json_option
def list_rules(pack: str | None, folders: tuple[Path, ...], language: str | None, as_json: bool) -> None:
    """List the rules, and say which are not in force, for want of words in the language."""
    bench = _loaded(folders, language)
    dormant = bench.dormant()
    pairs = [pair for pair in (*bench.rules.values(), *dormant) if pair.pack in ([pack] if pack else PACKS)]
    if as_json:
        print_json([_describe(pair) | {"in_force": pair not in dormant} for pair in pairs])
        return
    table = ruled_table("name", "pack", "from", "what it does")
    table.columns[0].no_wrap = True
    for pair in pairs:
        origin = "shipped" if pair.shipped else pair.script.source.path
        summary = pair.translation.summary.partition(". ")[0]
        does = "Not in force: it has no words in this language" if pair in dormant else summary
        table.add_row(*map(plain, (pair.name, pair.pack, origin, does)))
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
    name: str, linked: bool, text: str | None, folders: tuple[Path, ...], language: str | None, as_json: bool
) -> None:
    """Print a rule's English and its Datalog."""
    bench = _loaded(folders, language)
    bench.require(name)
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
        for source in dict.fromkeys(s for each in pair.files for s in (each.english, each.script.source)):
            show(plain(f"==> {source.path} <==", "bold"))
            click.echo(printable(source.text))


@rules.command()
@click.argument("name")
@click.option("--pack", default="gates", type=click.Choice(list(PACKS)), show_default=True)
@click.option("--pattern", help="What the rule finds, such as 'cancel ~3 (plan | subscription)'.")
@click.option(
    "--rules",
    "folder",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The rule folder to write in. It is made if need be.",
)
@options.language_option
@options.json_option
def new(name: str, pack: str, pattern: str | None, folder: Path, language: str | None, as_json: bool) -> None:
    """Write a rule and its translation that work, ready to edit."""
    if not NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot be a rule's name: start with a letter, and use letters, digits, _ and -"
        )
    if pack != "lib" and name in read_layers([])[0].under(f"{DATALOG}/{pack}", ".cozo"):
        raise InputError(
            f"`{name}` is a shipped rule; to replace it, copy it and add the line `# @replaces {name}`"
        )
    layers = read_layers([folder] if is_rule_folder(folder) else [])
    if layers[0].frozen:
        raise InputError(f"{folder} is frozen; write into another folder")
    sketch = None if pattern is None else _sketch(name, pack, pattern, layers, language)
    code = language_of(language_for(layers, language)).code
    scaffold = in_language(PACKS[pack].scaffold(name, pack, sketch), code)
    files = [folder / path for path in scaffold]
    if taken := [path for path in files if path.exists()]:
        raise InputError(f"{taken[0]} already exists, so nothing was written")
    write_together(folder, scaffold)
    if as_json:
        print_json({"files": [str(path) for path in files]})
    else:
        click.echo(printable("\n".join(f"wrote {path}" for path in files)))


def _sketch(name: str, pack: str, pattern: str, layers: Sequence[RuleFolder], language: str | None) -> Sketch:
    if (frame := PACKS[pack].frame) is None:
        packs = ", ".join(each.name for each in PACKS.values() if each.frame)
        raise InputError(f"a rule of the pack `{pack}` is no pattern; --pattern is for {packs}")
    return sketch_of(name, pattern, frame, layers, SIGNATURES, language)


def _loaded(folders: Sequence[Path], language: str | None) -> Workbench:
    bench = workbench(read_layers(folders), language)
    bench.verify()
    return bench


def _describe(pair: RulePair) -> dict[str, object]:
    return {
        "name": pair.name,
        "pack": pair.pack,
        "shipped": pair.shipped,
        "file": pair.script.source.path,
        "summary": pair.translation.summary,
    }
