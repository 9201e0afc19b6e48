"""The job of redaction."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, ClassVar, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from ucwm.errors import InputError, UcwmError
from ucwm.explaining.ruleset import TextRules
from ucwm.extract.redaction import IDENTIFIERS, Placeholders, redacted
from ucwm.extract.ruleset import Extractors, is_sensitive
from ucwm.gates.ruleset import Gates
from ucwm.gates.signals import Signals
from ucwm.jobs.arguments import Facts, RuleNames
from ucwm.jobs.job import Columns, Item, TextJob
from ucwm.jobs.runtime import Runtime
from ucwm.rules.streams import run_batch
from ucwm.text.spans import Span, trusted

Found: TypeAlias = list[tuple[str, Span]]
"""What to hide in a text, each with its rule's name."""
Originals: TypeAlias = Annotated[
    dict[str, str] | None, Field(description="Of an earlier answer, to number on from it.")
]


class Redaction(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    text: str
    originals: dict[str, str] | None = Field(
        None, description="If numbered, what each placeholder stands for."
    )


@dataclass(frozen=True)
class RedactJob(TextJob[Redaction]):
    """The text, with placeholders for what the rules find."""

    kinds: Annotated[
        RuleNames, Field(description="Extractors or gates. By default, the kinds of identifier.")
    ] = None
    numbered: Annotated[
        bool, Field(description="Write [EMAIL_1] and so on, and say what each stands for.")
    ] = False

    route, batches = "redact", False
    takes: ClassVar = {"facts": Facts, "originals": Originals}
    gives = Redaction
    hides_text = True

    def rule_sets(self, runtime: Runtime) -> list[TextRules[Any]]:
        declared = (name for name, pair in runtime.linker.pairs["extract"].items() if is_sensitive(pair))
        names = (*IDENTIFIERS, *declared) if self.kinds is None else self.kinds
        chosen = [runtime.find(name, (Extractors, Gates)) for name in names]
        return [runtime.rules(pack, [n for p, n in chosen if p is pack]) for pack in dict(chosen)]

    def found(self, runtime: Runtime, items: Sequence[Item]) -> list[Found | UcwmError]:
        check = partial(self.document, runtime)
        by_pack = [run_batch(rules, check, items) for rules in self.rule_sets(runtime)]
        return [_spans([results[index] for results in by_pack]) for index in range(len(items))]

    def results(self, runtime: Runtime, items: Sequence[Item]) -> list[Redaction | UcwmError]:
        return list(map(self._redacted, items, self.found(runtime, items)))

    def plain(self, result: Redaction) -> dict[str, Any]:
        return result.model_dump(exclude={"originals"} if result.originals is None else None)

    def columns(self, runtime: Runtime, flat: bool) -> Columns:
        return {"text": str, "fingerprint": str}

    def rows(self, runtime: Runtime, result: Redaction, flat: bool) -> Iterable[Sequence[Any]]:
        return [(result.text, runtime.fingerprint)]

    def _redacted(self, item: Item, found: Found | UcwmError) -> Redaction | UcwmError:
        """A caller in Python may bring its own `placeholders`."""
        if isinstance(found, UcwmError):
            return found
        try:
            fresh = Placeholders(item.get("originals")) if self.numbered or "originals" in item else None
        except InputError as error:
            return error
        text = redacted(item["text"], found, item.get("placeholders") or fresh)
        return trusted(Redaction, {"text": text, "originals": fresh and fresh.originals})


def _spans(results: Sequence[Any]) -> Found | UcwmError:
    """Those in one text's signals and records."""
    found = []
    for result in results:
        if isinstance(result, UcwmError):
            return result
        if isinstance(result, Signals):
            found += [(name, span) for name, each in result.items() for span in each.evidence_spans]
        else:
            found += [(each.kind, each.span) for each in result]
    return found
