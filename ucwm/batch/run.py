"""One run of a task over files."""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable, Generator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import BinaryIO

from ucwm.batch.journal import State, cannot_resume, check_fingerprint, open_journal, partial_folder
from ucwm.batch.pipeline import Piece, Pipeline, Workers
from ucwm.batch.sources import Position, Source
from ucwm.errors import InputError
from ucwm.records import open_records


@dataclass(frozen=True)
class Run:
    pipeline: Pipeline
    sources: Sequence[Source]
    workers: int | None
    ray_address: str | None
    report: Callable[[Piece], None]
    """Told of each piece, before it counts as done: no bad record goes unreported."""

    def to_stream(self, stream: BinaryIO) -> State:
        state = self._fresh_state()

        def reported(piece: Piece) -> bytes:
            nonlocal state
            state = state.after(piece)
            self.report(piece)
            return piece.data

        with contextlib.closing(self._pieces(state.done)) as pieces:
            self.pipeline.pour(map(reported, pieces), stream)
        return state

    def to_file(self, output: Path, resume: bool) -> State:
        """`output` is replaced only by a whole result, and never by one in which every record failed."""
        if resume:
            self._check_resumable(output)
        resumes = self.pipeline.task.fingerprints if resume else ()
        with open_journal(output, self._fresh_state(), resumes) as journal:
            with contextlib.closing(self._pieces(journal.state.done)) as pieces:
                for piece in pieces:
                    self.report(piece)
                    journal.append(piece)
            if journal.state.has_results:
                journal.publish(output, self.pipeline)
            return journal.state

    def _pieces(self, after: Position) -> Generator[Piece, None, None]:
        if self.ray_address:
            from ucwm.batch.cluster import map_on_ray

            return map_on_ray(self.pipeline, self.sources, after, self.ray_address, self.workers)
        chunks = (chunk for source in self.sources for chunk in source.chunks(after))
        return Workers(self.pipeline, self.workers or 1).map(chunks)

    def _fresh_state(self) -> State:
        options = {**asdict(self.sources[0].reading), **self.pipeline.options}
        inputs = [
            (
                source.name if self.pipeline.names_files else source.path,
                source.size,
                source.size and os.stat(source.path).st_mtime_ns,
            )
            for source in self.sources
        ]
        return State(
            fingerprint=self.pipeline.task.fingerprints[0],
            options=options,
            inputs=hashlib.sha256(json.dumps(inputs).encode()).hexdigest(),
        )

    def _check_resumable(self, output: Path) -> None:
        if any(source.size is None for source in self.sources):
            raise cannot_resume("a pipe cannot be read a second time")
        if output.exists() and not partial_folder(output).exists():
            # A finished run is made again, but not under other rules.
            earlier = None
            with contextlib.suppress(InputError), open_records(output, ["fingerprint"]) as records:
                earlier = next((record.value("fingerprint") for record in records), None)
            if earlier:
                check_fingerprint(earlier, self.pipeline.task.fingerprints)
