"""The ways to write one English phrase: in full, contracted, and without its apostrophes.

An entry is first spelt out ("you'll" to "you will"), and then contracted in every way.
"""

from collections.abc import Iterator, Mapping
from itertools import islice

CLITICS = ("s", "d", "m", "ll", "re", "ve")
"""What is a token of its own after an apostrophe."""

_MAX_SPELLINGS = 200
_CLITIC_OF = {
    "am": "m", "are": "re", "is": "s", "will": "ll", "would": "d", "have": "ve", "has": "s", "had": "d",
}  # fmt: skip
_REGULAR_NEGATIVES = "do does did is are was were has have had could should would must might need ought"
_NEGATIVE_OF = {verb: f"{verb}n't" for verb in _REGULAR_NEGATIVES.split()}
_NEGATIVE_OF |= {"can": "can't", "will": "won't", "shall": "shan't"}
_INFLECTIONS = {
    "be": ("am", "is", "are", "was", "were"),
    "do": ("do", "does", "did"),
    "have": ("have", "has", "had"),
}

# Words that take a clitic even at the end of a phrase, and the clitics that each takes.
_HOSTS = {"i": "m ll d ve"} | {
    host: clitics
    for hosts, clitics in {
        "you we they": "re ll d ve",
        "he she it that here": "s ll d",
        "there who what where when why how": "s re ll d ve",
        "could should would must might": "ve",
    }.items()
    for host in hosts.split()
}
_CONTRACTED = [f"{host}'{clitic}" for host, clitics in _HOSTS.items() for clitic in clitics.split()]

# Without their apostrophes these are other words: always, or unless the rest of the phrase follows.
_OTHER_WORDS = frozenset({"well", "were", "wed", "hell", "shell", "shed", "whore"})
_OTHER_WORDS_ALONE = frozenset({"its", "ill", "id", "lets"})

_FUSED = {
    ("can", "not"): "cannot", ("am", "not"): "ain't", ("let", "us"): "let's",
    ("going", "to"): "gonna", ("want", "to"): "wanna", ("got", "to"): "gotta",
}  # fmt: skip
_IN_FULL = {short: (verb, "not") for verb, short in _NEGATIVE_OF.items()}
_IN_FULL |= {"cannot": ("can", "not"), "let's": ("let", "us")}
_IN_FULL |= {
    f"{host}'{clitic}": (host, verb)
    for verb, clitic in _CLITIC_OF.items()
    for host in _HOSTS
    if f"{host}'{clitic}" in _CONTRACTED and verb not in ("has", "had")
}
_IN_FULL |= {
    bare: words
    for short, words in _IN_FULL.items()
    if (bare := short.replace("'", "")) not in _OTHER_WORDS | _OTHER_WORDS_ALONE
}
_PERFECT = {"is": "has", "would": "had"}
_AFTER_PERFECT = ("been", "got", "had", "better")
_TRIGGERS = frozenset({*_IN_FULL, *_CLITIC_OF, *_INFLECTIONS, "not", "us", "to"})


def spellings(entry: str, inflected: bool, dictionary: Mapping[str, str]) -> list[str]:
    typed = entry.lower().split()
    if "'" not in entry and _TRIGGERS.isdisjoint(typed):
        return [entry]
    words = list(_spelt_out(typed))
    found = map(" ".join, _from(words, 0, inflected, dictionary))
    return list(dict.fromkeys([entry, *islice(found, _MAX_SPELLINGS)]))


def _spelt_out(words: list[str]) -> Iterator[str]:
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word in _IN_FULL:
            first, second = _IN_FULL[word]
            yield first
            yield _PERFECT.get(second, second) if following in _AFTER_PERFECT else second
        else:
            yield word


def _from(words: list[str], at: int, inflected: bool, dictionary: Mapping[str, str]) -> Iterator[list[str]]:
    """Each spelling of `words[at:]`."""
    if at == len(words) or len(words) > _MAX_SPELLINGS:
        yield words[at:]
        return
    for short, length in _openings(words, at, inflected):
        choices = [short]
        known = length == 1 or short in _IN_FULL  # "card is" may be "card's", but not "cards".
        if known and _can_be_bare(short, at + length == len(words), dictionary):
            choices.append(short.replace("'", ""))
        for rest in _from(words, at + length, inflected, dictionary):
            yield from ([choice, *rest] for choice in choices)


def _openings(words: list[str], at: int, inflected: bool) -> Iterator[tuple[str, int]]:
    """Each word that can stand at `at`, with the number of words that it stands for."""
    word, second, third = [*words[at : at + 3], "", ""][:3]
    yield word, 1
    if not second:
        return
    if (word, second) in _FUSED:
        yield _FUSED[word, second], 2
    if second == "not":
        yield from ((_NEGATIVE_OF[verb], 2) for verb in _forms(word, inflected) if verb in _NEGATIVE_OF)
    for clitic in _clitics(second, third, inflected):
        if clitic in _HOSTS[word].split() if word in _HOSTS else third and word.isalpha():
            yield f"{word}'{clitic}", 2
    if at == 0:  # The word that it leans on is outside the phrase.
        yield from ((f"'{clitic}", 1) for clitic in _clitics(word, second, inflected))
        if word == "not":
            yield from ((negative, 1) for negative in (*_NEGATIVE_OF.values(), "cannot", "ain't"))


def _forms(verb: str, inflected: bool) -> tuple[str, ...]:
    return _INFLECTIONS.get(verb, (verb,)) if inflected else (verb,)


def _clitics(verb: str, following: str, inflected: bool) -> list[str]:
    """The verb of "it has" is a clitic only as an auxiliary, as far as the next word shows."""
    perfect = following in _AFTER_PERFECT or following.endswith(("ed", "en"))
    return [
        _CLITIC_OF[form]
        for form in _forms(verb, inflected)
        if form in _CLITIC_OF and (perfect or form not in _PERFECT.values())
    ]


def _can_be_bare(word: str, last: bool, dictionary: Mapping[str, str]) -> bool:
    """Whether a word that is two tokens with its apostrophe is still itself as one."""
    host, _, clitic = word.rpartition("'")
    bare = host + clitic
    if not host or clitic not in ("", *CLITICS) or bare in _OTHER_WORDS:
        return False
    if bare in _IN_FULL:
        return True
    return not last or (bare not in dictionary and bare not in _OTHER_WORDS_ALONE)
