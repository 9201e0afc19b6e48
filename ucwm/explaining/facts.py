"""A fact in English, where the catalogue's sentence would have blanks in it or would name a private key."""

from contextlib import suppress

from ucwm.datalog.program import Input
from ucwm.datalog.proofs import UNKNOWN
from ucwm.datalog.syntax import Row
from ucwm.explaining.conditions import spoken
from ucwm.text.relations import RELATIONS

IN_GENERAL = {
    "token": "a word or a mark",
    "word": "a word",
    "lemma": "a word",
    "mention": "a keyword of the class {class}",
    "length": "a text of some length",
    "sentence_of": "a word of the same sentence",
    "clause_of": "a word of the same clause",
    "segment_of": "a word of the same part of a sentence",
    "value": "a number",
    "cardinal_value": "a number",
    "ordinal_value": "an ordinal",
    "digit_pair": "two numerals with {mark} between them",
    "digit_triple": "three numerals with {mark} between them",
    "calendar_holiday": "a holiday",
    "written_offset": "an offset from UTC",
    "zone_of_place": "the time zone of a place",
}
"""For a row that is only looked for, so that its values are not known."""

BY_KEY = {
    "normal_form": {
        "email_shape": "a well-formed e-mail address",
        "url_shape": "a well-formed web address",
        "ip_shape": "a valid IP address",
        "card_shape": "a run of 12 to 19 digits that passes the Luhn check of a card's number",
        "iban_shape": "an IBAN with its country's length and the right check digits",
        "ssn_shape": "a number that could have been issued as a Social Security or taxpayer's number",
        "full_phone_shape": "a telephone number whose length is possible in its country",
        "national_phone_shape": "digits that can be read as a telephone number",
        "national_id_shape": "an identity number with the right check digits",
    },
    "written_string": {
        "quoted": "a string in quotes",
        "template": 'a template, such as "${{name}}"',
        "mask": 'a mask, such as "****"',
        "digits": "a string of digits",
        "figures": "a string of digits and marks",
        "word": "a plain word",
        "name": "a string of words that are joined",
        "random": "a long string that looks random",
        "mixed": "a string that mixes letters with digits or marks",
    },
}


def fact_meaning(source: Input, row: Row) -> str:
    values = {
        name: spoken(value) for name, value in zip(source.columns, row, strict=True) if value is not UNKNOWN
    }
    is_shipped = source.name in RELATIONS and source.meaning == RELATIONS[source.name].meaning
    sentences: list[str | None] = [source.meaning]
    if is_shipped:
        sentences = [BY_KEY.get(source.name, {}).get(row[0]), source.meaning, IN_GENERAL.get(source.name)]
    for sentence in filter(None, sentences):
        with suppress(KeyError):
            return sentence.format_map(values)
    return source.meaning.format_map(dict.fromkeys(source.columns, "anything") | values) or source.name
