"""Storing a vocabulary, and saying what to beware of in it."""

from collections.abc import Iterator

from ucwm.claims.envelope import Envelope, Json
from ucwm.claims.obo import Vocabulary
from ucwm.claims.records import Records

_OBSOLETE_NAMED = 20


def import_vocabulary(records: Records, vocabulary: Vocabulary) -> Envelope:
    terms = vocabulary.under_every_id()
    curies = [term.curie for term in terms]
    known = {term.curie: term for term in records.imported(*curies)}
    warnings = [
        *({"rule_name": "import-skipped", "message": note} for note in vocabulary.skipped),
        *({"rule_name": "import-obsolete", "message": note} for note in _obsolete(records, vocabulary)),
        *(
            {
                "rule_name": "import-collision",
                "entity_id": id,
                "message": f"{curie} is coined, and stays as it is",
            }
            for curie, id in records.coined(*curies).items()
        ),
    ]
    changed = [term for term in terms if known.get(term.curie) != term]
    records.commit(records.importing(changed), records.last_tx + 1)
    new = vocabulary.terms.keys() - known.keys()
    data: Json = {"imported": len(vocabulary.terms), "new": len(new), "source": terms[0].source}
    return Envelope("empty", data, warnings, tx=records.last_tx)


def _obsolete(records: Records, vocabulary: Vocabulary) -> Iterator[str]:
    """An ontology may have thousands. Those that the ledger refers to are always named."""
    in_use = records.referred_to(*vocabulary.obsolete)
    curies = sorted(vocabulary.obsolete, key=lambda curie: curie not in in_use)
    named = max(_OBSOLETE_NAMED, len(in_use))
    for curie in curies[:named]:
        successors = " or ".join(vocabulary.obsolete[curie])
        used = ", and this ledger refers to it" if curie in in_use else ""
        yield f"{curie} is obsolete{used}" + (f"; use {successors}" if successors else "")
    if curies[named:]:
        yield f"{len(curies) - named:,} more terms are obsolete"
