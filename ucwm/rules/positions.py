"""Which words a row is about, for any rule: positions are traced from the facts through its variables."""

from collections.abc import Callable, Iterable, Sequence

from ucwm.datalog.program import Program
from ucwm.datalog.syntax import Row
from ucwm.text.schema import POSITION_COLUMNS
from ucwm.text.spans import Span, to_spans


def position_columns(program: Program) -> dict[str, list[int]]:
    """For each relation, the columns that hold positions. `program` has each rule after those that it reads."""
    found = {
        n: [i for i, c in enumerate(each.columns) if c in POSITION_COLUMNS]
        for n, each in program.inputs.items()
    }
    for name, clauses in program.rules.items():
        columns: set[int] = set()
        for clause in clauses:
            positions = {
                str(a.args[i]) for a in clause.atoms for i in found.get(a.relation, ())
            } | POSITION_COLUMNS
            columns.update(
                index
                for index, column in enumerate(clause.columns)
                if column.var.name in positions and column.aggregate in (None, "min", "max")
            )
        found[name] = sorted(columns)
    return found


def covering_columns(program: Program) -> dict[str, list[int]]:
    """For each relation, the columns that say what a row covers: `[from, to]`, `[position]` or none."""
    found = {name: columns[:1] + columns[1:][-1:] for name, columns in position_columns(program).items()}
    for name, each in program.inputs.items():
        if "position" in each.columns:  # Any other position is only pointed at.
            found[name] = [each.columns.index("position")]
    for name, clauses in program.rules.items():
        names = [column.var.name for column in clauses[0].columns]
        if "from" in names and "to" in names:
            found[name] = [names.index("from"), names.index("to")]
    return found


class Words:
    """The characters behind token positions. `offsets` are of the slice of `text` that starts at `shift`."""

    def __init__(
        self,
        text: str,
        offsets: Sequence[int],
        shift: int = 0,
        forgiven: Callable[[str, Row], str | None] = lambda relation, row: None,
    ) -> None:
        self.forgiven = forgiven
        """The entry of which a fact's words are a typo, if they are."""
        self._text, self._offsets, self._shift = text, offsets, shift

    def __len__(self) -> int:
        return len(self._offsets) // 2

    def spans(self, ranges: Iterable[Sequence[int]]) -> tuple[Span, ...]:
        """See `to_spans`."""
        return to_spans(ranges, self._text, self._offsets, self._shift)

    def between(self, first: object, last: object) -> Span | None:
        if type(first) is int and type(last) is int and 0 <= first < last <= len(self):
            return self.spans([(first, last)])[0]
        return None

    def at(self, position: object) -> Span | None:
        return self.between(position, position + 1) if type(position) is int else None

    def covered(self, row: Row, columns: Sequence[int]) -> Span | None:
        if len(columns) == 2:
            return self.between(row[columns[0]], row[columns[1]])
        return self.at(row[columns[0]]) if columns else None
