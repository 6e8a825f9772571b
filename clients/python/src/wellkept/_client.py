"""The two clients. They differ only in how they wait."""

import asyncio
import copy
import os
import tempfile
import time
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Generic, TypeVar

import httpx2

from ._operation import given, operation
from ._operations import Operations
from ._request import Exchange, Request
from ._server import Embedded, Remote
from ._tasks import TaskOperations
from .errors import InvalidError, WellkeptError
from .types import ToolReply

if TYPE_CHECKING:
    from typing_extensions import Self

T = TypeVar("T")
Http = TypeVar("Http", httpx2.Client, httpx2.AsyncClient)


class Client(Operations, TaskOperations, Generic[Http]):
    _new_http: type[Http]

    def __init__(
        self,
        *,
        user: str | None = None,
        project: str | None = None,
        url: str | None = None,
        token: str | None = None,
        home: str | os.PathLike[str] | None = None,
        database: str | None = None,
        tenant: str | None = None,
        model: str | None = None,
        binary: str | os.PathLike[str] | None = None,
        timeout: float | None = 120,
        retries: int = 5,
    ) -> None:
        """Uses the server at `url`, or else a private child process, started by the first call.

        Args:
            user: Whose memory. On a server, it is for a token made with `--any-user`.
            project: The current project. Without one, only global memories are seen.
            url: A Wellkept server.
            token: The server's token, which decides the tenant and the role.
            home: Embedded only: the folder of the store.
            database: Embedded only: a PostgreSQL URL, in place of SQLite.
            tenant: Embedded only: the tenant.
            model: Embedded only: a model's name, a folder, or "none".
            binary: Embedded only: another `wellkept` than this package's.
            timeout: Seconds to wait for a reply.
            retries: How often to try again when the server is busy or out of reach.

        All but the last two default to a variable: `user` to WELLKEPT_USER, and so on.
        """
        store: dict[str, Any] = given({"HOME": home, "DATABASE": database, "TENANT": tenant})
        if "" in (user, *store.values()):
            # The child would take it for the default, which is somebody else's memory.
            raise InvalidError(
                "`user`, `tenant`, `home` and `database` may be omitted, but not empty"
            )
        if url is None and home is None and database is None:
            url = _variable("URL")
        if user is None:
            user = _variable("USER") or (None if url is not None else "default")
        self._server: Remote | Embedded
        if url is not None and store:
            raise InvalidError("a server's token decides the home, database and tenant; omit them")
        elif url is not None:
            self._server = Remote(url, _variable("TOKEN") if token is None else token)
        elif token is not None:
            raise InvalidError("a token is for a server; pass `url` or set WELLKEPT_URL")
        else:
            settings = {**store, **given({"MODEL": model})}
            variables = {f"WELLKEPT_{name}": os.fspath(value) for name, value in settings.items()}
            self._server = Embedded(os.fspath(binary) if binary else _variable("BINARY"), variables)
        project = _variable("PROJECT") if project is None else project
        self._headers: dict[str, str] = given({"Wellkept-User": user, "Wellkept-Project": project})
        self._timeout, self._retries = timeout, retries
        # A proxy has no business with a private child, or with its token.
        self._http: Http = self._new_http(trust_env=url is not None)
        self._is_view = False

    def for_user(self, user: str) -> "Self":
        """Another user's memory, over the same connections and child process."""
        if not user:
            raise InvalidError("the user's name is empty")
        return self._view({"Wellkept-User": user, "Wellkept-Shared": None})

    def in_project(self, project: str | None, *, parent: str | None = None) -> "Self":
        """The same memory in another project, or outside any. It also sees a `parent`'s memories."""
        return self._view({"Wellkept-Project": project, "Wellkept-Parent-Project": parent})

    def in_checkout(self, checkout: str) -> "Self":
        """The same memory, also reading the team's that `load_team` has sent for `checkout`."""
        return self._view({"Wellkept-Checkout": checkout})

    def in_zone(self, zone: str) -> "Self":
        """The same memory, reading "tomorrow" in a zone such as "Europe/Oslo" or "+01:00"."""
        return self._view({"Wellkept-Zone": zone})

    def as_agent(self) -> "Self":
        """The same memory with no more than an agent's rights, for whatever a model decides."""
        return self._view({"Wellkept-Role": "agent"})

    def shared(self) -> "Self":
        """The tenant's shared space, which only its admins write."""
        return self._view({"Wellkept-Shared": "true"})

    @operation
    def _mcp(self, tool: str, arguments: Mapping[str, Any]) -> Request[ToolReply]:
        """Calls an MCP tool, for the words in which the engine speaks to models."""
        call = {"name": tool, "arguments": given(arguments)}
        message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
        # MCP has no idempotency keys.
        return Request("POST /mcp", _mcp_reply, message, repeatable=tool != "remember")

    def _view(self, headers: Mapping[str, str | None]) -> "Self":
        view = copy.copy(self)
        view._headers, view._is_view = given({**self._headers, **headers}), True
        return view

    def _exchange(self, request: Request[T]) -> Exchange[T]:
        if self._http.is_closed:
            raise InvalidError("this client is closed; make a new one")
        return Exchange(request, self._headers, self._timeout, self._retries)


class Memory(Client[httpx2.Client]):
    """One user's memory. It may be shared between threads."""

    _new_http = httpx2.Client

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the connections and the child. On a view, such as `for_user`, it does nothing."""
        if not self._is_view:
            self._http.close()
            self._server.stop()

    def _send(self, request: Request[T]) -> T:
        exchange = self._exchange(request)
        while True:
            attempt = exchange.attempt(self._server.address(), request.upload)
            try:
                with self._http.stream(**attempt) as response:
                    if request.download and response.is_success:
                        with _replacing(request.download) as file:
                            file.writelines(response.iter_bytes())
                        return request.read(request.download)
                    response.read()
                return exchange.result(response)
            except (httpx2.RequestError, WellkeptError) as failure:
                time.sleep(exchange.pause_after(failure))


class AsyncMemory(Client[httpx2.AsyncClient]):
    """`Memory` for asyncio: the same methods, to be awaited."""

    _new_http = httpx2.AsyncClient
    _awaits = True

    async def __aenter__(self) -> "Self":
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Ends the connections and the child. On a view, such as `for_user`, it does nothing."""
        if not self._is_view:
            await self._http.aclose()
            await asyncio.to_thread(self._server.stop)

    def _blocking(self) -> Memory:
        """A view of the same memory for code that cannot await."""
        view = Memory.__new__(Memory)
        vars(view).update(vars(self))
        view._http, view._is_view = httpx2.Client(trust_env=self._http.trust_env), True
        return view

    async def _send(self, request: Request[T]) -> T:
        exchange = self._exchange(request)
        while True:
            address = self._server.running() or await asyncio.to_thread(self._server.address)
            upload = None if request.upload is None else _asynchronous(request.upload)
            try:
                async with self._http.stream(**exchange.attempt(address, upload)) as response:
                    if request.download and response.is_success:
                        with _replacing(request.download) as file:
                            async for chunk in response.aiter_bytes():
                                file.write(chunk)
                        return request.read(request.download)
                    await response.aread()
                return exchange.result(response)
            except (httpx2.RequestError, WellkeptError) as failure:
                await asyncio.sleep(exchange.pause_after(failure))


def _variable(name: str) -> str | None:
    """As on the command line, a variable that is set to nothing is not set."""
    return os.environ.get(f"WELLKEPT_{name}") or None


def _mcp_reply(reply: Any) -> ToolReply:
    result = reply["result"]
    return ToolReply(content=result["content"][0]["text"], is_error=result["isError"])


async def _asynchronous(chunks: Iterable[bytes]) -> AsyncIterator[bytes]:
    for chunk in chunks:
        yield chunk


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """A private file that takes the place of `path` only if it is written to the end."""
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with open(descriptor, "wb") as file:
            yield file
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
