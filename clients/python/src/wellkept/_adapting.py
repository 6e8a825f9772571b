"""What the adapters for other libraries' interfaces share."""

from collections.abc import Iterator
from typing import Any

from ._client import Memory
from .errors import ForbiddenError
from .types import Entry

MOST_AT_ONCE = 1000
"""The largest page of a list, and the most hits of a recall."""


def entries(memory: Memory, wanted: int, offset: int = 0, **filters: Any) -> Iterator[Entry]:
    """What is listed, the oldest first, in pages that suit a caller who will take `wanted`."""
    filters |= {"limit": min(max(wanted, 1), MOST_AT_ONCE), "oldest_first": True}
    page = memory.list(offset=offset, **filters)
    yield from page.memories
    while page.next:
        page = memory.list(after=page.next, **filters)
        yield from page.memories


def require(took_effect: bool) -> None:
    """These interfaces cannot say "later", so a change that waits for review is an error."""
    if not took_effect:
        raise ForbiddenError(
            "the change waits in `wellkept review` and is not in use yet; a program that must "
            "write without review needs a token with the person role"
        )
