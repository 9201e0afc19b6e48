"""Whether a translation still describes its Datalog."""

from collections.abc import Iterator

from ucwm.authoring.confirming import check_confirmed
from ucwm.authoring.skeleton import check_blanks, needs_table
from ucwm.datalog.syntax import ENTRY
from ucwm.diagnostics import Diagnostic, Place, did_you_mean
from ucwm.rules.pairs import RulePair
from ucwm.rules.stated import stated_values
from ucwm.rules.translation import title


def check_translation(pair: RulePair) -> Iterator[Diagnostic]:
    """It has the rule's name, a summary, and a sentence for each named rule and for no other."""
    translation, english = pair.translation, pair.english
    if not english.text.strip():
        yield Diagnostic(
            "drift", "the translation is empty", Place(english), "`ucwm rules new` shows the form"
        )
        return
    yield from (*translation.problems, *check_confirmed(pair), *check_blanks(pair))
    if (title(english.text) or "").lower() != pair.name.lower():
        yield Diagnostic(
            "drift", "the title is not the rule's name", english.find("#"), f"write `# {pair.name}`"
        )
    if not translation.summary:
        advice = "add a paragraph under the title"
        yield Diagnostic(
            "drift", "the translation does not say what the rule detects", Place(english), advice
        )
    named = [name for name in pair.script.rules if name != ENTRY]
    for name in named:
        if name not in translation.sentences or not translation.sentences[name].text:
            advice = f'add "- `{name}`: What it means." under `## Rules` in {english.path}'
            place = pair.script.rules[name][0].head_place
            yield Diagnostic("drift", f"the translation has no sentence for `{name}`", place, advice)
    for name, sentence in translation.sentences.items():
        if name not in pair.script.rules:
            advice = did_you_mean(name, named) or "remove the sentence, or write the rule"
            place = english.find(name, sentence.place.start)
            yield Diagnostic(
                "drift", f"the translation describes `{name}`, which is not defined", place, advice
            )
        elif sentence.clauses and len(sentence.clauses) != (count := len(pair.clause_places(name))):
            message = (
                f"`{name}` has {count} clause{'s' * (count > 1)}, but its list has {len(sentence.clauses)}"
            )
            advice = "give each clause one numbered sentence, in the same order"
            yield Diagnostic("drift", message, sentence.clauses[-1].place, advice)


def check_tiers(pair: RulePair) -> Iterator[Diagnostic]:
    """Its table of confidences has those of the Datalog, and no other."""
    stated = [stated_values(pair.script, rule) for rule in (ENTRY, "absent")]
    for constant in stated[0].constants if needs_table(stated[0].values, pair.translation) else ():
        if isinstance(constant.value, int | float) and not pair.translation.tier(constant.value):
            advice = f"add the row `| {constant} | When. |` under `## Confidence` in {pair.english.path}"
            yield Diagnostic("drift", f"the translation has no confidence {constant}", constant.place, advice)
    for value, sentence in pair.translation.tiers:
        if not any(each.computed or value in each.values for each in stated):
            advice = f"the Datalog gives {', '.join(map(str, stated[0].values)) or 'none'}"
            yield Diagnostic(
                "drift", f"the Datalog never gives the confidence {value}", sentence.place, advice
            )
