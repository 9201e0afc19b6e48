"""Messages are written for a folder and a command line. The page has tabs instead."""

import re
from collections.abc import Mapping
from typing import Any

from ucwm.diagnostics import Diagnostic

_ON_THE_PAGE = {
    r"to a table in rules_cozo/keywords/\S+": "on the Keywords tab",
    r"a table is a file in rules_cozo/tables/": "a draft has one table: a classifier's, on its Cues tab",
    r"`ucwm facts` shows the tokens of a text": "the tokens are listed under the text",
    r"`ucwm rules new` shows the form": "press New rule to see the form",
    r"run `ucwm rules confirm \S+`": "delete the `confirmed` comment",
    r"declare its columns under \[facts\] .*": "only the server's own rules can declare facts",
    r"in draft/translations/\S+\.md": "on the English tab",
    r"draft/\S+/([^/\s]+)\.cozo": r"the draft `\1`",
}
_POINTER = re.compile(r" [A-Z`][^.\n]*?(?:ucwm |rules_cozo/)[^\n]*?\.(?= |$)", re.MULTILINE)


def shown(problem: Diagnostic, tabs: Mapping[str, object]) -> dict[str, Any]:
    """`tabs` says, for each drafted file's path, where the page has it."""
    place = problem.place
    return problem.to_json() | {
        "start": place and place.start,
        "draft": place and tabs.get(place.source.path),
        "message": _reworded(problem.message),
        "help": problem.help and _reworded(problem.help),
    }


def without_pointers(datalog: str) -> str:
    """A new rule, less the sentences of its comments that name a command or a path."""
    return _POINTER.sub("", datalog).removeprefix("#\n\n")


def _reworded(text: str) -> str:
    for pattern, words in _ON_THE_PAGE.items():
        text = re.sub(pattern, words, text)
    return text
