"""From a pattern to a new rule: names for what it captures, and texts that it matches. Each text is tried."""

import re
from collections.abc import Iterator, Sequence
from itertools import count, product

from ucwm.authoring.scaffolding import Found, Sketch, keyword_table, topic_of
from ucwm.diagnostics import Source, did_you_mean
from ucwm.errors import UcwmError
from ucwm.rules.documents import Document
from ucwm.rules.finder import Finder, read_pattern
from ucwm.rules.folders import RuleFolder
from ucwm.rules.patterns.parser import refuse
from ucwm.rules.patterns.pieces import Absent, Either, Gap, Leaf, Perhaps, Piece, Spanned, leaves, walk
from ucwm.rules.scope import FOUND
from ucwm.rules.signature import Signature
from ucwm.rules.text_ruleset import TextLinker
from ucwm.text.spans import unspanned

_ANY_WORD, _NO_SPACE = "something", "\0"
_COMMON_TEXTS = ("Ana paid 42 for figs, and she did not say why.",)
_FRAMES = ("{}", "We saw {} there.")
_UNRELATED = ("Tea is warm.", "Penguins huddle through blizzards.", "7", "")
_MAX_WORDINGS = 4
"""Of one piece, which may fit only some of its neighbours."""
_TYPO = 0.75
_TAKEN = ("confidence", "from", "to", "not", "or", "in")


def sketch_of(
    name: str,
    text: str,
    frame: str,
    layers: Sequence[RuleFolder],
    signatures: Sequence[Signature],
    language: str | None,
) -> Sketch:
    """Raises `RuleError`. A class that the folder lacks is started, unless its name looks like a slip."""
    pattern, linker = read_pattern(text), TextLinker(layers, signatures, language)
    keywords, classes = linker.rulebook.keywords, {}
    for leaf in leaves(pattern.root):
        if leaf.kind == "class" and leaf.name not in keywords.classes:
            if meant := did_you_mean(leaf.name, keywords.offered(), _TYPO):
                advice = f"{meant} If not, add `[{leaf.name}]` to a keyword table first"
                refuse(f"unknown keyword class `{leaf.name}`", leaf.place, advice, "unknown-class")
            classes[leaf.name] = topic_of(leaf.name) or _ANY_WORD
    code = linker.rulebook.language_code
    if table := keyword_table(name, classes, code):
        started = RuleFolder({path: Source(path, each) for path, each in table.items()})
        linker = TextLinker([*layers, started], signatures, language)
    linker.verify()
    fields = _fields(pattern.root)
    columns = [
        f"{field}{end}"
        for field, is_span in fields.items()
        for end in (("_from", "_to") if is_span else ("",))
    ]
    examples = _Examples(Finder.of(linker, text), list(fields), frame)
    subject = f"a mention of {topic_of(name)}"
    return Sketch(pattern.text, columns, subject, examples.matching(), examples.unrelated(), classes, code)


def _fields(root: Piece) -> dict[str, bool]:
    """A name for each capture, with whether it is a span."""
    fields: dict[str, bool] = {}
    for piece in walk(root):
        stems: Sequence[str] = ["part"] * isinstance(piece, Spanned)
        if isinstance(piece, Leaf) and piece.slots:
            stems = piece.columns or [piece.name.removeprefix(FOUND)]
        for stem in stems:
            stem = re.sub(r"^(?=true|false|null|[\d_])", "the_", stem.replace("-", "_"))
            names = (f"{stem}{number if number > 1 else ''}" for number in count(1))
            fields[next(n for n in names if n not in (*fields, *_TAKEN))] = isinstance(piece, Spanned)
    return fields


class _Examples:
    def __init__(self, finder: Finder, fields: list[str], frame: str) -> None:
        self._finder, self._fields, self._frames = finder, fields, (frame, *_FRAMES)
        self._root = finder.pattern.root
        wanted = (each for each in walk(self._root, denied=False) if isinstance(each, Leaf))
        self._wordings = {leaf: self._words_for(leaf) or [""] for leaf in wanted}

    def matching(self) -> dict[str, Found]:
        """Enough for every piece to be in one."""
        examples: dict[str, Found] = {}
        shown: set[Piece] = set()
        for target in (self._root, *self._wordings):
            pieces = list(_way_through(self._root, target))
            if target not in shown and (example := self._example(pieces)):
                examples[example[0]] = example[1]
                shown.update(pieces)
        return examples

    def unrelated(self) -> str | None:
        return next((text for text in _UNRELATED if not self._found(text)), None)

    def _example(self, pieces: list[Piece]) -> tuple[str, Found] | None:
        choices = [self._wordings[each] if isinstance(each, Leaf) else [_ANY_WORD] for each in pieces]
        for turn, frame in product(range(_MAX_WORDINGS), self._frames):
            words = " ".join(filter(None, (each[turn % len(each)] for each in choices)))
            words = re.sub(f" ?{_NO_SPACE} ?", "", words)
            if found := self._found(text := frame.format(words)):
                return text, found
        return None

    def _found(self, text: str) -> Found:
        found = []
        for match in self._finder.run(Document(text)):
            values = map(unspanned, match.captures)
            found.append((match.span.text, dict(zip(self._fields, values, strict=True))))
        return found

    def _words_for(self, leaf: Leaf) -> list[str]:
        """A class's own entries, or else what the piece finds in the examples of the rules."""
        if leaf.kind in ("word", "exact"):
            return [leaf.name]
        if leaf.name == "glued":
            return [_NO_SPACE]
        linker = self._finder.linker
        samples = linker.rulebook.samples("keyword", leaf.name) if leaf.kind == "class" else []
        # Those are regular expressions.
        if entries := [each for each in samples if not each.startswith("/")]:
            return entries
        try:
            alone = Finder.of(linker, leaf.place.text)
        except UcwmError:  # It tests a position, and takes no words.
            return []
        owners = linker.rulebook.pairs
        owners.sort(key=lambda pair: leaf.name not in (*pair.script.rules, FOUND + pair.name))
        texts = [*_COMMON_TEXTS, *(each.text for pair in owners for each in pair.translation.examples[:20])]
        results = alone.run_many([Document(text) for text in texts[:300]])
        found = (each.span.text for result in results if isinstance(result, list) for each in result)
        return list(dict.fromkeys(found))[:_MAX_WORDINGS]


def _way_through(piece: Piece, target: Piece) -> Iterator[Piece]:
    """The fewest leaves and gaps that match `piece`, with `target` among them if it is in there."""
    if isinstance(piece, Leaf | Gap):
        yield from [piece] * (isinstance(piece, Leaf) or piece.least)
        return
    holding = [part for part in piece.parts if target in walk(part)]
    if isinstance(piece, Either):
        parts: Sequence[Piece] = holding or piece.parts[:1]
    else:
        parts = () if isinstance(piece, Absent) else holding if isinstance(piece, Perhaps) else piece.parts
    for part in parts:
        yield from _way_through(part, target)
