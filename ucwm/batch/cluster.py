"""A run on Ray Data: tasks read the files, actors evaluate, and this process only appends bytes.

Ray runs again whatever a dead actor had in hand, and hands the pieces over in order, so the
output is the serial run's.
"""

import contextlib
import importlib.util
import logging
import os
import pickle
import site
import socket
import sys
import tempfile
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ucwm.batch.pipeline import Piece, Pipeline, Workers
from ucwm.batch.sources import Position, Source
from ucwm.errors import InputError, UcwmError, WorkerError
from ucwm.installing import install_line

LOCAL = "local"
_BLOCK_BYTES = 250_000  # Ray's own 128 MB would be minutes of one actor's work.
_READERS = 4
_CONNECT_SECONDS = 10


def map_on_ray(
    pipeline: Pipeline, sources: Sequence[Source], after: Position, address: str, actors: int | None
) -> Generator[Piece, None, None]:
    if any(source.size is None for source in sources):
        raise InputError("Ray reads files, not pipes; name a file or a folder")
    with connected(address) as ray:
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order = True
        context.target_max_block_size = _BLOCK_BYTES
        context.enable_progress_bars = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        cpus = max(1, int(ray.cluster_resources().get("CPU", 1)))
        files = [{"pickled": pickle.dumps((source, after))} for source in sources[after.file :]]
        pieces = (
            ray.data.from_items(files, override_num_blocks=len(files))
            # Readers reserve no processor, or actors that took them all would wait for ever.
            .flat_map(_read, num_cpus=0, compute=ray.data.TaskPoolStrategy(size=min(_READERS, len(files))))
            .map_batches(
                Actor,
                fn_constructor_args=(pickle.dumps(pipeline),),
                batch_size=None,
                batch_format="pyarrow",
                num_cpus=1,
                compute=ray.data.ActorPoolStrategy(size=min(actors or cpus, cpus)),
            )
        )
        try:
            for row in pieces.iter_rows():
                piece = pickle.loads(row["pickled"])
                if isinstance(piece, UcwmError):
                    raise piece
                yield piece
        except ray.exceptions.RayError as error:
            raise WorkerError(f"Ray gave up: {error}") from None


def _read(row: dict[str, bytes]) -> Iterator[dict[str, bytes]]:
    source, after = pickle.loads(row["pickled"])
    try:
        for chunk in source.chunks(after):
            yield {"pickled": pickle.dumps(chunk)}
    except UcwmError as error:  # Passed along, to be raised in its turn.
        yield {"pickled": pickle.dumps(error)}


class Actor:
    """Builds its engine once, from the rules that came with the pipeline."""

    def __init__(self, pipeline: bytes) -> None:
        self._work = Workers(pickle.loads(pipeline))

    def __call__(self, batch: Any) -> Iterator[dict[str, list[bytes]]]:
        for pickled in batch["pickled"].to_pylist():
            chunk = pickle.loads(pickled)
            yield {"pickled": [pickled if isinstance(chunk, UcwmError) else pickle.dumps(self._work(chunk))]}


@contextlib.contextmanager
def connected(address: str) -> Iterator[Any]:
    """The `ray` module, joined to the cluster at `address` or to a new local one."""
    if not importlib.util.find_spec("ray"):
        raise InputError(f"--ray needs Ray: {install_line('ray')}")
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))  # Ray prints; results own stdout.
        if address == LOCAL:
            stack.enter_context(_kept_to_this_machine())
        elif address != "auto":
            _check_reachable(address)
        import ray
        import ray.data

        try:
            ray.init(address, include_dashboard=False, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, RuntimeError, ValueError) as error:
            raise WorkerError(f"cannot use Ray at {address}: {error}") from None
        stack.callback(ray.shutdown)
        yield ray


@contextlib.contextmanager
def _kept_to_this_machine() -> Iterator[None]:
    """The environment in which a new Ray listens on loopback alone, and calls no other host."""
    with tempfile.TemporaryDirectory(prefix="ucwm-ray-") as home:
        # Even with usage reporting off, Ray asks the clouds' metadata services where it is running,
        # unless it finds a cluster file in its home folder.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        settings = {
            "RAY_worker_niceness": "0",  # By default, any other busy program starves the actors.
            "RAY_BACKEND_LOG_LEVEL": os.environ.get("RAY_BACKEND_LOG_LEVEL", "fatal"),
            "HOME": home,
            "PYTHONUSERBASE": site.getuserbase(),
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On every system, this is Ray's switch for loopback.
        }
        before = {name: os.environ[name] for name in settings if name in os.environ}
        os.environ.update(settings)
        try:
            yield
        finally:
            for name in settings:
                del os.environ[name]
            os.environ.update(before)


def _check_reachable(address: str) -> None:
    """Ray itself would try again for many minutes."""
    try:
        parts = urlsplit(f"//{address}")
        if "://" in address or not parts.hostname or not parts.port:
            raise ValueError
        socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
    except ValueError:
        raise InputError(
            f"`{address}` is neither a file nor a Ray address: give HOST:PORT or `auto`"
        ) from None
    except OSError as error:
        raise WorkerError(f"cannot reach Ray at {address}: {error}") from None
