"""Where requests go: a server somewhere else, or a private child process."""

import json
import os
import shutil
import subprocess
import threading
import weakref
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import metadata

from .errors import InvalidError, UnavailableError, error_for

# The address is given so that WELLKEPT_LISTEN, meant for a real server, cannot expose the child.
ARGUMENTS = ["serve", "--embedded", "--json", "--listen", "127.0.0.1:0"]
NOT_INHERITED = {"WELLKEPT_URL", "WELLKEPT_TOKEN", "WELLKEPT_EMBEDDED_TOKEN"}

# How long a child may take to finish its requests before it is killed.
SECONDS_TO_STOP = 10


@dataclass(frozen=True)
class Address:
    url: str
    token: str = field(repr=False)


class Remote:
    def __init__(self, url: str, token: str | None) -> None:
        if not url.lower().startswith(("http://", "https://")):
            raise InvalidError("the server's URL must begin with http:// or https://")
        token = (token or "").strip()
        if not token or not token.isascii() or not token.isprintable():
            raise InvalidError("a server needs a token: pass `token` or set WELLKEPT_TOKEN")
        self._address = Address(url.rstrip("/"), token)

    def address(self) -> Address:
        return self._address

    def running(self) -> Address | None:
        return self._address

    def stop(self) -> None:
        """Nothing was started."""


class Embedded:
    """Starts the child on first use, and again whenever it is found dead.

    The child stops when its standard input closes, which the system sees to however we end.
    """

    def __init__(self, binary: str | None, variables: Mapping[str, str]) -> None:
        self._binary = binary
        # Both are noted now, so that a restart finds the same store.
        inherited = {name: value for name, value in os.environ.items() if name not in NOT_INHERITED}
        self._variables = {**inherited, **variables}
        self._directory = os.getcwd()
        self._lock = threading.Lock()
        self._child: _Child | None = None
        self._stopped = False
        _EMBEDDED.add(self)

    def running(self) -> Address | None:
        """The address, if it can be had without waiting."""
        child = self._child
        return child.address if child and child.process.poll() is None else None

    def address(self) -> Address:
        with self._lock:
            if self._stopped:
                raise InvalidError("this client is closed; make a new one")
            if address := self.running():
                return address
            self._child = _Child(self._binary or find_binary(), self._variables, self._directory)
            return self._child.address

    def stop(self) -> None:
        with self._lock:
            child, self._child, self._stopped = self._child, None, True
        if child:
            child.stop()

    def disown(self) -> None:
        """Lets go of the child in a forked process, which would otherwise keep it alive."""
        child, self._child, self._lock = self._child, None, threading.Lock()
        if child:
            child.stop()


class _Child:
    def __init__(self, binary: str, variables: Mapping[str, str], directory: str) -> None:
        try:
            self.process = subprocess.Popen(
                [binary, *ARGUMENTS],
                env=variables,
                cwd=directory,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                # Ctrl-C is for the application, which may still have something to save.
                start_new_session=True,
            )
        except OSError as cause:
            raise UnavailableError(f"cannot run {binary}: {cause}") from cause
        self.stop = weakref.finalize(self, _stop, self.process)
        try:
            self.address = self._read_address(binary)
        except BaseException:
            self.stop()
            raise

    def _read_address(self, binary: str) -> Address:
        assert self.process.stdout
        with suppress(ValueError, LookupError, TypeError):
            match json.loads(self.process.stdout.readline()):
                case {"url": url, "token": token}:
                    return Address(url, token)
                case {"error": error}:
                    raise error_for(error["code"], error["message"])
        raise UnavailableError(f"{binary} did not start; its standard error may say why")


def _stop(process: "subprocess.Popen[bytes]") -> None:
    # In a forked process, which is not the parent, this closes the pipes and returns at once.
    with process:
        assert process.stdin
        process.stdin.close()
        try:
            process.wait(SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            process.kill()


def find_binary() -> str:
    """The binary that came with this package, whose environment may not be on PATH."""
    with suppress(metadata.PackageNotFoundError):
        for file in metadata.files("wellkept") or []:
            if file.name in ("wellkept", "wellkept.exe"):
                return str(file.locate())
    if found := shutil.which("wellkept"):
        return found
    raise UnavailableError("cannot find `wellkept`; put it on PATH or set WELLKEPT_BINARY")


_EMBEDDED: "weakref.WeakSet[Embedded]" = weakref.WeakSet()


def _disown_all() -> None:
    for embedded in _EMBEDDED:
        embedded.disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)
