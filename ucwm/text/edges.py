"""From a keyword entry to its paths through the trie: one for each way to write it.

An edge is a word or lemma, `= word` for no other inflection, or `^ Typed` for no other letter case, all in their plain
spelling. A literal class puts `! ` before the spelling as written.
"""

import re
from typing import NamedTuple, TypeAlias

from ucwm.cache import remembered
from ucwm.diagnostics import Source
from ucwm.text import forms
from ucwm.text.keyword_files import read_shipped
from ucwm.text.languages import Language, language_of
from ucwm.text.tokenizer import Tokenizer, split, split_with

Path: TypeAlias = tuple[str, ...]

ANY_FORM, EXACT, CASED, LITERAL = "", "= ", "^ ", "! "
HYPHEN = "-"

_MARK_OF = {"words": ANY_FORM, "remove": ANY_FORM, "exact": EXACT, "except": EXACT, "cased": CASED}
_INNER_HYPHEN = re.compile(r"(?<![^\W_])([^\W_]++)-(?=([^\W_]+))")


class Spelling(NamedTuple):
    language: Language
    tokenizer: Tokenizer | None = None
    literal: bool = False

    def paths(self, mark: str, entry: str) -> list[Path]:
        prefix = LITERAL + mark if self.literal else mark
        ways = [self._tokens(entry)] if self.literal else self._ways(mark, entry)
        paths = (tuple([prefix + (t if mark == CASED else t.casefold()) for t in tokens]) for tokens in ways)
        return [*filter(None, dict.fromkeys(paths))]

    def _ways(self, mark: str, entry: str) -> list[list[str]]:
        entry = forms.encodable(entry).replace("’", "'")
        entries = [entry] if mark == CASED else self.language.spellings(entry, mark == ANY_FORM)
        if HYPHEN in entry:
            opened = [_INNER_HYPHEN.sub(self._open_hyphen, each) for each in entries]
            # The default tokens let a hyphen stand for any space, so the open form is enough.
            entries = opened if self.tokenizer is None else entries + opened
        return [[*map(self.language.plain, self._tokens(each))] for each in entries]

    def _open_hyphen(self, found: re.Match[str]) -> str:
        matters = not self.language.particles.isdisjoint(side.lower() for side in found.groups())
        return found[0] if matters else f"{found[1]} "

    def _tokens(self, entry: str) -> list[str]:
        if self.tokenizer is not None:
            parts = split_with(getattr(self.tokenizer, "boundaries", self.tokenizer), entry)[0]
        elif entry.isascii() and entry.replace(" ", "").isalpha():
            return entry.split()
        elif entry.startswith(("'", "’")) and (lent := split(f"x{entry}", self.language.writing))[1] == "x":
            parts = lent[2:]  # A clitic is a token only after a word, so the entry is lent one.
        else:
            parts = split(entry, self.language.writing)
        return [*map(forms.tidy, parts[1::2])]


@remembered
def shipped_paths(source: Source, language: str) -> dict[str, dict[str, list[Path]]]:
    """For each mark, the paths of a shipped file's entries, as the usual `Spelling` gives them."""
    spelling = Spelling(language_of(language))
    found: dict[str, dict[str, list[Path]]] = {mark: {} for mark in _MARK_OF.values()}
    for _, table in read_shipped(source)[0]:
        for key, mark in _MARK_OF.items():
            found[mark].update((entry, spelling.paths(mark, entry)) for entry in table.get(key, ()))
    return found


def unmarked(path: Path) -> str:
    """The phrase that a path spells."""
    return " ".join([edge.rpartition(" ")[2] for edge in path]).casefold()
