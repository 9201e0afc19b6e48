"""Random commands, held against a model of statuses and staleness that shares no code with the ledger."""

import random
from collections import Counter

import pytest

from tests.claims.support import OTHER_URL, REASON, URL, weigh_hypotheses
from ucwm.claims import LedgerError

pytestmark = pytest.mark.slow

CURIES = ["ex:A", "ex:B", "ex:C", "ex:D"]
MOVES = {
    "trust": ({"unverified", "verified"}, "doubted"),
    "dismiss": ({"unverified", "doubted", "verified"}, "verified"),
    "undoubt": ({"doubted"}, "unverified"),
    "ignore": ({"unverified", "verified", "doubted"}, "ignored"),
    "reopen": ({"ignored"}, "unverified"),
}
ARGUMENTS = {"trust": [REASON], "ignore": [REASON], "dismiss": [[URL, OTHER_URL]]}


class Model:
    """Claims go by their ids and terms by their CURIEs. A method gives its refusal, or None."""

    def __init__(self):
        self.status, self.needs, self.weighed = {}, {}, set()

    def rests_on_doubt(self, name):
        seen = [name]
        for each in seen:
            seen += {need for need in self.needs[each] if need in self.status} - {*seen}
        return any(self.status[each] == "doubted" for each in seen[1:])

    def is_unresolved(self, name):
        return any(need not in self.status for need in self.needs[name])

    def view(self, name):
        status = self.status[name]
        stale = status == "verified" and self.rests_on_doubt(name)
        unresolved = status not in ("locked", "ignored") and self.is_unresolved(name)
        return status, ["stale"] * stale + ["unresolved-term"] * unresolved

    def closed(self, name):
        if self.status.get(name) in ("locked", "ignored"):
            return f"{'term' if name in CURIES else 'claim'}-{self.status[name]}"
        return None

    def define(self, curie, needs):
        if code := self.closed(curie):
            return code
        if any(need not in self.status for need in needs):
            return "dangling-definition"
        self.status[curie], self.needs[curie] = "unverified", needs
        return None

    def move(self, verb, name):
        sources, to = MOVES[verb]
        if self.status[name] not in sources:
            return self.closed(name) or "invalid-transition"
        if verb == "dismiss" and self.is_unresolved(name):
            return "unresolved-terms"
        if verb == "dismiss" and name not in CURIES and self.rests_on_doubt(name):
            return "stale-cascade"
        self.status[name] = to
        return None

    def lock(self, name):
        if code := "wrong-entity-kind" if name in CURIES else self.closed(name):
            return code
        if "stale" in self.view(name)[1]:
            return "stale-cascade"
        if self.status[name] != "verified" or name not in self.weighed:
            return "lockable"
        self.status[name] = "locked"
        return None


def outcome(verb, *args, **options):
    try:
        verb(*args, **options)
    except LedgerError as error:
        return error.rule_name or error.code
    return None


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_statuses_and_staleness_follow_the_model(ledger, seed):
    chance, model, seen = random.Random(seed), Model(), Counter()
    verbs = ["conclude", "define", "define", "lock", "lock", "trust", "undoubt", *MOVES, *["dismiss"] * 5]
    for _ in range(130):
        verb = chance.choice(verbs) if len(model.status) > 2 else "conclude"
        claims = [name for name in model.status if name not in CURIES]
        expected = came = None
        if verb == "conclude":
            listed, mentioned = (
                chance.sample(claims, min(len(claims), 1)),
                chance.sample(CURIES, chance.randint(0, 1)),
            )
            id = ledger.conclude(f"About {' '.join(mentioned)}.", depends_on=listed).data["id"]
            model.status[id], model.needs[id] = "unverified", listed + mentioned
            if chance.random() < 0.5:
                model.weighed.add(weigh_hypotheses(ledger, id))
        elif verb == "define":
            curie, needs = chance.choice(CURIES), chance.sample(CURIES, chance.choice([0, 0, 1, 2]))
            expected = model.define(curie, needs)
            came = outcome(ledger.define, curie, "A thing.", kind_of=needs[:1], related_to=needs[1:])
        else:
            # Mostly something that the verb can take, so that the walk gets somewhere.
            ready = [name for name in model.weighed if model.status[name] == "verified"]
            apt = (
                sorted(ready, key=claims.index)
                if verb == "lock"
                else [n for n, s in model.status.items() if s in MOVES[verb][0]]
            )
            if verb == "dismiss" and chance.random() < 0.3:
                apt = [name for name in claims if model.rests_on_doubt(name)]
            if verb == "trust" and chance.random() < 0.5:
                apt = [n for c in claims if model.status[c] == "verified" for n in model.needs[c] if n in apt]
            name = chance.choice(apt if apt and chance.random() < 0.7 else list(model.status))
            expected = model.lock(name) if verb == "lock" else model.move(verb, name)
            came = outcome(getattr(ledger, verb), name, *ARGUMENTS.get(verb, []))
        assert came == expected
        views = {
            v.get("curie", v["id"]): (v["status"], v["derived_assessments"])
            for v in ledger.list(all=True).data
        }
        assert views == {name: model.view(name) for name in model.status}
        seen.update([came, *(word for status, derived in views.values() for word in (status, *derived))])
    assert {"stale", "stale-cascade", "unresolved-terms", "lockable", "locked", "ignored"} <= seen.keys()
