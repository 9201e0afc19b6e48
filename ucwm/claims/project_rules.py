"""Describing a rule, and adding one to a project."""

from pathlib import Path

from ucwm.claims import catalogue
from ucwm.claims.config import Config
from ucwm.claims.envelope import Json, LedgerError, step
from ucwm.claims.project import PACK, Project, replace_text
from ucwm.claims.severities import SHIPPED, policy, severity
from ucwm.diagnostics import Diagnostic, Source
from ucwm.errors import RuleError
from ucwm.limits import MAX_RULE_BYTES
from ucwm.rules.folders import DATALOG, ENGLISH, RuleFolder, read_layers
from ucwm.rules.pairs import RulePair


def describe(rule: RulePair, config: Config) -> Json:
    return {
        "name": rule.name,
        "severity": severity(rule.name, config),
        "source": "shipped" if rule.shipped else "project",
        "enabled": policy(rule.name).enabled(config),
        "summary": rule.translation.summary,
    }


def add_rule(project: Project, file: Path, force: bool) -> RulePair:
    """The rule is checked by itself, so that it can replace one that no longer loads."""
    name = file.stem
    if file.suffix.lower() != ".cozo" or not file.is_file():
        problem = "does not exist" if not file.exists() else "is not a .cozo file: rules are CozoScript alone"
        raise LedgerError("usage", f"{file} {problem}", step("rules add FILE.cozo", "Name the rule's file."))
    if name.lower() in SHIPPED:
        retry = step("rules add NAME.cozo", "Give the rule and its translation another name.")
        raise LedgerError("cannot-shadow-shipped-rule", f"`{name}` is a shipped rule", retry)
    paths = (f"{ENGLISH}/{PACK}/{name}.md", f"{DATALOG}/{PACK}/{name}.cozo")
    if not force and (project.folder / paths[1]).exists():
        retry = step("rules add FILE.cozo --force", "Replace it.")
        raise LedgerError("rule-already-exists", f"the project already has the rule `{name}`", retry)
    try:
        sources = [_source(path) for path in (_translation(file), file)]
        rule = catalogue.load(read_layers(RuleFolder(dict(zip(paths, sources, strict=True))))).rules[name]
    except RuleError as error:
        raise catalogue.refusal(error, f"{file} does not pass the rule checks") from None
    # The translation goes first: by itself it does no harm, but a rule without it would stop every command.
    for path, source in zip(paths, sources, strict=True):
        replace_text(project.folder / path, source.text)
    return rule


def _source(path: Path) -> Source:
    try:
        if path.stat().st_size > MAX_RULE_BYTES:
            raise ValueError(f"it is over the limit of {MAX_RULE_BYTES:,} bytes")
        return Source(str(path), path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise RuleError([Diagnostic("unreadable", f"cannot read {path}: {error}")]) from None


def _translation(file: Path) -> Path:
    """Beside the rule, or where a rule folder keeps it."""
    places = [file.with_suffix(".md")]
    if len(folders := file.absolute().parents) > 2 and folders[1].name == DATALOG:
        places.append(folders[2] / ENGLISH / folders[0].name / f"{file.stem}.md")
    for place in places:
        if place.is_file() and place.stat().st_size:
            return place
    write = {
        "command": "ucwm rules new NAME --pack claims --rules DIR",
        "description": "See the form of one.",
    }
    retry = step(
        "rules add FILE.cozo", f"Say in {places[0]} what the rule does and how to satisfy it, and retry."
    )
    raise LedgerError("rule-doc-missing", f"{file} has no translation: write {places[0]}", retry, write)
