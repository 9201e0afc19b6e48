"""Finding a row again in what a run wrote."""

from pathlib import Path

from ucwm.batch.migrations import fingerprints
from ucwm.diagnostics import notify
from ucwm.engine import Engine
from ucwm.errors import InputError
from ucwm.jobs.runtime import runtime_of
from ucwm.records import Reading, Record, open_records


def saved_text(path: Path, row: int, source: str | None, engine: Engine, encoding: str) -> str:
    """The text whose `row` field is `row`, if it was labelled by the rules of `engine`.

    `source` picks among the rows of several input files.
    """
    with open_records(
        path, ["row", "text", "fingerprint"], Reading(encoding=encoding, quoting="double")
    ) as records:
        found = [
            record
            for record in records
            if _is_row(record, row) and (source is None or str(record.others.get("file")) == source)
        ]
    if not found:
        raise InputError(f"{path} has no row {row}" + (f" from {source}" if source else ""))
    if len(found) > 1:
        files = list(dict.fromkeys(str(record.others.get("file")) for record in found))
        advice = f"; choose with --source, as in --source {files[0]}" if len(files) > 1 else ""
        raise InputError(f"{path} has row {row} more than once{advice}")
    (record,) = found
    labelled, known = record.value("fingerprint"), fingerprints(runtime_of(engine))
    if labelled not in known:
        advice = (
            "give --rules the run's own folder; if this is it, then it has been edited, or the run had another "
            "language, tokenizer or version of Python, simplemma or Cozo"
            if runtime_of(engine).rulebook.layers[0].frozen
            else "give --rules the folder that `ucwm rules freeze` saved"
        )
        raise InputError(
            f"row {row} was labelled by other rules: its fingerprint is {labelled}, and the one in force is "
            f"{engine.fingerprint}; {advice}"
        )
    if labelled != engine.fingerprint:
        notify(
            "note: an earlier release wrote this row by the same rules, and may have read some fact differently"
        )
    return record.text("text")


def _is_row(record: Record, row: int) -> bool:
    return not record.error and str(record.value("row")).strip().removesuffix(".0") == str(row)
