"""`ucwm facts`"""

from collections import defaultdict
from pathlib import Path

import click
from rich.table import Table

from ucwm.cli import options
from ucwm.cli.output import plain, print_json, ruled_table, show
from ucwm.datalog.syntax import Row, constant
from ucwm.text.relations import RELATIONS
from ucwm.text.schema import POSITION_COLUMNS

_OWN_COLUMN = ("token", "word", "lemma", "sentence_of", "clause_of")


@click.command()
@click.argument("text", required=False)
@options.file_option
@options.encoding_option
@options.context_option
@click.option("--private", is_flag=True, help="Show private keyword classes too, as --json does.")
@options.loading_options
@options.json_option
def facts(
    text: str | None,
    file: Path | None,
    encoding: str,
    context: str | None,
    private: bool,
    loading: options.Loading,
    as_json: bool,
) -> None:
    """Show the facts that rules see in TEXT."""
    text = options.read_text(text, file, encoding)
    found = loading.engine().facts(text, context=context, private=private or as_json)
    if as_json:
        print_json(found)
        return
    others = [name for name in found if POSITION_COLUMNS.isdisjoint(RELATIONS[name].columns)]
    show(_table(found), *(plain(f"{name}{constant(row)}") for name in others for row in found[name]))


def _table(found: dict[str, list[Row]]) -> Table:
    """A row for each token, with the facts that start there. `→n` marks one that runs on to position n."""
    classes: dict[int, list[str]] = defaultdict(list)
    others: dict[int, list[str]] = defaultdict(list)
    for name, rows in found.items():
        for row in rows if name not in _OWN_COLUMN else ():
            values = dict(zip(RELATIONS[name].columns, row, strict=True))
            if (start := values.get("from", values.get("position"))) is not None:
                label = "=".join([name, *(str(v) for c, v in values.items() if c not in POSITION_COLUMNS)])
                label += f"→{values['to']}" if values.get("to", 0) > start + 1 else ""
                (classes if name == "keyword" else others)[start].append(label.removeprefix("keyword="))
    table = ruled_table("at", "token", "word", "lemma", "keyword classes", "other facts")
    for at, forms in enumerate(zip(found["token"], found["word"], found["lemma"], strict=True)):
        cells = [str(at), *(form[0] for form in forms), " ".join(classes[at]), " ".join(others[at])]
        table.add_row(*map(plain, cells))
    return table
