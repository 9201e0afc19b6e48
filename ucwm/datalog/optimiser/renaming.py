"""A binding that only gives a variable a second name is dropped. Patterns and inlining leave many.

Precondition: the old name has its value by then, and nothing gives the new one a value before. So the binding is no
test, and every later use of either name joins the same value.
"""

from dataclasses import replace

from ucwm.datalog.syntax import WILDCARD, Binding, Clause, Var, binds, needs, substitute, variables


def without_second_names(clause: Clause) -> Clause:
    head = {column.var.name for column in clause.columns}
    bound: set[str] = set()
    for index, each in enumerate(clause.body):
        if (
            isinstance(each, Binding)
            and isinstance(old := each.value, Var)
            and not each.each
            and old.name in bound
        ):
            before, after, new = clause.body[:index], clause.body[index + 1 :], each.var
            if (
                new.name != WILDCARD
                and new.name not in variables(*before)
                and not head >= {old.name, new.name}
            ):
                gone, kept = (old, new) if new.name in head else (new, old)
                body = tuple(substitute(condition, {gone.name: kept}) for condition in (*before, *after))
                return without_second_names(replace(clause, body=body))
        if needs(each) <= bound:
            bound |= binds(each)
    return clause
