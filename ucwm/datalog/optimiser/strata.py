"""Making Cozo run each clause once.

Cozo treats all the rules of a stratum as one recursion: whenever one of them gains rows, it runs each clause that
reads it again, once for every relation in that clause. A negation puts a rule in an earlier stratum than its reader.
So each reader gets a clause that has no rows, and negates all that the others read.

Precondition: the reader is not recursive, and has no aggregate (one that has is already run once).
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping

from ucwm.datalog.optimiser.forms import Form

MIN_CELLS = 4_000
"""With fewer to send, reading those clauses takes Cozo as long as they save."""


def barriers(
    forms: Iterable[Form], openings: Mapping[str, str], widths: Mapping[str, int], recursive: Collection[str]
) -> Iterator[str]:
    reads: dict[str, dict[str, None]] = defaultdict(dict)
    for form in forms:
        if form.waits_for and form.relation not in recursive:
            reads[form.relation] |= dict.fromkeys(form.waits_for)
    for name, rules in reads.items():
        negations = "".join(f"not {openings[each]}a{',_' * (widths[each] - 1)}]," for each in rules)
        yield f"{openings[name]}{','.join('a' * widths[name])}]:=a in [],{negations};"
