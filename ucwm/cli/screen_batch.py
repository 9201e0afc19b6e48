"""`ucwm screen --batch`: a decision for each record of some files."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from ucwm.batch.sources import Position, Source
from ucwm.cli.output import print_json
from ucwm.diagnostics import printable
from ucwm.errors import InputError
from ucwm.records import Record, carry, write_records
from ucwm.records.cells import as_json as json_line
from ucwm.records.record import spellings
from ucwm.screening import Screener, Screening
from ucwm.screening.results import ERROR


def parse_json(text: str, what: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{what} is not valid JSON: {error}") from None


class BatchScreening:
    """Screens records. One that cannot be screened is reported, and still gets its row: a BLOCK."""

    def __init__(self, screener: Screener, meta: dict[str, Any], names_files: bool) -> None:
        self._screener, self._meta = screener, meta
        self._columns = [*["file"] * names_files, "row", "text", *Screening.model_fields]
        self._written = self._failed = 0

    def run(self, sources: Sequence[Source], output: Path | None, as_json: bool) -> int:
        """The exit status."""
        if output:
            write_records(output, self._rows(sources), self._columns)
            click.echo(
                printable(f"Wrote {self._written:,} record{'s' * (self._written != 1)} to {output}"), err=True
            )
            if as_json:
                print_json(
                    {
                        "written": self._written,
                        "failed": self._failed,
                        "fingerprint": self._screener.fingerprint,
                    }
                )
        else:
            for row in self._rows(sources):
                click.echo(json_line(row))
        if self._failed:
            click.echo(
                f"error: {self._failed:,} of {self._written:,} records failed, and were blocked", err=True
            )
        return int(self._failed > 0)

    def _rows(self, sources: Sequence[Source]) -> Iterator[dict[str, Any]]:
        for source in sources:
            for record in (record for chunk in source.chunks(Position()) for record in chunk.records):
                text = None
                try:
                    text = record.text(source.column)
                    result = self._screener.screen(text, *self._conversation(record))
                except InputError as error:
                    result = self._screener._failed(error)
                if result.category == ERROR and not result.rule:
                    click.echo(printable(f"error: {record.place}: {result.reason}"), err=True)
                    self._failed += 1
                self._written += 1
                place = {"file": record.source} if "file" in self._columns else {}
                others = carry(record.others, self._columns)
                yield {**place, "row": record.row, "text": text, **others, **result.model_dump(mode="python")}

    def _conversation(self, record: Record) -> tuple[Any, Any]:
        """The record's `history` and `meta`. A table's cell holds them as JSON."""
        found = []
        for field in ("history", "meta"):
            value = next((record.others[name] for name in spellings(field, record.others)), None)
            found.append(
                parse_json(value.strip() or "null", f"`{field}`") if isinstance(value, str) else value
            )
        history, meta = found
        return history, self._meta | meta if isinstance(meta, dict) else self._meta if meta is None else meta
