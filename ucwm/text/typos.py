"""Finding the words that a spelling misses by one typo: a letter added, dropped or changed, or two swapped."""

from collections import defaultdict
from collections.abc import Iterable

_SHORTEST_SWAPPED = 4
_SHORTEST_EDITED = 5
_LONGEST = 40


class Speller:
    """One typo leaves whole either what stands before a word's middle letter or what stands after it."""

    def __init__(self, words: Iterable[str]) -> None:
        self._by_half: dict[str, list[str]] = defaultdict(list)
        for word in words:
            if _SHORTEST_SWAPPED <= len(word) <= _LONGEST and word.isalpha():
                for half in _halves(word, len(word)):
                    self._by_half[half].append(word)

    def near(self, typed: str) -> list[str]:
        if not _SHORTEST_SWAPPED <= len(typed) <= _LONGEST + 1:
            return []
        halves = [half for length in range(len(typed) - 1, len(typed) + 2) for half in _halves(typed, length)]
        return sorted(
            {word for half in halves for word in self._by_half.get(half, ()) if _is_typo(typed, word)}
        )


def _halves(word: str, length: int) -> tuple[str, str]:
    """The start and the end that `word` would share with a word of `length` letters."""
    middle = length // 2
    return f"{word[:middle]}>{length}", f"{length}<{word[middle + 1 - length :]}"


def _is_typo(typed: str, word: str) -> bool:
    same = next((at for at, letter in enumerate(typed) if letter != word[at : at + 1]), len(typed))
    a, b = typed[same:], word[same:]
    if a == b:
        return False
    swapped = a[:2] == b[1::-1] and a[2:] == b[2:]
    return swapped or (len(word) >= _SHORTEST_EDITED and (a[1:] in (b, b[1:]) or a == b[1:]))
