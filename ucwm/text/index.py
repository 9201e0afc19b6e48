"""The entries of keyword classes as a trie of tokens, and the edges of it that a token fits.

A fuzzy class puts its own name before each of its edges, so that a typo counts for that class alone.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

from ucwm.text.edges import ANY_FORM, CASED, EXACT, HYPHEN, LITERAL, Path, Spelling, shipped_paths, unmarked
from ucwm.text.keywords import KeywordClass, Keywords
from ucwm.text.languages import Language, language_of
from ucwm.text.tokenizer import Tokenizer
from ucwm.text.typos import Speller


class Entry(NamedTuple):
    owner: str
    text: str
    key: Any
    """What a mention of it gives, or None."""


@dataclass(slots=True, eq=False)
class Node:
    """The many leaves of a class are one node, so a node is replaced and not changed."""

    edges: dict[str, "Node"]
    loose: bool = True
    """Whether a hyphen may stand for the space after it."""
    classes: tuple[str, ...] = ()
    selectors: tuple[str, ...] = ()
    """Of the phrases that end here."""
    entries: list[Entry] | None = None
    """Those that end here, if they have a key or are fuzzy."""


_NOWHERE = Node({})


class Index:
    """Holds only the classes that lead to one in `selectors`, which maps a class to its selector."""

    def __init__(
        self,
        keywords: Keywords,
        language: Language,
        tokenizer: Tokenizer | None,
        selectors: Mapping[str, str],
        unnamed: Iterable[KeywordClass] = (),
    ) -> None:
        """`unnamed` are more classes, which no table has."""
        classes = keywords.classes | {each.name: each for each in unnamed}
        self._language, self._tokenizer, self._selectors = language, tokenizer, selectors
        self._shipped = keywords.shipped
        self._is_usual = language.writing == language_of(language.code).writing
        self.root = Node({})
        self.inner_edges = {HYPHEN}
        """The edges by which a phrase can go on."""
        self.barred: dict[str, set[str]] = defaultdict(set)
        """For an edge, the classes from which its word was taken out."""
        self._barred_phrases: dict[str, set[str]] = defaultdict(set)
        self._parents: dict[str, list[str]] = defaultdict(list)
        self._fuzzy: dict[str, dict[str, str]] = defaultdict(dict)
        """For a plain edge, each fuzzy class that has it, with its own name for the edge."""
        self._any_literal = any(each.literal for each in classes.values())
        for each in classes.values():
            for included in each.include:
                self._parents[included].append(each.name)
        owners = {name: self.closure([name], ()) for name in classes}
        self.read = [
            (each, found) for name, each in classes.items() if (found := self.selectors_of(owners[name]))
        ]
        """The classes that are held, each with the selectors that its matches have."""
        for each, _ in self.read:
            self._bar(each)
        barring = set().union(*self._barred_phrases.values())
        for each, found in self.read:
            self._insert(each, found, not barring.isdisjoint(owners[each.name]))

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
        found = written = (*bases, EXACT + word, CASED + tidy)
        if not word.isascii() or "'" in word:
            plain = self._language.plain
            bare = plain(word)
            more = self._bases(bare) if "'" not in word else ()
            found = (*map(plain, (*bases, *more)), EXACT + bare, CASED + plain(tidy))
        elif not bases[1].isascii() or "'" in bases[1]:
            found = (*map(self._language.plain, bases), *written[-2:])
        if self._fuzzy:
            found += tuple([own for edge in found for own in self._fuzzy.get(edge, {}).values()])
        return (*found, *[LITERAL + edge for edge in written]) if self._any_literal else found

    def typo_edges(self, word: str, edges: Sequence[str]) -> tuple[str, ...]:
        """Those that an unknown word fits with one typo, in the fuzzy classes that do not have the word itself."""
        if not self._fuzzy:
            return ()
        having = {name for edge in edges for name in self._fuzzy.get(edge, ())}
        return tuple(
            own
            for meant in self._speller.near(self._language.plain(word))
            for edge in (*map(self._language.plain, self._bases(meant)), EXACT + meant)
            for name, own in self._fuzzy.get(edge, {}).items()
            if name not in having
        )

    @cached_property
    def _speller(self) -> Speller:
        language = self._language
        bases = {edge for edge in self._fuzzy if edge.isalpha()}
        known = [form for base in bases for form in language.inflections.get(base, "").split()]
        regular = [form for base in bases for form in language.regular_forms(base)]
        exact = [edge.removeprefix(EXACT) for edge in self._fuzzy if edge.startswith(EXACT)]
        return Speller({*bases, *known, *regular, *exact})

    def _bases(self, word: str) -> tuple[str, ...]:
        language = self._language
        lemma = language.corrected(word, language.dictionary.get(word, word).casefold())
        return word, lemma, *language.other_bases(word)

    def _paths(
        self, owner: KeywordClass, entries: Iterable[tuple[str, str, Any]]
    ) -> Iterator[tuple[Path, str, Any]]:
        spelling = Spelling(self._language, self._tokenizer, owner.literal)
        usual = (
            owner.source in self._shipped and self._tokenizer is None and not owner.literal and self._is_usual
        )
        known = shipped_paths(owner.source, self._language.code) if usual else None
        for mark, text, key in entries:
            for path in (known and known[mark].get(text)) or spelling.paths(mark, text):
                yield path, text, key

    def _bar(self, owner: KeywordClass) -> None:
        taken_out = [(ANY_FORM, text, None) for text in owner.remove]
        taken_out += [(EXACT, text, None) for text in owner.exceptions]
        for path, _, _ in self._paths(owner, taken_out) if taken_out else ():
            (self.barred[path[0]] if len(path) == 1 else self._barred_phrases[unmarked(path)]).add(owner.name)

    def _insert(self, owner: KeywordClass, selectors: tuple[str, ...], may_be_barred: bool) -> None:
        name, loose = owner.name, not owner.literal
        word, phrase = Node({}, loose, (name,)), Node({}, loose, (name,), selectors)
        for path, text, key in self._paths(owner, _entries(owner)):
            leaf = word if len(path) == 1 else phrase
            if may_be_barred and leaf is phrase and (barred := self._barred_phrases.get(unmarked(path))):
                leaf = Node({}, loose, (name,), self.selectors_of(self.closure([name], barred)))
            if owner.fuzzy:
                if leaf is word and name in self.barred.get(path[0], ()):
                    continue
                path = tuple([self._fuzzy[edge].setdefault(name, f"{name}\0{edge}") for edge in path])
            if key is not None or owner.fuzzy:
                leaf = Node(leaf.edges, loose, leaf.classes, leaf.selectors, [Entry(name, text, key)])
            edges = self.root.edges if leaf is word else self._descend(path, loose)
            old = edges.get(path[-1])
            edges[path[-1]] = leaf if old is None else _joined(old, leaf)

    def _descend(self, path: Path, loose: bool) -> dict[str, Node]:
        """The edges among which the last one of `path` belongs."""
        self.inner_edges.update(path[1:])
        edges = self.root.edges
        for edge in path[:-1]:
            node = edges.get(edge, _NOWHERE)
            if not node.edges:
                node = edges[edge] = Node({}, loose, node.classes, node.selectors, node.entries)
            edges = node.edges
        return edges


def _joined(old: Node, leaf: Node) -> Node:
    classes = old.classes if leaf.classes[0] in old.classes else old.classes + leaf.classes
    selectors = tuple(dict.fromkeys(old.selectors + leaf.selectors)) if leaf.selectors else old.selectors
    if old.entries and leaf.entries:
        old.entries += leaf.entries
    return Node(old.edges, old.loose, classes, selectors, old.entries or leaf.entries)


def _entries(owner: KeywordClass) -> Iterator[tuple[str, str, Any]]:
    """Each entry's mark, text and key."""
    yield from zip(repeat(ANY_FORM), owner.words, repeat(None))
    yield from ((ANY_FORM, text, key) for text, key in owner.keyed)
    yield from zip(repeat(EXACT), owner.exact, map(owner.values.get, owner.exact), strict=False)
    yield from zip(repeat(CASED), owner.cased, repeat(None))
