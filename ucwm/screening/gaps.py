"""Safety rules that would let everything through, for want of words in the screener's language."""

from collections.abc import Collection

from ucwm.jobs.own_words import constants_in
from ucwm.rules.folders import KEYWORDS, shipped_languages
from ucwm.rules.in_force import reaches
from ucwm.rules.pairs import LIBRARY, RulePair
from ucwm.rules.text_ruleset import TextLinker
from ucwm.screening.results import SELF_HARM

_SHIPPED_SAFETY = ("UG-001", "UG-002", "UG-003", "UG-004")


def constants_of(linker: TextLinker, pair: RulePair) -> set[str]:
    """The strings in a rule, and in all that it reads."""
    clauses = linker.program.needed_by([pair.linked()]).clauses
    return {each for each in constants_in(clauses) if isinstance(each, str)}


def is_for_safety(linker: TextLinker, pair: RulePair) -> bool:
    return pair.name in _SHIPPED_SAFETY or "BLOCK" in constants_of(linker, pair)


def knows_self_harm(linker: TextLinker) -> bool:
    """Whether any sign of it can be found in the screener's own language."""
    rulebook = linker.rulebook
    if rulebook.language_code in shipped_languages() and rulebook.layers[0].packaged:
        return True
    rule = rulebook.pack(LIBRARY)["hazards"].linked("self_harm")
    return reaches(linker.program, [rule], rulebook.keywords)[rule].has_words


def refusal(linker: TextLinker, empty: Collection[str]) -> str:
    """What to tell whoever asks for a screener in which these rules have no words."""
    code, rules = linker.rulebook.language_code, [name for name in empty if name != SELF_HARM]
    classes = ["`self_harm_phrase`"] * (SELF_HARM in empty)
    classes += [f"the classes that `ucwm rules show {rules[0]} --linked` names"] if rules else []
    return (
        f"cannot screen in the language {code!r}: {', '.join(empty)} would catch nothing, for want of words. "
        f"Fill {' and '.join(classes)}, in {KEYWORDS}/{code}/ of a rule folder (see docs/languages.md); "
        f"or do without, by disable={[*empty]} (--disable)"
    )
