"""From a file to the rule folder that it belongs to, for the tools that are handed files."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ucwm.diagnostics import Source
from ucwm.errors import UcwmError
from ucwm.rules.folders import (
    DATALOG,
    ENGLISH,
    KEYWORDS,
    LAYERS,
    RuleFolder,
    RuleSource,
    read_layers,
    shipped_roots,
)
from ucwm.rules.manifest import MANIFEST, Manifest, read_manifest
from ucwm.rules.pairs import REFERENCE_LANGUAGE
from ucwm.text.keywords import EVERY_LANGUAGE


class Home(NamedTuple):
    root: Path
    language: str | None
    """That of a file which is for another language than the folder's own."""
    shipped: bool
    """Whether the file is ucwm's own, or a frozen copy of one."""

    def layers(self, beneath: Sequence[str | Path] = ()) -> tuple[RuleFolder, ...]:
        """If the folder is itself among those `beneath`, only the ones before it count."""
        if (name := shipped_roots().get(self.root.resolve())) is not None:
            return read_layers([name] if name.startswith("@") else [])
        folders: list[RuleSource] = []
        for each in beneath:
            if Path(each).resolve() == self.root.resolve():
                break
            folders.append(each)
        return read_layers([*folders, self.root])


def home_of(file: Path) -> Home | None:
    """`file` is an absolute path, and need not exist yet."""
    tops = (top for top in file.parents[:3] if top.name.lower() in (DATALOG, ENGLISH))
    if (top := file if file.name == MANIFEST else next(tops, None)) is None or not is_rule_folder(top.parent):
        return None
    root = top.parent
    if root.parent.name == LAYERS and _manifest(root.parent.parent).frozen_layers:
        root = root.parent.parent
    manifest = _manifest(root)
    name = shipped_roots().get(root.resolve())
    language = _language(file, top.parent) or (Path(name).name if name and "/" in name else None)
    own = (manifest.language or REFERENCE_LANGUAGE).lower().replace("_", "-")
    is_frozen = root == top.parent and bool(manifest.frozen_layers)
    return Home(
        root, None if language in (own, own.partition("-")[0]) else language, name is not None or is_frozen
    )


def file_of(source: Source) -> Path:
    """Where a source lies. The path of a shipped one is only what messages call it."""
    path = Path(source.path)
    roots = [(root, name) for root, name in shipped_roots().items() if path.is_relative_to(name)]
    if path.is_absolute() or not roots:
        return path
    root, name = max(roots, key=lambda each: len(each[1]))
    return root / path.relative_to(name)


def is_rule_folder(root: Path) -> bool:
    with contextlib.suppress(OSError):
        return any(each.name.lower() in (DATALOG, MANIFEST) for each in root.iterdir())
    return False


def _language(file: Path, root: Path) -> str | None:
    if file.parent.parent.as_posix().lower().endswith(KEYWORDS):
        return None if (tag := file.parent.name.lower()) == EVERY_LANGUAGE else tag.replace("_", "-")
    code = Path(file.stem).suffix[1:].lower()
    return code if code.isalpha() and (len(code) == 2 or (root / KEYWORDS / code).is_dir()) else None


def _manifest(root: Path) -> Manifest:
    with contextlib.suppress(OSError, UnicodeDecodeError, UcwmError):  # Loading the folder reports these.
        return read_manifest(Source(MANIFEST, (root / MANIFEST).read_text("utf-8-sig")))
    return Manifest()
