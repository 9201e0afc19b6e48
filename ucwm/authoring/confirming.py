"""Whether each sentence of a translation, and its clauses, are still those that someone read together.

No program can tell that English is true. So a translation may end with a record of what was last confirmed: for each
rule, a hash of what its clauses mean and one of its sentence. A translation without that record is not held to one.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace

from ucwm.datalog.program import key_of
from ucwm.datalog.syntax import ENTRY, WILDCARD, Atom, Clause, Const, Var, substitute, variables
from ucwm.diagnostics import Diagnostic, Place
from ucwm.rules.pairs import RulePair
from ucwm.rules.patterns.pieces import LONGEST, MATCH

_RECORD = re.compile(r"\s*^<!--\s*confirmed:(.*?)-->[^\S\n]*$", re.MULTILINE | re.DOTALL | re.IGNORECASE)


def check_confirmed(pair: RulePair) -> Iterator[Diagnostic]:
    if not (record := _RECORD.search(pair.english.text)):
        return
    recorded = dict(entry.partition("=")[::2] for entry in record[1].split())
    advice = f"read them together, make the English true, and run `ucwm rules confirm {pair.name}`"
    for name, (datalog, english) in _stamps(pair).items():
        then = recorded.get(name, ".").partition(".")[::2]
        if name != ENTRY and name not in pair.translation.sentences:
            continue  # That is reported as drift.
        what = "the summary and confidences" if name == ENTRY else "its sentence"
        if name not in recorded:
            message = f"`{name}` and {what} have not been confirmed"
        elif then[0] != datalog:
            message = f"the clauses of `{name}` have changed since they were confirmed with {what}"
        elif then[1] != english:
            message = f"the English of `{name}` has changed since it was confirmed"
        else:
            continue
        sentence = pair.translation.sentences.get(name)
        yield Diagnostic(
            "unconfirmed", message, sentence.place if sentence else Place(pair.english), advice, "warning"
        )


def confirmed(pair: RulePair) -> str:
    """The translation, with a record of it and of the clauses as they are now."""
    entries = " ".join(f"{name}={'.'.join(stamp)}" for name, stamp in _stamps(pair).items())
    return f"{without_record(pair.english.text).rstrip()}\n\n<!-- confirmed: {entries} -->\n"


def without_record(translation: str) -> str:
    return _RECORD.sub("", translation)


def _stamps(pair: RulePair) -> dict[str, tuple[str, str]]:
    translation = pair.translation
    english = {n: " ".join(each.text for each in (s, *s.clauses)) for n, s in translation.sentences.items()}
    tiers = sorted(f"{value} {sentence.text}" for value, sentence in translation.tiers)
    english[ENTRY] = " ".join([translation.summary, *tiers, english.get(ENTRY, "")])
    stamps = {}
    for name, clauses in pair.script.rules.items():
        meanings = list(map(_meaning, clauses))
        is_numbered = name in translation.sentences and translation.sentences[name].clauses
        datalog = " ".join(meanings if is_numbered else sorted({*meanings}))
        stamps[name] = _hash(datalog), _hash(english.get(name, ""))
    return stamps


def _meaning(clause: Clause) -> str:
    """The same for any layout, comments, names of variables and order of conditions."""
    clause = clause.with_atoms(_on_one_line)
    head = list(dict.fromkeys(column.var.name for column in clause.columns))
    names = {name: Var(f"h{index}", clause.place) for index, name in enumerate(head)}
    blanks = dict.fromkeys(variables(*clause.body), Var(WILDCARD, clause.place)) | names
    body = sorted(clause.body, key=lambda condition: str(substitute(condition, blanks)))
    names = {name: Var(f"v{index}", clause.place) for index, name in enumerate(variables(*body))} | names
    columns = tuple(replace(column, var=names[column.var.name]) for column in clause.columns)
    return str(replace(clause, columns=columns, body=tuple(substitute(each, names) for each in body)))


def _on_one_line(atom: Atom) -> Atom:
    if atom.relation not in (MATCH, LONGEST) or (pattern := key_of(atom)) is None:
        return atom
    return replace(atom, args=(Const(" ".join(pattern.split()), atom.place), *atom.args[1:]))


def _hash(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode("utf-8", "surrogatepass")).hexdigest()[:5]
