"""The files of a learnt rule. Learning again keeps what a person added to them."""

import re
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from ucwm.authoring.scaffolding import filled
from ucwm.classify.authoring import SCAFFOLD
from ucwm.diagnostics import Source
from ucwm.engine import Engine
from ucwm.errors import InputError
from ucwm.learning.cue_table import Cue, read_marked, write_cues
from ucwm.records import atomic_output
from ucwm.rules.folders import DATALOG, ENGLISH, KEYWORDS, TABLES, read_layers
from ucwm.rules.manifest import MANIFEST, read_manifest
from ucwm.rules.pairs import NAME

TEMPLATES = Path(__file__).with_name("templates")
_STAMP = "# Written by `ucwm learn`. Learning again sets the threshold, and keeps your other edits.\n"
_THRESHOLD = re.compile(r"(threshold\[\w+\]\s*<-\s*\[\[)[^\]]*")
_CONFIDENCE = re.compile(r"confidence = [\d.]+")


class LearntFolder:
    def __init__(self, root: Path, name: str, is_gate: bool, language: str) -> None:
        if not isinstance(name, str) or not NAME.fullmatch(name) or len(name) > 90:
            raise InputError(
                f"{name!r:.100} cannot name a rule: start with a letter, and use letters, digits and _"
            )
        self.root, self.name, self.is_gate, self._language = root, name, is_gate, language
        self.pack, other = ("gates", "classify") if is_gate else ("classify", "gates")
        self.datalog, self.english = f"{DATALOG}/{self.pack}/{name}.cozo", f"{ENGLISH}/{self.pack}/{name}.md"
        self.keywords = f"{KEYWORDS}/{language}/{name}_cues.toml"
        self.table = f"{TABLES}/{name.replace('-', '_')}_cues.csv"
        self.paths = [self.datalog, self.table, self.keywords, self.english]
        if self.datalog in read_layers(())[0].files:
            raise InputError(f"`{name}` is a shipped rule; choose another name")
        if root.exists() and not root.is_dir():
            raise InputError(f"{root} is not a folder")
        if (manifest := self.read(MANIFEST)) and read_manifest(Source(MANIFEST, manifest)).frozen_layers:
            raise InputError(f"{root} is frozen; learn into another folder")
        taken = [f"{DATALOG}/{other}/{name}.cozo", *(() if _STAMP in self.read(self.datalog) else self.paths)]
        for path in (root / each for each in taken if (root / each).exists()):
            raise InputError(
                f"{path} is in the way, and learning would not keep it; choose another name, or remove it"
            )

    def read(self, path: str) -> str:
        try:
            return (self.root / path).read_text("utf-8-sig") if (self.root / path).exists() else ""
        except UnicodeError as error:
            raise InputError(f"cannot decode {self.root / path}: {error}; save it as UTF-8") from None

    def marked(self) -> list[Cue]:
        return read_marked(self.root / self.table)

    def write(
        self, cues: list[Cue], threshold: float, confidence: float, translate: Callable[[Engine, str], str]
    ) -> None:
        """`translate` gets an engine with the new rule, and the English of its Datalog. A copy is tried first."""
        values = {"threshold": f"{threshold:g}", "confidence": f"{confidence:.2f}"}
        fresh = filled(TEMPLATES if self.is_gate else SCAFFOLD, self.pack, self.name, **values)
        keywords = filled(SCAFFOLD, "classify", self.name, **values)[f"{KEYWORDS}/en/{self.name}.toml"]
        datalog, english, old = _STAMP + fresh[self.datalog], fresh[self.english], self.read(self.datalog)
        edited = bool(old) and _without_figures(old) != _without_figures(datalog)
        if edited:
            datalog = _THRESHOLD.sub(rf"\g<1>{threshold:g}", old)
            english = re.sub(r"(`threshold`\D*)\d+(\.\d+)?", rf"\g<1>{threshold:g}", self.read(self.english))
        texts = {
            self.datalog: datalog,
            self.english: english,
            self.keywords: self.read(self.keywords) or keywords,
        }
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch, "rules")
            if edited:  # It may now read the folder's other rules.
                copy_rules(self.root, copy)
            write_files(copy, {**texts, self.table: ""})
            write_cues(copy / self.table, cues, labelled=not self.is_gate)
            texts[self.english] = translate(Engine([copy], self._language), english)
            table = (copy / self.table).read_bytes().decode("utf-8-sig")
        # Without a byte-order mark, Excel would garble all but ASCII.
        write_files(self.root, {**texts, self.table: table if table.isascii() else f"\ufeff{table}"})


def copy_rules(root: Path, target: Path) -> None:
    target.mkdir(exist_ok=True)
    for each in root.iterdir():
        if each.name.lower() in (DATALOG, ENGLISH, MANIFEST):
            (shutil.copytree if each.is_dir() else shutil.copy)(each, target / each.name)


def write_files(root: Path, texts: dict[str, str]) -> None:
    for path, text in texts.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        with atomic_output(root / path) as file:
            file.write(text.encode())


def _without_figures(datalog: str) -> str:
    return _CONFIDENCE.sub("", _THRESHOLD.sub("", datalog))
