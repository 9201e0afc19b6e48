"""Loaded rules: the inside of an `Engine`, on which jobs run."""

import functools
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, Protocol, TypeAlias, TypeVar

from ucwm.explaining.ruleset import TextRules
from ucwm.rules.documents import Document, check_max_chars, check_setting, check_span, check_text
from ucwm.rules.folders import RuleFolder
from ucwm.rules.tables import call_facts
from ucwm.rules.text_ruleset import TextLinker
from ucwm.text.tokenizer import Tokenizer

Pack: TypeAlias = type[TextRules[Any]]
Rules = TypeVar("Rules", bound=TextRules[Any])
Built = TypeVar("Built")

_CACHED_RULE_SETS = 512
_CACHED_SCRIPTS = 16


class Loaded(Protocol):
    """What an engine's runtime and a screener's have in common."""

    linker: TextLinker

    @property
    def fingerprint(self) -> str: ...


Inside = TypeVar("Inside", bound=Loaded)


class FrontDoor(Protocol[Inside]):
    _runtime: Inside


def runtime_of(door: FrontDoor[Inside]) -> Inside:
    """The inside of an `Engine` or a `Screener`. It is for this package, and no part of what users are promised."""
    return door._runtime


class Runtime:
    """Safe to share between threads. It pickles as its files, and is linked again on the other side."""

    def __init__(
        self,
        packs: Sequence[Pack],
        layers: Sequence[RuleFolder],
        language: str | None,
        tokenizer: Tokenizer | None,
        max_chars: int,
        optimise: bool,
    ) -> None:
        """`packs` come in the order in which a name is looked for."""
        self._given = (packs, layers, language, tokenizer, max_chars, optimise)
        self.packs, self._max_chars = packs, check_max_chars(max_chars)
        self.linker = TextLinker(layers, [pack.signature for pack in packs], language, tokenizer, optimise)
        self.linker.verify()
        self.linker.reader(packs[0].signature.pack)  # So that the first text does not wait for it.
        self.rulebook = self.linker.rulebook
        self._rule_sets: dict[object, Any] = {}
        self._compiled = functools.lru_cache(_CACHED_SCRIPTS)(lambda build, text: build(self.linker, text))

    def __reduce__(self) -> tuple[Any, ...]:
        return Runtime, self._given

    @cached_property
    def fingerprint(self) -> str:
        return self.rulebook.fingerprint(self.linker.pairs)

    def names(self, pack: Pack) -> tuple[str, ...]:
        return tuple(self.linker.pairs[pack.signature.pack])

    def rules(self, pack: type[Rules], names: Iterable[str] | None = None) -> Rules:
        """Some of a pack's rules, or all. An unknown name raises."""
        key = None if names is None else tuple(dict.fromkeys(names))
        rules: Rules | None = self._rule_sets.get((pack, key))
        if rules is None:
            if len(self._rule_sets) >= _CACHED_RULE_SETS:
                self._rule_sets.clear()
            rules = self._rule_sets[pack, key] = pack(self.linker, key)
        return rules

    def find(self, name: str, packs: Sequence[Pack] = ()) -> tuple[Pack, str]:
        """The pack of the rule `NAME` or `PACK/NAME`, among `packs` or else all, and its bare name."""
        folder, _, bare = str(name).rpartition("/")
        packs = packs or self.packs
        packs = [pack for pack in packs if pack.signature.pack == folder] or packs
        for pack in packs:
            if bare in self.names(pack) and folder in ("", pack.signature.pack):
                return pack, bare
        raise self.linker.unknown(name, *(pack.signature for pack in packs))

    def rule(self, name: str) -> TextRules[Any]:
        """The rule set of the one rule that `find` finds."""
        pack, bare = self.find(name)
        return self.rules(pack, [bare])

    def compiled(self, build: Callable[[TextLinker, str], Built], text: str) -> Built:
        """`build(linker, text)`, for a caller's own script. The latest few are kept."""
        built: Built = self._compiled(build, text)
        return built

    def document(
        self,
        text: Any,
        context: Any = None,
        span_start: Any = None,
        span_end: Any = None,
        facts: Any = None,
        now: Any = None,
        day_first: Any = None,
    ) -> Document:
        """Raises `InputError` if any of them is wrong."""
        check_text(text, self._max_chars)
        if context is not None:
            check_text(context, self._max_chars, "context")
        span = check_span(text, span_start, span_end)
        return Document(
            text, context, *span, check_setting(now, day_first), call_facts(facts, self.rulebook.facts)
        )
