"""The values that the first column of a rule can take, such as its confidences, read from its text."""

from dataclasses import dataclass, field

from ucwm.datalog.syntax import Atom, Binding, Call, Chain, Clause, Const, Expr, Script, Var


@dataclass(slots=True)
class Stated:
    constants: list[Const] = field(default_factory=list)
    computed: bool = False
    """Whether there may be others, which only running the rule can tell."""

    @property
    def values(self) -> list[float]:
        return sorted(
            {float(c.value) for c in self.constants if isinstance(c.value, int | float)}, reverse=True
        )


def stated_values(script: Script, rule: str, only: Clause | None = None) -> Stated:
    """The values of the first column of `rule`, or of `only` one of its clauses."""
    found = Stated()
    columns = [(rule, 0)]
    for index, (name, column) in enumerate(columns):
        for clause in [only] if only and not index else script.rules.get(name, ()):
            for source in _sources(clause, column):
                if isinstance(source, Const):
                    found.constants.append(source)
                elif source is None or source[0] not in script.rules:
                    found.computed = True
                elif source not in columns:
                    columns.append(source)
    return found


def _sources(clause: Clause, column: int) -> list[Const | tuple[str, int] | None]:
    """Where a head column gets its values: constants, columns of other rules, or None for a computation."""
    if column >= len(clause.columns) or clause.columns[column].aggregate not in (None, "min", "max"):
        return [None]
    if clause.rows is not None:
        rows = [_items(row) for row in _items(clause.rows) or ()]
        return [c for row in rows for c in (_choices(row[column]) if row and column < len(row) else [None])]
    name = clause.columns[column].var.name
    for condition in clause.body:
        if isinstance(condition, Binding) and condition.var.name == name:
            values = _items(condition.value) if condition.each else (condition.value,)
            return [choice for value in values for choice in _choices(value)] if values else [None]
        if isinstance(condition, Atom) and not condition.negated:
            for position, arg in enumerate(condition.args):
                if isinstance(arg, Var) and arg.name == name:
                    return [(condition.relation, position)]
    return []


def _items(expr: Expr) -> tuple[Expr, ...] | None:
    return expr.args if isinstance(expr, Call) and expr.function == "list" else None


def _choices(expr: Expr) -> list[Const | None]:
    match expr:
        case Const():
            return [expr]
        case Chain(parts=("-", Const(value=int() | float() as value))):
            return [Const(-value, expr.place)]
        case Call(function="if"):
            return [choice for branch in expr.args[1:] for choice in _choices(branch)]
        case Call(function="cond"):
            return [choice for branch in expr.args[1::2] for choice in _choices(branch)]
    return [None]
