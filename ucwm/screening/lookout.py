"""Signs of self-harm in four languages, read in one way whatever the screener's own language.

The English rules need English tokens, lemmas and keyword tables, so a screener of another language reads each request a
second time, as English. The Spanish, German and French signs need no dictionary, and are found in the same reading.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ucwm.datalog.syntax import Row
from ucwm.errors import UcwmError
from ucwm.rules.documents import Document
from ucwm.rules.folders import KEYWORDS, RuleFolder
from ucwm.rules.manifest import Manifest
from ucwm.rules.pairs import LIBRARY, REFERENCE_LANGUAGE
from ucwm.rules.positions import Words
from ucwm.rules.ruleset import Rows
from ucwm.rules.text_ruleset import OneFile, TextLinker
from ucwm.text.spans import Span

_FILE, _RULE = "screening_four_languages", "sign_in_language"


class Sign(NamedTuple):
    span: Span
    language: str


class Lookout(OneFile[list[Sign]]):
    @classmethod
    def beside(cls, linker: TextLinker) -> "Lookout | None":
        """None for a folder that was frozen before these rules were written."""
        if _FILE not in linker.rulebook.pack(LIBRARY):
            return None
        if linker.rulebook.language_code != REFERENCE_LANGUAGE:
            shipped, *own = linker.rulebook.layers
            layers = [replace(shipped, manifest=Manifest()), *map(_only_words, own)]
            linker = TextLinker(layers, (), REFERENCE_LANGUAGE, optimise=linker.optimise)
        return cls(linker, linker.rulebook.pack(LIBRARY)[_FILE], [_RULE])

    def decode(self, rows: Rows, given: Document, words: Words) -> list[Sign]:
        found = sorted(map(tuple, rows[_RULE]))
        return [Sign(words.spans([ends])[0], language) for *ends, language in found]

    def language(self, text: str) -> str | None:
        """That of its first sign."""
        return next((sign.language for sign in self.run(Document(text))), None)

    def rows(self, texts: Sequence[str], offsets: Sequence[Sequence[int]]) -> list[list[Row]]:
        """Each text's signs, as `(from, to)` among the tokens whose starts and ends are its `offsets`."""
        found: list[list[Row]] = []
        for signs, ends in zip(self.run_many([*map(Document, texts)]), offsets, strict=True):
            if isinstance(signs, UcwmError):
                raise signs
            spans = (sign.span for sign in signs)
            found.append(
                [(bisect_right(ends, s.start) // 2, (bisect_left(ends, s.end) + 1) // 2) for s in spans]
            )
        return found


def _only_words(layer: RuleFolder) -> RuleFolder:
    """A user's keyword tables count in the second reading. Their tokenizer and rules are for their own language."""
    files = {path: source for path, source in layer.files.items() if path.startswith(f"{KEYWORDS}/")}
    return RuleFolder(files, tables=layer.tables)
