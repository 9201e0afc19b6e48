"""The figures, held against minimums and drawn as a page."""

from ucwm.diagnostics import printable
from ucwm.evaluation.figures import Figures, by_cause, figure, matrix_labels, mean, named


class Report(Figures, frozen=True):
    def shortfalls(
        self, min_recall: float | None = None, min_tnr: float | None = None, min_accuracy: float | None = None
    ) -> list[str]:
        """A sentence for each minimum that is not met. One that no text could test is not met."""
        recalls = [
            *((name, score.recall) for name, score in self.gates.items()),
            *(
                (f"{n}, {label}", each.recall)
                for n, s in self.classifiers.items()
                for label, each in s.labels.items()
            ),
            *((name, score.recall) for name, score in self.extractors.items()),
        ]
        found = []
        for what, minimum, rates in (
            ("recall", min_recall, recalls),
            (
                "true-negative rate",
                min_tnr,
                [(n, score.true_negative_rate) for n, score in self.gates.items()],
            ),
            ("accuracy", min_accuracy, [(name, score.accuracy) for name, score in self.classifiers.items()]),
        ):
            if minimum is None:
                continue
            if not any(rate.total for _, rate in rates):
                found.append(f"no text has the label that would measure the {what}")
            found += [
                f"{name}: {what} {rate.value:.3f} ({rate.count} of {rate.total}) is below {minimum:g}"
                for name, rate in rates
                if rate.value is not None and not rate.value >= minimum
            ]
        return found

    def to_html(
        self, min_recall: float | None = None, min_tnr: float | None = None, min_accuracy: float | None = None
    ) -> str:
        """One page that needs no other file. The minimums are drawn on its plots."""
        import jinja2

        templates = jinja2.Environment(
            loader=jinja2.PackageLoader("ucwm.evaluation"),
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        templates.filters |= {each.__name__: each for each in (by_cause, figure, matrix_labels, mean, named)}
        templates.filters["grouped"] = "{:,}".format
        problems = [*self.shortfalls(min_recall, min_tnr, min_accuracy), *self.bad_records]
        page = templates.get_template("page.html")
        return printable(page.render(report=self, problems=problems, min_recall=min_recall, min_tnr=min_tnr))

    def __repr__(self) -> str:
        return f"<Report of {', '.join([*self.gates, *self.classifiers, *self.extractors])}>"
