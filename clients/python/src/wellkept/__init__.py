"""Long-term memory for AI agents that stays true.

with Memory(user="u-42") as memory:
    memory.remember("Prefers short answers", source="user")
    print(memory.recall("how long should replies be?")[0].text)
"""

from ._client import AsyncMemory, Memory
from ._operations import Hits
from .errors import (
    ConflictError,
    ForbiddenError,
    InternalError,
    InvalidError,
    NotFoundError,
    RateLimitedError,
    SensitiveError,
    TooLargeError,
    UnauthenticatedError,
    UnavailableError,
    WellkeptError,
)
from .tools import AsyncTools, Tools
from .types import Entry, Hit, Origin

__all__ = [
    "AsyncMemory",
    "AsyncTools",
    "ConflictError",
    "Entry",
    "ForbiddenError",
    "Hit",
    "Hits",
    "InternalError",
    "InvalidError",
    "Memory",
    "NotFoundError",
    "Origin",
    "RateLimitedError",
    "SensitiveError",
    "TooLargeError",
    "Tools",
    "UnauthenticatedError",
    "UnavailableError",
    "WellkeptError",
]
