"""Everything that can be known of a token without its neighbours, worked out once for each spelling."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field

import regex

from ucwm.text import forms
from ucwm.text.keywords import Keywords, compile_pattern
from ucwm.text.tokenizer import Tokenizer, split, split_with

LETTERS = "<letters>"
STOP = "<stop>"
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


@dataclass(slots=True, eq=False)
class Node:
    """A node of the keyword trie. An edge is a word or lemma, `= word` for no other form, or `^ Typed`."""

    edges: dict[str, "Node"] = field(default_factory=dict)
    classes: tuple[str, ...] = ()
    selectors: tuple[str, ...] = ()


@dataclass(slots=True, eq=False)
class Lexeme:
    typed: str = ""
    tidy: str = ""
    word: str = ""
    lemma: str = ""
    selectors: tuple[str, ...] = ()
    """The facts that hold of this token alone."""
    phrases: tuple[Node, ...] = ()
    """The trie nodes from which phrases go on."""
    followers: frozenset[str] = frozenset()
    """The edges that leave those nodes."""
    edges: tuple[str, ...] = ()
    """The edges by which this token can continue a phrase."""


END = Lexeme()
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
        self._wanted = {*wanted, LETTERS, STOP, "number", *map(self.selector, _ALWAYS_READ)}
        if "keyword" in wanted or "context_keyword" in wanted:
            self._wanted.update(f"keyword:{name}" for name in keywords.classes)
        self._wanted.update(s.removeprefix("context_") for s in wanted if s.startswith("context_keyword:"))
        self._forms_wanted = any(s.startswith(("token:", "word:", "lemma:")) for s in wanted)
        self._parents: dict[str, list[str]] = defaultdict(list)
        self._removed: dict[str, set[str]] = defaultdict(set)
        self._excepted: dict[str, set[str]] = defaultdict(set)
        self._root = Node()
        self._inner_edges: set[str] = set()
        self._shapes: list[tuple[Callable[[str], object], str]] = []
        self._requirements: dict[str, Callable[[str], object]] = {}
        self.patterns: dict[str, list[tuple[regex.Pattern[str], tuple[str, ...]]]] = defaultdict(list)
        """Patterns and their selectors, under the selector of the tokens that they require."""
        self._index()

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
            self._shapes += [(compile_pattern(shape, "shapes").fullmatch, each.name) for shape in each.shapes]
            for pattern, requires in each.patterns if selectors else ():
                required = f"<has {requires}>" if requires else ""
                self.patterns[required].append((compile_pattern(pattern, "patterns"), selectors))
                if requires:
                    self._requirements[required] = compile_pattern(requires, "requires").search

    def _tokens(self, entry: str) -> list[str]:
        if self.tokenizer is not None:
            parts = split_with(getattr(self.tokenizer, "boundaries", self.tokenizer), entry)[0]
        elif entry.isascii() and entry.replace(" ", "").isalpha():
            return entry.split()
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
            found += [p for p in self._parents.get(name, ()) if p not in barred and p not in found]
        return found

    def _selectors(self, classes: Iterable[str]) -> tuple[str, ...]:
        return tuple(selector for name in classes if (selector := f"keyword:{name}") in self._wanted)

    def __missing__(self, key: str | tuple[str, str]) -> Lexeme:
        typed, given_lemma = (key, None) if isinstance(key, str) else key
        lexeme = self._describe(forms.encodable(typed), given_lemma)
        if len(typed) <= _CACHED_LENGTH:
            if len(self) >= _CACHED_SPELLINGS:
                self.clear()
            self[key] = lexeme
        return lexeme

    def _describe(self, typed: str, given_lemma: str | None) -> Lexeme:
        tidy = forms.tidy(typed)
        word = tidy.casefold()
        letters = word[:1].isalpha()
        common = self._dictionary.get(tidy.lower()) if letters else None
        proper = self._dictionary.get(tidy.capitalize()) if letters else None
        lemma = forms.tidy(given_lemma or common or proper or word).casefold()
        edges = (word, f"= {word}", f"^ {tidy}") if lemma == word else (word, lemma, f"= {word}", f"^ {tidy}")
        nodes = [node for edge in edges if (node := self._root.edges.get(edge))]
        direct = [name for node in nodes for name in node.classes]
        direct += [name for matches, name in self._shapes if matches(word)]
        barred = {*self._removed.get(word, ()), *self._removed.get(lemma, ()), *self._excepted.get(word, ())}
        classes = self._closure(direct, barred)

        facts = [f"token:{typed}", f"word:{word}", f"lemma:{lemma}"] if self._forms_wanted else []
        if letters:
            known = (common and not common[0].isupper()) or self.selector(FUNCTION_WORD)[8:] in classes
            facts += LETTERS, "dictionary_word" if known else "unknown_word"
            facts += ["capitalized"] * tidy[0].istitle() + ["inflected"] * (lemma != word)
            facts += ["dictionary_name"] * any(entry and entry[0].isupper() for entry in (common, proper))
        elif word in _STOPS:
            facts.append(STOP)
        elif unicodedata.category(typed[-1])[0] == "N" and (typed[0].isnumeric() or word[0] == "."):
            facts.append("number")
        return Lexeme(
            typed,
            tidy,
            word,
            lemma,
            (
                *(fact for fact in facts if fact in self._wanted),
                *self._selectors(classes),
                *(selector for selector, found_in in self._requirements.items() if found_in(word)),
            ),
            phrases := tuple(node for node in nodes if node.edges),
            frozenset().union(*(node.edges for node in phrases)) if phrases else END.followers,
            tuple(edge for edge in edges if edge in self._inner_edges),
        )
