"""A project's `.ucwm/` folder: finding it, making it and opening it."""

import contextlib
import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ucwm.claims import records
from ucwm.claims.config import TEMPLATE, read_config
from ucwm.claims.envelope import LedgerError, step
from ucwm.claims.records import Records
from ucwm.datalog import storage
from ucwm.records import atomic_output
from ucwm.rules.folders import DATALOG, ENGLISH

FOLDER = ".ucwm"
PACK = "claims"


class Project:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config = folder / "config.toml"
        self.database = folder / "ledger.db"

    @classmethod
    def at(cls, path: str | os.PathLike[str] | None, search: bool = True) -> "Project":
        """The project that `path` holds or is. Without one: `UCWM_DIR`, or else the nearest from here upward."""
        if path is not None:
            given = cls(Path(path).absolute())
            is_itself = given.folder.name == FOLDER or given.database.exists()
            return given if is_itself else cls(given.folder / FOLDER)
        if named := os.environ.get("UCWM_DIR"):
            inner = Path(named, FOLDER).absolute()
            return cls(inner if inner.is_dir() else inner.parent)
        here = Path.cwd()
        above = (folder for folder in (here, *here.parents) if search and (folder / FOLDER).is_dir())
        return cls(next(above, here) / FOLDER)

    def create(self, mode: str) -> str:
        """Make whatever is missing, and give the mode. No file is replaced, and no strict ledger softened."""
        with self._reporting():
            self.folder.mkdir(parents=True, exist_ok=True)
            with storage.locked(self.database):
                if self.config.exists() and self.database.exists():
                    raise LedgerError(
                        "already-initialised",
                        f"{self.folder} already holds a ledger",
                        step("list --all", "See what is in it."),
                    )
                for top in (DATALOG, ENGLISH):
                    (self.folder / top / PACK).mkdir(parents=True, exist_ok=True)
                if not self.config.exists():
                    replace_text(self.config, TEMPLATE.format(mode=self._mode_to_keep() or mode))
                config = read_config(self.config, None)
                if not self.database.exists():
                    records.create(self.database, config.choices())
        return config.project.mode

    def _mode_to_keep(self) -> str | None:
        if not self.database.exists():
            return None
        with storage.opened(self.database) as store:
            return "strict" if (Records(store).choices or {}).get("project") == {"mode": "strict"} else None

    @contextlib.contextmanager
    def open(self) -> Iterator[Records]:
        """The records, which no other command can use until the block ends."""
        with self._reporting():
            if missing := [path.name for path in (self.config, self.database) if not path.exists()]:
                problem = f"{self.folder} has no {' or '.join(missing)}"
                raise LedgerError(
                    "config-missing",
                    problem if self.folder.is_dir() else f"there is no project: {self.folder} does not exist",
                    step("init", "Start a ledger here."),
                )
            if all(map(_is_writable, (self.folder, self.database, self.database.with_suffix(".lock")))):
                with storage.locked(self.database), storage.opened(self.database) as store:
                    yield Records(store)
            else:
                with self._copy() as copy, storage.opened(copy) as store:
                    yield Records(store, self._read_only())

    @contextlib.contextmanager
    def _copy(self) -> Iterator[Path]:
        """Cozo opens a file only to write, and the lock cannot be taken, so a reader works on a copy."""
        with tempfile.TemporaryDirectory() as folder:
            changed = self.database.stat().st_mtime_ns
            for name in (self.database.name, f"{self.database.name}-journal"):
                with contextlib.suppress(FileNotFoundError):
                    shutil.copyfile(self.folder / name, Path(folder, name))
            if self.database.stat().st_mtime_ns != changed:
                raise storage.BusyError("it changed while it was being read")
            yield Path(folder, self.database.name)

    def _read_only(self) -> LedgerError:
        allow = {
            "command": f"chmod -R u+w {shlex.quote(str(self.folder))}",
            "description": "Make the folder and its files writable, or work on a copy.",
        }
        return LedgerError("db-locked", f"{self.folder} is read-only, so nothing was stored", allow)

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except storage.BusyError as error:
            retry = step("list", "Try again once the other program has finished.")
            raise LedgerError("db-locked", f"{self.database} is in use: {error}", retry) from None
        except (storage.StorageError, OSError) as error:
            check = {
                "command": f"sqlite3 {shlex.quote(str(self.database))} 'pragma integrity_check'",
                "description": "Check the disk's space and permissions. If the file is damaged, restore a copy.",
            }
            raise LedgerError(
                "internal", f"cannot use the database {self.database}: {error}", check
            ) from None


def _is_writable(path: Path) -> bool:
    return not path.exists() or os.access(path, os.W_OK, effective_ids=os.access in os.supports_effective_ids)


def replace_text(path: Path, text: str) -> None:
    """A reader sees the old text or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_output(path) as file:
        file.write(text.encode())
