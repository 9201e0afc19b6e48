"""Reading and checking the TOML files that hold keyword classes."""

import math
import re
import tomllib
from collections.abc import Iterator
from typing import Any

import regex

from ucwm.cache import remembered
from ucwm.diagnostics import Diagnostic, Place, Source, did_you_mean

_LISTS = ("words", "add", "exact", "cased", "shapes", "patterns", "include", "remove", "except", "samples")
_KEYS: dict[str, type] = {"doc": str, "public": bool, "requires": str, "lead": int, "values": dict}
_KEYS |= dict.fromkeys(_LISTS, list) | dict.fromkeys(("literal", "fuzzy"), bool)
_KEYS |= dict.fromkeys(("table", "column", "key"), str) | {"spellings": dict}
_TOML_TYPES = {
    str: "a string",
    bool: "true or false",
    dict: "a table of numbers, or one of strings",
    list: "a list of strings",
}
_NUMBER_CLASSES = ("number_word", "number_scale", "number_suffix")
_MAX_LEAD = 100
_CLOSER_OF, _OPENER_OF = {"[": "]", "{": "}"}, {"]": "[", "}": "{"}
# A bracket or a stray quote, or else a comment or a string, in which brackets do not count.
_BRACKET = re.compile(
    r'#[^\n]*|"{3}(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\\n])*+"' r"|'{3}.*?'{3,5}|'[^'\n]*+'|[][{}'\"]",
    re.DOTALL,
)


@remembered
def read_shipped(source: Source) -> tuple[list[tuple[str, dict[str, Any]]], list[Diagnostic]]:
    problems: list[Diagnostic] = []
    return list(read(source, problems)), problems


def read(source: Source, problems: list[Diagnostic]) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        tables = tomllib.loads(source.text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        problems.append(_bracket_fault(source) or _syntax_fault(source, error))
        return
    for name, table in tables.items():
        if found := list(_check(source, name, table)):
            problems += found
        else:
            yield name, table


def _bracket_fault(source: Source) -> Diagnostic | None:
    """The parser stops where a left-out bracket first matters, which may be many lines from the cause."""
    opened: list[Place] = []
    for found in _BRACKET.finditer(source.text):
        mark, place = found[0], Place(source, *found.span())
        if mark in ("'", '"'):  # With a quote left open, brackets cannot be told from text.
            return None
        if mark in _CLOSER_OF:
            opened.append(place)
        elif mark in _OPENER_OF and not opened:
            advice = f"add the `{_OPENER_OF[mark]}` that it closes"
            return Diagnostic("table", f"invalid TOML: this `{mark}` closes nothing", place, advice)
        elif mark in _OPENER_OF:
            if opened[-1].text != _OPENER_OF[mark]:
                break
            opened.pop()
    if not opened:
        return None
    place = opened[-1]
    advice = f"add `{_CLOSER_OF[place.text]}` where it ends"
    return Diagnostic("table", f"invalid TOML: this `{place.text}` is never closed", place, advice)


def _syntax_fault(source: Source, error: Exception) -> Diagnostic:
    message, _, where = str(error).partition(" (at ")
    line, column = map(int, re.findall(r"\d+", where) or (source.text.count("\n") + 1, 1))
    at = sum(len(text) + 1 for text in source.text.split("\n")[: line - 1]) + column - 1
    advice = "quote each entry with straight quotes; a pattern takes single ones, as in '\\d+'"
    if message == "Unclosed array":
        advice = "put a comma between entries, and each entry between one pair of straight quotes"
    elif message.startswith("Expected newline") and source.text[at : at + 1] == ",":
        advice = 'put a list in square brackets, as in `words = ["fig", "plum"]`'
    elif twice := re.match(r"Cannot declare \('(.*)',\) twice", message):
        message, advice = f"the class `{twice[1]}` is here twice", "put all its entries under one heading"
    elif message.startswith("Cannot overwrite"):
        message, advice = "this key is here twice", "put all its entries in one list"
    elif message.startswith("Expected '='"):
        advice = 'a line is a class, as in `[fruit]`, or a key with its value, as in `words = ["fig"]`'
    return Diagnostic("table", f"invalid TOML: {message}", Place(source, at, at + 1), advice)


def _check(source: Source, name: str, table: object) -> Iterator[Diagnostic]:
    if not isinstance(table, dict):
        advice = f'write `[{name}]`, and under it `words = ["..."]`'
        yield Diagnostic("table", f"`{name}` is not a class", source.find(name), advice)
        return
    if not table.keys().isdisjoint(("table", "column", "key")) and not table.keys() >= {"table", "column"}:
        message = "a class that takes its entries from a table needs both `table` and `column`"
        yield Diagnostic("table", message, class_place(source, name))
    for key, value in table.items():
        if key not in _KEYS:
            advice = did_you_mean(key, _KEYS) or f"a class takes {', '.join(_KEYS)}"
            yield Diagnostic("table", f"unknown key `{key}`", class_place(source, name, key), advice)
        elif key == "lead":
            if type(value) is not int or not 0 <= value <= _MAX_LEAD or "requires" not in table:
                message = f"`lead` must be a whole number from 0 to {_MAX_LEAD}, beside a `requires`"
                yield Diagnostic("table", message, class_place(source, name, key))
        elif key == "spellings":
            if not isinstance(value, dict) or not all(map(_are_entries, value.values())):
                message = "`spellings` must be a table of lists of strings, with no empty entry"
                yield Diagnostic("table", message, class_place(source, name, key))
        elif (
            not isinstance(value, _KEYS[key])
            or (isinstance(value, list) and not _are_entries(value))
            or (isinstance(value, dict) and not _are_values(value, name))
        ):
            kind = (
                "a table of numbers"
                if key == "values" and name in _NUMBER_CLASSES
                else _TOML_TYPES[_KEYS[key]]
            )
            message = f"`{key}` must be {kind}, with no empty entry"
            yield Diagnostic("table", message, class_place(source, name, key))
        elif key in ("shapes", "patterns", "requires"):
            for pattern in value if isinstance(value, list) else [str(value)]:
                try:
                    compile_pattern(pattern, key)
                except (regex.error, RecursionError) as error:
                    yield Diagnostic("table", f"invalid pattern: {error}", class_place(source, name, pattern))


def _are_entries(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and item.strip() for item in value)


def _are_values(values: dict[str, object], name: str) -> bool:
    numbers = all(type(v) is int or (type(v) is float and math.isfinite(v)) for v in values.values())
    strings = name not in _NUMBER_CLASSES and all(type(value) is str for value in values.values())
    return (numbers or strings) and all(map(str.strip, values))


def compile_pattern(pattern: str, key: str) -> regex.Pattern[str]:
    # A pattern must end where a token does, so `ab|abc` has to go on to its second choice.
    whole = rf"(?:{pattern})(?!(?<=\p{{Latin}})\p{{Latin}}|(?<=\d)\d)" if key == "patterns" else pattern
    return regex.compile(whole)


def class_place(source: Source, name: str, fragment: str | None = None) -> Place:
    header = source.find(f"[{name}]")
    return source.find(fragment, header.start) if fragment else header


def value_place(source: Source, name: str, key: str) -> Place:
    header = class_place(source, name)
    found = re.compile(rf"\b{key}\s*=\s*(\"[^\"\n]*\"|'[^'\n]*')").search(source.text, header.end)
    return Place(source, *found.span(1)) if found else header
