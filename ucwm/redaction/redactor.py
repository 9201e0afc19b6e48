"""Running the rules on every text in some values, and replacing what they find."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from ucwm.diagnostics import Diagnostic
from ucwm.errors import EvaluationError, InputError, UcwmError
from ucwm.explaining.ruleset import TextRules
from ucwm.extract.ruleset import Extractors, is_sensitive
from ucwm.gates.ruleset import Gates
from ucwm.gates.signals import Signals
from ucwm.jobs.arguments import chosen_names
from ucwm.jobs.runtime import Runtime
from ucwm.records.places import Data, Place
from ucwm.records.walking import rewritten
from ucwm.redaction.placeholders import IDENTIFIERS, Placeholders, give_out, reserve
from ucwm.rules.streams import batches, run_batch
from ucwm.text.escapes import Reading, readings
from ucwm.text.spans import Span

_WORD = re.compile(r"[^\W_]+")
_PHRASE = re.compile(r'(?=.*[ ,;])[^"\r\n]{1,100}')
_SHORTEST_ECHO = 4


class Finding(NamedTuple):
    start: int
    end: int
    kind: str


class Asked(NamedTuple):
    """A value to redact."""

    value: Any
    placeholders: Placeholders | None = None
    facts: Any = None
    place: Place = Data()
    earlier: Mapping[str, str] = {}
    """The originals of a conversation that it goes on from, which stay hidden."""
    hidden: list[str] | None = None
    """It gets the kind of each thing that is replaced."""


class _Text(NamedTuple):
    """What the rules run on. Values that have one in common, and the same facts, share its findings."""

    cue: str
    words: str
    facts: int


_Found: TypeAlias = dict[_Text, list[Finding] | UcwmError]


class Redactor:
    """`kinds` are extractors or gates: by default, the identifiers and every extractor that is declared sensitive."""

    def __init__(
        self, runtime: Runtime, kinds: Iterable[str] | None = None, keep: Iterable[str] | None = None
    ) -> None:
        self._runtime = runtime
        if (names := chosen_names(kinds)) is None:
            extractors = runtime.linker.pairs[Extractors.signature.pack]
            names = [name for name, pair in extractors.items() if name in IDENTIFIERS or is_sensitive(pair)]
        find = partial(runtime.find, packs=(Extractors, Gates))
        kept = set(map(find, chosen_names(keep) or ()))
        chosen = [each for each in map(find, names) if each not in kept]
        if not chosen:
            cause = "`keep` leaves no kind" if names else "the list of kinds is empty"
            raise InputError(f"{cause}, so nothing would be redacted; leave it out for the default kinds")
        self.rule_sets: list[TextRules[Any]] = [
            runtime.rules(pack, [name for its, name in chosen if its is pack]) for pack in dict(chosen)
        ]
        self._identifiers = [name for pack, name in chosen if pack is Extractors and name in IDENTIFIERS]

    def redact(self, asked: Asked) -> Any:
        (result,) = self.redact_many([asked])
        if isinstance(result, UcwmError):
            raise result
        return result

    def redact_many(self, asked: Sequence[Asked]) -> list[Any]:
        """Each value redacted, or its error. All their texts run together."""
        texts = list(map(_texts, asked))
        facts = {id(each.facts): each.facts for each in asked}
        every = (text for some in texts if isinstance(some, list) for text in some)
        found = self._find(every, facts, self.rule_sets)
        return [
            some if isinstance(some, UcwmError) else _redacted(each, some, found, self._known(each, some))
            for each, some in zip(asked, texts, strict=True)
        ]

    def found(self, texts: Sequence[str]) -> list[list[Finding] | UcwmError]:
        """What the rules find in each plain text, or its error."""
        keyed = [_Text("", text, 0) for text in texts]
        return list(map(self._find(keyed, {0: None}, self.rule_sets).__getitem__, keyed))

    def _known(self, asked: Asked, texts: list[_Text]) -> Iterator[tuple[str, str]]:
        """Words to hide that no single text gives away, each with its kind."""
        yield from ((words, name[1:].rpartition("_")[0].lower()) for name, words in asked.earlier.items())
        if isinstance(asked.value, str) and len(texts) > 1 and self._identifiers:
            # It is JSON, in which one field may say what the next is.
            whole, rules = _Text("", asked.value, 0), self._runtime.rules(Extractors, self._identifiers)
            if isinstance(found := self._find([whole], {0: asked.facts}, [rules])[whole], list):
                yield from ((asked.value[start:end], kind) for start, end, kind in found)

    def _find(
        self, texts: Iterable[_Text], facts: Mapping[int, Any], rule_sets: Sequence[TextRules[Any]]
    ) -> _Found:
        found: _Found = {text: [] for text in texts}
        items = (item for text in found for item in _items(text))

        def document(item: Mapping[str, Any]) -> Any:
            return self._runtime.document(item["text"], facts=facts[item["of"].facts])

        for batch in batches(items):
            for rules in rule_sets:
                for item, result in zip(batch, run_batch(rules, document, batch), strict=True):
                    if isinstance(result, UcwmError):
                        found[item["of"]] = without_values(result)
                    elif isinstance(so_far := found[item["of"]], list):
                        so_far += _findings(result, item["cue"], item["reading"])
        return found


def _items(text: _Text) -> Iterator[dict[str, Any]]:
    """The rules read `key: value`. Quotes then tell them that several words are one value, as a password may be."""
    for reading in readings(text.words):
        for quote in ("", '"') if text.cue and _PHRASE.fullmatch(reading.text) else ("",):
            cue = text.cue and f"{text.cue}: {quote}"
            yield {"text": cue + reading.text + quote, "cue": len(cue), "of": text, "reading": reading}


def _texts(asked: Asked) -> list[_Text] | UcwmError:
    texts = []

    def note(words: str, place: Place) -> str:
        texts.append(_Text(place.cue, words, id(asked.facts)))
        return words

    try:
        rewritten(asked.value, note, asked.place)
    except InputError as error:
        return error
    return texts


def without_values(error: UcwmError) -> UcwmError:
    """A rule's own error may quote the text."""
    if isinstance(error, InputError):
        return error
    rule = getattr(error, "rule", None)
    who = f"the rule `{rule}`" if rule else "a rule"
    message = f"{who} failed; the cause may quote the text, so it is not shown while redacting"
    safe = EvaluationError([Diagnostic("evaluation", message)])
    vars(safe)["rule"] = rule
    return safe


def _findings(result: Any, cue: int, reading: Reading) -> Iterator[Finding]:
    """The parts of signals or records that lie after the cue, as they stand in the text that was given."""
    if isinstance(result, Signals):
        spans = [(name, span) for name, each in result.items() for span in each.evidence_spans]
    else:
        spans = [(each.kind, each.span) for each in result]
    for kind, span in spans:
        if (start := max(span.start - cue, 0)) < (end := min(span.end - cue, len(reading.text))):
            given = reading.original(Span(start=start, end=end, text=reading.text[start:end]))
            if given.start < given.end:
                yield Finding(given.start, given.end, kind)


def _redacted(asked: Asked, texts: list[_Text], found: _Found, known: Iterable[tuple[str, str]]) -> Any:
    findings: dict[_Text, list[Finding]] = {}
    for text in texts:
        if isinstance(some := found[text], UcwmError):
            return some
        findings[text] = some
        if asked.placeholders:  # Before any is given out, since a later text may spell it.
            reserve(asked.placeholders, text.words)
    echoes = _Echoes()
    for words, kind in known:
        echoes.add(words, kind)
    for text, some in findings.items() if len(findings) > 1 else ():
        for each in some:
            echoes.add(text.words[each.start : each.end], each.kind)

    def change(words: str, place: Place) -> str:
        some = [
            *findings[_Text(place.cue, words, id(asked.facts))],
            *echoes.within(words if place.echoes else ""),
        ]
        some = [each for each in some if not place.spares(each.kind, words[each.start : each.end])]
        if asked.hidden is not None:
            asked.hidden.extend(each.kind for each in _merged(some))
        return place.spelt(replaced(words, some, asked.placeholders)) if some else words

    return rewritten(asked.value, change, asked.place)


class _Echoes:
    """What was found in one text of a value is hidden in the others too, where nothing may say what it is."""

    def __init__(self) -> None:
        self._kinds: dict[str, str] = {}
        self._around: dict[str, set[tuple[int, int]]] = {}
        """For the first word of each, how far it reaches on either side of that word's start."""

    def add(self, words: str, kind: str) -> None:
        if len(words) >= _SHORTEST_ECHO and (first := _WORD.search(words)):
            self._kinds.setdefault(words, kind)
            self._around.setdefault(first[0], set()).add((first.start(), len(words) - first.start()))

    def within(self, text: str) -> Iterator[Finding]:
        for word in _WORD.finditer(text) if self._kinds else ():
            for before, after in self._around.get(word[0], ()):
                start, end = word.start() - before, word.start() + after
                is_whole = start >= 0 and not _WORD.fullmatch(text[end - 1 : end + 1].ljust(2))
                if is_whole and (kind := self._kinds.get(text[start:end])):
                    yield Finding(start, end, kind)


def replaced(text: str, found: Iterable[Finding], placeholders: Placeholders | None = None) -> str:
    parts: list[str] = []
    at = 0
    for start, end, kind in _merged(found):
        label = kind.upper()
        parts += (
            text[at:start],
            give_out(placeholders, label, text[start:end]) if placeholders else f"[{label}]",
        )
        at = end
    return "".join([*parts, text[at:]])


def _merged(found: Iterable[Finding]) -> list[Finding]:
    """Findings that overlap go as one, under the name of the longest."""
    merged: list[Finding] = []
    longest = 0
    for each in sorted(found, key=lambda each: each.start):
        size = each.end - each.start
        if merged and each.start < merged[-1].end:
            start, end, kind = merged.pop()
            merged.append(Finding(start, max(end, each.end), kind if longest >= size else each.kind))
            longest = max(longest, size)
        else:
            merged.append(each)
            longest = size
    return merged
