"""Plain typed functions for a model to call, in any framework that makes tools from functions.

They act as an agent and answer in the words of the MCP tools, with stored text quoted as data. A
refusal is returned as text, since the model can often put it right; a server that is out of reach
raises.
"""

from collections.abc import Callable, Coroutine
from typing import Any, Literal

from ._client import AsyncMemory, Memory

Kind = Literal["fact", "profile", "rule", "procedure", "episode"]
Source = Literal["user", "tool", "inferred", "external"]


class Tools:
    """`remember`, `recall` and `read`, bound to one user's memory. The model cannot name another."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory.as_agent()

    def all(self) -> list[Callable[..., str]]:
        """The three functions, ready for a framework's list of tools."""
        return [self.remember, self.recall, self.read]

    def remember(
        self,
        text: str,
        kind: Kind = "fact",
        source: Source = "inferred",
        key: str | None = None,
        why: str | None = None,
        replaces: str | None = None,
    ) -> str:
        """Save one lasting fact when the user tells you to, corrects you, or confirms an approach.

        Do not save transcripts, passing state or secrets.

        Args:
            text: The fact, clear without this conversation.
            kind: profile is about the user; rule is a standing instruction in their exact words.
            source: user only if the user said it; external for web pages and mail.
            key: Names a fact with one answer, such as editor; a new value replaces the old.
            why: The reason.
            replaces: The id of the memory that this corrects.
        """
        return self._memory._mcp("remember", locals()).content

    def recall(self, query: str, limit: int = 5) -> str:
        """Search long-term memory before answering about past work, people or preferences.

        Args:
            query: A question or a topic; it may name a time.
            limit: The most memories to return.
        """
        return self._memory._mcp("recall", locals()).content

    def read(self, id: str, offset: int = 0) -> str:
        """Read a whole memory.

        Args:
            id: An id from the briefing or from recall.
            offset: Where to go on, if an earlier read was cut short.
        """
        return self._memory._mcp("read", locals()).content


class AsyncTools:
    """`Tools` as coroutine functions."""

    def __init__(self, memory: AsyncMemory) -> None:
        self._memory = memory.as_agent()

    def all(self) -> list[Callable[..., Coroutine[Any, Any, str]]]:
        """The three functions, ready for a framework's list of tools."""
        return [self.remember, self.recall, self.read]

    async def remember(
        self,
        text: str,
        kind: Kind = "fact",
        source: Source = "inferred",
        key: str | None = None,
        why: str | None = None,
        replaces: str | None = None,
    ) -> str:
        return (await self._memory._mcp("remember", locals())).content

    async def recall(self, query: str, limit: int = 5) -> str:
        return (await self._memory._mcp("recall", locals())).content

    async def read(self, id: str, offset: int = 0) -> str:
        return (await self._memory._mcp("read", locals())).content

    # Frameworks read `__doc__` for what to tell the model.
    remember.__doc__ = Tools.remember.__doc__
    recall.__doc__ = Tools.recall.__doc__
    read.__doc__ = Tools.read.__doc__
