import pytest

from ucwm.claims import LedgerError

URL, OTHER_URL = "https://one.example/a", "https://two.example/b"
REASON = "The log shows otherwise."
STRICT = '[project]\nmode = "strict"\n'


def refusal(verb, *args, **options):
    with pytest.raises(LedgerError) as caught:
        verb(*args, **options)
    assert caught.value.remediation
    return caught.value


def refusing_rule(verb, *args, **options):
    error = refusal(verb, *args, **options)
    assert error.code == "rule-not-met"
    return error.rule_name


def warned(envelope):
    return [warning["rule_name"] for warning in envelope.warnings]


def claim(ledger, statement="It holds.", **options):
    return ledger.conclude(statement, **options).data["id"]


def verified(ledger, statement="It holds.", **options):
    return ledger.dismiss(claim(ledger, statement, **options), URL).data["id"]


def weigh_hypotheses(ledger, id, count=3):
    for _ in range(count):
        added = ledger.hypothesis_add(id, "Something else.").data["hypotheses"][-1]
        ledger.hypothesis_assess(id, added["idx"], refuting="It was ruled out.")
    return id


def lockable(ledger, statement="It holds.", **options):
    id = weigh_hypotheses(ledger, verified(ledger, statement, **options))
    ledger.dismiss(id, OTHER_URL)
    return id


def state(ledger, id):
    view = ledger.show(id).data
    return view["status"], *view["derived_assessments"]
