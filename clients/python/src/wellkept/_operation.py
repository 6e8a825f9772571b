"""Makes one declaration serve both clients."""

from __future__ import annotations

import functools
from collections.abc import Callable, Coroutine, Mapping
from types import MethodType
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from ._request import Request

if TYPE_CHECKING:
    from ._client import AsyncMemory, Memory

P = ParamSpec("P")
T = TypeVar("T")


class operation(Generic[P, T]):
    """Turns a method that describes a request into one that sends it.

    On `Memory` it returns the result, and on `AsyncMemory` it is a coroutine function.
    """

    def __init__(self, describe: Callable[Concatenate[Any, P], Request[T]]) -> None:
        @functools.wraps(describe)
        def blocking(client: Memory, /, *args: P.args, **kwargs: P.kwargs) -> T:
            return client._send(describe(client, *args, **kwargs))

        @functools.wraps(describe)
        async def awaiting(client: AsyncMemory, /, *args: P.args, **kwargs: P.kwargs) -> T:
            return await client._send(describe(client, *args, **kwargs))

        self._blocking, self._awaiting = blocking, awaiting

    @overload
    def __get__(self, client: Memory, owner: object) -> Callable[P, T]: ...
    @overload
    def __get__(
        self, client: AsyncMemory, owner: object
    ) -> Callable[P, Coroutine[Any, Any, T]]: ...
    @overload
    def __get__(self, client: None, owner: object) -> Callable[..., Any]: ...
    def __get__(self, client: object, owner: object) -> Callable[..., Any]:
        function = self._awaiting if getattr(owner, "_awaits", False) else self._blocking
        return function if client is None else MethodType(function, client)


def given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The request's fields, from a method's `locals()`. The server has the defaults."""
    return {
        name.removesuffix("_"): value
        for name, value in arguments.items()
        if name != "self" and value is not None
    }
