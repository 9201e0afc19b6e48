"""The words of texts, as cues are spelt, and where the keyword matcher finds a cue."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ucwm.diagnostics import Source
from ucwm.engine import Engine
from ucwm.jobs.runtime import runtime_of
from ucwm.rules.streams import batches
from ucwm.rules.tables import Table
from ucwm.text.facts import FactReader
from ucwm.text.keywords import Keywords

_MAX_LETTERS = 40
_TRAITS = ("dictionary_word", "capitalized", "dictionary_name", "keyword:function_word")
_PERSONAL = ("keyword:given_name", "keyword:email", "keyword:url")
_FACTS = (*_TRAITS, *_PERSONAL, "word", "lemma", "first_word", "sentence_of")
# A spreadsheet would rewrite any other number, and a longer one is somebody's account.
_PLAIN_NUMBER = re.compile(r"[1-9][0-9]{0,2}")
_MERE_PUNCTUATION = frozenset(".,;:'\"`-–—…()。，、")


class Word(NamedTuple):
    base: str
    start: int
    end: int
    """Both count characters."""
    sentence: int
    common: bool
    """Whether the dictionary has it as an ordinary word."""
    personal: bool
    """Whether it may be a name, a number or part of an address."""
    grammar: bool
    hidden: bool = False
    """Whether it must stay out of the folder."""


class Vocabulary:
    """Texts are split as `engine` splits them."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self._rulebook = engine, runtime_of(engine).rulebook
        self._reader = self._rulebook.reader(_FACTS)
        self._language = self._reader.lexicon.language

    def words(self, texts: Sequence[str]) -> list[list[Word]]:
        found: list[list[Word]] = []
        for batch in batches(texts):
            facts = self._reader.read_batch(batch)
            common, capital, listed, grammar, *marked = (
                {(text, at) for text, start, end in facts.rows(name) for at in range(start, end)}
                for name in (*_TRAITS, *_PERSONAL)
            )
            if not self._language.writing.capitals_mark_names:
                capital = set()
            personal = (capital - set(facts.rows("first_word"))).union(listed, *marked) - grammar
            read: list[list[Word]] = [[] for _ in batch]
            for (text, word, at, _), (_, lemma, *_), (*_, sentence) in zip(
                *map(facts.rows, ("word", "lemma", "sentence_of")), strict=True
            ):
                in_address = at > 0 and read[text][-1].base[:1].isdigit()
                is_common, (start, end) = (text, at) in common, facts.offsets(text)[2 * at : 2 * at + 2]
                is_personal = (text, at) in personal or not is_common or in_address
                base = self._base(word, lemma)
                read[text].append(
                    Word(base, start, end, sentence, is_common, is_personal, (text, at) in grammar)
                )
            found += read
        return found

    def is_common(self, word: str) -> bool:
        """Whether it is a common word, in its dictionary form."""
        return len(word) > 2 and word.isalpha() and self._language.dictionary.get(word) == word

    def matches(
        self, cues: Sequence[str], texts: Sequence[str], fuzzy: bool = True
    ) -> dict[str, list[tuple[int, int, int]]]:
        """For each cue, the index of each text that holds it, with its positions."""
        table = Source("cues.toml", f'[cue]\ntable = "cues"\ncolumn = "cue"\nfuzzy = {str(fuzzy).lower()}')
        keywords = Keywords([], [table], [], {"cues": Table(("cue",), [(cue,) for cue in cues])})
        reader = FactReader(keywords, self._rulebook.language, self._rulebook.tokenizer, ["mention:cue"])
        found: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
        first = 0
        for batch in batches(texts):
            for text, cue, start, end in reader.read_batch(batch).rows("mention:cue"):
                found[cue].append((first + text, start, end))
            first += len(batch)
        return found

    def _base(self, word: str, lemma: str) -> str:
        known = (base for base in self._language.other_bases(word) if base in self._language.dictionary)
        return next(known, lemma)


def is_spelt(word: Word) -> bool:
    return not word.hidden and word.base.lstrip("'")[:1].isalpha() and len(word.base) <= _MAX_LETTERS


def can_be_cue(word: Word) -> bool:
    is_symbol = len(word.base) < 9 and not any(map(str.isalnum, word.base))
    return is_spelt(word) or (not word.hidden and (is_symbol or bool(_PLAIN_NUMBER.fullmatch(word.base))))


def joined(words: Sequence[Word]) -> str:
    """As a cue is spelt. A clitic follows its word with no space."""
    return "".join(each.base if re.match(r"'\w", each.base) else f" {each.base}" for each in words).lstrip()


def phrases(words: Sequence[Word]) -> dict[str, tuple[Word, ...]]:
    """Each word, symbol and small number, and each pair of words in a row. A hidden word is in none."""
    found: dict[str, tuple[Word, ...]] = {}
    last = None
    for word in (each for each in words if each.base not in _MERE_PUNCTUATION):
        base = word.base
        spelt = is_spelt(word)
        if can_be_cue(word):
            found[base] = (word,)
        if spelt and last:
            found[joined([last, word])] = (last, word)
        last = word if spelt else None
    return found
