"""What a classifier makes of a text."""

from pydantic import BaseModel, ConfigDict

from ucwm.text.highlighting import Highlighted, Mark, values_note
from ucwm.text.spans import Span


class Classification(Highlighted, BaseModel):
    """The labels that hold. Unless the classifier gives several, that is the one of highest score, or none."""

    __slots__ = ("_text",)
    model_config = ConfigDict(frozen=True, defer_build=True)

    classifier: str
    label: str | None
    """The first of `labels`, or None."""
    labels: tuple[str, ...] = ()
    """The best comes first."""
    scores: dict[str, float]
    """For each label with a cue in the text, the sum of their weights. The highest comes first."""
    evidence_spans: tuple[Span, ...]
    """The words that counted for the labels."""

    @property
    def score(self) -> float | None:
        return None if self.label is None else self.scores[self.label]

    def _marks(self) -> list[Mark]:
        scores = values_note({label: f"{score:g}" for label, score in self.scores.items()})
        return [Mark(", ".join(self.labels) or "no label", self.evidence_spans, scores)]

    def __repr__(self) -> str:
        given = ", ".join(f"{label!r} {self.scores[label]:g}" for label in self.labels)
        return f"<{self.classifier}: {given or 'no label'}>"

    __str__ = __repr__
