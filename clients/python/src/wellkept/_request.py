"""A call as data, and every decision about sending it. Nothing here waits or touches a socket."""

import random
import uuid
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar
from urllib.parse import quote

import httpx2
from pydantic_core import to_json, to_jsonable_python

from ._server import Address
from .errors import (
    InternalError,
    InvalidError,
    RateLimitedError,
    UnavailableError,
    WellkeptError,
    error_for,
)

T = TypeVar("T")

# Pauses double from here; the usual five retries span about three seconds.
FIRST_PAUSE_SECONDS = 0.1
LONGEST_PAUSE_SECONDS = 5.0


@dataclass
class Request(Generic[T]):
    route: str
    """The method and the path, as the OpenAPI document has them."""
    read: Callable[[Any], T]
    """Makes the result from the reply's JSON."""
    input: Mapping[str, Any] = field(default_factory=dict)
    upload: Iterable[bytes] | None = None
    download: Path | None = None
    bulk: bool = False
    """It works through a whole space, and so has no time limit."""
    repeatable: bool = True
    """The server does it once, however often it arrives with the same idempotency key."""


class Exchange(Generic[T]):
    """One request over all its attempts, which share an idempotency key."""

    def __init__(
        self, request: Request[T], headers: Mapping[str, str], timeout: float | None, retries: int
    ) -> None:
        self._request = request
        self._retries = retries
        self._failures = 0
        self._method, self._path = request.route.split()
        fields = dict(request.input)
        try:
            if "{id}" in self._path:
                self._path = self._path.format(id=quote(fields.pop("id"), safe=""))
            self._headers = {name: _header_value(value) for name, value in headers.items()}
            if self._method in ("GET", "DELETE") or request.upload is not None:
                if "where" in fields:
                    fields["where"] = to_json(fields["where"]).decode()
                self._options = {"params": to_jsonable_python(fields)}
            else:
                # As with arguments, a model's field that is None takes the server's default.
                self._options = {"content": to_json(fields, exclude_none=True)}
                self._headers["Content-Type"] = "application/json"
        except ValueError as cause:
            raise InvalidError(f"the request cannot be written as JSON: {cause}") from None
        self._headers["Accept"] = "application/json, text/event-stream"
        self._headers["Idempotency-Key"] = uuid.uuid4().hex
        self._options["timeout"] = None if request.bulk else timeout

    def attempt(self, address: Address, upload: object) -> dict[str, Any]:
        """The arguments of the HTTP call."""
        return {
            "method": self._method,
            "url": address.url + self._path,
            "headers": {**self._headers, "Authorization": f"Bearer {address.token}"},
            "content": upload,
            **self._options,
        }

    def result(self, response: httpx2.Response) -> T:
        if not response.is_success:
            raise _refusal(response)
        try:
            return self._request.read(response.json())
        except (ValueError, LookupError) as cause:
            raise InternalError("the reply is not Wellkept's; check the URL") from cause

    def pause_after(self, failure: httpx2.RequestError | WellkeptError) -> float:
        """Seconds to wait before the next attempt. Raises if there is to be none."""
        self._failures += 1
        if self._failures <= self._retries and self._may_retry(failure):
            pause = FIRST_PAUSE_SECONDS * 2.0 ** (self._failures - 1)
            return min(pause, LONGEST_PAUSE_SECONDS) * random.uniform(0.75, 1.25)
        if isinstance(failure, WellkeptError):
            raise failure
        reason = str(failure) or type(failure).__name__
        raise UnavailableError(f"no answer from the server: {reason}") from failure

    def _may_retry(self, failure: Exception) -> bool:
        if isinstance(failure, httpx2.ConnectError):
            return True
        # An upload can be read only once, and a caller's time limit is not to be multiplied.
        if self._request.upload is not None or isinstance(failure, httpx2.TimeoutException):
            return False
        if isinstance(failure, RateLimitedError):
            return True
        return self._request.repeatable and isinstance(
            failure, httpx2.TransportError | UnavailableError
        )


def _header_value(text: object) -> str:
    """Percent-encodes what a header would lose or refuse, in the form that the server reads."""
    if not isinstance(text, str):
        raise InvalidError(f"a user's or a project's name is a string; pass str({text!r})")
    encoded = quote(text, safe="@/:")
    return text if text and encoded == text else f"UTF-8''{encoded}"


def _refusal(response: httpx2.Response) -> WellkeptError:
    try:
        error = response.json()["error"]
        return error_for(str(error["code"]), error["message"])
    except (ValueError, LookupError, TypeError):
        # It comes from a proxy, or from something else at that address.
        status = response.status_code
        kind = UnavailableError if status in (429, 502, 503, 504) else InternalError
        return kind(f"the server answered {status} {response.reason_phrase}; check the URL")
