"""Filling in the templates from which `ucwm rules new` starts a rule."""

from pathlib import Path
from string import Template

from ucwm.rules.folders import DATALOG, ENGLISH, KEYWORDS


def filled(templates: Path, pack: str, name: str, **values: object) -> dict[str, str]:
    """A new rule's files, by path. `templates` has `PACK.cozo`, `PACK.md` and perhaps `keywords.toml`."""
    sources = {
        f"{DATALOG}/{pack}/{name}.cozo": templates / f"{pack}.cozo",
        f"{ENGLISH}/{pack}/{name}.md": templates / f"{pack}.md",
        f"{KEYWORDS}/en/{name}.toml": templates / "keywords.toml",
    }
    texts = {path: source.read_text("utf-8") for path, source in sources.items() if source.exists()}
    return {path: Template(text).substitute(values, name=name) for path, text in texts.items()}
