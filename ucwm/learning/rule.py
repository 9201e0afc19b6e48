"""The four files of a learnt rule. Learning again keeps what a person changed in them."""

import re
import zlib
from collections.abc import Iterable
from pathlib import Path

from ucwm.authoring.scaffolding import filled
from ucwm.classify.authoring import SCAFFOLD
from ucwm.errors import InputError
from ucwm.evaluation.scoring import CLASSIFY, EXTRACT, GATES
from ucwm.learning.cue_table import Cue, CueTable
from ucwm.learning.folder import Draft
from ucwm.rules.folders import DATALOG, ENGLISH, KEYWORDS, TABLES, read_layers
from ucwm.rules.pairs import NAME

TEMPLATES = Path(__file__).with_name("templates")
_COLUMNS = {
    GATES: ("cue", "weight", "mark"),
    CLASSIFY: ("label", "cue", "weight", "mark"),
    EXTRACT: ("label", "place", "cue", "weight", "mark"),
}
_STAMP = "# Written by `ucwm learn`. Learning again sets the threshold, and keeps your other edits.\n"
_FORMAT = 2
_CHECKSUM = re.compile(r"^# learnt: (?P<sum>\w+), format (?P<format>\d{1,9})\n", re.MULTILINE)
_THRESHOLD = re.compile(r"(threshold\[\w+\]\s*<-\s*\[\[)[^\]]*")
# Format 1 had no such line. These are of its classifier and its gate, less their names and figures.
_FIRST_CHECKSUMS = ("dcf5a941", "19af3dd0")
_NAMES_AND_CONFIDENCE = re.compile(r"\w+_cues?\b|explain \S+|confidence = [\d.]+")


class LearntRule:
    def __init__(self, draft: Draft, name: str, pack: str) -> None:
        if not isinstance(name, str) or not NAME.fullmatch(name) or len(name) > 90:
            raise InputError(
                f"{name!r:.100} cannot name a rule: start with a letter, and use letters, digits and _"
            )
        self.draft, self.name, self.pack, self.stem = draft, name, pack, name.replace("-", "_")
        self.datalog, self.english = f"{DATALOG}/{pack}/{name}.cozo", f"{ENGLISH}/{pack}/{name}.md"
        self.keywords = f"{KEYWORDS}/{draft.language_code}/{name}_cues.toml"
        self.table = f"{TABLES}/{self.stem}_cues.csv"
        self.paths = [self.datalog, self.table, self.keywords, self.english]
        self._check_room()
        self.cues = CueTable(draft.root / self.table, draft.read(self.table), _COLUMNS[pack])
        old = draft.read(self.datalog)
        self.edited = old if old and not _is_as_written(old) else ""
        """Its Datalog, if a person has changed that."""
        self.rules = ""
        """The sections of English that describe its Datalog, unless that is edited."""

    def propose(self, cues: Iterable[Cue], threshold: float, classes: str = "", **values: object) -> None:
        """Put the rule in the draft. `values` fill its template, and `classes` are more for its keyword table."""
        values |= {"threshold": f"{threshold:g}", "columns": self.cues.variables}
        fresh = filled(TEMPLATES, self.pack, self.name, **values)
        checksum = _checksum(_STAMP + fresh[self.datalog])
        datalog = f"{_STAMP}# learnt: {checksum}, format {_FORMAT}\n{fresh[self.datalog]}"
        (keywords,) = (
            t for p, t in filled(SCAFFOLD, CLASSIFY, self.name, threshold=1).items() if ".toml" in p
        )
        self.rules = "" if self.edited else fresh[self.english]
        self.draft.changes |= {
            self.datalog: _THRESHOLD.sub(rf"\g<1>{threshold:g}", self.edited) or datalog,
            self.table: self.cues.text(cues),
            self.keywords: (self.draft.read(self.keywords) or keywords) + classes,
            self.english: self.draft.read(self.english) or fresh[self.english],
        }

    def _check_room(self) -> None:
        draft = self.draft
        draft.check_writable()
        if self.datalog in read_layers(())[0].files:
            raise InputError(f"`{self.name}` is a shipped rule; choose another name")
        if (stated := _CHECKSUM.search(draft.read(self.datalog))) and int(stated["format"]) > _FORMAT:
            raise InputError(f"a later release of ucwm learnt `{self.name}`; upgrade ucwm to learn it again")
        rivals = (f"{DATALOG}/{pack}/{self.name}.cozo" for pack in _COLUMNS if pack != self.pack)
        taken = [*filter(draft.read, [*rivals, *(() if _STAMP in draft.read(self.datalog) else self.paths)])]
        if f"{self.stem}_cues" in draft.own.tables and not draft.read(self.table):  # It is in another format.
            taken.append(self.table.replace(".csv", ".*"))
        for path in taken:
            raise InputError(
                f"{draft.root / path} is in the way, and learning would not keep it; "
                "choose another name, or remove it"
            )


def _is_as_written(datalog: str) -> bool:
    if stated := _CHECKSUM.search(datalog):
        return stated["sum"] == _checksum(_CHECKSUM.sub("", datalog))
    return _checksum(_NAMES_AND_CONFIDENCE.sub("", datalog)) in _FIRST_CHECKSUMS


def _checksum(datalog: str) -> str:
    return f"{zlib.crc32(' '.join(_THRESHOLD.sub('', datalog).split()).encode()):08x}"
