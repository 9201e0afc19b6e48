"""A rule folder with changes to it, which can be tried before they are all written at once."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ucwm.diagnostics import Source
from ucwm.engine import Engine
from ucwm.errors import InputError
from ucwm.rules.folders import RuleFolder, language_for, read_layers, with_texts
from ucwm.rules.homes import is_rule_folder
from ucwm.rules.manifest import MANIFEST, read_manifest
from ucwm.rules.pending import pending, write_together
from ucwm.text.languages import language_of


class Draft:
    """`below` are the folders that `root` is laid over."""

    def __init__(self, root: Path, language: str | None, below: Sequence[Path] = ()) -> None:
        if root.exists() and not root.is_dir():
            raise InputError(f"{root} is not a folder")
        self.root, self._pending = root, pending(root)
        self.changes: dict[str, str] = {}
        self._read: dict[str, str] = {}
        self._is_frozen = bool(read_manifest(Source(MANIFEST, self.read(MANIFEST))).frozen_layers)
        has_rules = is_rule_folder(root)
        layers = read_layers([*below, root] if has_rules else below)
        *self._below, self.own = layers if has_rules and not self._is_frozen else (*layers, RuleFolder({}))
        self.language = language_for(layers, language)
        self.language_code = language_of(self.language).code

    def read(self, path: str) -> str:
        """The file as it was before any change, or nothing."""
        if path not in self._read:
            self._read[path] = self._saved(path)
        return self._read[path]

    def layers(self) -> list[RuleFolder]:
        return [*self._below, with_texts(self.own, self.changes, self.root)]

    def engine(self) -> Engine:
        return Engine(self.layers(), self.language)

    def leave_out_other_rules(self) -> None:
        """Of the folder, only its settings and the changes are tried from now on."""
        self.own = replace(self.own, files={}, tables={})

    def check_writable(self) -> None:
        if self._is_frozen:
            raise InputError(f"{self.root} is frozen; write into another folder")

    def save(self) -> list[Path]:
        self.check_writable()
        for path in (each for each in self.changes if self.read(each) != self._saved(each)):
            raise InputError(f"{self.root / path} was edited meanwhile, so nothing is written; try again")
        write_together(self.root, self.changes)
        return [self.root / path for path in self.changes]

    def _saved(self, path: str) -> str:
        if path in self._pending:
            return self._pending[path].removeprefix("\ufeff")
        errors = "replace" if path.endswith(".csv") else "strict"  # A table's reader knows more encodings.
        try:
            return (self.root / path).read_text("utf-8-sig", errors) if (self.root / path).exists() else ""
        except UnicodeError as error:
            raise InputError(f"cannot decode {self.root / path}: {error}; save it as UTF-8") from None
