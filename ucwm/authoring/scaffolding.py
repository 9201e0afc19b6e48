"""Filling in the templates from which `ucwm rules new` starts a rule.

A template's English says nothing that depends on the Datalog's insides, so that its author can change those freely.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any, NamedTuple, TypeAlias

from ucwm.datalog.syntax import constant
from ucwm.rules.folders import DATALOG, ENGLISH, KEYWORDS

_PREFIX = re.compile(r"^(is|has|requires|route_to|route|to)_(?=.*[^\W_])")

Found: TypeAlias = list[tuple[str, dict[str, Any]]]
"""The words of each match, with its fields."""


class Sketch(NamedTuple):
    """What a new rule finds."""

    pattern: str
    columns: Sequence[str]
    """Names for what the pattern captures."""
    subject: str
    examples: Mapping[str, Found]
    unrelated: str | None
    """A text in which it finds nothing."""
    classes: Mapping[str, str]
    """The keyword classes to start, each with one word."""
    language: str = "en"


def topic_of(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", _PREFIX.sub("", name)))


def plain_sketch(name: str, frame: str = "This is about {}.", numbered: bool = False) -> Sketch:
    """A mention of the rule's own name; with `numbered`, before a number."""
    topic, term = topic_of(name), f"{name}_term"
    unrelated = (
        "Tea is warm." if {"tea", "is", "be", "warm"}.isdisjoint(topic.lower().split()) else "Snow fell."
    )
    words, fields = (f"{topic} 42", {"number": 42}) if numbered else (topic, {})
    subject = f"a mention of {topic}{', with the number that follows it' * numbered}"
    examples = {frame.format(words): [(words, fields)]}
    return Sketch(
        f"@{term}{' {value}' * numbered}", list(fields), subject, examples, unrelated, {term: topic}
    )


def filled(templates: Path, pack: str, name: str, **values: object) -> dict[str, str]:
    """A new rule's files, by path. `templates` has `PACK.cozo`, `PACK.md` and perhaps `keywords.toml`."""
    sources = {
        f"{DATALOG}/{pack}/{name}.cozo": templates / f"{pack}.cozo",
        f"{ENGLISH}/{pack}/{name}.md": templates / f"{pack}.md",
        f"{KEYWORDS}/en/{name}.toml": templates / "keywords.toml",
    }
    values |= {"rule": name.replace("-", "_"), "topic": topic_of(name)}
    texts = {path: source.read_text("utf-8") for path, source in sources.items() if source.exists()}
    return {path: Template(text).substitute(values, name=name) for path, text in texts.items()}


def sketched(
    templates: Path, pack: str, name: str, sketch: Sketch, expected: Callable[[Found], str], **values: object
) -> dict[str, str]:
    """As `filled`, for a rule that is one pattern. `expected` writes what follows an example's arrow."""

    def bullet(text: str, found: Found) -> str:
        return f"- {quoted(text)} -> {expected(found)}".removesuffix(" -> ")

    files = filled(
        templates,
        pack,
        name,
        pattern=constant(sketch.pattern),
        fields="".join(f", {column}" for column in sketch.columns),
        ignored=", _" * len(sketch.columns),
        subject=sketch.subject,
        examples="\n".join(bullet(*each) for each in sketch.examples.items()),
        unrelated=bullet(sketch.unrelated, []) if sketch.unrelated else "",
        **values,
    )
    return files | keyword_table(name, sketch.classes, sketch.language)


def keyword_table(name: str, classes: Mapping[str, str], language: str) -> dict[str, str]:
    tables = (
        f"[{quoted(each)}]\ndoc = {quoted(f'A word for {word}.')}\nwords = [{quoted(word)}]\n"
        for each, word in classes.items()
    )
    return {f"{KEYWORDS}/{language}/{name}.toml": "\n".join(tables)} if classes else {}


def in_language(files: Mapping[str, str], code: str) -> dict[str, str]:
    """A new rule's files, with its keyword table in that language's folder."""
    return {path.replace(f"{KEYWORDS}/en/", f"{KEYWORDS}/{code}/"): text for path, text in files.items()}


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
