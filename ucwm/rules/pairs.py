"""A rule with its translation, and reading those of one pack from layers of folders.

`NAME.LANGUAGE.cozo` and `NAME.LANGUAGE.md` are what one language adds to the rule `NAME`: clauses, their sentences, and
examples. In any other language they are passed over.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from ucwm.cache import remembered, reused
from ucwm.datalog.parser import parse
from ucwm.datalog.program import Program, qualified
from ucwm.datalog.syntax import ENTRY, Atom, Clause, Script
from ucwm.diagnostics import Diagnostic, Place, Source, did_you_mean
from ucwm.errors import RuleError
from ucwm.rules.folders import DATALOG, ENGLISH, KEYWORDS, RuleFolder
from ucwm.rules.patterns.pieces import Pattern
from ucwm.rules.stated import stated_values
from ucwm.rules.translation import Sentence, Translation, read_translation

LIBRARY = "lib"
ENGINE = "engine"
NAME = re.compile(r"[^\W\d_][\w-]{0,99}")
REFERENCE_LANGUAGE = "en"
"""That of the shipped rules' own examples. Its tables name and describe the keyword classes for all."""

_parse_shipped = remembered(parse)


@dataclass(eq=False)
class RulePair:
    name: str
    pack: str
    namespace: str
    script: Script
    english: Source
    shipped: bool
    patterns: dict[Atom, Pattern | RuleError] | None = None
    """See `Rulebook.patterns`."""
    parts: tuple["RulePair", ...] = ()
    """If a language adds to it: the rule as all share it, and then what is added. `script` has the clauses of all."""
    has_examples: bool = True
    """Whether those of `english` are in the language in use."""

    @property
    def files(self) -> tuple["RulePair", ...]:
        return self.parts or (self,)

    @cached_property
    def translation(self) -> Translation:
        own = read_translation(self.english)
        if not self.has_examples:
            own.examples = []
        for each in (part.translation for part in reversed(self.parts[:-1])):
            own.summary, own.sentences = each.summary, own.sentences | each.sentences
            own.tiers[:0] = each.tiers
        return own

    def directive(self, name: str) -> str | None:
        """The rest of a comment line that starts `# @name`."""
        found = [_directive(each.script.source, name) for each in self.files]
        return None if found.count(None) == len(found) else " ".join(filter(None, found))

    @property
    def yields(self) -> bool:
        """A shipped rule that came after users' folders could have taken its name gives way to theirs."""
        return self.shipped and self.directive("yields") is not None

    def clause_places(self, rule: str) -> list[Place]:
        """Those of its clauses as they are written, in which an `or` is one."""
        return list(dict.fromkeys(clause.place for clause in self.script.rules.get(rule, ())))

    def clause_sentence(self, rule: str, place: Place) -> str | None:
        return said.text if (said := self.said_of(rule, place)) else None

    def said_of(self, rule: str, place: Place) -> Sentence | None:
        """What the translation says of one clause alone, under the rule's sentence or as a row of its confidences."""
        if self.parts:
            return next(filter(None, (each.said_of(rule, place) for each in self.parts)), None)
        if place not in (places := self.clause_places(rule)):
            return None
        sentence = self.translation.sentences.get(rule)
        said = sentence and (sentence.clauses or [sentence])
        if rule == ENTRY and not said:
            tiers = {c.place: stated_values(self.script, rule, c).values for c in self.script.rules[rule]}
            places = [each for each in places if tiers[each] == tiers[place]]
            said = [each for value, each in self.translation.tiers if [value] == tiers[place]]
        return said[places.index(place)] if said and len(said) == len(places) else None

    def linked(self, rule: str = ENTRY) -> str:
        return qualified(self.namespace, rule)

    def linked_rules(self, program: Program) -> list[str]:
        return [name for name in map(self.linked, self.script.rules) if name in program.rules]

    @cached_property
    def exports(self) -> list[str]:
        """A library's public rules: those that `# @exports` lists, or else all of a user's."""
        listed = self.directive("exports")
        return (
            re.findall(r"\w+", listed or "") if self.files[0].shipped or listed else list(self.script.rules)
        )

    def with_part(self, part: "RulePair") -> "RulePair":
        rules: dict[str, list[Clause]] = dict(self.script.rules)
        for name, clauses in part.script.rules.items():
            rules[name] = [*rules.get(name, ()), *clauses]
        script = Script((part if part.script.rules else self).script.source, rules)
        shipped, parts = self.shipped and part.shipped, (*self.files, part)
        return RulePair(self.name, self.pack, self.namespace, script, part.english, shipped, parts=parts)


class PackReader:
    """What is wrong is added to `problems`."""

    def __init__(self, layers: Sequence[RuleFolder], language: str, problems: list[Diagnostic]) -> None:
        self.pairs: dict[str, RulePair] = {}
        """By namespace."""
        self._layers, self._language, self._problems = layers, language, problems

    def read(self, pack: str) -> None:
        for index, layer in enumerate(self._layers):
            scripts = layer.under(f"{DATALOG}/{pack}", ".cozo")
            siblings = layer.under(f"{ENGLISH}/{pack}", ".md")
            english = {stem.lower(): source for stem, source in siblings.items()}
            for stem, source in scripts.items():
                if _language_of(stem, layer) is None:
                    self._add(pack, stem, source, english.get(stem.lower()), layer, index)
            for stem in (scripts | siblings) if english else scripts:
                if _language_of(stem, layer) == self._language:
                    self._add_part(pack, stem, scripts.get(stem), english.get(stem.lower()), layer, index)

    def _add(
        self, pack: str, stem: str, source: Source, english: Source | None, layer: RuleFolder, index: int
    ) -> None:
        name = stem.rpartition(".")[0] if _language_of(stem, layer) else stem
        namespace = f"{pack}/{name}"
        if pack == LIBRARY and not layer.shipped and _directive(source, "replaces") is None:
            namespace += f"+{index}"
        self._problems += self._check_name(name, pack, namespace, source, layer.shipped)
        if pack == ENGINE and not layer.shipped:
            return
        if script := self._parsed(pack, stem, source, english, layer):
            english = english or _unwritten(source, pack, stem)
            is_foreign = layer.shipped and name == stem and self._language != REFERENCE_LANGUAGE
            pair = RulePair(
                name, pack, namespace, script, english, layer.shipped, has_examples=not is_foreign
            )
            self.pairs[namespace] = pair

    def _add_part(
        self,
        pack: str,
        stem: str,
        source: Source | None,
        english: Source | None,
        layer: RuleFolder,
        index: int,
    ) -> None:
        name = stem.rpartition(".")[0]
        namesakes = [each for each in self.pairs.values() if (each.pack, each.name) == (pack, name)]
        is_closed = pack == ENGINE and not layer.shipped
        if source and (not namesakes or _directive(source, "replaces") is not None or is_closed):
            return self._add(pack, stem, source, english, layer, index)
        english = english or _unwritten(source, pack, stem)
        if not namesakes:
            advice = did_you_mean(name, (each.name for each in self.pairs.values() if each.pack == pack))
            message = f"these examples are for `{name}`, and there is no such rule"
            return self._problems.append(Diagnostic("bad-name", message, Place(english), advice))
        script = (
            self._parsed(pack, stem, source, english.text and english, layer)
            if source
            else Script(english, {})
        )
        if script:
            whole = namesakes[-1]
            part = RulePair(name, pack, whole.namespace, script, english, layer.shipped)
            self.pairs[whole.namespace] = whole.with_part(part)

    def _parsed(
        self, pack: str, stem: str, source: Source, english: object, layer: RuleFolder
    ) -> Script | None:
        if not english:
            advice = f"write {ENGLISH}/{pack}/{stem}.md; `ucwm rules check --fix` starts it"
            self._problems.append(
                Diagnostic("missing-sibling", f"`{stem}` has no translation", Place(source), advice)
            )
        try:
            return _parse_shipped(source) if layer.shipped else reused(source, lambda: parse(source))
        except RuleError as error:
            self._problems += error.diagnostics
            return None

    def _check_name(
        self, name: str, pack: str, namespace: str, source: Source, shipped: bool
    ) -> Iterator[Diagnostic]:
        replaces = _directive(source, "replaces")
        if not NAME.fullmatch(name):
            advice = "a name starts with a letter, and has only letters, digits, `_` and `-`"
            yield Diagnostic("bad-name", f"{name!r} cannot be a rule's name", Place(source), advice)
        elif pack == ENGINE and not shipped:
            yield Diagnostic(
                "bad-name", "the engine's own rules cannot be added to or replaced", Place(source)
            )
        elif replaces is None and namespace in self.pairs and not self.pairs[namespace].yields:
            advice = f"choose another name, or say that you mean it with the line `# @replaces {name}`"
            message = f"`{name}` is already defined in {self.pairs[namespace].script.source.path}"
            yield Diagnostic("duplicate", message, Place(source), advice)
        elif replaces is not None and (replaces not in ("", name) or namespace not in self.pairs):
            advice = "a replacement has the same file name as the rule that it replaces"
            yield Diagnostic(
                "duplicate", f"`{name}` replaces no rule of that name", source.find("@replaces"), advice
            )


def _unwritten(script: Source | None, pack: str, stem: str) -> Source:
    """An empty translation, at the path where it belongs."""
    root = PurePosixPath(script.path if script else "").parent.parent.parent
    return Source(str(root / ENGLISH / pack / f"{stem}.md"), "")


def _language_of(stem: str, layer: RuleFolder) -> str | None:
    """That of a file named `NAME.LANGUAGE`."""
    _, dot, code = stem.lower().rpartition(".")
    return (
        code
        if dot and code.isalpha() and (len(code) == 2 or layer.under(f"{KEYWORDS}/{code}", ".toml"))
        else None
    )


def _directive(source: Source, name: str) -> str | None:
    found = re.findall(rf"^[ \t]*#[ \t]*@{name}\b(.*)$", source.text, re.MULTILINE | re.IGNORECASE)
    return " ".join(found).strip() if found else None
