"""Rule folders, read whole into memory so that an engine can carry its rules to another process."""

import functools
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from ucwm.diagnostics import Diagnostic, Source, did_you_mean, notify
from ucwm.errors import InputError, RuleError
from ucwm.limits import MAX_RULE_BYTES, MAX_TABLE_BYTES
from ucwm.rules.manifest import MANIFEST, Manifest, read_manifest
from ucwm.rules.migrations import Frozen
from ucwm.rules.pending import pending
from ucwm.rules.tables import Table, TableSource, as_table, cell, joinable
from ucwm.rules.translation import title
from ucwm.text.relations import FACTS_VERSION

DATALOG = "rules_cozo"
ENGLISH = "translations"
KEYWORDS = f"{DATALOG}/keywords"
TABLES = f"{DATALOG}/tables"
PACKS = ("gates", "extract", "classify", "screening", "claims", "lib", "engine")
LAYERS = "layers"
FROZEN_TABLES = "tables.json"
_RULE_FILES = (".cozo", ".md", ".toml")
_TABLE_FILES = (".csv", ".tsv", ".jsonl", ".parquet", ".xlsx", ".ods")
_PACKAGE = Path(__file__).parent.parent
_ROOT = _PACKAGE if (_PACKAGE / DATALOG).is_dir() else _PACKAGE.parent  # A wheel, or else a checkout.
_NAMED = _PACKAGE / "folders"
_LANGUAGES = "languages"


class Rule(NamedTuple):
    """A rule made in code. It needs a translation only to be saved."""

    datalog: str
    translation: str = ""
    keywords: str = ""
    """A keyword table, for every language."""
    pack: str = "gates"
    name: str = ""
    """By default the translation's title or, with no translation, "my_rule"."""


@dataclass(frozen=True, slots=True)
class RuleFolder:
    files: dict[str, Source]
    """By path within the folder, with folder names and extensions in lower case."""
    shipped: bool = False
    """Whether this is the bottom layer: the package's own rules, or a frozen copy of them."""
    tables: Mapping[str, Table] = field(default_factory=dict)
    doubts: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For a table, why some of its columns may be misread. That is an error only in a rule which reads one."""
    manifest: Manifest = field(default_factory=Manifest)
    name: str = ""
    """That of a shipped folder, such as "@tasks". It is loaded once, however many ask for it."""
    packaged: bool = False
    """Whether it is the package's own rules, and no copy."""
    untranslated: str = ""
    """The name of its one rule, if that is a `Rule` with no translation."""
    frozen: Frozen | None = None
    """What `files` were made from, if it is a frozen copy of the package's rules."""

    def under(self, folder: str, extension: str) -> dict[str, Source]:
        """The files of one subfolder, by name without the extension."""
        found = {
            path.rpartition("/"): source for path, source in self.files.items() if path.endswith(extension)
        }
        return {name.removesuffix(extension): s for (parent, _, name), s in found.items() if parent == folder}


RuleSource: TypeAlias = str | os.PathLike[str] | Rule | RuleFolder


def read_layers(
    sources: Iterable[RuleSource] | RuleSource | None, tables: Mapping[str, TableSource] | None = None
) -> tuple[RuleFolder, ...]:
    """The shipped rules, each of `sources`, and `tables`. A frozen folder takes the place of the shipped rules."""
    if isinstance(sources, str | os.PathLike | Rule | RuleFolder):
        sources = [sources]
    layers: list[RuleFolder] = []
    for layer in (layer for source in sources or () for layer in _layers(source)):
        if not layer.name or not any(layer.files.keys() <= each.files.keys() for each in layers):
            layers.append(layer)
    if tables is not None and not isinstance(tables, Mapping):
        raise InputError(f"tables must be a mapping from a name to a table, not {type(tables).__name__}")
    if tables:
        layers.append(RuleFolder({}, tables={name: as_table(name, each) for name, each in tables.items()}))
    if any(layer.shipped for layer in layers[1:]):
        raise InputError("a frozen folder holds every rule, so it must come first, and there can be only one")
    return tuple(layers) if layers and layers[0].shipped else (_shipped(), *layers)


@functools.cache
def _shipped() -> RuleFolder:
    return RuleFolder(_files(_ROOT, Path(), {}), shipped=True, packaged=True)


@functools.cache
def shipped_roots() -> dict[Path, str]:
    """The package's own rule folders, each with what the paths of its sources start with."""
    languages = {_ROOT / _LANGUAGES / code: f"{_LANGUAGES}/{code}" for code in shipped_languages()[1:]}
    roots = {_ROOT: "", **languages, **{each: f"@{each.name}" for each in _NAMED.glob("[a-z]*")}}
    return {root.resolve(): name for root, name in roots.items()}


def language_for(layers: Sequence[RuleFolder], asked: str | None) -> str:
    """The tag that the caller gave, or else the last that a folder names, or else English."""
    named = [layer.manifest.language for layer in layers if layer.manifest.language]
    return str(asked) if asked is not None else named[-1] if named else "en"


def with_language(layers: Sequence[RuleFolder], code: str) -> tuple[RuleFolder, ...]:
    """With the package's folder for that language, if it has one, as a part of its rules."""
    bottom, *others = layers
    if bottom.packaged and code in shipped_languages()[1:]:
        bottom = replace(bottom, files=bottom.files | _language_files(code))
    return bottom, *others


@functools.cache
def shipped_languages() -> tuple[str, ...]:
    """English, whose words are beside the shared rules, and then the others."""
    return "en", *sorted(each.name for each in (_ROOT / _LANGUAGES).glob("[a-z]*") if each.is_dir())


@functools.cache
def _language_files(code: str) -> dict[str, Source]:
    return _files(_ROOT / _LANGUAGES / code, Path(_LANGUAGES, code), {})


def _layers(source: RuleSource) -> Iterator[RuleFolder]:
    if isinstance(source, RuleFolder):
        yield source
    elif isinstance(source, Rule):
        yield _from_strings(source)
    elif not isinstance(source, str | os.PathLike):
        raise InputError(f"a rule source is a folder or a ucwm.Rule, not {type(source).__name__}")
    elif not os.path.isdir(root := Path(source)):
        if not str(root).startswith("@"):
            raise InputError(f"the rule folder {str(root)[:200]!r} does not exist")
        yield _named(str(root))
    elif not (folder := _folder(root, root)).manifest.frozen_layers:
        yield from (*(_named(str(name)) for name in folder.manifest.uses), folder)
    else:
        yield from _frozen_layers(root, folder)


def _frozen_layers(root: Path, bottom: RuleFolder) -> Iterator[RuleFolder]:
    frozen = Frozen(bottom.manifest.frozen_facts, bottom.files)
    if frozen.facts_version > FACTS_VERSION:
        raise InputError(
            f"{root} was frozen by a later release of ucwm, which makes other facts; upgrade ucwm"
        )
    files, manifest = frozen.migrated(_shipped().files), Manifest(language=bottom.manifest.language)
    yield replace(bottom, files=files, shipped=True, manifest=manifest, frozen=frozen)
    for index in range(1, bottom.manifest.frozen_layers):
        if not (layer := root / LAYERS / str(index)).is_dir():
            raise InputError(f"the frozen folder {root} has lost {layer}")
        yield replace(_folder(layer, layer), tables=_frozen_tables(layer / FROZEN_TABLES))


@functools.cache
def _named(name: str) -> RuleFolder:
    known = {f"@{each.name}": each for each in _NAMED.glob("[a-z]*")}
    if name not in known:
        raise InputError(f"the rule folder {name[:200]!r} does not exist; ucwm ships {', '.join(known)}")
    return replace(_folder(known[name], Path(name)), name=name)


def _folder(root: Path, shown_as: Path) -> RuleFolder:
    path = root / MANIFEST
    manifest = read_manifest(_read(path, shown_as / MANIFEST)) if path.is_file() else Manifest()
    paths: dict[str, Path] = {}
    files = _files(root, shown_as, paths)
    doubts: dict[str, dict[str, str]] = {name: {} for name in paths}
    tables = {name: as_table(name, each, doubts[name]) for name, each in paths.items()}
    return with_texts(
        RuleFolder(files, tables=tables, doubts=doubts, manifest=manifest), pending(root), shown_as
    )


def with_texts(folder: RuleFolder, texts: Mapping[str, str], shown_as: Path) -> RuleFolder:
    """`folder`, as it would be read if its files at these paths held these texts."""
    files, tables, doubts = dict(folder.files), dict(folder.tables), dict(folder.doubts)
    for path, text in ((Path(path), text.removeprefix("\ufeff")) for path, text in texts.items()):
        if path.suffix in _RULE_FILES:
            files[path.as_posix()] = Source((shown_as / path).as_posix(), text)
        else:
            from ucwm.records import read_table

            columns, rows = read_table(shown_as / path, text=text)
            tables[path.stem] = Table(tuple(columns), [tuple(map(joinable, row)) for row in rows])
            doubts.pop(path.stem, None)
    return replace(folder, files=files, tables=tables, doubts=doubts)


def _frozen_tables(path: Path) -> dict[str, Table]:
    try:
        saved = json.loads(path.read_bytes()) if path.exists() else {}
        return {n: Table(tuple(columns), [*map(cell, rows)]) for n, (columns, rows) in saved.items()}
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{path} is damaged: {error}") from None


def _from_strings(rule: Rule) -> RuleFolder:
    for part, value in rule._asdict().items():
        if not isinstance(value, str):
            raise InputError(f"a rule's {part} must be a string, not {type(value).__name__}")
    titled = title(rule.translation)
    if rule.translation.strip() and not (titled or rule.name):
        raise InputError("a rule's translation must start with the rule's name as a title: `# has_refund`")
    name = rule.name or titled or "my_rule"
    if titled not in (None, name):
        raise InputError(f"the rule is named {name!r:.60}, but its translation's title is {titled!r:.60}")
    if not re.fullmatch(r"[\w-]+", name) and not titled:
        raise InputError(f"a rule's name has only letters, digits, _ and -, unlike {name!r:.60}")
    english = rule.translation if titled else f"# {name}\n\n{rule.translation}"
    if rule.pack not in PACKS:
        raise InputError(f"unknown pack {rule.pack!r}; it is one of {', '.join(PACKS)}")
    texts = {
        f"{DATALOG}/{rule.pack}/{name}.cozo": rule.datalog,
        f"{ENGLISH}/{rule.pack}/{name}.md": english,
    }
    if rule.keywords:
        texts[f"{KEYWORDS}/common/{name}.toml"] = rule.keywords
    for path, text in texts.items():
        _check_size(path, len(text))
    files = {path: Source(path, text.replace("\r\n", "\n")) for path, text in texts.items()}
    return RuleFolder(files, untranslated="" if rule.translation.strip() else name)


def _files(root: Path, shown_as: Path, tables: dict[str, Path]) -> dict[str, Source]:
    """The rules, translations and keyword tables. The paths of users' tables are added to `tables`."""
    tops = [top for top in sorted(root.iterdir()) if top.name.lower() in (DATALOG, ENGLISH)]
    if not any(top.name.lower() == DATALOG for top in tops) and not (root / MANIFEST).is_file():
        raise InputError(f"{root} is not a rule folder: it has no {DATALOG}/ (`ucwm rules new` makes one)")
    files = {}
    for path in sorted(
        path for top in tops for depth in ("*", "*/*", "*/*/*", "*/*/*/*") for path in top.glob(depth)
    ):
        relative, extension = path.relative_to(root), path.suffix.lower()
        folder = relative.parent.as_posix().lower()
        if any(part.startswith((".", "~")) for part in relative.parts) or not path.is_file():
            continue
        if extension in _RULE_FILES:
            _check_location(folder, extension, shown_as / relative)
            files[f"{folder}/{path.stem}{extension}"] = _read(path, shown_as / relative)
        elif folder == TABLES and extension in _TABLE_FILES:
            if path.stem in tables:
                raise InputError(f"{shown_as / TABLES} has two files for the table `{path.stem}`")
            tables[path.stem] = path
        else:
            kinds = _TABLE_FILES if folder == TABLES else _RULE_FILES
            notify(
                f"warning: passed over {shown_as / relative}, whose name ends in none of {', '.join(kinds)}"
            )
    return files


def _check_location(folder: str, extension: str, path: Path) -> None:
    """A file that would be passed over in silence is an error."""
    homes = [f"{DATALOG}/{pack}" for pack in PACKS]
    if extension == ".cozo" and folder not in homes:
        advice = did_you_mean(folder, homes, 0.9) or f"move it into one of {', '.join(homes[:-1])}"
        raise RuleError([Diagnostic("misplaced", f"{path} is in no rule pack", help=advice)])
    if extension == ".toml" and folder.rpartition("/")[0] != KEYWORDS:
        advice = f"keyword tables go in {KEYWORDS}/LANGUAGE, such as {KEYWORDS}/en"
        raise RuleError([Diagnostic("misplaced", f"{path} is in no language's folder", help=advice)])


def _check_size(path: str, size: int) -> None:
    limit = MAX_TABLE_BYTES if path.lower().endswith(".toml") else MAX_RULE_BYTES
    if size > limit:
        raise RuleError([Diagnostic("too-large", f"{path} is over the limit of {limit:,} bytes")])


def _read(path: Path, shown_as: Path) -> Source:
    _check_size(str(shown_as), path.stat().st_size)
    try:
        return Source(shown_as.as_posix(), path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise RuleError(
            [Diagnostic("encoding", f"cannot decode {shown_as}: {error}", help="save it as UTF-8")]
        ) from None
