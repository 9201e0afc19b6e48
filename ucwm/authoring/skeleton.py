"""Writing what a translation lacks, as blanks for its author to fill in. Nothing that is there is changed."""

from collections.abc import Iterator, Sequence

from ucwm.datalog.syntax import ENTRY
from ucwm.diagnostics import Diagnostic, Source
from ucwm.rules.pairs import RulePair
from ucwm.rules.stated import stated_values
from ucwm.rules.translation import CONFIDENCE, RULES, Translation, read_translation, title

_BLANK = "TODO: say what this means."


def needs_table(confidences: Sequence[float], translation: Translation) -> bool:
    """With just one confidence, the summary will do."""
    return len(confidences) > 1 or CONFIDENCE in translation.sections


def completed(pair: RulePair, tiers: bool, sections: Sequence[str]) -> str:
    """`tiers` says whether the pack lists confidences, and `sections` are its headings for examples."""
    text, written = pair.english.text, pair.translation
    if not title(text):
        text = f"# {pair.name}\n\n{text}"
    if not written.summary:
        end = text.find("\n", text.index("#")) % (len(text) + 1)
        text = f"{text[:end]}\n\n{_BLANK}\n\n{text[end:].lstrip()}"
    unsaid = (name for name in pair.script.rules if name != ENTRY and name not in written.sentences)
    text = _extended(text, RULES, [f"- `{name}`: {_BLANK}" for name in unsaid])
    values = stated_values(pair.script, ENTRY).values if tiers else []
    tabled = values if needs_table(values, written) else []
    rows = [f"| {value:g} | {_BLANK} |" for value in tabled if not written.tier(value)]
    text = _extended(
        text, CONFIDENCE, rows and ["| Confidence | When |", "|---|---|"] * (not written.tiers) + rows
    )
    for section in sections:
        text = text if section in written.sections else f"{text.rstrip()}\n\n## {section.capitalize()}\n"
    return text


def check_blanks(pair: RulePair) -> Iterator[Diagnostic]:
    at = -1
    while (at := pair.english.text.find(_BLANK, at + 1)) >= 0:
        place = pair.english.find(_BLANK, at)
        yield Diagnostic(
            "blank", "this has yet to be written", place, "put one true sentence here", "warning"
        )


def _extended(text: str, section: str, lines: Sequence[str]) -> str:
    if not lines:
        return text
    added = "\n".join(lines)
    if (place := read_translation(Source("", text)).sections.get(section)) is None:
        return f"{text.rstrip()}\n\n## {section.capitalize()}\n\n{added}\n"
    before, after = text[: place.end].rstrip(), text[place.end :]
    follows_its_kind = before.rpartition("\n")[2].lstrip()[:1] == added[0] and "|---" not in added
    return before + "\n" * (2 - follows_its_kind) + added + "\n" * (1 + bool(after)) + after
