"""The extractors' accuracy beside that of dateparser and quantulum3: `python -m tests.benchmarks.values`."""

import warnings

import ucwm
from tests.benchmarks import peers
from tests.benchmarks.corpus import DATA
from tests.extract.shipped import scoring


def by_dateparser(kind):
    def find(row):
        found, at = [], 0
        for words, moment in peers.dateparser(row["text"], scoring.now_of(row)):
            start = max(row["text"].find(words, at), 0)
            at = start + len(words)
            found.append((start, at, (moment.date() if kind == "date" else moment.time()).isoformat()))
        return found

    return find


def by_quantulum(kind):
    from quantulum3 import parser

    seconds = {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800, "month": 2592000}
    seconds["year"] = 31536000

    def find(row):
        try:
            found = parser.parse(row["text"])
        except ImportError:  # It asks for its optional classifier on a few texts.
            return []
        if kind == "duration":
            return [
                (*each.span, each.value * seconds[each.unit.name])
                for each in found
                if each.unit.name in seconds
            ]
        is_money = [each.unit.entity.name == "currency" for each in found]
        fits = {"number": [True] * len(found), "money": is_money}.get(kind) or [
            kind == "measure" and each.unit.name != "dimensionless" for each in found
        ]
        return [(*each.span, each.value) for each, fit in zip(found, fits, strict=True) if fit]

    return find


def main():
    engine = ucwm.Engine()
    warnings.simplefilter("ignore")
    print("| Kind | Items | ucwm right | wrong | Peer | right | wrong |\n|---|---|---|---|---|---|---|")
    for kind in scoring.KINDS:
        rows = scoring.rows(DATA, kind)
        if kind == "period":  # No peer reads these, and the first day of the week matters.
            name, peer = 'ucwm with "en-US"', scoring.ours(ucwm.Engine(language="en-US"), kind)
        elif kind in ("date", "time"):
            name, peer = "dateparser", by_dateparser(kind)
        else:
            name, peer = "quantulum3", by_quantulum(kind)
        ours, theirs = (
            " | ".join(f"{share:.2f}" for share in scoring.shares(rows, find))
            for find in (scoring.ours(engine, kind), peer)
        )
        print(f"| {kind} | {sum(len(row['expected']) for row in rows)} | {ours} | {name} | {theirs} |")
    recall, precision = scoring.recall_and_precision(engine, scoring.rows(DATA, "identifier"))
    print(f"Identifiers: recall {recall:.2f}, precision {precision:.2f}")


if __name__ == "__main__":
    main()
