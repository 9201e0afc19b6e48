"""A rule's English sibling: what it detects, a sentence for each named rule, its tiers and its examples."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ucwm.diagnostics import Diagnostic, Place, Source

_TITLE = re.compile(r"^#[ \t]+`?([^\s`:]+)", re.MULTILINE)
_BULLET = re.compile(r"\s*(?:[-*+•]|\d+[.)])\s+(.*)")
_SENTENCE = re.compile(r"(?:\*\*)?`([^`\[\s]+)(?:\[[^`]*)?`(?:\*\*)?\s*[:–—-]?\s*(.*)")
_TIER = re.compile(r"\s*\|?\s*(-?\d*[.,]?\d+)\s*\|\s*(.*?)\s*\|?\s*$")
QUOTED = r'"(?:[^"\\]|\\.)*+"|“[^“”]*+”'
_EXAMPLE = re.compile(rf"({QUOTED})(?:\s+after\s+({QUOTED}))?\s*(?:(?:->|→|=>|(?=with\b))\s*(.*))?$")

RULES = "rules"
CONFIDENCE = "confidence"
FIRES = "fires"
SILENT = "does not fire"
FINDS = "finds"
FINDS_NOTHING = "finds nothing"
EXAMPLES = "examples"


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    place: Place
    clauses: list["Sentence"] = field(default_factory=list)
    """The numbered sentences under a rule's own: one for each of its clauses."""


@dataclass(frozen=True, slots=True)
class Example:
    """A bullet of the form `- "text" after "context" -> expected`. Only the text is required."""

    section: str
    text: str
    context: str | None
    expected: str
    """What each pack makes of this is its own affair: a confidence, a decision, or the words that a rule covers."""
    place: Place


@dataclass(slots=True)
class Translation:
    source: Source
    summary: str = ""
    """The paragraph under the title."""
    sections: dict[str, Place] = field(default_factory=dict)
    """The whole of each `##` section, by its heading in lower case."""
    sentences: dict[str, Sentence] = field(default_factory=dict)
    tiers: list[tuple[float, Sentence]] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    problems: list[Diagnostic] = field(default_factory=list)

    def tier(self, confidence: float) -> str | None:
        return " ".join(sentence.text for value, sentence in self.tiers if value == confidence) or None


def title(text: str) -> str | None:
    found = _TITLE.search(text.removeprefix("\ufeff"))
    return found[1] if found else None


def unquote(quoted: str) -> str:
    """A quoted string, with JSON's escapes."""
    return str(json.loads(quoted, strict=False)) if quoted[0] == '"' else quoted[1:-1]


def quoted_strings(text: str) -> list[str]:
    return [unquote(found) for found in re.findall(QUOTED, text)]


def read_translation(source: Source) -> Translation:
    translation = Translation(source)
    section = ""
    last: Sentence | None = None
    for line, place in _entries(source):
        if line[:2] == "##" and line[2:3].isspace():
            if section:
                translation.sections[section] = Place(
                    source, translation.sections[section].start, place.start
                )
            section = " ".join(line.lower().split()).strip("#: ")
            translation.sections[section] = Place(source, place.start, len(source.text))
        elif not section:
            translation.summary = translation.summary or ("" if line.startswith("#") else line)
        elif section == CONFIDENCE and (tier := _TIER.match(line)):
            translation.tiers.append((float(tier[1].replace(",", ".")), Sentence(tier[2], place)))
        elif bullet := _BULLET.match(line):
            if section == RULES and (named := _SENTENCE.match(bullet[1])):
                last = translation.sentences[named[1]] = Sentence(named[2], place)
            elif section == RULES and last and line[0].isdigit():
                last.clauses.append(Sentence(bullet[1], place))
            elif section in (FIRES, SILENT, FINDS, FINDS_NOTHING, EXAMPLES):
                _add_example(translation, section, bullet[1], place)
    return translation


def _add_example(translation: Translation, section: str, entry: str, place: Place) -> None:
    try:
        if not (found := _EXAMPLE.match(entry)):
            raise ValueError
        text, context = unquote(found[1]), found[2] and unquote(found[2])
    except ValueError:
        advice = 'write `- "the text" -> what to expect`, with `\\"` for a quote and `\\n` for a line break'
        translation.problems.append(Diagnostic("example", "this example cannot be read", place, advice))
    else:
        translation.examples.append(Example(section, text, context, found[3] or "", place))


def _entries(source: Source) -> Iterator[tuple[str, Place]]:
    """Headings, bullets, table rows and paragraphs, each unwrapped onto one line. Fenced code is passed over."""
    lines: list[str] = []
    start = at = 0
    fenced = False
    for line in [*source.text.split("\n"), ""]:
        stripped = line.strip()
        fence = stripped.startswith("```")
        if lines and (
            fence
            or not stripped
            or stripped.startswith(("#", "|", "<!--"))
            or _BULLET.match(line)
            or lines[0][0] in "#|"
        ):
            yield " ".join(lines), Place(source, start, at - 1)
            lines = []
        fenced ^= fence
        if stripped and not fenced and not fence:
            start = start if lines else at + line.index(stripped[0])
            lines.append(stripped)
        at += len(line) + 1
