"""Rule sets whose inputs are texts."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from ucwm.collector import collector_paused
from ucwm.datalog.database import Database
from ucwm.datalog.facts import Facts
from ucwm.datalog.program import Program
from ucwm.datalog.query import Query
from ucwm.datalog.syntax import Atom
from ucwm.diagnostics import Diagnostic
from ucwm.errors import EvaluationError
from ucwm.rules.documents import Document, JoinedFacts
from ucwm.rules.folders import RuleFolder
from ucwm.rules.in_force import reaches
from ucwm.rules.linker import Linker
from ucwm.rules.pairs import RulePair
from ucwm.rules.positions import Words
from ucwm.rules.ruleset import Reading, Result, RuleSet
from ucwm.rules.signature import Signature
from ucwm.rules.text_rules import TextRulebook
from ucwm.text.facts import FactReader, TextFacts
from ucwm.text.relations import RELATIONS, TOKENIZER_RELATIONS
from ucwm.text.tokenizer import Tokenizer


class TextLinker(Linker):
    """Packs that read text, with the library, the keyword tables of one language and the users' tables."""

    rulebook: TextRulebook

    @collector_paused()
    def __init__(
        self,
        layers: Sequence[RuleFolder],
        signatures: Sequence[Signature],
        language: str | None = None,
        tokenizer: Tokenizer | None = None,
        optimise: bool = True,
        thorough: bool = False,
    ) -> None:
        """`thorough` checks the shipped rules too."""
        packs, inputs = [each.pack for each in signatures], [i for each in signatures for i in each.inputs]
        rulebook = TextRulebook(layers, packs, language, tokenizer, inputs)
        if not thorough:
            rulebook.trust_shipped()
        super().__init__(rulebook, signatures, optimise)
        self._readers: dict[str, FactReader] = {}
        if not rulebook.keywords.is_complete and not rulebook.errors:
            self._retire([pair for each in signatures for pair in self._without_words(each)])

    def _without_words(self, signature: Signature) -> Iterator[RulePair]:
        pairs = self.pairs[signature.pack].values()
        found = reaches(self.program, (pair.linked() for pair in pairs), self.rulebook.keywords)
        for pair in pairs:
            can_hold, has_words, wants_words = found[pair.linked()]
            needs_words = pair.files[0].shipped and signature.needs_words(pair)
            if wants_words and not (has_words if needs_words else can_hold):
                yield pair

    def reader(self, pack: str) -> FactReader:
        """What makes the facts that any rule of the pack reads. One serves them all, since it is slow to build."""
        if pack not in self._readers:
            rules = [name for pair in self.pairs[pack].values() for name in pair.linked_rules(self.program)]
            with collector_paused():
                self._readers[pack] = self.rulebook.reader(
                    {"length", *self.program.needed_by(rules).selectors()}
                )
        return self._readers[pack]


class TextRuleSet(RuleSet[Document, Result]):
    linker: TextLinker

    @property
    def reader(self) -> FactReader:
        return self.linker.reader(self.signature.pack)

    def complete(self, documents: Sequence[Document], text: TextFacts) -> Sequence[Document]:
        """The documents, with any tables that the pack works out from their facts."""
        return documents

    def document(self, text: str) -> Document:
        return Document(text)

    def can_join(self, given: Document) -> bool:
        return not given.context

    def read(self, given: Sequence[Document]) -> Reading[Document]:
        if len(given) == 1:
            text = self.reader.read(given[0].slice, given[0].context, given[0].setting)
        else:
            text = self.reader.read_batch([each.slice for each in given], [each.setting for each in given])
        for atom in self._from_tokenizer:
            if text.lacks(atom.relation):
                raise EvaluationError([_untagged(atom)])
        given = self.complete(given, text)
        facts: Facts = JoinedFacts(text, given, self._per_call) if self._per_call else text
        words = [Words(each.text, text.offsets(i), each.start, text.forgiven) for i, each in enumerate(given)]
        return Reading(facts, given, words, self._database)

    @cached_property
    def selectors(self) -> Collection[str]:
        """The facts that the rules, or their explanations, read."""
        own = [name for pair in self.pairs.values() for name in pair.linked_rules(self.program)]
        return self.program.needed_by([*own, *self.query.outputs]).selectors()

    @cached_property
    def _from_tokenizer(self) -> list[Atom]:
        """Where the rules first read each fact that only a tokenizer can give."""
        atoms = (atom for clause in reversed(self.query.program.clauses) for atom in clause.atoms)
        return list({atom.relation: atom for atom in atoms if atom.relation in TOKENIZER_RELATIONS}.values())

    @cached_property
    def _per_call(self) -> dict[str, str]:
        """The relations that come with each document, by their linked names."""
        sent = {name: each.name for name, each in self.program.inputs.items() if not each.stored}
        return {
            linked: name
            for linked, name in sent.items()
            if linked in self.selectors and linked not in RELATIONS
        }

    @cached_property
    def _database(self) -> Database | None:
        return self.linker.rulebook.store if self.linker.rulebook.tables else None


class OneFile(TextRuleSet[Result]):
    """Some rules of one file, which no shared rule reads."""

    signature = Signature("", "file", ())

    def __init__(self, linker: TextLinker, pair: RulePair, outputs: Iterable[str]) -> None:
        self.linker, self.optimise, self.outputs = linker, linker.optimise, tuple(outputs)
        self.pair, self.pairs = pair, {pair.name: pair}

    @cached_property
    def program(self) -> Program:
        return self.linker.program

    @cached_property
    def reader(self) -> FactReader:
        return self.linker.rulebook.reader({"length", *self.selectors})

    @cached_property
    def query(self) -> Query:
        return Query(self.program, list(map(self.pair.linked, self.outputs)), optimise=self.optimise)


def _untagged(atom: Atom) -> Diagnostic:
    message = f"this reads `{atom.relation}`, and the tokenizer gives no such facts"
    advice = 'use one that does, as with `tokenizer = "spacy:en_core_web_sm"` in ucwm.toml'
    return Diagnostic("tokenizer", message, atom.place, advice)
