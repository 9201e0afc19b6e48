"""A route that forwards to whichever label a learnt classifier gives."""

import zlib

from ucwm.authoring.scaffolding import filled
from ucwm.diagnostics import Source
from ucwm.learning.english import quoted
from ucwm.learning.folder import TEMPLATES, LearntFolder, write_files
from ucwm.rules.folders import DATALOG, RuleFolder, read_layers
from ucwm.rules.translation import FIRES, read_translation
from ucwm.screening.screener import Screener

_EXAMPLES = 3


def write_route(folder: LearntFolder, language: str) -> list[str]:
    """Returns its paths. A route that is there already is the person's own, and stays."""
    name = f"route_{folder.name}"
    if (folder.root / DATALOG / "screening" / f"{name}.cozo").exists():
        return []
    values = {"classifier": folder.name, "priority": 601 + zlib.crc32(name.encode()) % 99}
    draft = filled(TEMPLATES, "screening", name, examples="", **values)
    layers = [
        *read_layers(folder.root),
        RuleFolder({path: Source(path, text) for path, text in draft.items()}),
    ]
    # Examples are tried among the shipped rules, so they must be texts that none of those claims.
    screener = Screener(rules=layers, language=language)
    known = read_translation(Source("", folder.read(folder.english))).examples
    routed = [
        each.text for each in known if each.section == FIRES and screener.screen(each.text).rule == name
    ]
    bullets = "\n".join(f"- {quoted(text)} -> FORWARD" for text in routed[:_EXAMPLES])
    write_files(folder.root, filled(TEMPLATES, "screening", name, examples=bullets, **values))
    return list(draft)
