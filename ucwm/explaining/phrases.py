"""The little English grammar that it takes to set a translation's sentence inside another."""

import re
from collections.abc import Sequence

from ucwm.explaining.steps import as_clause, gist

_QUOTED = re.compile(r'"[^"]*"|“[^”]*”')
_SUBORDINATE = re.compile(r"[,;:]|(?<=.)\b(?:that|which|whose|who|what|where|when|if|unless|as|how)\b")
_VERB = re.compile(
    r"(?<!to )(?<!the )\b(?:is|are|was|were|has|have|does|do|can|may|must|asks|comes|ends|fires|follows?|holds|"
    r"opens|says|sets|shows|stands|starts|wants)\b"
)
_SUBJECT = re.compile(
    r"""(?: it | they | there | the\ (?: text | sentence | request | prompt | speaker | sender ) )
        \ (?! that | of | as\b )
      | (?: the | that | this | an? ) \ (?: best\  | short\  )?  # Any noun, and then what looks like its verb.
        (?! first | last | same | other | few | two | \w+est\b ) \w+ \ (?! \w+ards ) \w{2,} [^s\Wiu] s\b""",
    re.VERBOSE,
)
_FRONTED = re.compile(r"((?:outside|inside|in|within|after|before|at) [^,]+), (?=(?:the|an?|it) )(.*)", re.I)
_LEANS = re.compile(r"(?:Its?|They|There|One(?! or | of | who )|Those|Otherwise|The same|At|After|Before)\b")
_PLACE = re.compile(r"(?:a|any|the) (?:place|position|gap)\b(?! or|, a)")
_ONE_THING = re.compile(r"an? (?!(?:(?!such as|that |which )[^\"“])*(?:,|\bor|\band) an? )")
"""One that can follow "no", as "a word or a sign" cannot."""


def core(sentence: str) -> str:
    """What a sentence names or states, without the sentences that add details to it."""
    return as_clause(gist(sentence))


def is_statement(words: str) -> bool:
    """Whether they state a fact, as "a refund is asked for" does. Otherwise they name a thing."""
    words = _QUOTED.sub("X", _FRONTED.sub(r"\2", words)).lower()
    if words.startswith(("what ", "where ", "how ", "who ")):
        return False
    return bool(_SUBJECT.match(words) or _VERB.search(_SUBORDINATE.split(words, 1)[0]))


def as_thing(words: str) -> str:
    """Only a thing can be missing, so a statement becomes "a sign that" it is so."""
    if not is_statement(words):
        return words
    fronted = _FRONTED.fullmatch(words)
    return f"a sign that {f'{fronted[2]}, {fronted[1]}' if fronted else words}"


def leans(sentence: str, general: str) -> bool:
    """Whether a clause's sentence makes sense only after its rule's, as "It follows a noun" does."""
    is_about_a_thing = is_statement(core(sentence)) and not is_statement(core(general))
    return sentence != general and bool(_LEANS.match(sentence) or is_about_a_thing)


def is_place(thing: str) -> bool:
    return bool(_PLACE.match(thing))


def has_none(subject: str, thing: str) -> str:
    thing = thing.removesuffix(" in the text") if subject == "the text" else thing
    if article := _ONE_THING.match(thing):
        return f"{subject} has no {thing[article.end() :]}"
    if thing.startswith("something "):
        return f"{subject} has nothing {thing.removeprefix('something ')}"
    return f"{subject} has no {thing}" if thing.startswith("words ") else f"{subject} does not have {thing}"


def asked_for(words: str) -> str:
    """To follow "the rule asks"."""
    return f"{'that' if is_statement(words) else 'for'} {words}"


def listed(items: Sequence[str], link: str = "and") -> str:
    return f" {link} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
