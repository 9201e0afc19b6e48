"""Rewriting every text in a JSON value, and giving the value back in its own shape.

The walk goes into JSON that is held in a string, and into text files that are held as Base64. A `Place` says what is
text. What did not change is not copied, and JSON in a string keeps its spacing.
"""

import base64
import contextlib
import copy
import dataclasses
import datetime
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeAlias
from uuid import UUID

from pydantic import BaseModel

from ucwm.errors import InputError
from ucwm.limits import MAX_RECORD_NESTING
from ucwm.records.places import SHORTEST_FILE, Data, File, Place

Change: TypeAlias = Callable[[str, Place], str]

_JSON_START = re.compile(r'\s*(?:[\[{]|"[^"\\]*+\\)')
_JSON_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|(?<![a-zA-Z])-?\d[\d.eE+-]*+')
_ESCAPED_MARK = re.compile(r"\\/|\\u00(?:2[67bB]|3[c-eC-E])")
_WHOLE = re.compile(r"\d+\.0")
_SPACE = re.compile(r"\s*")
_FILE = re.compile(r"(data:([^,\s]{0,200});base64,)?([\w+/\r\n-]++={0,2}\s*)", re.ASCII)
_MEDIA = re.compile(r"(image|audio|video|font)/|application/pdf")
_TEXT_FILE = re.compile(r"text/|application/(.*\+)?(json|xml|x-ndjson|yaml)|message/")


def rewritten(value: Any, change: Change, place: Place | None, depth: int = 0) -> Any:
    """`value`, with `change(text, its place)` for each text, in order. A number that changes becomes a string."""
    if place is None or value is None or isinstance(value, bool):
        return value
    if isinstance(value, str | bytes | int | float | Decimal | UUID | datetime.date):
        return _scalar(value, change, place, depth)
    if depth >= MAX_RECORD_NESTING:
        raise InputError(f"the value is nested over the limit of {MAX_RECORD_NESTING} levels")
    if isinstance(value, list | tuple | set | frozenset):
        old = list(value)
        new = [rewritten(each, change, place.item(at, old), depth + 1) for at, each in enumerate(old)]
        return value if _same(old, new) else getattr(value, "_make", type(value))(new)
    if isinstance(value, Mapping):
        return _mapping(value, change, place, depth + 1)
    if (fields := _fields(value)) is not None:
        inside = {n: rewritten(v, change, place.field(n, fields), depth + 1) for n, v in fields.items()}
        return _with(value, {name: each for name, each in inside.items() if each is not fields[name]})
    if place.refuses and not isinstance(value, datetime.time | datetime.timedelta):
        raise InputError(f"a value of the type {type(value).__name__} cannot be read; give it as JSON")
    return value


def field_of(holder: object, name: str) -> Any:
    """Libraries give the same thing as a mapping or as an object. None if it has no such field."""
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)


def _same(old: Sequence[Any], new: Sequence[Any]) -> bool:
    return all(one is other for one, other in zip(old, new, strict=True))


def _mapping(old: Mapping[Any, Any], change: Change, place: Place, depth: int) -> Any:
    new: dict[Any, Any] = {}
    repeats: dict[Any, int] = {}
    for key, value in old.items():
        name = stem = rewritten(key, change, place.keys(), depth)
        while name is not key and (
            name in new or name in old
        ):  # Two keys that became one would lose a value.
            repeats[stem] = repeats.get(stem, 1) + 1
            name = f"{stem} ({repeats[stem]})"
        new[name] = rewritten(value, change, place.field(str(key), old), depth)
    if _same([*old, *old.values()], [*new, *new.values()]):
        return old
    if type(old) is dict or not isinstance(old, dict):
        return new
    alike = copy.copy(old)
    alike.clear()
    alike.update(new)
    return alike


def _fields(value: Any) -> dict[str, Any] | None:
    if isinstance(value, BaseModel):
        return {**vars(value), **(value.model_extra or {})}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {each.name: getattr(value, each.name, None) for each in dataclasses.fields(value)}
    return None


def _with(value: Any, changes: dict[str, Any]) -> Any:
    if not changes:
        return value
    if isinstance(value, BaseModel):
        return value.model_copy(update=changes)
    changed = copy.copy(value)
    for name, each in changes.items():
        object.__setattr__(changed, name, each)  # It may be frozen.
    return changed


def _scalar(value: Any, change: Change, place: Place, depth: int) -> Any:
    if isinstance(value, bytes):
        return _bytes(value, change, place, depth) if place.refuses else value
    if (
        isinstance(value, str)
        and not isinstance(value, _Number)
        and not (place.cue and _WHOLE.fullmatch(value))
    ):
        text = value
        new = _string(text, change, place, depth) if place.looks_inside else change(text, place)
    elif place.reads_numbers:
        try:
            text = str(value).removesuffix(".0")  # A column with a gap in it holds its whole numbers so.
        except ValueError:
            raise InputError("a number has too many digits") from None
        new = change(text, place)
    else:
        return value
    return value if new == text else new


def _string(text: str, change: Change, place: Place, depth: int) -> str:
    if (isinstance(place, File) or text.startswith("data:")) and (file := _FILE.fullmatch(text)):
        opened = _opened(file, place.media_type if isinstance(place, File) else "")
        if not opened:  # It may be no file at all, but a short value under a key such as `data`.
            return text if file[1] or len(text) >= SHORTEST_FILE else change(text, place)
        if (new := _string(opened[0], change, Data(), depth + 1)) == opened[0]:
            return text
        return (file[1] or "") + base64.b64encode(new.encode(opened[1], "surrogateescape")).decode()
    if not _JSON_START.match(text) or (documents := _json_documents(text)) is None:
        return change(text, place)
    changed = [rewritten(each, change, place, depth + 1) for each in documents]
    if _same(documents, changed):
        return text
    pairs = zip(_scalars(documents), _scalars(changed), strict=True)

    def written(token: re.Match[str]) -> str:
        old, new = next(pairs)
        return token[0] if new is old else _spelt_like(token[0], new)

    return _JSON_SCALAR.sub(written, text)


def _spelt_like(token: str, text: str) -> str:
    """`text` as JSON, with the escapes of `token`. A program that escapes `<` may rely on that in a page."""
    spelt = json.dumps(text, ensure_ascii="\\u" in token)
    for escape in sorted(set(_ESCAPED_MARK.findall(token))):
        spelt = spelt.replace(json.loads(f'"{escape}"'), escape)
    return spelt


def text_of_file(encoded: str, media_type: str) -> str | None:
    """What a file in Base64 says, if it is one of text."""
    opened = (file := _FILE.fullmatch(encoded)) and _opened(file, media_type)
    return opened[0] if opened else None


def _opened(file: re.Match[str], media_type: str) -> tuple[str, str] | None:
    """A file's text and its encoding, or None for a picture or the like. Raises if a text cannot be read."""
    media_type = (file[2] or media_type).lower()
    if _MEDIA.match(media_type):
        return None
    is_text = _TEXT_FILE.match(media_type)
    with contextlib.suppress(ValueError):
        content = base64.b64decode(file[3].strip() + "==", altchars="-_")
        encoding = "utf-16" if is_text and content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
        text = content.decode(encoding, "surrogateescape" if is_text else "strict")
        if "\0" not in text and not text.startswith("%PDF-"):
            return text, encoding
    if is_text:
        raise InputError("a text file cannot be read; send it as UTF-8, in Base64")
    return None


def _bytes(content: bytes, change: Change, place: Place, depth: int) -> bytes:
    try:
        text = content.decode()
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise InputError("bytes that are not text in UTF-8 cannot be read")
    return content if (new := _string(text, change, place, depth)) == text else new.encode()


class _Number(str):
    """One in JSON, as it was written."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a repeated key would hide a value from the walk")
    return fields


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_int=_Number, parse_float=_Number, parse_constant=lambda name: None
)


def _json_documents(text: str) -> list[Any] | None:
    """The values of JSON or of JSON Lines, or None if the text is neither, or is too deep to walk."""
    documents, at = [], 0
    try:
        while (at := _SPACE.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            if not _JSON_START.match(text, at):
                return None
            document, at = _DECODER.raw_decode(text, at)
            documents.append(document)
    except (ValueError, RecursionError):
        return None
    return None if is_too_deep(documents, MAX_RECORD_NESTING // 2) else documents


def is_too_deep(value: Any, levels: int = MAX_RECORD_NESTING) -> bool:
    level = [value]
    for _ in range(levels):
        inside = (item.values() if isinstance(item, dict) else item for item in level)
        level = [item for items in inside for item in items if isinstance(item, dict | list)]
        if not level:
            return False
    return True


def _scalars(value: Any) -> Iterator[str]:
    """The keys, strings and numbers of decoded JSON, in the order in which they were written."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in map(list, value.items()) if isinstance(value, dict) else value:
            yield from _scalars(each)
