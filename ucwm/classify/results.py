"""What a classifier makes of a text."""

from pydantic import BaseModel, ConfigDict

from ucwm.text.spans import Span


class Classification(BaseModel):
    """The label with the highest score, or None if that is below the classifier's threshold."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    classifier: str
    label: str | None
    scores: dict[str, float]
    """For each label with a cue in the text, the sum of their weights. The highest comes first."""
    evidence_spans: tuple[Span, ...]
    """The words that counted for the label."""

    @property
    def score(self) -> float | None:
        return None if self.label is None else self.scores[self.label]

    def __repr__(self) -> str:
        return (
            f"<{self.classifier}: {'no label' if self.label is None else f'{self.label!r} {self.score:g}'}>"
        )

    __str__ = __repr__
