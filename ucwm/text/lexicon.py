"""Everything that can be known of a token without its neighbours, worked out once for each spelling."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

import regex

from ucwm.text import forms
from ucwm.text.inflections import corrected, other_bases
from ucwm.text.keywords import Keywords, compile_pattern
from ucwm.text.shapes import Shapes, containing
from ucwm.text.tokenizer import Tokenizer, split, split_with

LETTERS = "<letters>"
STOP = "<stop>"
_REQUIRES = "<requires> "
_STOPS = frozenset([".", "!", "?", "...", "。", "؟", "।"])

# Keyword classes that shape other facts.
ABBREVIATION = "abbreviation"
CLAUSE_BREAK = "clause_break"
FUNCTION_WORD = "function_word"
NUMBER_WORD = "number_word"
NUMBER_SCALE = "number_scale"
NUMBER_SUFFIX = "number_suffix"
NUMBER_JOINER = "number_joiner"
_ALWAYS_READ = (ABBREVIATION, CLAUSE_BREAK, NUMBER_WORD, NUMBER_SCALE, NUMBER_JOINER)

_CACHED_SPELLINGS = 50_000
_CACHED_LENGTH = 60
_WORD_END = 50


@dataclass(slots=True, eq=False)
class Node:
    """A node of the keyword trie. An edge is a word or lemma, `= word` for no other form, or `^ Typed`."""

    edges: dict[str, "Node"] = field(default_factory=dict)
    classes: tuple[str, ...] = ()
    selectors: tuple[str, ...] = ()


@dataclass(slots=True, eq=False)
class Kind:
    """What rules can tell about a token. Many spellings share one kind."""

    selectors: tuple[str, ...] = ()
    """The facts that hold of the token alone."""
    phrases: tuple[Node, ...] = ()
    """The trie nodes from which phrases go on."""
    followers: frozenset[str] = frozenset()
    """The edges that leave those nodes."""
    edges: tuple[str, ...] = ()
    """The edges by which the token can continue a phrase."""


@dataclass(slots=True, eq=False)
class Lexeme:
    typed: str
    tidy: str
    word: str
    lemma: str
    kind: Kind


@dataclass
class Matcher:
    expression: str
    selectors: tuple[str, ...]
    lead: int | None

    @cached_property
    def pattern(self) -> regex.Pattern[str]:
        return compile_pattern(self.expression, "patterns")  # Slow, and most texts need few of them.


END = Lexeme("", "", "", "", Kind())
"""Stands after each document's last token."""


class Lexicon(dict[str | tuple[str, str], Lexeme]):
    """From a token's text, or its text and a lemma that a tokenizer gave, to its `Lexeme`.

    Only the selectors in `wanted` are recorded, so classes that no rule reads cost nothing.
    """

    def __init__(
        self, keywords: Keywords, language: str, tokenizer: Tokenizer | None, wanted: Collection[str]
    ):
        self.keywords = keywords
        self.tokenizer = tokenizer
        self._dictionary = forms.dictionary(language)
        self._english = language == "en"
        self._wanted = {*wanted, LETTERS, STOP, "number", *map(self.selector, _ALWAYS_READ)}
        if "keyword" in wanted or "context_keyword" in wanted:
            self._wanted.update(f"keyword:{name}" for name in keywords.classes)
        self._wanted.update(s.removeprefix("context_") for s in wanted if s.startswith("context_keyword:"))
        self._class_selectors = {s.partition(":")[2]: s for s in self._wanted if s.startswith("keyword:")}
        self._forms_wanted = any(s.startswith(("token:", "word:", "lemma:")) for s in wanted)
        self._parents: dict[str, list[str]] = defaultdict(list)
        self._removed: dict[str, set[str]] = defaultdict(set)
        self._excepted: dict[str, set[str]] = defaultdict(set)
        self._root = Node()
        self._inner_edges: set[str] = set()
        self._kinds: dict[Hashable, Kind] = {}
        self.patterns: dict[str, list[Matcher]] = defaultdict(list)
        """Under the selector of the tokens that they require."""
        self.amounts = [
            {word: Decimal(str(value)) for word, value in keywords.values(name).items()}
            for name in (NUMBER_WORD, NUMBER_SCALE, NUMBER_SUFFIX)
        ]
        self._index()
        self._shapes = Shapes(
            (shape, each.name) for each in keywords.classes.values() for shape in each.shapes
        )
        self._requirements = Shapes((containing(s.removeprefix(_REQUIRES)), s) for s in self.patterns if s)

    def selector(self, shipped_class: str) -> str:
        return f"keyword:{self.keywords.hidden.get(shipped_class, shipped_class)}"

    def _index(self) -> None:
        classes = self.keywords.classes.values()
        for each in classes:
            for included in each.include:
                self._parents[included].append(each.name)
            for entry in each.remove:
                self._removed[" ".join(self._tokens(entry)).casefold()].add(each.name)
            for entry in each.exceptions:
                self._excepted[" ".join(self._tokens(entry)).casefold()].add(each.name)
        for each in classes:
            selectors = self._selectors(self._closure([each.name], ()))
            if not selectors and each.name != FUNCTION_WORD and not self._parents.get(each.name):
                continue
            for mark, entries in (("", each.words), ("=", each.exact), ("^", each.cased)):
                for entry in entries:
                    self._insert(mark, self._tokens(entry), each.name, selectors)
            for pattern, requires, lead in each.patterns if selectors else ():
                required = _REQUIRES + requires if requires else ""
                self.patterns[required].append(Matcher(pattern, selectors, lead))

    def _tokens(self, entry: str) -> list[str]:
        if self.tokenizer is not None:
            parts = split_with(getattr(self.tokenizer, "boundaries", self.tokenizer), entry)[0]
        elif entry.isascii() and entry.replace(" ", "").isalpha():
            return entry.split()
        elif entry[0] in "'’" and (lent := split(f"x{entry}"))[1] == "x":
            parts = lent[2:]  # A clitic is a token only after a word, so the entry is lent one.
        else:
            parts = split(entry)
        return [forms.tidy(token) for token in parts[1::2]]

    def _insert(self, mark: str, tokens: list[str], name: str, selectors: tuple[str, ...]) -> None:
        node = self._root
        for token in tokens:
            edge = f"^ {token}" if mark == "^" else f"= {token.casefold()}" if mark else token.casefold()
            if node is not self._root:
                self._inner_edges.add(edge)
            node = node.edges.get(edge) or node.edges.setdefault(edge, Node())
        node.classes += (name,)
        if len(tokens) > 1:
            phrase = " ".join(tokens).casefold()
            if barred := {*self._removed.get(phrase, ()), *self._excepted.get(phrase, ())}:
                selectors = self._selectors(self._closure([name], barred))
            node.selectors += tuple(s for s in selectors if s not in node.selectors)

    def _closure(self, names: Iterable[str], barred: Collection[str]) -> list[str]:
        """`names` and the classes that include them, never by way of a barred class."""
        found = [name for name in dict.fromkeys(names) if name not in barred]
        for name in found:
            for parent in self._parents.get(name, ()):
                if parent not in found and parent not in barred:
                    found.append(parent)
        return found

    def _selectors(self, classes: Iterable[str]) -> tuple[str, ...]:
        return tuple(filter(None, map(self._class_selectors.get, classes)))

    def __missing__(self, key: str | tuple[str, str]) -> Lexeme:
        typed, given_lemma = (key, None) if isinstance(key, str) else key
        lexeme = self._describe(forms.encodable(typed), given_lemma)
        if len(typed) <= _CACHED_LENGTH:
            if len(self) >= _CACHED_SPELLINGS:
                self.clear()
                self._kinds.clear()
            self[key] = lexeme
        return lexeme

    def _describe(self, typed: str, given_lemma: str | None) -> Lexeme:
        tidy = forms.tidy(typed)
        word = tidy.casefold()
        # Shapes may backtrack, so a token that is no word at all is judged by its ends.
        ends = word if len(word) <= 2 * _WORD_END else word[:_WORD_END] + word[-_WORD_END:]
        letters = word[:1].isalpha()
        common = self._dictionary.get(tidy.lower(), "") if letters else ""
        proper = self._dictionary.get(tidy.capitalize(), "") if letters else ""
        lemma = forms.tidy(given_lemma).casefold() if given_lemma else (common or proper or word).casefold()
        bases: tuple[str, ...] = (word, lemma)
        if self._english:
            lemma = lemma if given_lemma else corrected(word, lemma)
            bases = (word, lemma, *other_bases(ends, self._dictionary))
        edges = (*bases, f"= {word}", f"^ {tidy}")
        spellings = (f"token:{typed}", f"word:{word}", f"lemma:{lemma}") if self._forms_wanted else ()
        facts = [*filter(self._wanted.__contains__, spellings)]
        if letters:
            facts += LETTERS, "dictionary_word" if common and not common[0].isupper() else "unknown_word"
            if tidy[0].istitle():
                facts.append("capitalized")
            if lemma != word:
                facts.append("inflected")
            if common[:1].isupper() or proper[:1].isupper():
                facts.append("dictionary_name")
        elif word in _STOPS:
            facts.append(STOP)
        elif unicodedata.category(typed[-1])[0] == "N" and (typed[0].isnumeric() or word[:1] == "."):
            facts.append("number")
        facts += self._requirements.matching(word)
        if tidy != word:
            facts += self._requirements.matching(tidy)
        traits = (
            tuple(facts),
            tuple(filter(None, map(self._root.edges.get, edges))),
            self._shapes.matching(ends),
            (
                *(name for base in bases for name in self._removed.get(base, ())),
                *self._excepted.get(word, ()),
            ),
            tuple(filter(self._inner_edges.__contains__, edges)),
        )
        # Unless phrases start here, a node matters only for its classes, which whole word lists share.
        key = (traits[0], *[node if node.edges else node.classes for node in traits[1]], *traits[2:])
        kind = self._kinds.get(key) or self._kinds.setdefault(key, self._classify(*traits))
        return Lexeme(typed, tidy, word, lemma, kind)

    def _classify(
        self,
        facts: tuple[str, ...],
        nodes: tuple[Node, ...],
        shapes: tuple[str, ...],
        barred: tuple[str, ...],
        edges: tuple[str, ...],
    ) -> Kind:
        classes = self._closure([*(name for node in nodes for name in node.classes), *shapes], barred)
        if self.keywords.hidden.get(FUNCTION_WORD, FUNCTION_WORD) in classes:
            facts = tuple("dictionary_word" if fact == "unknown_word" else fact for fact in facts)
        phrases = tuple(dict.fromkeys(node for node in nodes if node.edges))
        return Kind(
            (
                *(f for f in dict.fromkeys(facts) if f in self._wanted or f in self.patterns),
                *self._selectors(classes),
            ),
            phrases,
            frozenset().union(*(node.edges for node in phrases)),
            tuple(dict.fromkeys(edges)),
        )
