"""A rule as a folder that stands alone: with the drafts, users' rules and tables that it reads."""

import io
import zipfile
from collections.abc import Mapping

from ucwm.rules.folders import TABLES
from ucwm.rules.manifest import MANIFEST, Manifest
from ucwm.rules.pairs import REFERENCE_LANGUAGE
from ucwm.rules.text_ruleset import TextLinker
from ucwm.server.playground.bodies import RuleName
from ucwm.server.playground.needs import Needs
from ucwm.server.playground.tables import csv_of

UNFINISHED = "unfinished/"
"""Where the drafts that do not run go. Loading a folder passes over it."""


def folder(linker: TextLinker, rule: RuleName) -> dict[str, str]:
    """By path. The rule gives there what it gives with `linker`."""
    needs, rulebook = Needs(linker), linker.rulebook
    # A route decides only if no other does first, and any shipped class may shape the facts.
    rivals = (
        each for each in linker.pairs[rule.pack].values() if rule.pack == "screening" and not each.shipped
    )
    wanted = [each for each in rulebook.pairs if (each.pack, each.name) == (rule.pack, rule.name)]
    sources = needs.sources(*wanted, *rivals, also=rulebook.shipped_classes)
    files = {f"{TABLES}/{name}.csv": csv_of(rulebook.tables[name]) for name in needs.tables(sources)}
    read = {path for layer in rulebook.layers for path, source in layer.files.items() if source in sources}
    uses = tuple(layer.name for layer in rulebook.layers if layer.name and not read.isdisjoint(layer.files))
    for layer in (layer for layer in rulebook.layers[1:] if not layer.name):
        for path in layer.files.keys() & {*read, *files}:
            files[path] = layer.files[path].text
    language = None if rulebook.language == REFERENCE_LANGUAGE else rulebook.language
    writing = {key: value for layer in rulebook.layers for key, value in layer.manifest.writing.items()}
    if uses or rulebook.facts or language or writing or not files:
        files[MANIFEST] = str(Manifest(uses=uses, facts=rulebook.facts, language=language, writing=writing))
    return files


def zipped(files: Mapping[str, str]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, text in sorted(files.items()):
            archive.writestr(path, text)
    return buffer.getvalue()
