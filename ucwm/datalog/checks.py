"""What makes a script wrong. Every problem is reported, each at its place."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from ucwm.datalog.program import Program, unqualified
from ucwm.datalog.syntax import (
    ENTRY,
    Atom,
    Call,
    Clause,
    Condition,
    Expr,
    Script,
    Var,
    binds,
    needs,
    schedule,
    variables,
    walk,
)
from ucwm.diagnostics import Diagnostic, Place, did_you_mean

# Only what is listed can be called, so that a clock or a die in a later Cozo stays out too.
_PURE_FUNCTIONS = frozenset(
    """
    if cond coalesce list assert add sub mul div minus mod abs signum floor ceil round max min pow sqrt exp
    exp2 ln log2 log10 sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh haversine
    haversine_deg_input deg_to_rad rad_to_deg eq neq gt ge lt le or and negate bit_and bit_or bit_not bit_xor
    pack_bits unpack_bits concat str_includes lowercase uppercase trim trim_start trim_end starts_with
    ends_with unicode_normalize chars slice_string from_substrings t2s regex_matches regex_replace
    regex_replace_all regex_extract regex_extract_first encode_base64 decode_base64 is_null is_int is_float
    is_num is_string is_list is_bytes is_in is_finite is_infinite is_nan is_uuid is_vec is_json length sorted
    reverse append prepend get maybe_get slice first last chunks chunks_exact windows int_range union
    intersection difference to_int to_float to_string to_bool to_unity to_uuid uuid_timestamp
    format_timestamp parse_timestamp json json_object json_to_scalar parse_json dump_json set_json_path
    remove_json_path vec l2_dist l2_normalize ip_dist cos_dist
    """.split()  # noqa: SIM905
)
MEET_AGGREGATES = frozenset(
    {
        "min",
        "max",
        "and",
        "or",
        "union",
        "intersection",
        "choice",
        "min_cost",
        "shortest",
        "bit_and",
        "bit_or",
    }
)
"""The aggregates that Cozo can compute inside a recursion."""
_AGGREGATES = MEET_AGGREGATES | {
    *("count", "count_unique", "group_count", "unique", "collect", "sum", "product", "mean"),
    *("variance", "std_dev", "latest_by", "smallest_by", "bit_xor"),
}


def check_script(
    script: Script, outside: Mapping[str, Sequence[str]], shorthands: Collection[Atom] = ()
) -> Iterator[Diagnostic]:
    """`outside` gives the columns of each relation that the script may read without defining it.

    The relations and columns of `shorthands` are left to whoever writes them out.
    """
    columns = {**outside, **{n: [c.var.name for c in cs[0].columns] for n, cs in script.rules.items()}}
    columns.pop(ENTRY, None)
    for clauses in script.rules.values():
        yield from _check_heads(clauses)
        for clause in clauses:
            yield from _check_atoms([atom for atom in clause.atoms if atom not in shorthands], columns)
            yield from _check_calls(clause)
            yield from _check_variables(clause)


def check_strata(program: Program) -> Iterator[Diagnostic]:
    """A rule may not depend on itself through `not`, or through an aggregate that needs all of its rows."""
    for group in map(set, program.components(program.rules)):
        for clause in (clause for name in sorted(group) for clause in program.rules[name]):
            name = unqualified(clause.relation)[1]
            for atom in (atom for atom in clause.atoms if atom.relation in group):
                if atom.negated:
                    advice = "move what is negated into a rule that does not read this one"
                    yield Diagnostic(
                        "unstratified", f"`{name}` depends on its own negation", atom.place, advice
                    )
                elif any(c.aggregate and c.aggregate not in MEET_AGGREGATES for c in clause.columns):
                    advice = "aggregate in a separate rule, outside the recursion"
                    yield Diagnostic("unstratified", f"`{name}` aggregates over itself", atom.place, advice)


def _check_heads(clauses: list[Clause]) -> Iterator[Diagnostic]:
    first = clauses[0]
    for clause in clauses[1:]:
        where = f"line {first.place.line} defines it as `{first.head}`"
        if first.rows is not None or clause.rows is not None:
            message = f"`{clause.relation}` is a table of constants, and can have no other clause"
            yield Diagnostic("conflicting-heads", message, clause.head_place, where)
        elif [c.aggregate for c in clause.columns] != [c.aggregate for c in first.columns]:
            message = f"the clauses of `{clause.relation}` disagree on its columns"
            yield Diagnostic("arity", message, clause.head_place, where)


def _check_atoms(atoms: list[Atom], columns: Mapping[str, Sequence[str]]) -> Iterator[Diagnostic]:
    for atom in atoms:
        if atom.relation not in columns:
            place = atom.place.source.find(atom.relation, atom.place.start + len("not ") * atom.negated)
            advice = did_you_mean(atom.relation, columns) or "define it in this file, or in a library rule"
            yield Diagnostic("unknown-relation", f"unknown relation `{atom.relation}`", place, advice)
        elif len(atom.args) != len(expected := columns[atom.relation]):
            message = f"`{atom.relation}` has {len(expected)} column{'s' * (len(expected) != 1)}, not {len(atom.args)}"
            yield Diagnostic("arity", message, atom.place, f"write `{atom.relation}[{', '.join(expected)}]`")


def _check_calls(clause: Clause) -> Iterator[Diagnostic]:
    nodes: list[Condition | Expr] = [*clause.body, *(arg for column in clause.columns for arg in column.args)]
    if clause.rows is not None:
        nodes.append(clause.rows)
    for call in (e for node in nodes for e in walk(node) if isinstance(e, Call)):
        if call.function not in _PURE_FUNCTIONS:
            yield _bad_call(call.function, "function", _PURE_FUNCTIONS, call.place)
    for column in clause.columns:
        if column.aggregate and column.aggregate not in _AGGREGATES:
            place = clause.place.source.find(column.aggregate, clause.place.start + len(clause.relation))
            yield _bad_call(column.aggregate, "aggregate", _AGGREGATES, place)


def _bad_call(name: str, kind: str, known: frozenset[str], place: Place) -> Diagnostic:
    if name == "now" or "rand" in name.split("_"):
        advice = "a rule gives the same result every time, so it has no clock and no randomness"
        return Diagnostic("impure", f"`{name}` is not allowed", place, advice)
    advice = did_you_mean(name, known) or "a relation takes square brackets"
    return Diagnostic("unknown-function", f"unknown {kind} `{name}`", place, advice)


def _check_variables(clause: Clause) -> Iterator[Diagnostic]:
    if clause.rows is not None:
        return
    ordered = schedule(clause.body)
    bound = set[str]().union(*map(binds, ordered))
    stuck = [condition for condition in clause.body if condition not in ordered]
    # Report causes, not consequences: `y = x + 1` with `x` unbound should not blame `y` as well.
    promised = set[str]().union(*map(binds, stuck))
    uses = [e for c in stuck for e in walk(c) if isinstance(e, Var) and e.name in needs(c) - bound]
    uses += [column.var for column in clause.columns if column.var.name not in bound]
    for var in [var for var in uses if var.name not in promised] or uses:
        advice = (
            did_you_mean(var.name, bound, 0.7) or "bind it with a relation or with `=`; `not` binds nothing"
        )
        yield Diagnostic("unbound-variable", f"nothing gives `{var}` a value", var.place, advice)
    for atom in (c for c in ordered if isinstance(c, Atom) and c.negated):
        if variables(atom) and all(isinstance(arg, Var) and arg.name not in bound for arg in atom.args):
            advice = "to test that a rule has no rows, write `_` in each column"
            yield Diagnostic("unbound-variable", "`not` needs a column with a value", atom.place, advice)
