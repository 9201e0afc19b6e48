"""The ledger's commands, as typed after `ucwm dont` and in the examples of a rule's translation."""

from functools import partial

from click import Argument, Choice, Option

from ucwm.claims import Ledger
from ucwm.claims.entities import STATUSES
from ucwm.claims.invocation import Verb, Verbs
from ucwm.claims.views import ASSESSMENTS

_flag = partial(Option, is_flag=True)
_repeated = partial(Option, multiple=True)
_choice = partial(Choice, case_sensitive=False)

_ID, _IDX, _NAME, _FILE = (
    Argument(["id"]),
    Argument(["idx"], type=int),
    Argument(["name"]),
    Argument(["file"]),
)
_TEXT = Option(["--text"], required=True, help="What it says.")
# A missing reason or missing evidence is the ledger's to refuse, with a code of its own.
_REASON = Option(["--reason", "-r"], help="Why, in words that do more than hedge.")
_EVIDENCE = _repeated(["--evidence", "-e"], metavar="URI", help="A URL or an identifier. Repeatable.")

verbs = Verbs(
    "dont",
    "Keep a ledger of claims, guarded by rules.\n\n"
    """Read each verb after "don't": `trust` records a doubt, and `dismiss` verifies.""",
    Verb(
        "init",
        Ledger.init,
        "Start a ledger in .ucwm/.",
        _flag(["--strict"], help="Refuse claims whose CURIEs do not resolve."),
    ),
    Verb(
        "conclude",
        Ledger.conclude,
        "Record a claim.",
        Argument(["statement"]),
        _repeated(["--depends-on"], metavar="REF", help="A claim id, term id or CURIE. Repeatable."),
        _repeated(["--atom", "atoms"], help="A part to verify by itself. Repeatable."),
        Option(["--confidence"], type=float, help="From 0 to 1."),
    ),
    Verb(
        "define",
        Ledger.define,
        "Coin a term, or redefine it.",
        Argument(["curie"]),
        Option(["--doc"], required=True, help="The definition."),
        Option(["--label"], help="A short name."),
        _repeated(["--kind-of"], metavar="CURIE", help="A broader term. Repeatable."),
        _repeated(["--related-to"], metavar="CURIE", help="A related term. Repeatable."),
    ),
    Verb(
        "trust",
        Ledger.trust,
        "Don't trust it: record a doubt.",
        _ID,
        _REASON,
        Option(["--atom"], type=int, metavar="IDX", help="Doubt this atom, and so its claim."),
    ),
    Verb(
        "dismiss",
        Ledger.dismiss,
        "Don't dismiss it: verify it with evidence.",
        _ID,
        _EVIDENCE,
        _repeated(["--atom", "atoms"], type=int, metavar="IDX", help="Verify this atom. Repeatable."),
    ),
    Verb("lock", Ledger.lock, "Fix a verified claim for good.", _ID),
    Verb("undoubt", Ledger.undoubt, "Withdraw a doubt.", _ID),
    Verb("ignore", Ledger.ignore, "Set a claim or term aside.", _ID, _REASON),
    Verb("reopen", Ledger.reopen, "Take up again what was ignored.", _ID),
    Verbs(
        "atom",
        "Add or verify a part of a claim.",
        Verb("define", Ledger.atom_define, "Add a part that must be verified by itself.", _ID, _TEXT),
        Verb(
            "dismiss",
            Ledger.atom_dismiss,
            "Verify one atom. The last verifies the claim.",
            _ID,
            _IDX,
            _EVIDENCE,
        ),
    ),
    Verbs(
        "hypothesis",
        "Add or assess a rival explanation.",
        Verb("add", Ledger.hypothesis_add, "Add a rival explanation to a claim.", _ID, _TEXT),
        Verb(
            "assess",
            Ledger.hypothesis_assess,
            "Record what speaks for or against a hypothesis.",
            _ID,
            _IDX,
            _repeated(["--supporting"], help="What speaks for it. Repeatable."),
            _repeated(["--refuting"], help="What speaks against it. Repeatable."),
        ),
    ),
    Verb(
        "import",
        Ledger.import_terms,
        "Read a vocabulary. The one ADAPTER is obo.",
        Argument(["adapter"]),
        _FILE,
    ),
    Verb(
        "show",
        Ledger.show,
        "Show a claim or term, by id or CURIE.",
        _ID,
        _flag(["--history"], help="Add its events."),
    ),
    Verb("why", Ledger.why, "Show its history, proofs and remedies too.", _ID),
    Verb(
        "list",
        Ledger.list,
        "List the claims, oldest first.",
        Option(["--status"], type=_choice(STATUSES)),
        Option(["--kind"], type=_choice(["claims", "terms"]), default="claims"),
        _flag(["--all"], help="List the terms too."),
        Option(["--derived-assessment"], type=_choice(list(ASSESSMENTS))),
    ),
    Verb("export", Ledger.export, "Print the whole ledger as JSON Lines."),
    Verb(
        "restore",
        Ledger.restore,
        "Fill an empty ledger from an export.",
        _FILE,
        Option(["--encoding"], default="utf-8", help="The file's encoding.  [default: utf-8]"),
    ),
    Verb("explain", Ledger.explain, "Print a rule's translation.", _NAME),
    Verbs(
        "rules",
        "List, read, try and add rules.",
        Verb("list", Ledger.rules_list, "List the rules, with their severity here."),
        Verb("show", Ledger.rules_show, "Print a rule's Datalog.", _NAME),
        Verb("test", Ledger.rules_test, "Run a rule over every claim and term.", _NAME),
        Verb(
            "add",
            Ledger.rules_add,
            "Add FILE.cozo, and the FILE.md beside it.",
            _FILE,
            _flag(["--force"], help="Replace the project's rule of the same name."),
        ),
    ),
)
