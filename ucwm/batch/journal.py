"""An output that is being made, kept beside it in the folder `OUTPUT.partial`.

`pieces` only grows. `state.json` says how much of it is known to be on disk, and which record that
ends on; resuming cuts off the rest. So a run may be killed at any moment, and no row is lost or repeated.
"""

import contextlib
import json
import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, Literal

import filelock
import pydantic

from ucwm.batch.migrations import migrated_state
from ucwm.batch.pipeline import Piece, Pipeline
from ucwm.batch.sources import Position
from ucwm.errors import InputError
from ucwm.records import atomic_output
from ucwm.records.writing import replace

_SECONDS_BETWEEN_SAVES = 1.0


class State(pydantic.BaseModel, frozen=True):
    """What a run is, and how far it has come."""

    version: Literal[2] = 2
    fingerprint: str
    options: dict[str, Any]
    inputs: str
    done: Position = Position()
    size: int = 0
    written: int = 0
    failed: int = 0
    records: int = 0
    """How many were read. One may give several rows, or none."""

    @pydantic.field_validator("options")
    @classmethod
    def _as_saved(cls, options: dict[str, Any]) -> Any:
        """One that is not set is left out, so that a release can add options."""
        given = {name: value for name, value in options.items() if value is not None}
        return json.loads(json.dumps(given, default=str))

    @property
    def has_results(self) -> bool:
        return bool(self.written) or not self.failed or self.failed < self.records

    def after(self, piece: Piece) -> "State":
        return self.model_copy(
            update={
                "done": piece.end,
                "size": self.size + len(piece.data),
                "written": self.written + piece.written,
                "failed": self.failed + len(piece.failures),
                "records": self.records + piece.records,
            }
        )


class Journal:
    def __init__(self, folder: Path, pieces: BinaryIO, state: State) -> None:
        self.state = state
        self.finished = False
        self._folder = folder
        self._pieces = pieces
        self._next_save = 0.0

    def append(self, piece: Piece) -> None:
        self._pieces.write(piece.data)
        self.state = self.state.after(piece)
        if time.monotonic() >= self._next_save:
            self.save()

    def save(self) -> None:
        self._pieces.flush()
        os.fsync(self._pieces.fileno())
        with atomic_output(self._folder / "state.json") as stream:
            stream.write(self.state.model_dump_json().encode())
        self._next_save = time.monotonic() + _SECONDS_BETWEEN_SAVES

    def publish(self, output: Path, pipeline: Pipeline) -> None:
        self.save()
        if pipeline.format == "jsonl":  # The pieces are the file already.
            self._pieces.close()
            replace(self._folder / "pieces", output)
        else:
            with open(self._folder / "whole", "wb") as whole:
                pipeline.assemble(self._pieces, whole)
                whole.flush()
                os.fsync(whole.fileno())
            replace(self._folder / "whole", output)
        self.finished = True


def partial_folder(output: Path) -> Path:
    real = output.resolve()
    return real.with_name(f"{real.name}.partial")


@contextlib.contextmanager
def open_journal(output: Path, fresh: State, resumes: Sequence[str]) -> Iterator[Journal]:
    """It goes on from work whose fingerprint is among `resumes`. With none, it starts again.

    The folder is kept afterwards only if it holds unfinished work.
    """
    folder = partial_folder(output)
    folder.mkdir(mode=0o700, exist_ok=True)
    lock = filelock.FileLock(folder / "lock")
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"another run is writing {output}") from None
    try:
        state = _saved_state(folder, fresh, resumes) if resumes else fresh
        if state is fresh:
            (folder / "state.json").unlink(missing_ok=True)
        with open(folder / "pieces", "a+b") as pieces:
            pieces.truncate(state.size)
            journal = Journal(folder, pieces, state)
            try:
                yield journal
            finally:
                if journal.finished or journal.state.records == journal.state.failed:
                    pieces.close()
                    for name in ("state.json", "pieces", "whole"):
                        (folder / name).unlink(missing_ok=True)
                elif not pieces.closed:
                    journal.save()
    finally:
        lock.release()
        if not (folder / "pieces").exists():
            with contextlib.suppress(OSError):  # It may hold files that are not ours.
                (folder / "lock").unlink(missing_ok=True)
                folder.rmdir()


def _saved_state(folder: Path, fresh: State, fingerprints: Sequence[str]) -> State:
    if not (folder / "state.json").exists() or not (folder / "pieces").exists():
        return fresh
    try:
        saved = State.model_validate(migrated_state(json.loads((folder / "state.json").read_bytes())))
    except (ValueError, LookupError, TypeError):
        raise cannot_resume(f"{folder / 'state.json'} is damaged, or from a later release") from None
    check_fingerprint(saved.fingerprint, fingerprints)
    if saved.inputs != fresh.inputs:
        raise cannot_resume("the input has changed since the run began")
    if saved.options != fresh.options:
        raise cannot_resume(f"the run began with other options: {json.dumps(saved.options)}")
    if (folder / "pieces").stat().st_size < saved.size:
        raise cannot_resume(f"{folder / 'pieces'} has been cut short")
    return saved.model_copy(update={"fingerprint": fresh.fingerprint})


def check_fingerprint(earlier: object, in_force: Sequence[str]) -> None:
    if earlier not in in_force:
        raise cannot_resume(
            f"the rules have changed: their fingerprint was {earlier}, and is now {in_force[0]} "
            "(give the run's own --rules; if ucwm was upgraded meanwhile, the former release can finish the run)"
        )


def cannot_resume(reason: str) -> InputError:
    return InputError(f"cannot resume: {reason}; leave out --resume to start again")
