"""A rule as a folder that stands alone: with the drafts, users' rules and tables that it reads."""

import io
import zipfile
from collections.abc import Mapping

from ucwm.rules.folders import TABLES
from ucwm.rules.manifest import MANIFEST, Manifest
from ucwm.rules.text_ruleset import TextLinker
from ucwm.server.playground.bodies import RuleName
from ucwm.server.playground.needs import Needs
from ucwm.server.playground.tables import csv_of


def folder(linker: TextLinker, rule: RuleName) -> dict[str, str]:
    """By path. It is empty if the rule cannot be parsed."""
    if (pair := linker.pairs[rule.pack].get(rule.name)) is None:
        return {}
    needs, rulebook = Needs(linker), linker.rulebook
    sources = needs.sources(pair)
    files = {f"{TABLES}/{name}.csv": csv_of(rulebook.tables[name]) for name in needs.tables(sources)}
    read = {path for layer in rulebook.layers for path, source in layer.files.items() if source in sources}
    uses = [layer.name for layer in rulebook.layers if layer.name and not read.isdisjoint(layer.files)]
    for layer in (layer for layer in rulebook.layers[1:] if not layer.name):
        for path in layer.files.keys() & {*read, *files}:
            files[path] = layer.files[path].text
    if uses or rulebook.facts:
        files[MANIFEST] = str(Manifest(uses=uses, facts=rulebook.facts))
    return files


def zipped(files: Mapping[str, str]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, text in sorted(files.items()):
            archive.writestr(path, text)
    return buffer.getvalue()
