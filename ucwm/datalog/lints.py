"""Warnings that need no knowledge of text: rules that may never end, and numbers that never match."""

from collections.abc import Collection, Iterable, Iterator

from ucwm.datalog.program import Program
from ucwm.datalog.syntax import (
    Atom,
    Binding,
    Call,
    Chain,
    Clause,
    Const,
    Expr,
    Filter,
    binds,
    schedule,
    variables,
    walk,
)
from ucwm.diagnostics import Diagnostic

_GROWS = frozenset({"+", "*", "^", "++", "add", "mul", "pow", "concat", "append", "prepend", "list"})
_SHRINKS = frozenset({"-", "/", "sub", "div"})
_CAPS = frozenset({"%", "mod", "min", "max"})
_COMPARISONS = ("<", "<=", ">", ">=")


def unbounded_recursions(program: Program, rules: Collection[str]) -> Iterator[Diagnostic]:
    """The clauses of `rules` that make a new value from the last round's, with nothing in sight to stop them."""
    for group in program.components(rules):
        for clause in (clause for name in group if name in rules for clause in program.rules[name]):
            if binding := _runaway(clause, set(group), program):
                name = binding.var.name
                message = f"this recursion computes a new `{name}` in every round, and may never end"
                advice = f"bound it, as in `{name} < 100`, or join it to a fact, as in `token[_, {name}, _]`"
                yield Diagnostic("unbounded", message, binding.place, advice, "warning")


def _runaway(clause: Clause, group: set[str], program: Program) -> Binding | None:
    fed_back = _bound_by(atom for atom in clause.atoms if atom.relation in group)
    others = [atom for atom in clause.atoms if atom.relation not in group]
    finite, joined = _bound_by(others), _bound_by(clause.atoms)
    # For each variable that can take any value of the last round: the variables that it comes from.
    sources = {name: {name} for name in fed_back - finite}
    causes: dict[str, Binding] = {}
    for binding in (c for c in schedule(clause.body) if isinstance(c, Binding) and c.var.name not in joined):
        name, read = binding.var.name, [each for each in variables(binding.value) if each in sources]
        operations = _operations(binding)
        if read and operations.isdisjoint(_CAPS):
            sources[name] = {name}.union(*(sources[each] for each in read))
            cause = binding if operations & (_GROWS | _SHRINKS) else None
            if cause := cause or next(filter(None, map(causes.get, read)), None):
                causes[name] = cause
        elif not read and finite.intersection(variables(binding.value)):
            finite.add(name)
    keys = {column.var.name for column in clause.columns if not column.aggregate}
    tables = {name for name, each in program.inputs.items() if each.stored}
    # A count kept along a walk ends when the walk does. Only a table is likely to lead back to where it began.
    if keys & finite - fed_back - _bound_by(atom for atom in others if atom.relation in tables):
        return None
    for column in clause.columns:
        if (cause := causes.get(column.var.name)) is None:
            continue
        operations = _operations(cause)
        is_least = column.aggregate in ("shortest", "min_cost", "min") and operations.isdisjoint(_SHRINKS)
        filters = (each for each in clause.body if isinstance(each, Filter))
        if not is_least and not any(
            _limits(each.test, sources[column.var.name], operations) for each in filters
        ):
            return cause
    return None


def _operations(binding: Binding) -> set[str]:
    found: set[str] = set()
    for node in walk(binding.value):
        if isinstance(node, Chain):
            found.update(part for part in node.parts if isinstance(part, str))
        elif isinstance(node, Call) and not (binding.each and node is binding.value):
            found.add(node.function)
    return found


def _limits(test: Expr, names: set[str], operations: set[str]) -> bool:
    """Whether the test may stop one of `names` from going the way that `operations` take it."""
    if names.isdisjoint(variables(test)):
        return False
    parts = test.parts if isinstance(test, Chain) else ()
    signs = [index for index, part in enumerate(parts) if part in _COMPARISONS]
    if len(signs) != 1 or "-" in parts or (operations & _GROWS and operations & _SHRINKS):
        return True
    (at,) = signs
    sides = [parts[:at], parts[at + 1 :]]
    lesser, greater = sides if parts[at] in ("<", "<=") else sides[::-1]
    held = lesser if operations & _GROWS else greater
    return not names.isdisjoint(variables(Chain(held, test.place)))


def _bound_by(atoms: Iterable[Atom]) -> set[str]:
    return set[str]().union(*map(binds, atoms))


def inexact_numbers(
    program: Program, rules: Collection[str], inputs: Collection[str]
) -> Iterator[Diagnostic]:
    """Numbers such as `5.0` that `rules` join to a column that holds `5`. `inputs` hold no whole float."""
    whole = {n: set(range(len(each.columns))) for n, each in program.inputs.items() if n in inputs}
    for name, clauses in program.needed_by(rules).rules.items():
        whole[name] = set.intersection(*(_whole_columns(clause, whole) for clause in clauses))
        for clause in clauses if name in rules else ():
            given: dict[str, Expr] = {}
            seen: set[str] = set()
            for condition in schedule(clause.body):
                if isinstance(condition, Binding) and not condition.each and condition.var.name not in seen:
                    given[condition.var.name] = condition.value
                elif isinstance(condition, Atom):
                    for column in sorted(whole.get(condition.relation, ())):
                        arg = condition.args[column]
                        yield from _inexact(given.get(str(arg), arg))
                seen |= binds(condition)


def _whole_columns(clause: Clause, whole: dict[str, set[int]]) -> set[int]:
    names = {str(a.args[i]) for a in clause.atoms if not a.negated for i in whole.get(a.relation, ())}
    return {
        i for i, c in enumerate(clause.columns) if c.var.name in names and c.aggregate in (None, "min", "max")
    }


def _inexact(node: Expr) -> Iterator[Diagnostic]:
    match node:
        case Const(float(value)) | Chain(("-", Const(float(value)))) if value.is_integer():
            exact = f"{'-' * isinstance(node, Chain)}{int(value)}"
            message = (
                f"`{node.place.text}` never matches: the facts hold `{exact}`, and a join tells them apart"
            )
            yield Diagnostic("never-matches", message, node.place, f"write `{exact}`", "warning")
