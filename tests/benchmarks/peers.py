"""What the gates are measured against. Each peer is built by a function, and maps a list of texts to results."""

import ucwm
from ucwm.gates.ruleset import Gates
from ucwm.jobs.runtime import runtime_of


def gate_keywords():
    """The words and phrases of each class that the gates read, with those of the classes that it includes."""
    engine = ucwm.Engine()
    classes = runtime_of(engine).rulebook.keywords.classes
    names = [
        s.partition(":")[2]
        for s in sorted(runtime_of(engine).rules(Gates, None).selectors)
        if s.startswith("keyword:")
    ]
    for name in names:
        names += [each for each in classes[name].include if each not in names]
    return {name: [*classes[name].words, *classes[name].exact, *classes[name].cased] for name in names}


def spacy_matcher(pipeline=None):
    """A `PhraseMatcher` of our own gates' keywords, which applies no rule: on a blank tokenizer, or on a pipeline."""
    import spacy
    from spacy.matcher import PhraseMatcher

    nlp = spacy.load(pipeline) if pipeline else spacy.blank("en")
    matcher = PhraseMatcher(nlp.vocab, attr="LOWER")
    for name, words in gate_keywords().items():
        matcher.add(name, list(nlp.tokenizer.pipe(words)))

    def spans(doc):
        return [(s.label_, s.start_char, s.end_char, s.text) for s in matcher(doc, as_spans=True)]

    read = nlp.pipe if pipeline else nlp.tokenizer.pipe
    return lambda texts: [spans(doc) for doc in read(texts)]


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

    routes = numpy.stack([embed(gate.replace("_", " ")) for gate in Gates.signature.standard])
    return lambda texts: [routes @ embed(text) for text in texts]
