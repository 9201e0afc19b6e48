"""Files of settings: writing a value, and saying what pydantic found wrong in the file's own terms."""

import json
from collections.abc import Iterable, Iterator

from pydantic import ValidationError

from ucwm.diagnostics import did_you_mean

_UNKNOWN = ("extra_forbidden", "unexpected_keyword_argument")
_KINDS = dict.fromkeys(("model_type", "dict_type"), "a table") | {"tuple_type": "a list"}


def as_toml(value: object) -> str:
    """A string, a number, a truth or a list of them, which TOML writes as JSON does."""
    return json.dumps(value, ensure_ascii=False)


def faults(error: ValidationError, known: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each dotted key that is at fault, with a message. `known` are the keys that a misspelt one may stand for."""
    for each in error.errors():
        key = ".".join(part for part in each["loc"] if isinstance(part, str) and part != "[key]")
        if each["type"] in _UNKNOWN:
            advice = did_you_mean(key, known, 0.75)
            yield key, f"unknown key `{key}`" + (f" ({advice})" if advice else "")
        else:
            said, kind = each["msg"].removeprefix("Value error, "), _KINDS.get(each["type"])
            why = f"it should be {kind}" if kind else said[0].lower() + said[1:]
            yield key, f"`{key}` cannot be {each['input']!r:.80}: {why}"
