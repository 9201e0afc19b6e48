"""The words of texts, as cues are spelt, and where the keyword matcher finds a cue."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ucwm.diagnostics import Source
from ucwm.rules.folders import KEYWORDS, RuleFolder, read_layers
from ucwm.rules.tables import Table
from ucwm.rules.text_rules import TextRulebook
from ucwm.text.facts import FactReader
from ucwm.text.keywords import Keywords

_MAX_LETTERS = 40
_BATCH_CHARS = 20_000
_PERSONAL = ("dictionary_name", "keyword:given_name", "keyword:email", "keyword:url")
_FACTS = (
    *_PERSONAL,
    "word",
    "lemma",
    "dictionary_word",
    "capitalized",
    "first_word",
    "keyword:function_word",
)
# A spreadsheet would rewrite any other number, and a longer one is somebody's account.
_PLAIN_NUMBER = re.compile(r"[1-9][0-9]{0,2}")
_MERE_PUNCTUATION = frozenset(".,;:'\"`-–—…()。，、")


class Word(NamedTuple):
    base: str
    personal: bool
    """Whether it may be a name, a number or part of an address."""
    grammar: bool


class Vocabulary:
    def __init__(self, language: str) -> None:
        self._code = language
        # A language needs a keyword table, and the learnt rule will be its first.
        table = RuleFolder({f"{KEYWORDS}/{language}/cues.toml": Source("cues.toml", "")})
        self._reader = TextRulebook(read_layers(table), [], language).reader(_FACTS)
        self._language = self._reader.lexicon.language

    def words(self, texts: Sequence[str]) -> list[list[Word]]:
        found: list[list[Word]] = []
        for batch in _batches(texts):
            facts = self._reader.read_batch(batch)
            common, capital, grammar, *marked = (
                {(text, at) for text, start, end in facts.rows(name) for at in range(start, end)}
                for name in ("dictionary_word", "capitalized", "keyword:function_word", *_PERSONAL)
            )
            personal = (capital - set(facts.rows("first_word"))).union(*marked) - grammar
            read: list[list[Word]] = [[] for _ in batch]
            for (text, word, at, _), (_, lemma, *_) in zip(
                facts.rows("word"), facts.rows("lemma"), strict=True
            ):
                in_address = at > 0 and read[text][-1].base[:1].isdigit()
                is_personal = (text, at) in personal or (text, at) not in common or in_address
                read[text].append(Word(self._base(word, lemma), is_personal, (text, at) in grammar))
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
        reader = FactReader(keywords, self._code, None, ["mention:cue"])
        found: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
        first = 0
        for batch in _batches(texts):
            for text, cue, start, end in reader.read_batch(batch).rows("mention:cue"):
                found[cue].append((first + text, start, end))
            first += len(batch)
        return found

    def _base(self, word: str, lemma: str) -> str:
        known = (base for base in self._language.other_bases(word) if base in self._language.dictionary)
        return next(known, lemma)


def phrases(words: Sequence[Word]) -> dict[str, tuple[Word, ...]]:
    """Each word, symbol and small number, and each pair of words in a row."""
    found: dict[str, tuple[Word, ...]] = {}
    last = None
    for word in (each for each in words if each.base not in _MERE_PUNCTUATION):
        base = word.base
        spelt = base.lstrip("'")[:1].isalpha() and len(base) <= _MAX_LETTERS
        if spelt or _PLAIN_NUMBER.fullmatch(base) or (len(base) < 9 and not any(map(str.isalnum, base))):
            found[base] = (word,)
        if spelt and last:
            found[last.base + (base if base[0] == "'" else f" {base}")] = (last, word)
        last = word if spelt else None
    return found


def _batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if size >= _BATCH_CHARS or end == len(texts):
            yield texts[start:end]
            start, size = end, 0
