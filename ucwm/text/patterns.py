"""Matching regular expressions over a document, and turning the matches into ranges of tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex


class TidyText(NamedTuple):
    """A document as patterns see it."""

    text: str
    edges: Sequence[int]
    """The offsets in `text` at which each token starts and ends."""
    base: int
    """The position of its first token."""

    def find(self, pattern: regex.Pattern[str], starts: list[int] | None) -> list[tuple[int, int]]:
        """The matches that start at the positions `starts`, or anywhere."""
        edges, spans = self.edges, []
        for match in pattern.finditer(self.text) if starts is None else self._anchored(pattern, starts):
            start, end = match.span()
            before, after = bisect_right(edges, start), bisect_left(edges, end)
            # An odd index lies inside a token. A match may begin or end in a gap, but not cut a token.
            cuts = (before % 2 and edges[before - 1] != start) or (after % 2 and edges[after] != end)
            first, last = min(before, len(edges) - 1) // 2, (after + 1) // 2
            if not cuts and first < last:
                spans.append((self.base + first, self.base + last))
        return spans

    def _anchored(self, pattern: regex.Pattern[str], starts: list[int]) -> Iterator[regex.Match[str]]:
        text, edges, base = self
        reached, match_at = 0, pattern.match
        for start in starts:
            offset = edges[2 * (start - base)]
            if offset >= reached and (match := match_at(text, offset)):
                reached = match.end()
                yield match
