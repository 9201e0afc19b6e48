"""Everything that can be known of a token without its neighbours, worked out once for each spelling."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from functools import cached_property

import regex

from ucwm.diagnostics import Source
from ucwm.text import forms
from ucwm.text.edges import HYPHEN
from ucwm.text.index import Index, Node
from ucwm.text.keyword_files import compile_pattern
from ucwm.text.keywords import KeywordClass, Keywords
from ucwm.text.languages import Language, language_of
from ucwm.text.languages.writing import AFTER_ORDINAL, BEFORE_ORDINAL
from ucwm.text.schema import ANY_FORM, CLASS_KEY, EXACT_FORM
from ucwm.text.shapes import Shapes, containing
from ucwm.text.tokenizer import Tokenizer

LETTERS = "<letters>"
STOP = "<stop>"
FOREIGN = "<foreign>"
"""A common word of another language, or an unknown word with letters from outside ASCII."""
SHARED = "<shared>"
"""A word that this language shares with another."""
UNLISTED = "<unlisted>"
"""Any other unknown word in lower case."""
_REQUIRES = "<requires> "
_STOPS = frozenset([".", "!", "?", "...", "。", "؟", "।"])

# Keyword classes that shape other facts.
ABBREVIATION = "abbreviation"
CLOSING_ABBREVIATION = "closing_abbreviation"
TRAILING_ABBREVIATION = "trailing_abbreviation"
LABEL_ABBREVIATION = "label_abbreviation"
SPEECH_TAG = "speech_tag"
CLAUSE_BREAK = "clause_break"
FUNCTION_WORD = "function_word"
NUMBER_WORD = "number_word"
NUMBER_SCALE = "number_scale"
NUMBER_SUFFIX = "number_suffix"
NUMBER_JOINER = "number_joiner"
_ALWAYS_READ = (
    ABBREVIATION,
    CLOSING_ABBREVIATION,
    TRAILING_ABBREVIATION,
    LABEL_ABBREVIATION,
    SPEECH_TAG,
    CLAUSE_BREAK,
    BEFORE_ORDINAL,
    AFTER_ORDINAL,
    FUNCTION_WORD,
)

_CACHED_SPELLINGS = 50_000
_CACHED_LENGTH = 60
_WORD_END = 50


@dataclass(slots=True, eq=False)
class Kind:
    """What rules can tell about a token. Many spellings share one kind."""

    selectors: tuple[str, ...] = ()
    """The facts that hold of the token alone."""
    phrases: tuple[Node, ...] = ()
    """The trie nodes from which phrases go on."""
    followers: frozenset[str] = frozenset()
    """The edges that leave those nodes, and the hyphen that may stand for a space."""
    edges: tuple[str, ...] = ()
    """The edges by which the token can continue a phrase."""


@dataclass(slots=True, eq=False)
class Lexeme:
    typed: str
    tidy: str
    word: str
    lemma: str
    kind: Kind
    edges: tuple[str, ...] = ()
    """All the edges of the trie that the token fits."""
    typos: int = 0
    """How many of those, at their end, it fits only as a typo."""

    @property
    def sure_edges(self) -> tuple[str, ...]:
        return self.edges[: len(self.edges) - self.typos]


@dataclass
class Matcher:
    expression: str
    selectors: tuple[str, ...]

    @cached_property
    def pattern(self) -> regex.Pattern[str]:
        return compile_pattern(self.expression, "patterns")  # Slow, and most texts need few of them.


END = Lexeme("", "", "", "", Kind())
"""Stands after each document's last token."""


def _written_out(selector: str) -> KeywordClass:
    """A word of a pattern, as a class of one entry."""
    relation, _, text = selector.partition(":")
    if relation == ANY_FORM:
        return KeywordClass(selector, Source("", ""), words=[text])
    return KeywordClass(selector, Source("", ""), exact=[text], literal=True)


class Lexicon(dict[str | tuple[str, str], Lexeme]):
    """From a token's text, or its text and a lemma that a tokenizer gave, to its `Lexeme`.

    Only the selectors in `wanted` are recorded, so classes that no rule reads cost nothing.
    """

    def __init__(
        self,
        keywords: Keywords,
        language: Language | str,
        tokenizer: Tokenizer | None,
        wanted: Collection[str],
        shipped_classes: Collection[str] = (),
    ):
        self.keywords = keywords
        self.tokenizer = tokenizer
        self.language = language_of(language) if isinstance(language, str) else language
        self._dictionary = self.language.dictionary
        self._wanted = {
            *wanted,
            LETTERS,
            STOP,
            "number",
            *map(self.selector, (*_ALWAYS_READ, *shipped_classes)),
        }
        if "keyword" in wanted or "context_keyword" in wanted:
            self._wanted.update(f"keyword:{name}" for name in keywords.classes)
        self._wanted.update(s.removeprefix("context_") for s in wanted if s.startswith("context_keyword:"))
        self.keyed_classes = [
            n for n in keywords.with_keys() if "mention" in wanted or f"mention:{n}" in wanted
        ]
        """Those whose mentions are wanted."""
        self._wanted.update(f"keyword:{name}" for name in self.keyed_classes)
        self.captured = {s: f"keyword:{s.partition(':')[2]}" for s in wanted if s.startswith(CLASS_KEY)}
        """For each selector of a class with its keys, that of the class alone."""
        self._wanted.update(self.captured.values())
        self.offered = (
            [f"keyword:{name}" for name in keywords.offered()] if "keyword_phrase" in wanted else []
        )
        """The selectors whose phrases are wanted together."""
        self._wanted.update(self.offered)
        if "foreign_sentence" in wanted:
            self._wanted.update((FOREIGN, SHARED, UNLISTED, "dictionary_word"))
        self._forms_wanted = any(s.startswith(("token:", "word:", "lemma:")) for s in wanted)
        self._function_word = keywords.hidden.get(FUNCTION_WORD, FUNCTION_WORD)
        selectors = {s.partition(":")[2]: s for s in self._wanted if s.startswith("keyword:")}
        written = [_written_out(s) for s in sorted(wanted) if s.startswith((ANY_FORM, EXACT_FORM))]
        selectors |= {each.name: each.name for each in written}
        self.index = Index(keywords, self.language, tokenizer, selectors, written)
        self._kinds: dict[Hashable, Kind] = {}
        self.patterns: dict[str, dict[int | None, list[Matcher]]] = defaultdict(dict)
        """Under the selector of the tokens that they require, and their lead."""
        for each, read in self.index.read:
            for pattern, requires, lead in each.patterns:
                by_lead = self.patterns[_REQUIRES + requires if requires else ""]
                by_lead.setdefault(lead, []).append(Matcher(pattern, read))
        self._shapes = Shapes((shape, each.name) for each, _ in self.index.read for shape in each.shapes)
        self._requirements = Shapes((containing(s.removeprefix(_REQUIRES)), s) for s in self.patterns if s)

    def selector(self, shipped_class: str) -> str:
        return f"keyword:{self.keywords.hidden.get(shipped_class, shipped_class)}"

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
        common, proper = self._entries(tidy) if letters else ("", "")
        if meant := letters and not (common or proper) and self.language.restored(word):
            common, proper = self._entries(meant.capitalize() if tidy.istitle() else meant)
        lemma = forms.tidy(given_lemma).casefold() if given_lemma else (common or proper or word).casefold()
        if not given_lemma:
            lemma = self.language.corrected(word, lemma)
        index = self.index
        edges = index.edges(tidy, word, (word, lemma, *self.language.other_bases(ends)))
        if meant:
            edges += index.edges(
                meant, meant.casefold(), (meant.casefold(), lemma, *self.language.other_bases(meant))
            )
        typos = index.typo_edges(word, edges) if letters and not (common or proper) else ()
        edges += typos
        spellings = (f"token:{typed}", f"word:{word}", f"lemma:{lemma}") if self._forms_wanted else ()
        facts = [*filter(self._wanted.__contains__, spellings)]
        if letters:
            if marks_names := self.language.writing.capitals_mark_names:
                is_common = bool(common) and not common[0].isupper()
            else:
                is_common = bool(common or proper or self.language.other_bases(ends))
            facts += LETTERS, "dictionary_word" if is_common else "unknown_word"
            if tidy[0].istitle():
                facts += "capitalized", *["name_capital"] * (marks_names or not is_common)
            if lemma != word:
                facts.append("inflected")
            if marks_names and (common[:1].isupper() or proper[:1].isupper()):
                facts.append("dictionary_name")
            if FOREIGN in self._wanted:
                facts += self._origin(tidy, word, known=bool(common or proper))
        elif word in _STOPS:
            facts.append(STOP)
        elif unicodedata.category(typed[-1])[0] == "N" and (typed[0].isnumeric() or word[:1] == "."):
            facts.append("number")
        facts += self._requirements.matching(word)
        if tidy != word:
            facts += self._requirements.matching(tidy)
        traits = (
            tuple(facts),
            tuple(filter(None, map(index.root.edges.get, edges))),
            self._shapes.matching(ends),
            tuple([name for edge in edges for name in index.barred.get(edge, ())]),
            tuple(filter(index.inner_edges.__contains__, edges)),
        )
        # Unless phrases start here, a node matters only for its classes, which whole word lists share.
        key = (traits[0], *[node if node.edges else node.classes for node in traits[1]], *traits[2:])
        kind = self._kinds.get(key) or self._kinds.setdefault(key, self._classify(*traits))
        return Lexeme(typed, tidy, word, lemma, kind, edges, len(typos))

    def _entries(self, tidy: str) -> tuple[str, str]:
        """The dictionary's lemmas of it in lower case, and with a capital. Where nouns have one, it picks the noun."""
        common, proper = self._dictionary.get(tidy.lower(), ""), self._dictionary.get(tidy.capitalize(), "")
        is_noun = proper and tidy.istitle() and not self.language.writing.capitals_mark_names
        return ("" if is_noun else common), proper

    def _origin(self, tidy: str, word: str, known: bool) -> tuple[str, ...]:
        if word in self.language.foreign_words:
            acronym = tidy.isupper() and len(word) < 4
            return (SHARED if acronym or self.language.is_shared(word) else FOREIGN,)
        if known or "'" in word:
            return ()
        if word.isascii():
            return (UNLISTED,) if tidy.islower() else ()
        # A lone Greek letter is mathematics, and a capital in the Latin alphabet starts a name.
        script = unicodedata.name(word[0], "").partition(" ")[0]
        innocent = len(word) == 1 if script == "GREEK" else script == "LATIN" and tidy[0].isupper()
        return () if innocent else (FOREIGN,)

    def _classify(
        self,
        facts: tuple[str, ...],
        nodes: tuple[Node, ...],
        shapes: tuple[str, ...],
        barred: tuple[str, ...],
        edges: tuple[str, ...],
    ) -> Kind:
        classes = self.index.closure([*(name for node in nodes for name in node.classes), *shapes], barred)
        if self._function_word in classes:
            facts = tuple("dictionary_word" if f == "unknown_word" else f for f in facts if f != UNLISTED)
        phrases = tuple(dict.fromkeys(node for node in nodes if node.edges))
        return Kind(
            (
                *(f for f in dict.fromkeys(facts) if f in self._wanted or f in self.patterns),
                *self.index.selectors_of(classes),
            ),
            phrases,
            frozenset([HYPHEN] if phrases else ()).union(*(node.edges for node in phrases)),
            tuple(dict.fromkeys(edges)),
        )
