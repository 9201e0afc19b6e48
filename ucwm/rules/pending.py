"""Changing several files of a rule folder at once.

The new texts are first saved together, in one file. While that is there, it counts in place of the files that it
names. So a writer that is killed leaves the folder as it was, or as it was meant to be.
"""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from ucwm.errors import InputError

_PENDING = ".ucwm-pending.json"
_FORMAT = 1
_IN_FOLDER = re.compile(r"(rules_cozo|translations)(/\w[\w-]*)+\.(cozo|md|toml|csv)")


def pending(root: Path) -> dict[str, str]:
    """By path within the folder, the texts that a writer has yet to put in place."""
    try:
        saved = json.loads((root / _PENDING).read_bytes())
        if saved["format"] != _FORMAT:
            raise InputError(f"{root / _PENDING} was left by a later release of ucwm; upgrade ucwm")
        texts = saved["texts"]
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (json.JSONDecodeError, UnicodeError, RecursionError, LookupError, TypeError):
        texts = None
    if not isinstance(texts, dict) or not all(
        _IN_FOLDER.fullmatch(path) and isinstance(text, str) for path, text in texts.items()
    ):
        raise InputError(f"{root / _PENDING} is damaged; remove it")
    return texts


def write_together(root: Path, texts: Mapping[str, str]) -> None:
    """Also finishes what an earlier writer left."""
    from ucwm.records import atomic_output

    texts = pending(root) | dict(texts)
    for path in texts:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
    for path, text in {_PENDING: json.dumps({"format": _FORMAT, "texts": texts}), **texts}.items():
        with atomic_output(root / path) as file:
            file.write(text.encode())
    (root / _PENDING).unlink(missing_ok=True)
