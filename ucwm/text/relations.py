"""The catalogue of facts."""

from ucwm.text import foreign, layout, mentions, values
from ucwm.text.schema import ANY_FORM, CLASS_KEY, EXACT_FORM, SPAN, Relation

FACTS_VERSION = 3
"""Part of every fingerprint. Raise it whenever the same text and tables would give other facts."""

RELATIONS = {
    relation.name: relation
    for relation in (
        Relation("token", ("text", *SPAN), "a token typed as {text}", keyed=True),
        Relation("word", ("text", *SPAN), "the word {text}", keyed=True),
        Relation("lemma", ("text", *SPAN), "a form of {text}", keyed=True),
        Relation("keyword", ("class", *SPAN), "a keyword of the class {class}", keyed=True),
        Relation(
            "mention",
            ("class", "key", *SPAN),
            "a mention of {key}, of the class {class}",
            keyed=True,
            make=mentions.rows,
        ),
        Relation("capitalized", SPAN, "a word with a capital first letter"),
        Relation("name_capital", SPAN, "a word whose capital may mark a name", private=True),
        Relation("dictionary_word", SPAN, "a common word of the language"),
        Relation("unknown_word", SPAN, "an uncommon word"),
        Relation("dictionary_name", SPAN, "a word that the dictionary also lists as a name"),
        Relation("inflected", SPAN, "an inflected form of another word"),
        Relation("repeated", SPAN, "a word that came earlier in some form, in the text or its context"),
        Relation("number", SPAN, "a numeral"),
        Relation("glued", ("position",), "a token with no space before it"),
        Relation("line_start", ("position",), "the first token of a line"),
        Relation("first_word", ("position",), "the first word of a sentence"),
        Relation("later_word", ("position",), "a word that is not the first of its sentence"),
        Relation("sentence", SPAN, "a sentence"),
        Relation("foreign_sentence", SPAN, "a sentence in another language", make=foreign.rows),
        Relation("clause", SPAN, "a clause"),
        Relation("sentence_of", ("position", "id"), "a token of sentence {id}"),
        Relation("clause_of", ("position", "id"), "a token of clause {id}"),
        Relation("length", ("count",), "a text of {count} tokens"),
        Relation("context_word", ("text",), "the word {text} in the context", keyed=True),
        Relation("context_keyword", ("class",), "a keyword of the class {class} in the context", keyed=True),
        Relation("pos", ("tag", *SPAN), "a token tagged {tag} by the tokenizer", keyed=True),
        Relation("named_entity", ("label", *SPAN), "an entity labelled {label} by the tokenizer", keyed=True),
        Relation(
            "dependency",
            ("label", "position", "head_position"),
            "a token that is the {label} of another, by the tokenizer",
            keyed=True,
        ),
        Relation("keyword_phrase", SPAN, "a phrase of a keyword class", private=True),
        Relation(ANY_FORM, ("text", *SPAN), "a form of the word {text}", keyed=True, private=True),
        Relation(EXACT_FORM, ("text", *SPAN), "the text {text}", keyed=True, private=True),
        Relation(
            CLASS_KEY, ("class", *SPAN, "key"), "a keyword of the class {class}", keyed=True, private=True
        ),
        *values.RELATIONS,
        *layout.RELATIONS,
    )
}

TOKENIZER_RELATIONS = ("pos", "named_entity", "dependency")
KEYWORD_RELATIONS = ("keyword", "context_keyword", "mention", CLASS_KEY)
