"""The entries of keyword classes as a trie of tokens, and the edges of it that a token fits.

An edge is a word or lemma, `= word` for no other inflection, or `^ Typed` for no other letter case, all in their plain
spelling. A literal class puts `! ` before the spelling as written. A fuzzy class puts its own name before each edge,
so that a typo counts for that class alone.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

from ucwm.text import forms
from ucwm.text.keywords import KeywordClass, Keywords
from ucwm.text.languages import Language
from ucwm.text.tokenizer import Tokenizer, split, split_with
from ucwm.text.typos import Speller

HYPHEN = "-"

_ANY_FORM, _EXACT, _CASED, _LITERAL = "", "= ", "^ ", "! "
_INNER_HYPHEN = re.compile(r"(?<![^\W_])([^\W_]++)-(?=([^\W_]+))")


class Entry(NamedTuple):
    owner: str
    text: str
    key: Any
    """What a mention of it gives, or None."""


@dataclass(slots=True, eq=False)
class Node:
    loose: bool = True
    """Whether a hyphen may stand for the space after it."""
    edges: dict[str, "Node"] = field(default_factory=dict)
    classes: tuple[str, ...] = ()
    selectors: tuple[str, ...] = ()
    """Of the phrases that end here."""
    entries: list[Entry] | None = None
    """Those that end here, if they have a key or are fuzzy."""


class Index:
    """Holds only the classes that lead to one in `selectors`."""

    def __init__(
        self,
        keywords: Keywords,
        language: Language,
        tokenizer: Tokenizer | None,
        selectors: Mapping[str, str],
    ) -> None:
        self._language, self._tokenizer, self._selectors = language, tokenizer, selectors
        self.root = Node()
        self.inner_edges = {HYPHEN}
        """The edges by which a phrase can go on."""
        self.barred: dict[str, set[str]] = defaultdict(set)
        """For an edge, the classes from which its word was taken out."""
        self._barred_phrases: dict[str, set[str]] = defaultdict(set)
        self._parents: dict[str, list[str]] = defaultdict(list)
        self._fuzzy: dict[str, dict[str, str]] = defaultdict(dict)
        """For a plain edge, each fuzzy class that has it, with its own name for the edge."""
        self._any_literal = any(each.literal for each in keywords.classes.values())
        for each in keywords.classes.values():
            for included in each.include:
                self._parents[included].append(each.name)
            self._bar(each, _ANY_FORM, each.remove)
            self._bar(each, _EXACT, each.exceptions)
        for each in keywords.classes.values():
            if read := self.selectors_of(self.closure([each.name], ())):
                for mark, text, key in _entries(each):
                    for tokens in self._spellings(each, mark, text):
                        self._insert(each, mark, tokens, read, text, key)

    def closure(self, names: Iterable[str], barred: Collection[str]) -> list[str]:
        """`names` and the classes that include them, never by way of a barred class."""
        found = [name for name in dict.fromkeys(names) if name not in barred]
        for name in found:
            for parent in self._parents.get(name, ()):
                if parent not in found and parent not in barred:
                    found.append(parent)
        return found

    def selectors_of(self, classes: Iterable[str]) -> tuple[str, ...]:
        return tuple(filter(None, map(self._selectors.get, classes)))

    def edges(self, tidy: str, word: str, bases: Sequence[str]) -> tuple[str, ...]:
        """Those that a token fits, given its forms."""
        found = written = (*bases, _EXACT + word, _CASED + tidy)
        if not word.isascii() or "'" in word:
            plain = self._language.plain
            bare = plain(word)
            more = self._bases(bare) if "'" not in word else ()
            found = (*map(plain, (*bases, *more)), _EXACT + bare, _CASED + plain(tidy))
        elif not bases[1].isascii() or "'" in bases[1]:
            found = (*map(self._language.plain, bases), *written[-2:])
        if self._fuzzy:
            found += tuple([own for edge in found for own in self._fuzzy.get(edge, {}).values()])
        return (*found, *[_LITERAL + edge for edge in written]) if self._any_literal else found

    def typo_edges(self, word: str, edges: Sequence[str]) -> tuple[str, ...]:
        """Those that an unknown word fits with one typo, in the fuzzy classes that do not have the word itself."""
        if not self._fuzzy:
            return ()
        having = {name for edge in edges for name in self._fuzzy.get(edge, ())}
        return tuple(
            own
            for meant in self._speller.near(self._language.plain(word))
            for edge in (*map(self._language.plain, self._bases(meant)), _EXACT + meant)
            for name, own in self._fuzzy.get(edge, {}).items()
            if name not in having
        )

    @cached_property
    def _speller(self) -> Speller:
        language = self._language
        bases = {edge for edge in self._fuzzy if edge.isalpha()}
        known = [
            language.plain(form)
            for form, lemma in language.dictionary.items()
            if language.plain(language.corrected(form, lemma)) in bases and form.islower()
        ]
        regular = [form for base in bases for form in language.regular_forms(base)]
        exact = [edge.removeprefix(_EXACT) for edge in self._fuzzy if edge.startswith(_EXACT)]
        return Speller({*bases, *known, *regular, *exact})

    def _bases(self, word: str) -> tuple[str, ...]:
        language = self._language
        lemma = language.corrected(word, language.dictionary.get(word, word).casefold())
        return word, lemma, *language.other_bases(word)

    def _bar(self, owner: KeywordClass, mark: str, entries: Iterable[str]) -> None:
        for entry in entries:
            for tokens in self._spellings(owner, mark, entry):
                if len(tokens) == 1:
                    self.barred[_edges(owner, mark, tokens)[0]].add(owner.name)
                else:
                    self._barred_phrases[" ".join(tokens).casefold()].add(owner.name)

    def _spellings(self, owner: KeywordClass, mark: str, entry: str) -> list[list[str]]:
        """The tokens of each way to write an entry."""
        if owner.literal:
            return [self._tokens(entry)]
        language = self._language
        entry = entry if entry.isascii() else entry.replace("’", "'")
        entries = [entry] if mark == _CASED else language.spellings(entry, mark == _ANY_FORM)
        if HYPHEN in entry:
            opened = [_INNER_HYPHEN.sub(self._open_hyphen, each) for each in entries]
            # The default tokens let a hyphen stand for any space, so the open form is enough.
            entries = opened if self._tokenizer is None else list(dict.fromkeys(entries + opened))
        return [
            self._tokens(each)
            if each.isascii() and "'" not in each
            else [*map(language.plain, self._tokens(each))]
            for each in entries
        ]

    def _open_hyphen(self, found: re.Match[str]) -> str:
        matters = not self._language.particles.isdisjoint(side.lower() for side in found.groups())
        return found[0] if matters else f"{found[1]} "

    def _tokens(self, entry: str) -> list[str]:
        if self._tokenizer is not None:
            parts = split_with(getattr(self._tokenizer, "boundaries", self._tokenizer), entry)[0]
        elif entry.isascii() and entry.replace(" ", "").isalpha():
            return entry.split()
        elif entry.startswith(("'", "’")) and (lent := split(f"x{entry}"))[1] == "x":
            parts = lent[2:]  # A clitic is a token only after a word, so the entry is lent one.
        else:
            parts = split(entry)
        return parts[1::2] if entry.isascii() and "`" not in entry else [*map(forms.tidy, parts[1::2])]

    def _insert(
        self,
        owner: KeywordClass,
        mark: str,
        tokens: list[str],
        selectors: tuple[str, ...],
        text: str,
        key: Any,
    ) -> None:
        name, node = owner.name, self.root
        edges = _edges(owner, mark, tokens)
        if not edges:
            return
        if owner.fuzzy:
            if len(edges) == 1 and name in self.barred.get(edges[0], ()):
                return
            edges = [self._fuzzy[edge].setdefault(name, f"{name}\0{edge}") for edge in edges]
        for edge in edges:
            node = node.edges.get(edge) or node.edges.setdefault(edge, Node(not owner.literal))
        if name not in node.classes:
            node.classes += (name,)
        if key is not None or owner.fuzzy:
            node.entries = node.entries or []
            node.entries.append(Entry(name, text, key))
        if len(edges) > 1:
            self.inner_edges.update(edges[1:])
            if self._barred_phrases and (barred := self._barred_phrases.get(" ".join(tokens).casefold())):
                selectors = self.selectors_of(self.closure([name], barred))
            node.selectors = tuple(dict.fromkeys(node.selectors + selectors)) if node.selectors else selectors


def _edges(owner: KeywordClass, mark: str, tokens: list[str]) -> list[str]:
    tokens = tokens if mark == _CASED else [*map(str.casefold, tokens)]
    prefix = _LITERAL + mark if owner.literal else mark
    return [prefix + token for token in tokens] if prefix else tokens


def _entries(owner: KeywordClass) -> Iterator[tuple[str, str, Any]]:
    """Each entry's mark, text and key."""
    yield from zip(repeat(_ANY_FORM), owner.words, repeat(None))
    yield from ((_ANY_FORM, text, key) for text, key in owner.keyed)
    yield from zip(repeat(_EXACT), owner.exact, map(owner.values.get, owner.exact), strict=False)
    yield from zip(repeat(_CASED), owner.cased, repeat(None))
