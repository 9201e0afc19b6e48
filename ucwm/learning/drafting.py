"""Putting learnt rules in a draft of the folder: a classifier or a gate, an extractor, and a route."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from threadpoolctl import threadpool_limits

from ucwm.classify.explanation import SEVERAL
from ucwm.engine import Engine
from ucwm.errors import InputError, RuleError
from ucwm.evaluation.scoring import CLASSIFY, EXTRACT, GATES
from ucwm.extract.ruleset import SENSITIVE, is_sensitive
from ucwm.jobs.runtime import runtime_of
from ucwm.learning.background import background
from ucwm.learning.course import Course, Outcome, Plan, Progress
from ucwm.learning.cue_table import BANNED, Cue
from ucwm.learning.cues import PARTS
from ucwm.learning.english import describe_labels, describe_slots
from ucwm.learning.folder import Draft
from ucwm.learning.material import MAX_CUES, ROWS_SHOWN, Material, Row, note
from ucwm.learning.privacy import with_hidden
from ucwm.learning.route import propose_route
from ucwm.learning.rule import LearntRule
from ucwm.learning.slots.course import SlotCourse, positioned
from ucwm.learning.slots.kinds import Kind, found_kinds, possible_kinds, table_classes, template_values
from ucwm.learning.words import Vocabulary, Word
from ucwm.rules.folders import DATALOG

_NOUNS = {CLASSIFY: "classifier", GATES: "gate", EXTRACT: "extractor"}
_WHOLE_WORDS_SUFFICE = ("en",)
_SEVERAL = f"{SEVERAL}[flag] <- [[true]];"


class Options(NamedTuple):
    max_cues: int | None
    teacher: str | None
    background: bool
    redact: bool
    route: bool
    progress: Progress


class Drafter:
    def __init__(self, draft: Draft, options: Options, notes: list[str]) -> None:
        self._draft, self._options, self._notes = draft, options, notes

    def run(self, name: str, material: Material | None, rows: Sequence[Row]) -> list[dict[str, Any]]:
        """`rows` are those for an extractor, if any. Returns the fields of each rule's `Learnt`."""
        labelling = material and LearntRule(self._draft, name, GATES if material.is_gate else CLASSIFY)
        extractor = LearntRule(self._draft, f"{name}_slots" if material else name, EXTRACT) if rows else None
        if material and labelling:
            self._check(labelling, material)
            labelling.propose([], 1, **self._values(material, 0.5))
        if extractor:
            extractor.propose([], 1, **template_values([]))
        vocabulary = Vocabulary(self._engine())
        texts = [row.text for row in rows] + ([*material.texts, *material.unlabelled] if material else [])
        words = self._words(vocabulary, sorted(set(texts)), rows, extractor)

        reports = []
        with threadpool_limits(1):  # Sums in another order would give other weights.
            if material and labelling:
                reports.append(self._learn_labels(labelling, material, vocabulary, words))
            if extractor:
                classifier = name if labelling and labelling.pack == CLASSIFY else None
                reports.append(self._learn_slots(extractor, rows, words, classifier))
        if labelling and self._options.route:
            propose_route(labelling)
        return reports

    def _check(self, rule: LearntRule, material: Material) -> None:
        """An edited rule stays, so the learning must suit it."""
        if rule.edited and material.several and SEVERAL not in rule.edited:
            raise InputError(
                f"the labels are lists, and {rule.draft.root / rule.datalog} gives one label; "
                f"add `{_SEVERAL}` to it, or remove the rule's files"
            )
        material.several |= SEVERAL in rule.edited
        if material.several and self._options.teacher:
            raise InputError("a teacher gives each text one label, so it cannot teach lists of labels")
        if not self._options.teacher:
            material.unlabelled = []

    def _engine(self) -> Engine:
        """The folder's other rules may need folders that learning is not given. It can do without them, unless
        they say what to hide."""
        try:
            return self._draft.engine()
        except RuleError as error:
            extractors = self._draft.own.under(f"{DATALOG}/{EXTRACT}", ".cozo").values()
            if self._options.redact and any(f"{SENSITIVE}[" in each.text for each in extractors):
                raise
            self._draft.leave_out_other_rules()
            try:
                engine = self._draft.engine()
            except RuleError:
                raise error from None
            cause = error.diagnostics[0].message
            self._notes.append(f"The folder's other rules are not used, as they do not load: {cause}.")
            return engine

    def _words(
        self, vocabulary: Vocabulary, texts: Sequence[str], rows: Sequence[Row], extractor: LearntRule | None
    ) -> dict[str, list[Word]]:
        words = vocabulary.words(texts)
        if self._options.redact:
            self._options.progress("Finding what must stay private", 0, 1)
            slots, pairs = {row.text: row.slots for row in rows}, runtime_of(vocabulary.engine).linker.pairs
            sensitive = extractor is not None and is_sensitive(pairs[EXTRACT][extractor.name])
            words = with_hidden(
                vocabulary.engine, texts, words, [slots.get(text, ()) for text in texts], sensitive
            )
        return dict(zip(texts, words, strict=True))

    def _learn_labels(
        self, rule: LearntRule, material: Material, vocabulary: Vocabulary, by_text: dict[str, list[Word]]
    ) -> dict[str, Any]:
        options, words = self._options, [by_text[text] for text in (*material.texts, *material.unlabelled)]
        everyday = (
            background(self._draft.language_code) if options.background and not material.is_gate else []
        )
        datalog = self._draft.changes[rule.datalog]
        plan = Plan(
            rule.cues.marked,
            options.max_cues or MAX_CUES,
            options.teacher,
            everyday,
            datalog,
            options.progress,
        )
        outcome = Course(material, words, vocabulary, plan).run()
        precision = yes.precision.value if (yes := outcome.held_out.labels.get("yes")) else None
        rule.cues.respell(material.labels)
        rule.propose(
            outcome.cues, outcome.threshold, **self._values(material, min(max(precision or 0, 0.5), 0.99))
        )
        describe_labels(rule, material, words, [*outcome.cues, *rule.cues.marked], outcome.threshold)
        return _report(rule, len(material.texts), outcome)

    def _learn_slots(
        self, rule: LearntRule, rows: Sequence[Row], by_text: dict[str, list[Word]], classifier: str | None
    ) -> dict[str, Any]:
        self._options.progress("Finding the cues of slots", 0, 1)
        rows = self._whole_words(rows, by_text)
        words, texts = [by_text[row.text] for row in rows], [row.text for row in rows]
        classes = "" if rule.edited else table_classes(rule, rows)
        rule.propose([], 1, classes, **template_values([]))
        kinds = [] if rule.edited else possible_kinds(self._draft.engine(), rows, classifier)
        rule.propose([], 1, classes, **template_values(kinds))
        engine, marked = self._draft.engine(), rule.cues.marked
        found = list(found_kinds(engine, rule.name, texts))
        course = SlotCourse(rows, words, Vocabulary(engine), kinds, found, marked, self._options.max_cues)
        outcome = course.run(self._options.progress)
        rule.cues.respell({each.label for each in outcome.cues})
        cues = [*outcome.cues, *(each for each in rule.cues.marked if each.mark != BANNED)]
        used = [kind for kind in kinds if any(each.cue.startswith(kind.cue) for each in cues)]
        rule.propose(outcome.cues, outcome.threshold, classes, **template_values(used))
        held: list[set[Kind]] = [set() for _ in rows]
        for cue, text, *_ in found:
            held[text].update(kind for kind in used if cue.startswith(kind.cue))
        describe_slots(rule, rows, words, held, cues, outcome.threshold)
        return _report(rule, len(rows), outcome)

    def _whole_words(self, rows: Sequence[Row], words: dict[str, list[Word]]) -> list[Row]:
        usable, cut = [], []
        for row in (row for row in rows if words[row.text]):
            try:
                positioned(row, words[row.text])
                usable.append(row)
            except InputError as error:
                cut.append(f"{row.place}: {error}")
        note(self._notes, "Texts whose spans are not whole words are left out", cut, ROWS_SHOWN)
        if sum(bool(row.slots) for row in usable) < 2:
            causes = " ".join(self._notes)
            raise InputError(f"an extractor needs two or more texts with spans. {causes}".removesuffix(". "))
        return usable

    def _values(self, material: Material, confidence: float) -> dict[str, Any]:
        """For the template of a classifier or a gate."""
        has_parts = self._draft.language_code not in _WHOLE_WORDS_SUFFICE
        return {
            "several": f"{_SEVERAL}\n" * material.several,
            "several_sentence": f"- `{SEVERAL}`: Every label that scores enough is given.\n"
            * material.several,
            "parts": PARTS * has_parts,
            "parts_sentence": "  3. The first or last five letters of a word that is not turned down.\n"
            * has_parts,
            "confidence": f"{confidence:.2f}",
        }


def _report(rule: LearntRule, examples: int, outcome: Outcome) -> dict[str, Any]:
    cues: list[Cue] = [*outcome.cues, *rule.cues.marked]
    return {
        "name": rule.name,
        "kind": _NOUNS[rule.pack],
        "files": tuple(str(rule.draft.root / path) for path in rule.paths),
        "examples": examples,
        "cues": sum(each.mark != BANNED for each in cues),
        "threshold": outcome.threshold,
        "held_out": outcome.held_out,
    }
