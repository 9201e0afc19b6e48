"""Where text meets Datalog: a rulebook whose inputs are the facts of a text."""

import hashlib
import inspect
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from ucwm.datalog.program import Input, key_of
from ucwm.datalog.syntax import WILDCARD, constant
from ucwm.datalog.tables import TableStore
from ucwm.diagnostics import Diagnostic, Source, did_you_mean
from ucwm.errors import InputError
from ucwm.rules.folders import KEYWORDS, RuleFolder, language_for, with_language
from ucwm.rules.pairs import ENGINE, LIBRARY, REFERENCE_LANGUAGE, RulePair
from ucwm.rules.rulebook import Rulebook
from ucwm.rules.tables import as_input
from ucwm.text.facts import FactReader
from ucwm.text.forms import tidy
from ucwm.text.keywords import EVERY_LANGUAGE, Keywords
from ucwm.text.languages import Language, language_of
from ucwm.text.relations import FACTS_VERSION, KEYWORD_RELATIONS, RELATIONS
from ucwm.text.schema import ANY_FORM, CLASS_KEY, EXACT_FORM
from ucwm.text.tokenizer import Tokenizer, split

_ONE_WORD = ("token", "word", "lemma", "context_word")


class TextRulebook(Rulebook):
    """`packs`, with the library, the engine's own rules and the keyword tables of one language."""

    reads_text = True

    def __init__(
        self,
        layers: Sequence[RuleFolder],
        packs: Iterable[str],
        language: str | None = None,
        tokenizer: Tokenizer | None = None,
        extra_inputs: Iterable[Input] = (),
    ) -> None:
        if tokenizer is not None and not callable(tokenizer):
            raise InputError("a tokenizer is a function from a text to its tokens")
        packs = [ENGINE, LIBRARY, *packs]
        inputs = [Input(each.name, each.columns, each.meaning, each.keyed) for each in RELATIONS.values()]
        self._spoken = spoken = _language(layers, language_for(layers, language))
        layers = with_language(layers, spoken.code)
        super().__init__(layers, packs, [*inputs, *extra_inputs], spoken.code)
        self.tables = {name: table for layer in layers for name, table in layer.tables.items()}
        self._doubts = {name: layer.doubts.get(name, {}) for layer in layers for name in layer.tables}
        self.facts = {name: columns for layer in layers for name, columns in layer.manifest.facts.items()}
        """The columns of each relation that a call may bring."""
        private = {name for name, each in RELATIONS.items() if each.private}
        self._reserved = {*self.inputs.keys() - private, *self.tables.keys() & self.facts.keys()}
        own = {name: as_input(name, table.columns, stored=True) for name, table in self.tables.items()}
        own |= {name: as_input(name, columns, stored=False) for name, columns in self.facts.items()}
        self.own_inputs = {name: f"<own> {name}" if name in private else name for name in own}
        self.inputs = {self.own_inputs[name]: each for name, each in own.items()} | self.inputs
        self.store = TableStore({own[name].stored or "": table for name, table in self.tables.items()})
        named = [layer.manifest.tokenizer for layer in layers if layer.manifest.tokenizer]
        if tokenizer is None and named:
            from ucwm.text.spacy_tokens import named_tokenizer

            tokenizer = named_tokenizer(named[-1])
        self.language, self.language_code = spoken.tag, spoken.code
        self.tokenizer = tokenizer
        names = list(dict.fromkeys([spoken.code, spoken.tag.lower(), spoken.tag.lower().replace("-", "_")]))
        if not any(layer.under(f"{KEYWORDS}/{name}", ".toml") for layer in layers for name in names):
            raise InputError(
                f"no keyword tables for {spoken.tag!r}: add them to a rule folder, in {KEYWORDS}/{spoken.code}/"
            )
        self._tables = [self._tables_of(layers[:1], *names), self._tables_of(layers[1:], *names)]
        every = (s for layer in layers for path, s in layer.files.items() if path.startswith(f"{KEYWORDS}/"))
        in_use = {source.path for sources in self._tables for source in sources}
        others = [
            source for source in every if source.path.lower().endswith(".toml") and source.path not in in_use
        ]
        reference = [s for s in self._tables_of(layers[:1], REFERENCE_LANGUAGE) if s.path not in in_use]
        self.keywords = Keywords(
            self._tables[0], self._tables[1], self.problems, self.tables, reference, others
        )
        self.keys = {
            (r, name): alias for name, alias in self.keywords.hidden.items() for r in KEYWORD_RELATIONS
        }

    def check(
        self, pair: RulePair, head: Sequence[str] | None, offered: Mapping[str, Sequence[str]] = {}
    ) -> bool:
        self.problems += *self._check_keys(pair), *self._check_columns(pair)
        return super().check(pair, head, offered)

    def check_reserved(self, offered: Collection[str]) -> Iterator[Diagnostic]:
        exported = (name for pair in self.pairs if pair.pack == LIBRARY for name in pair.exports)
        for name in sorted(self._reserved.union(offered, exported).intersection(self.own_inputs)):
            message = f"`{name}` is a reserved name: rules already read a relation that is called so"
            yield Diagnostic("reserved", message, help="give the table, or the declared facts, another name")

    def describe(self, relation: str, key: object) -> str | None:
        found = self.keywords.classes.get(str(key)) if relation in ("keyword", CLASS_KEY) else None
        return found.doc if found else None

    def is_private(self, relation: str, key: str | None) -> bool:
        if relation in RELATIONS and RELATIONS[relation].private and relation != CLASS_KEY:
            return True
        found = self.keywords.classes.get(key or "") if relation in KEYWORD_RELATIONS else None
        return (
            found is not None and not found.public and any(found.source is each for each in self._tables[0])
        )

    @cached_property
    def shipped_classes(self) -> set[str]:
        shipped = set(self.layers[0].files.values())
        return {name for name, each in self.keywords.classes.items() if each.source in shipped}

    def shortest_entry(self, keyword_class: str) -> int:
        return self.keywords.shortest_entry(keyword_class)

    def samples(self, relation: str, key: str | None) -> list[str]:
        if key and relation in (ANY_FORM, EXACT_FORM):
            return [key]
        return (
            self.keywords.samples(key, language=self.language)
            if key and relation in KEYWORD_RELATIONS
            else []
        )

    def reader(self, selectors: Collection[str]) -> FactReader:
        """What makes the facts among `selectors` that come from the text."""
        wanted = {selector for selector in selectors if selector.partition(":")[0] in RELATIONS}
        return FactReader(self.keywords, self._spoken, self.tokenizer, wanted)

    def fingerprint(self, packs: Collection[str], *others: object) -> str:
        """As for any rulebook, and over everything that decides the facts."""
        tokenizer, libraries = self.fact_makers()
        tables = [[source.text for source in sources] for sources in self._tables]
        spoken = self.language, language_of(self.language).region
        facts = (spoken, tables, tokenizer, [FACTS_VERSION, *libraries], self.tables, self.facts)
        writing = [layer.manifest.writing for layer in self.layers if layer.manifest.writing]
        return super().fingerprint({ENGINE, LIBRARY, *packs}, *facts, *writing, *others)

    def fact_makers(self) -> tuple[str | None, list[str]]:
        """What decides the facts from outside the package: the tokenizer, and the versions of libraries."""
        from importlib.metadata import version  # Slow to import.

        libraries = [unicodedata.unidata_version, version("simplemma"), version("cozo-embedded")]
        return _identify(self.tokenizer), libraries

    def _tables_of(self, layers: Sequence[RuleFolder], *languages: str) -> list[Source]:
        folders = [f"{KEYWORDS}/{name}" for name in (EVERY_LANGUAGE, *languages)]
        return [
            source
            for layer in layers
            for folder in folders
            for source in layer.under(folder, ".toml").values()
        ]

    def _check_columns(self, pair: RulePair) -> Iterator[Diagnostic]:
        for atom in () if pair.shipped else self.atoms(pair):
            if (doubts := self._doubts.get(atom.relation)) and not self.shadows(pair, atom.relation):
                for column, argument in zip(self.tables[atom.relation].columns, atom.args, strict=False):
                    if column in doubts and str(argument) != WILDCARD:
                        yield Diagnostic("table", doubts[column], argument.place)

    def _check_keys(self, pair: RulePair) -> Iterator[Diagnostic]:
        for atom in self.atoms(pair):
            if (key := key_of(atom)) is None or self.shadows(pair, atom.relation):
                continue
            place = atom.args[0].place
            if atom.relation in KEYWORD_RELATIONS and key not in self.keywords.names:
                advice = (
                    did_you_mean(key, self.keywords.names)
                    or f"add `[{key}]` to a table in {KEYWORDS}/{self.language_code}/"
                )
                yield Diagnostic("unknown-class", f"unknown keyword class `{key}`", place, advice)
            elif atom.relation in _ONE_WORD and self.tokenizer is None:
                if len(split(key, self._spoken.writing)) != 3:
                    advice = "a phrase goes in a keyword class; `ucwm facts` shows the tokens of a text"
                    yield Diagnostic("never-matches", f"{atom.args[0]} is not one token", place, advice)
                elif atom.relation != "token" and key != (normal := tidy(key).casefold()):
                    message = f"`{atom.relation}` holds normalised text, so this never matches"
                    yield Diagnostic("never-matches", message, place, f"write {constant(normal)}")


def _language(layers: Sequence[RuleFolder], tag: str) -> Language:
    """With the `[writing]` of the folders that are for it."""
    spoken = language_of(tag)
    for manifest in (layer.manifest for layer in layers if layer.manifest.writing):
        if language_of(manifest.language or tag).code == spoken.code:
            spoken = spoken.written_with(manifest.writing)
    return spoken


def _identify(tokenizer: Tokenizer | None) -> str | None:
    """A tokenizer's own `fingerprint`, or else its name, its source if that can be had, and its plain settings."""
    if tokenizer is None or hasattr(tokenizer, "fingerprint"):
        return tokenizer and str(getattr(tokenizer, "fingerprint"))  # noqa: B009
    code = tokenizer if inspect.isroutine(tokenizer) else type(tokenizer)
    try:
        source = inspect.getsource(code)
    except (OSError, TypeError):
        source = ""
    state = dict(getattr(tokenizer, "__dict__", {}))
    if inspect.isfunction(tokenizer):
        state.update(inspect.getclosurevars(tokenizer).nonlocals)
    settings = sorted((k, repr(v)) for k, v in state.items() if " at 0x" not in repr(v))
    return hashlib.sha256(repr((code.__qualname__, source, settings)).encode()).hexdigest()
