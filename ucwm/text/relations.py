"""The catalogue of facts. A position is a token's index, and a fact covers `[from, to)`."""

from typing import NamedTuple

FACTS_VERSION = 1
"""Part of every fingerprint. Raise it whenever the same text and tables would give other facts."""

POSITION_COLUMNS = frozenset({"from", "to", "position"})


class Relation(NamedTuple):
    name: str
    columns: tuple[str, ...]
    meaning: str
    keyed: bool = False
    """Whether the rows for one value of the first column can be had alone."""


_SPAN = ("from", "to")

RELATIONS = {
    relation.name: relation
    for relation in (
        Relation("token", ("text", *_SPAN), "a token typed as {text}", keyed=True),
        Relation("word", ("text", *_SPAN), "the word {text}", keyed=True),
        Relation("lemma", ("text", *_SPAN), "a form of {text}", keyed=True),
        Relation("keyword", ("class", *_SPAN), "a keyword of the class {class}", keyed=True),
        Relation("capitalized", _SPAN, "a word with a capital first letter"),
        Relation("dictionary_word", _SPAN, "a common word of the language"),
        Relation("unknown_word", _SPAN, "a word that is not a common one"),
        Relation("dictionary_name", _SPAN, "a word that the dictionary also lists as a name"),
        Relation("inflected", _SPAN, "a word that differs from its lemma"),
        Relation("repeated", _SPAN, "a word whose lemma came earlier, in the text or its context"),
        Relation("number", _SPAN, "a numeral"),
        Relation("value", (*_SPAN, "amount"), "a number with the value {amount}"),
        Relation("glued", ("position",), "a token with no space before it"),
        Relation("line_start", ("position",), "the first token of a line"),
        Relation("first_word", ("position",), "the first word of a sentence"),
        Relation("later_word", ("position",), "a word that is not the first of its sentence"),
        Relation("sentence", _SPAN, "a sentence"),
        Relation("clause", _SPAN, "a clause"),
        Relation("sentence_of", ("position", "id"), "a token of sentence {id}"),
        Relation("clause_of", ("position", "id"), "a token of clause {id}"),
        Relation("length", ("count",), "a text of {count} tokens"),
        Relation("context_word", ("text",), "the word {text} in the context", keyed=True),
        Relation("context_keyword", ("class",), "a keyword of the class {class} in the context", keyed=True),
        Relation("pos", ("tag", *_SPAN), "a token tagged {tag} by the tokenizer", keyed=True),
        Relation(
            "named_entity", ("label", *_SPAN), "an entity labelled {label} by the tokenizer", keyed=True
        ),
    )
}

KEYWORD_RELATIONS = ("keyword", "context_keyword")
