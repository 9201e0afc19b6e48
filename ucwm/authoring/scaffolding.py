"""Filling in the templates from which `ucwm rules new` starts a rule."""

import re
from pathlib import Path
from string import Template

from ucwm.rules.folders import DATALOG, ENGLISH, KEYWORDS

_PREFIX = re.compile(r"^(is|has|requires|route_to|route|to)_(?=.*[^\W_])")


def filled(templates: Path, pack: str, name: str, **values: object) -> dict[str, str]:
    """A new rule's files, by path. `templates` has `PACK.cozo`, `PACK.md` and perhaps `keywords.toml`."""
    sources = {
        f"{DATALOG}/{pack}/{name}.cozo": templates / f"{pack}.cozo",
        f"{ENGLISH}/{pack}/{name}.md": templates / f"{pack}.md",
        f"{KEYWORDS}/en/{name}.toml": templates / "keywords.toml",
    }
    topic = " ".join(re.findall(r"[^\W_]+", _PREFIX.sub("", name)))
    unrelated = (
        "Tea is warm." if {"tea", "is", "be", "warm"}.isdisjoint(topic.lower().split()) else "Snow fell."
    )
    values |= {"rule": name.replace("-", "_"), "topic": topic, "unrelated": unrelated}
    texts = {path: source.read_text("utf-8") for path, source in sources.items() if source.exists()}
    return {path: Template(text).substitute(values, name=name) for path, text in texts.items()}
