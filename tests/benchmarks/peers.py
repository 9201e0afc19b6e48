"""What ucwm is measured against. Each peer is imported only when it is built."""

import functools
import tempfile
from datetime import datetime

import regex

import ucwm
from ucwm.gates.ruleset import Gates
from ucwm.jobs.runtime import runtime_of

PIPELINE = "en_core_web_sm"
NOW = datetime(2031, 5, 7, 9)
TOKEN = regex.compile(r"\d+|\p{L}+|\S")
# Places, dates and nationalities are not among our kinds, so Presidio is not asked for them.
NOT_COMPARED = {"LOCATION", "DATE_TIME", "NRP", "ORGANIZATION"}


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


@functools.cache
def _spacy(pipeline):
    import spacy

    return spacy.load(pipeline) if pipeline else spacy.blank("en")


def _matching(matcher, pipeline):
    """From a list of texts to the spans of each."""

    def spans(doc):
        return [(s.label_, s.start_char, s.end_char, s.text) for s in matcher(doc, as_spans=True)]

    read = _spacy(pipeline).pipe if pipeline else _spacy(pipeline).tokenizer.pipe
    return lambda texts: [spans(doc) for doc in read(texts)]


def phrase_matcher(pipeline):
    """Our own gates' keywords, with no rule applied: on a blank tokenizer, or on a pipeline."""
    from spacy.matcher import PhraseMatcher

    matcher = PhraseMatcher(_spacy(pipeline).vocab, attr="LOWER")
    for name, words in gate_keywords().items():
        matcher.add(name, list(_spacy(pipeline).tokenizer.pipe(words)))
    return _matching(matcher, pipeline)


def token_matcher(pipeline):
    """`(have | make | take) ~3 <number>`. Only a pipeline has lemmas, so without one "took" is missed."""
    from spacy.matcher import Matcher

    verb = {"LEMMA" if pipeline else "LOWER": {"IN": ["have", "make", "take"]}}
    matcher = Matcher(_spacy(pipeline).vocab)
    matcher.add("pattern", [[verb, {"OP": "{,3}"}, {"LIKE_NUM": True}]], greedy="LONGEST")
    return _matching(matcher, pipeline)


def dateparser(text, now=NOW):
    from dateparser.search import search_dates

    return search_dates(text, ["en"], {"RELATIVE_BASE": now}) or []


def presidio(pipeline=PIPELINE):
    """Two functions of a text: one redacts it, and one gives the spans found."""
    import tldextract
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NlpEngineProvider

    # By default it would download a list of domains' endings.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    models = [{"lang_code": "en", "model_name": pipeline}]
    provider = NlpEngineProvider(nlp_configuration={"nlp_engine_name": "spacy", "models": models})
    analyzer = AnalyzerEngine(nlp_engine=provider.create_engine())
    kinds = [each for each in analyzer.get_supported_entities() if each not in NOT_COMPARED]

    def find(text, kind=None):
        return [(each.start, each.end) for each in analyzer.analyze(text, "en", [kind] if kind else kinds)]

    def redact(text):
        hidden = {at for start, end in find(text) for at in range(start, end)}
        return "".join("█" if at in hidden else each for at, each in enumerate(text))

    return redact, find


class Crf:
    """With the usual features: each word's affixes, and the words and shapes up to two away."""

    def __init__(self, rows):
        import pycrfsuite

        trainer = pycrfsuite.Trainer(params={"c1": 0.1, "c2": 0.1, "max_iterations": 100}, verbose=False)
        trainer.set("feature.possible_transitions", True)
        for row in rows:
            tokens = list(TOKEN.finditer(row["text"]))
            trainer.append(self.features(tokens), [self.tag(token, row["spans"]) for token in tokens])
        self.tagger = pycrfsuite.Tagger()
        with tempfile.TemporaryDirectory() as folder:
            trainer.train(f"{folder}/model")
            self.tagger.open(f"{folder}/model")

    def __call__(self, text):
        tokens, spans, last = list(TOKEN.finditer(text)), [], "O"
        for token, tag in zip(tokens, self.tagger.tag(self.features(tokens)), strict=True):
            if tag != "O":
                start = spans.pop()[0] if tag[0] == "I" and last[2:] == tag[2:] else token.start()
                spans.append((start, token.end(), tag[2:]))
            last = tag
        return spans

    @staticmethod
    def tag(token, spans):
        span = next((each for each in spans if each["start"] <= token.start() < each["end"]), None)
        return f"{'B' if span['start'] == token.start() else 'I'}-{span['label']}" if span else "O"

    @staticmethod
    def features(tokens):
        words = ["^", "^", *(token[0] for token in tokens), "$", "$"]
        return [
            ["bias", f"<{word[:3].lower()}", f">{word[-3:].lower()}", f">>{word[-2:].lower()}"]
            + [f"{away}={each.lower()}" for away, each in enumerate(words[at : at + 5])]
            + [
                f"{away}:{each.istitle()}{each.isupper()}{each.isdigit()}"
                for away, each in enumerate(words[at : at + 5])
            ]
            for at, word in enumerate(words[2:-2])
        ]


def embedding_router(examples):
    """all-MiniLM-L6-v2 on one thread, which gives a text the label of the nearest example."""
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

    routes = numpy.stack([embed(row["text"]) for row in examples])
    routes /= numpy.linalg.norm(routes, axis=1, keepdims=True)
    return lambda text: examples[(routes @ embed(text)).argmax()]["label"]
