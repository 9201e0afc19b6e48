"""The index of the notes. It ranks passages by BM25, and leaves to Datalog whether the best one is good enough."""

import functools
import math
import threading
from collections import Counter
from collections.abc import Mapping

import bm25s
import Stemmer

from ucwm.datalog.syntax import Row
from ucwm.rules.text_rules import TextRulebook
from ucwm.screening.facts import BEST_PASSAGE, SEARCH_TERM
from ucwm.screening.notes import NotePassage, cut
from ucwm.text.facts import TextFacts
from ucwm.text.forms import encodable

_UNSEARCHED = "unsearched_word"
_CACHED_STEMS = 50_000
_CACHED_PASSAGES = 4096


class KnowledgeBase:
    """Safe to share between threads. `selectors` are the facts of a request that `search` reads."""

    def __init__(self, notes: Mapping[str, str], rulebook: TextRulebook) -> None:
        self._unsearched = f"keyword:{rulebook.keywords.hidden.get(_UNSEARCHED, _UNSEARCHED)}"
        self.selectors = ("lemma", self._unsearched)
        self._stem = functools.lru_cache(_CACHED_STEMS)(_Stemmer(rulebook.language_code))
        reader = rulebook.reader(self.selectors)
        terms_of = functools.lru_cache(_CACHED_PASSAGES)(
            lambda text: self._terms(reader.read(text))[0].values()
        )

        self._passages = [passage for source, text in notes.items() for passage in cut(source, text)]
        self._ids: dict[str, int] = {}
        self._headings: list[tuple[int, ...]] = []
        self._contents: list[list[int]] = []
        for passage in self._passages:
            heading, body = (
                [self._ids.setdefault(term, len(self._ids)) for term in terms_of(text)]
                for text in (passage.heading, passage.text)
            )
            # A passage's first word is usually its subject, so it counts with the heading.
            self._headings.append((*heading, *body[:1]))
            self._contents.append([*dict.fromkeys(heading), *body])
        self._holders = Counter(term for content in self._contents for term in set(content))
        self._index = bm25s.BM25(k1=1.2, b=0.75)
        if self._ids:
            self._index.index((self._contents, dict(self._ids)), show_progress=False)

    def search(self, requests: TextFacts) -> list[tuple[NotePassage | None, dict[str, list[Row]]]]:
        """For each request, the best passage, and the facts that say how well it covers the request."""
        return list(map(self._best, self._terms(requests)))

    def _best(self, asked: dict[int, str]) -> tuple[NotePassage | None, dict[str, list[Row]]]:
        first_places = {term: place for place, term in reversed(asked.items())}
        known = sorted(self._ids[term] for term in first_places if term in self._ids)
        if not known:
            return None, {}
        scores = self._index.get_scores(known)
        best = int(scores.argmax())
        found = dict.fromkeys(self._contents[best], "passage") | dict.fromkeys(
            self._headings[best], "heading"
        )
        terms = [
            (term, at, at + 1, self._weight(id := self._ids.get(term, -1)), found.get(id, "nowhere"))
            for term, at in first_places.items()
        ]
        passage = self._passages[best]
        return passage, {
            BEST_PASSAGE: [(encodable(passage.source), round(float(scores[best]), 3))],
            SEARCH_TERM: terms,
        }

    def _weight(self, term: int) -> float:
        """How rare the term is: 1 if at most one passage has it, and near 0 if all of many do."""
        count = len(self._passages)
        return round(math.log((count + 1) / max(1, self._holders[term])) / math.log(count + 1), 3)

    def _terms(self, facts: TextFacts) -> list[dict[int, str]]:
        """For each document, by position."""
        lead = (0,) if facts.documents is None else ()
        unsearched, lemmas = (
            [(*lead, *row) for row in facts.rows(name)] for name in (self._unsearched, "lemma")
        )
        skipped = {(document, at) for document, start, end in unsearched for at in range(start, end)}
        terms: list[dict[int, str]] = [{} for _ in range(facts.documents or 1)]
        for document, lemma, at, _ in lemmas:
            if (document, at) not in skipped:
                terms[document][at] = self._stem(lemma)
        return terms


class _Stemmer:
    """Snowball's stemmer for a language, if it has one."""

    def __init__(self, language: str) -> None:
        self._lock = threading.Lock()  # A stemmer has state.
        try:
            self._stemmer = Stemmer.Stemmer(language, 0)
        except KeyError:
            self._stemmer = None

    def __call__(self, word: str) -> str:
        with self._lock:
            return str(self._stemmer.stemWord(word)) if self._stemmer else word
