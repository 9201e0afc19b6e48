"""The ledger's commands, as typed after `ucwm dont` and in the examples of a rule's translation.

Each passes its arguments to the `Ledger` method of the same name, and prints nothing.
"""

from typing import Any

import click

from ucwm.claims import Envelope, Ledger
from ucwm.claims.entities import STATUSES
from ucwm.claims.invocation import Verbs
from ucwm.claims.views import ASSESSMENTS

_id = click.argument("id")
_idx = click.argument("idx", type=int)
_name = click.argument("name")
_text = click.option("--text", required=True, help="What it says.")
# A missing reason or missing evidence is the ledger's to refuse, with a code of its own.
_reason = click.option("--reason", "-r", help="Why, in words that do more than hedge.")
_evidence = click.option(
    "--evidence", "-e", multiple=True, metavar="URI", help="A URL or an identifier. Repeatable."
)


@click.group("dont", cls=Verbs)
def verbs() -> None:
    """Keep a ledger of claims, guarded by rules.

    Read each verb after "don't": `trust` records a doubt, and `dismiss` verifies.
    """


@verbs.command()
@click.option("--strict", is_flag=True, help="Refuse claims whose CURIEs do not resolve.")
def init(ledger: Ledger, strict: bool) -> Envelope:
    """Start a ledger in .ucwm/."""
    return ledger.init(strict=strict)


@verbs.command()
@click.argument("statement")
@click.option("--depends-on", multiple=True, metavar="REF", help="A claim id, term id or CURIE. Repeatable.")
@click.option("--atom", "atoms", multiple=True, help="A part to verify by itself. Repeatable.")
@click.option("--confidence", type=float, help="From 0 to 1.")
def conclude(ledger: Ledger, **given: Any) -> Envelope:
    """Record a claim."""
    return ledger.conclude(**given)


@verbs.command()
@click.argument("curie")
@click.option("--doc", required=True, help="The definition.")
@click.option("--label", help="A short name.")
@click.option("--kind-of", multiple=True, metavar="CURIE", help="A broader term. Repeatable.")
@click.option("--related-to", multiple=True, metavar="CURIE", help="A related term. Repeatable.")
def define(ledger: Ledger, **given: Any) -> Envelope:
    """Coin a term, or redefine it."""
    return ledger.define(**given)


@verbs.command()
@_id
@_reason
@click.option("--atom", type=int, metavar="IDX", help="Doubt this atom, and so its claim.")
def trust(ledger: Ledger, **given: Any) -> Envelope:
    """Don't trust it: record a doubt."""
    return ledger.trust(**given)


@verbs.command()
@_id
@_evidence
@click.option("--atom", "atoms", type=int, multiple=True, metavar="IDX", help="Verify this atom. Repeatable.")
def dismiss(ledger: Ledger, **given: Any) -> Envelope:
    """Don't dismiss it: verify it with evidence."""
    return ledger.dismiss(**given)


@verbs.command()
@_id
def lock(ledger: Ledger, id: str) -> Envelope:
    """Fix a verified claim for good."""
    return ledger.lock(id)


@verbs.command()
@_id
def undoubt(ledger: Ledger, id: str) -> Envelope:
    """Withdraw a doubt."""
    return ledger.undoubt(id)


@verbs.command()
@_id
@_reason
def ignore(ledger: Ledger, id: str, reason: str | None) -> Envelope:
    """Set a claim or term aside."""
    return ledger.ignore(id, reason)


@verbs.command()
@_id
def reopen(ledger: Ledger, id: str) -> Envelope:
    """Take up again what was ignored."""
    return ledger.reopen(id)


@verbs.group(cls=Verbs)
def atom() -> None:
    """Add or verify a part of a claim."""


@atom.command("define")
@_id
@_text
def atom_define(ledger: Ledger, id: str, text: str) -> Envelope:
    """Add a part that must be verified by itself."""
    return ledger.atom_define(id, text)


@atom.command("dismiss")
@_id
@_idx
@_evidence
def atom_dismiss(ledger: Ledger, **given: Any) -> Envelope:
    """Verify one atom. The last verifies the claim."""
    return ledger.atom_dismiss(**given)


@verbs.group(cls=Verbs)
def hypothesis() -> None:
    """Add or assess a rival explanation."""


@hypothesis.command("add")
@_id
@_text
def hypothesis_add(ledger: Ledger, id: str, text: str) -> Envelope:
    """Add a rival explanation to a claim."""
    return ledger.hypothesis_add(id, text)


@hypothesis.command("assess")
@_id
@_idx
@click.option("--supporting", multiple=True, help="What speaks for it. Repeatable.")
@click.option("--refuting", multiple=True, help="What speaks against it. Repeatable.")
def hypothesis_assess(ledger: Ledger, **given: Any) -> Envelope:
    """Record what speaks for or against a hypothesis."""
    return ledger.hypothesis_assess(**given)


@verbs.command("import")
@click.argument("adapter")
@click.argument("file")
def import_terms(ledger: Ledger, adapter: str, file: str) -> Envelope:
    """Read a vocabulary. The one ADAPTER is obo."""
    return ledger.import_terms(adapter, file)


@verbs.command()
@_id
@click.option("--history", is_flag=True, help="Add its events.")
def show(ledger: Ledger, id: str, history: bool) -> Envelope:
    """Show a claim or term, by id or CURIE."""
    return ledger.show(id, history=history)


@verbs.command()
@_id
def why(ledger: Ledger, id: str) -> Envelope:
    """Show its history, proofs and remedies too."""
    return ledger.why(id)


@verbs.command("list")
@click.option("--status", type=click.Choice(STATUSES, case_sensitive=False))
@click.option("--kind", type=click.Choice(["claims", "terms"], case_sensitive=False), default="claims")
@click.option("--all", is_flag=True, help="List the terms too.")
@click.option("--derived-assessment", type=click.Choice(list(ASSESSMENTS), case_sensitive=False))
def list_entities(ledger: Ledger, **given: Any) -> Envelope:
    """List the claims, oldest first."""
    return ledger.list(**given)


@verbs.command()
def export(ledger: Ledger) -> Envelope:
    """Print the whole ledger as JSON Lines."""
    return ledger.export()


@verbs.command()
@click.argument("file")
@click.option("--encoding", default="utf-8", help="The file's encoding.  [default: utf-8]")
def restore(ledger: Ledger, file: str, encoding: str) -> Envelope:
    """Fill an empty ledger from an export."""
    return ledger.restore(file, encoding=encoding)


@verbs.command()
@_name
def explain(ledger: Ledger, name: str) -> Envelope:
    """Print a rule's translation."""
    return ledger.explain(name)


@verbs.group(cls=Verbs)
def rules() -> None:
    """List, read, try and add rules."""


@rules.command("list")
def rules_list(ledger: Ledger) -> Envelope:
    """List the rules, with their severity here."""
    return ledger.rules_list()


@rules.command("show")
@_name
def rules_show(ledger: Ledger, name: str) -> Envelope:
    """Print a rule's Datalog."""
    return ledger.rules_show(name)


@rules.command("test")
@_name
def rules_test(ledger: Ledger, name: str) -> Envelope:
    """Run a rule over every claim and term."""
    return ledger.rules_test(name)


@rules.command("add")
@click.argument("file")
@click.option("--force", is_flag=True, help="Replace the project's rule of the same name.")
def rules_add(ledger: Ledger, file: str, force: bool) -> Envelope:
    """Add FILE.cozo, and the FILE.md beside it."""
    return ledger.rules_add(file, force=force)
