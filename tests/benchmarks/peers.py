"""What the gates are measured against. Each peer is built by a function, and maps a list of texts to results."""

import re

# The starter rules: a word list for each gate that has one.
STARTER_KEYWORDS = {
    gate: words.split(", ")
    for gate, words in {
        "is_math": "how many, total, sum, difference, product, divided by, minus, plus, equals, more than, less than, "
        "percent, ratio, +, -, *, /, =, %, ^",
        "has_entity_reference": "mr., ms., dr., he, she, they, it, him, her, them, its, 's",
        "has_quantity": "one, two, three, four, five, six, seven, eight, nine, ten, hundred, thousand, million, "
        "apples, dollars, meters, kilograms, minutes, hours, days, first, second, third, last",
        "has_ownership_transfer": "give, gave, gives, take, took, takes, sell, sold, sells, receive, received, "
        "receives, lose, lost, loses, transfer, transferred, hand, handed, pass, passed",
        "has_temporal_relation": "before, after, during, when, then, next, later, previously, first, second, finally, "
        "since, until, while, yesterday, tomorrow, at noon, on monday, step 1, afterward, subsequently",
        "has_logical_negation": "not, no, never, none, neither, nor, without, unless, except, deny, denied, false, "
        "incorrect, wrong, isn't, aren't, wasn't, weren't, doesn't, don't, didn't, can't, won't, wouldn't, "
        "couldn't, shouldn't",
        "has_causal_relation": "because, therefore, so, thus, hence, consequently, as a result, due to, caused by, "
        "leads to, results in, enables, prevents, blocks, allows",
        "has_coreference": "he, she, they, it, him, her, them, his, hers, their, its, this, that, these, those",
        "has_spatial_relation": "in, at, on, above, below, inside, outside, near, far, left, right, north, south, "
        "east, west, between, next to, adjacent to, street, city, country, room, building, floor",
        "has_planning": "plan, goal, step, procedure, prerequisite, depends on, requires, in order to, so that, "
        "to achieve",
        "has_social_intent": "believe, believes, think, thinks, want, wants, know, knows, intend, intends, expect, "
        "expects, hope, hopes, must, should, ought, may, allowed, permitted, required, obligated, promise, lie, "
        "deceive, trust, cooperate, compete, agree, refuse",
        "requires_external_knowledge": "who is, what is, where is, when did, how does, why does",
    }.items()
}


def spacy_matcher():
    """spaCy's blank English tokenizer and a `PhraseMatcher`, returning each gate's spans."""
    import spacy
    from spacy.matcher import PhraseMatcher

    nlp = spacy.blank("en")
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    for gate, words in STARTER_KEYWORDS.items():
        matcher.add(gate, list(nlp.tokenizer.pipe(words)))

    def spans(doc):
        return [(s.label_, s.start_char, s.end_char, s.text) for s in matcher(doc, as_spans=True)]

    return lambda texts: [spans(doc) for doc in nlp.tokenizer.pipe(texts)]


def regular_expressions():
    def entry(word):
        return rf"\b{re.escape(word)}(?!\w)" if word[0].isalpha() else re.escape(word)

    shapes = {
        "is_math": [r"\d+"],
        "has_quantity": [r"\d+"],
        "has_entity_reference": [r"(?<=\w )(?-i:[A-Z])\w*"],
    }
    patterns = {
        gate: re.compile("|".join([*map(entry, words), *shapes.get(gate, ())]), re.IGNORECASE)
        for gate, words in STARTER_KEYWORDS.items()
    }
    return lambda texts: [
        [(gate, *m.span(), m[0]) for gate, pattern in patterns.items() for m in pattern.finditer(text)]
        for text in texts
    ]


def embedding_router():
    """all-MiniLM-L6-v2 on one thread, scoring a text against a vector for each gate."""
    import numpy
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    model = "Xenova/all-MiniLM-L6-v2"
    tokenizer = Tokenizer.from_file(hf_hub_download(model, "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(model, "onnx/model.onnx"), options)

    def embed(text):
        ids = numpy.array([tokenizer.encode(text).ids])
        inputs = {
            "input_ids": ids,
            "attention_mask": numpy.ones_like(ids),
            "token_type_ids": numpy.zeros_like(ids),
        }
        return session.run(None, inputs)[0][0].mean(axis=0)

    routes = numpy.stack([embed(" ".join(words)) for words in STARTER_KEYWORDS.values()])
    return lambda texts: [routes @ embed(text) for text in texts]
