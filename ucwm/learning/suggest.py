"""Words and vetoes that would mend a hand-written gate. Each is counted by trying it in a draft of the folder."""

import os
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel

from ucwm.datalog.program import key_of
from ucwm.datalog.syntax import ENTRY
from ucwm.engine import Engine
from ucwm.errors import InputError
from ucwm.evaluation.examples import Example
from ucwm.gates.ruleset import Gates
from ucwm.gates.signals import GateSignal
from ucwm.jobs.runtime import runtime_of
from ucwm.learning.folder import Draft
from ucwm.learning.privacy import with_hidden
from ucwm.learning.words import Vocabulary, Word, is_spelt, phrases
from ucwm.rules.folders import KEYWORDS
from ucwm.rules.signature import VETO
from ucwm.rules.stated import stated_values
from ucwm.rules.translation import RULES
from ucwm.settings import as_toml
from ucwm.text.schema import CLASS_KEY

_TRIED = 2  # How many are tried for each that is asked for.
_MAX_CLASSES = 4
_NOWHERE = Path(os.devnull, "rules")  # Without a folder of their own, edits can only be tried.
_MAX_VETO_WORDS = 5


class Edit(NamedTuple):
    words: str
    keyword_class: str


class Suggestion(BaseModel, frozen=True):
    kind: Literal["add", "veto"]
    words: str
    keyword_class: str
    mends: tuple[str, ...]
    """The misses, or for a veto the false alarms, that it puts right."""
    breaks: tuple[str, ...]
    """The texts that it makes wrong."""


class Advisor:
    """Edits go in the last of `folders`."""

    def __init__(self, gate: str, folders: Sequence[Path], language: str | None, redact: bool = True) -> None:
        self._redact, is_writable = redact, bool(folders) and folders[-1].is_dir()
        self._draft = (
            Draft(folders[-1], language, folders[:-1]) if is_writable else Draft(_NOWHERE, language, folders)
        )
        self._engine = Engine(folders, language)
        self._rulebook = runtime_of(self._engine).rulebook
        self._pair = runtime_of(self._engine).rules(Gates, [gate]).pairs[gate]
        self._gate, self._folders = gate, folders
        self._added, self._vetoed = f"{gate}_added", f"{gate}_veto"
        self._table = f"{KEYWORDS}/{self._draft.language_code}/{gate}_suggested.toml"
        self.can_edit = bool(folders) and Path(self._pair.script.source.path).is_relative_to(folders[-1])
        """Whether the gate's own file is in that folder. If not, words can only be added to its classes."""

    def suggest(self, examples: Sequence[Example], count: int) -> list[Suggestion]:
        """The best first. Each mends a text that those before it do not, and more than it breaks."""
        texts = [each.text for each in examples]
        signals = dict(zip(texts, self._signals(self._engine, texts), strict=True))
        self._truth = {each.text: each.label for each in examples}
        self._fired = {text: signal.activated for text, signal in signals.items()}
        self._vocabulary = Vocabulary(self._engine)
        words = self._vocabulary.words(texts)
        self._words = dict(
            zip(texts, with_hidden(self._engine, texts, words) if self._redact else words, strict=True)
        )
        found = list(self._additions(count * _TRIED))
        found += self._vetoes(signals, count * _TRIED) if self.can_edit else ()
        chosen, mended = [], set[str]()
        for each in sorted(found, key=lambda each: len(each.breaks) - len(each.mends)):
            if len(each.mends) > len(each.breaks) and not mended.issuperset(each.mends):
                chosen.append(each)
                mended.update(each.mends)
        return chosen[:count]

    def apply(self, suggestions: Iterable[Suggestion]) -> list[Path]:
        if not self._folders or not self._folders[-1].is_dir():
            raise InputError("name the folder to write in with --rules")
        edits = [Edit(each.words, each.keyword_class) for each in suggestions]
        self._trial(edits, [])  # Raises before anything is written.
        return self._draft.save()

    def _additions(self, count: int) -> Iterator[Suggestion]:
        silent = [text for text, fired in self._fired.items() if not fired]
        missed = [text for text in silent if self._truth[text]]
        found = (pair for text in missed for pair in phrases(self._words[text]).items())
        holders = self._promising(
            {phrase for phrase, words in found if not all(map(_is_weak, words))}, silent, count
        )
        classes = self._classes()
        texts = sorted({text for each in holders.values() for text in each})
        fires = {
            name: self._trial([Edit(each, name) for each in holders], texts) for name in classes if holders
        }
        for phrase, held in holders.items() if classes else ():
            gains = {
                name: sum(1 if self._truth[t] else -1 for t in held if fires[name][t]) for name in classes
            }
            yield self._measured("add", Edit(phrase, max(classes, key=gains.__getitem__)), held)

    def _vetoes(self, signals: dict[str, GateSignal], count: int) -> Iterator[Suggestion]:
        """A veto covers a piece of evidence, and perhaps the word before it or the word after."""
        fired = [text for text, signal in signals.items() if signal.activated]
        found = set()
        for text in (each for each in fired if not self._truth[each]):
            for span in signals[text].evidence_spans:
                before = [each for each in self._words[text] if each.end <= span.start]
                after = [each for each in self._words[text] if each.start >= span.end]
                inside = [each for each in self._words[text][len(before) :] if each.start < span.end]
                for words in (inside, [*before[-1:], *inside], [*inside, *after[:1]]):
                    if len(words) <= _MAX_VETO_WORDS and all(map(is_spelt, words)):
                        found.add(" ".join(each.base for each in words))
        for phrase, held in self._promising(found, fired, count).items():
            yield self._measured("veto", Edit(phrase, self._vetoed), held)

    def _promising(self, phrases: Iterable[str], texts: Sequence[str], count: int) -> dict[str, list[str]]:
        """Those that are in the most wrong texts and the fewest right ones, each with its texts. Short ones first."""
        holders = defaultdict(list)
        for phrase, matches in self._vocabulary.matches(sorted(phrases), texts, fuzzy=False).items():
            holders[phrase] = list(dict.fromkeys(texts[text] for text, *_ in matches))
        gain = {
            p: sum(1 if self._truth[t] != self._fired[t] else -1 for t in held) for p, held in holders.items()
        }
        ranked = sorted(
            (p for p in holders if gain[p] > 0), key=lambda p: (-gain[p], p.count(" "), -len(p), p)
        )
        firsts = {tuple(holders[phrase]): phrase for phrase in reversed(ranked)}
        return {p: holders[p] for p in [p for p in ranked if firsts[tuple(holders[p])] == p][:count]}

    def _measured(self, kind: Literal["add", "veto"], edit: Edit, texts: Sequence[str]) -> Suggestion:
        changed = [text for text, fired in self._trial([edit], texts).items() if fired != self._fired[text]]
        mends = tuple(text for text in changed if self._truth[text] != self._fired[text])
        breaks = tuple(text for text in changed if self._truth[text] == self._fired[text])
        return Suggestion(
            kind=kind, words=edit.words, keyword_class=edit.keyword_class, mends=mends, breaks=breaks
        )

    def _classes(self) -> list[str]:
        """Those that lead to the gate's evidence, its author's own first; and one that would be evidence alone."""
        rules, names, found = self._pair.script.rules, [ENTRY], []
        for name in names:
            for atom in (atom for atom in self._rulebook.atoms(self._pair, name) if not atom.negated):
                if atom.relation in rules and atom.relation not in names:
                    names.append(atom.relation)
                elif atom.relation in ("keyword", CLASS_KEY) and (key := key_of(atom)):
                    found.append(key)
        own = sorted(dict.fromkeys(found), key=lambda name: name in self._rulebook.shipped_classes)
        usable = [each for each in own if not self._rulebook.is_private("keyword", each)]
        if self.can_edit:  # A word that is added to a shipped class would change other gates too.
            return list(
                dict.fromkeys([*(c for c in usable if c not in self._rulebook.shipped_classes), self._added])
            )[-_MAX_CLASSES:]
        return (usable or own)[:_MAX_CLASSES]

    def _trial(self, edits: Sequence[Edit], texts: Sequence[str]) -> dict[str, bool]:
        self._draft.changes = self._edited(edits)
        engine = self._draft.engine()
        return {text: each.activated for text, each in zip(texts, self._signals(engine, texts), strict=True)}

    def _edited(self, edits: Sequence[Edit]) -> dict[str, str]:
        """The files that change, by path within the folder."""
        tables = tomllib.loads(self._draft.read(self._table))
        for words, name in edits:
            entries = tables.setdefault(name, {}).setdefault(
                "add" if name in self._rulebook.shipped_classes else "words", []
            )
            entries += [] if words in entries else [words]
        lines = (
            [f"[{as_toml(name)}]", *(f"{key} = {as_toml(value)}" for key, value in table.items()), ""]
            for name, table in tables.items()
        )
        files = {self._table: "\n".join(line for each in lines for line in each)}
        return files | (self._wired({name for _, name in edits}) if self.can_edit else {})

    def _wired(self, classes: set[str]) -> dict[str, str]:
        """The gate and its translation, if they must first be made to read one of `classes`."""
        pair = self._pair
        read = {key_of(atom) for atom in self._rulebook.atoms(pair)}
        datalog, english = pair.script.source.text.rstrip(), pair.english.text
        clauses = []
        if self._added in classes - read:
            lowest = min(stated_values(pair.script, ENTRY).values, default=0.7)
            clauses.append(
                f"?[confidence, from, to] := keyword['{self._added}', from, to], confidence = {lowest};"
            )
        if self._vetoed in classes - read:
            clauses.append(f"{VETO.own}[from, to] := keyword['{self._vetoed}', from, to];")
            if VETO.own not in pair.translation.sentences:
                section = pair.translation.sections.get(RULES)
                at = section.start + len(section.text.rstrip()) if section else len(english.rstrip())
                sentence = f"\n- `{VETO.own}`: A phrase in which the gate's words do not count."
                english = english[:at] + ("" if section else "\n\n## Rules\n") + sentence + english[at:]
        if not clauses:
            return {}
        closed = (
            datalog
            if pair.script.source.text[pair.script.clauses[-1].place.end :].lstrip()[:1] == ";"
            else None
        )
        texts = {pair.script.source.path: "\n".join([closed or f"{datalog}\n;", "", *clauses, ""])}
        texts |= {pair.english.path: english} if english != pair.english.text else {}
        return {Path(path).relative_to(self._folders[-1]).as_posix(): text for path, text in texts.items()}

    def _signals(self, engine: Engine, texts: Sequence[str]) -> list[GateSignal]:
        return [each[self._gate] for each in engine.evaluate_many(texts, [self._gate])]


def _is_weak(word: Word) -> bool:
    return word.grammar or not word.base[0].isalpha()
