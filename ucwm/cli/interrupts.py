"""Ctrl-C and SIGTERM end a command within seconds, even inside Cozo."""

import contextlib
import os
import signal
import socket
import threading
from collections.abc import Iterator
from types import FrameType

_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_GRACE_SECONDS = 2.0


@contextlib.contextmanager
def ending_on_signals() -> Iterator[None]:
    """Python handles a signal only once a query returns, so a thread ends the process if that does not happen soon."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handled = threading.Event()

    def interrupt(number: int, frame: FrameType | None) -> None:
        handled.set()
        raise KeyboardInterrupt

    def watch() -> None:
        with heard:
            while number := heard.recv(1):
                if number[0] in _SIGNALS and not handled.wait(_GRACE_SECONDS):
                    os.write(2, b"Interrupted.\n")
                    os._exit(128 + signal.SIGINT)

    heard, told = socket.socketpair()
    told.setblocking(False)
    threading.Thread(target=watch, daemon=True).start()
    wakeup = signal.set_wakeup_fd(told.fileno())
    handlers = {number: signal.signal(number, interrupt) for number in _SIGNALS}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(wakeup)
        told.close()
