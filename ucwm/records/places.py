"""Where a value stands in a record: whether it is text, and what its key says that it is."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

_WORD = re.compile(r"[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+|\d+|#")
_LABEL = re.compile(r"[^\W\d](?:[^\W\d]|[ .:?#-]){0,40}")
_LABELS = ("name", "label", "key", "field", "question", "type", "kind")
_LABELLED = {"value", "values", "val", "text", "content", "data", "answer"}
_MEDIA_TYPES = ("mime_type", "mimeType", "media_type")
_CUE_CHARS = 60
SHORTEST_FILE = 200


@dataclass(frozen=True)
class Place:
    """Where a value stands. Here, all is text: keys, strings and numbers."""

    reads_numbers: ClassVar[bool] = True
    looks_inside: ClassVar[bool] = True
    """Whether a string may hold JSON or a file."""
    refuses: ClassVar[bool] = True
    """Whether an object that cannot be read is an error. If not, it stays."""
    echoes: ClassVar[bool] = True
    """Whether words that were found elsewhere in the value are hidden here too."""

    def field(self, key: str, fields: Mapping[Any, Any]) -> "Place | None":
        """The place of a field's value, or None to leave it alone."""
        return self

    def item(self, index: int, items: Sequence[Any]) -> "Place | None":
        return self

    def keys(self) -> "Place | None":
        return self

    @property
    def cue(self) -> str:
        """The words that say what a value here is, such as "user phone number"."""
        return ""

    def spares(self, kind: str, words: str) -> bool:
        """Whether a finding is taken for structure here."""
        return False

    def spelt(self, text: str) -> str:
        """A text that has changed, as it must be written here."""
        return text


@dataclass(frozen=True)
class Key(Place):
    """Of a field's name. It keeps its name if the password is that same word."""

    echoes = False


@dataclass(frozen=True)
class Data(Place):
    """In users' own data, where a value is what its key says, under the key before that."""

    key: str = ""
    parent: str = ""
    is_field: bool = False

    def field(self, key: str, fields: Mapping[Any, Any]) -> Place | None:
        value, words = fields.get(key), _words(key)
        is_long = isinstance(value, str) and len(value) >= SHORTEST_FILE
        if key in ("data", "base64", "blob") and is_long and (kind := media_type(fields)):
            return File(media_type=kind)
        if words.lower() not in (*_LABELLED, "number"):
            return Data(words, self.key, is_field=True)
        # The key says little, as in {"name": "password", "value": ...} or {"ssn": {"value": ...}}.
        label = next(filter(None, (_label(fields.get(each)) for each in _LABELS)), "")
        names = [
            *filter(None, [self.parent, self.key, label]),
            *([words] if words.lower() == "number" else []),
        ]
        *_, parent, own = "", "", *names
        return Data(own, parent, is_field=True)

    def item(self, index: int, items: Sequence[Any]) -> Place | None:
        is_pair = index == 1 and len(items) == 2 and not self.is_field  # As headers and maps are held.
        label = _label(items[0]) if is_pair else ""
        return Data(label, self.key) if label else Data(self.key, self.parent)

    def keys(self) -> Place | None:
        return Key()

    @property
    def cue(self) -> str:
        return f"{self.parent} {self.key}".strip()


@dataclass(frozen=True)
class File(Data):
    """Of a string that may be a file in Base64."""

    media_type: str = ""


@dataclass(frozen=True)
class Reply(Place):
    """In what a model or a parser gives back, which may hold any object."""

    reads_numbers = refuses = False


def media_type(fields: Mapping[Any, Any]) -> str:
    """That which a part of a message states for its file, if it does."""
    return next((each.lower() for each in map(fields.get, _MEDIA_TYPES) if isinstance(each, str)), "")


def _words(key: str) -> str:
    """`phoneNumber` and `phone_number` as a person would write them."""
    return " ".join(_WORD.findall(key[-_CUE_CHARS:]))


def _label(value: object) -> str:
    return _words(value) if isinstance(value, str) and _LABEL.fullmatch(value) else ""
