"""Bringing the rules that a frozen folder copied from the package up to date, as they are loaded.

The folder itself is never changed. Past this point, nothing knows which release froze it.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from ucwm.diagnostics import Source

_CLASS_HEADING = re.compile(r"^\[(\w+)\]", re.MULTILINE)


class Frozen(NamedTuple):
    """Those rules as they were saved."""

    facts_version: int
    files: Mapping[str, Source]

    def migrated(self, packaged: Mapping[str, Source]) -> dict[str, Source]:
        """`packaged` are the files of this release."""
        literal = _literal_classes(self.files) if self.facts_version < 2 else {}
        return {**self.files, **_shared_rules(packaged), **literal}


def _shared_rules(packaged: Mapping[str, Source]) -> dict[str, Source]:
    """These only gather what the other rules find, so they go with the code that feeds them and reads their rows.

    The audit is no such rule: it reads the folder's own words.
    """
    return {path: source for path, source in packaged.items() if "/engine/" in path and "/audit." not in path}


def _literal_classes(files: Mapping[str, Source]) -> dict[str, Source]:
    """In version 1 of the facts, a keyword matched no other spelling of itself. Now a class has to ask for that."""
    by_folder: dict[str, list[str]] = defaultdict(list)
    for path, source in files.items():
        if path.endswith(".toml"):
            by_folder[path.rpartition("/")[0]] += _CLASS_HEADING.findall(source.text)
    texts = {
        f"{folder}/_literal.toml": "".join(f"{name}.literal = true\n" for name in dict.fromkeys(names))
        for folder, names in by_folder.items()
    }
    return {path: Source(path, text) for path, text in texts.items() if text}
