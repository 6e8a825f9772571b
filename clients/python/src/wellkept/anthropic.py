"""Wellkept behind Claude's memory tool. It needs the extra `anthropic`.

client.beta.messages.tool_runner(
    system=system_prompt(memory, "You are a careful assistant."),
    tools=[MemoryTool(memory), *search_tools(memory)],
    ...
)
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

try:
    from anthropic import BaseModel, beta_async_tool, beta_tool
    from anthropic.lib.tools import BetaAsyncFunctionTool, BetaFunctionTool, ToolError
    from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
    from anthropic.types.beta import BetaCacheControlEphemeralParam
except ImportError as cause:
    raise ImportError("wellkept.anthropic needs Anthropic's SDK: pip install anthropic") from cause

from ._client import AsyncMemory, Memory
from .errors import WellkeptError
from .tools import AsyncTools, Tools
from .types import ToolReply

__all__ = [
    "AsyncMemoryTool",
    "MemoryTool",
    "async_search_tools",
    "async_system_prompt",
    "search_tools",
    "system_prompt",
]


class MemoryTool(BetaAbstractMemoryTool):
    """The memory tool's files, kept in `memory`. It writes as an agent."""

    def __init__(
        self, memory: Memory, *, cache_control: BetaCacheControlEphemeralParam | None = None
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._memory = memory

    def call(self, input: object) -> str:
        """Passes the model's input on as it is, so that the engine words every error."""
        with _as_tool_error():
            return _content(self._memory.tool(_fields(input)))

    def execute(self, command: BaseModel) -> str:
        return self.call(command)

    view = create = str_replace = insert = delete = rename = execute


class AsyncMemoryTool(BetaAsyncAbstractMemoryTool):
    """`MemoryTool` for `AsyncAnthropic`."""

    def __init__(
        self, memory: AsyncMemory, *, cache_control: BetaCacheControlEphemeralParam | None = None
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._memory = memory

    async def call(self, input: object) -> str:
        """Passes the model's input on as it is, so that the engine words every error."""
        with _as_tool_error():
            return _content(await self._memory.tool(_fields(input)))

    async def execute(self, command: BaseModel) -> str:
        return await self.call(command)

    view = create = str_replace = insert = delete = rename = execute


def search_tools(memory: Memory) -> list[BetaFunctionTool[Any]]:
    """`recall`, which searches files and memories, and `read`, which opens what it finds."""
    agent = memory.as_agent()

    def tool(declared: BetaFunctionTool[Any]) -> BetaFunctionTool[Any]:
        def run(**arguments: object) -> str:
            with _as_tool_error():
                return _content(agent._mcp(declared.name, arguments))

        return beta_tool(run, **_declaration(declared))

    tools = Tools(memory)
    return [tool(beta_tool(tools.recall)), tool(beta_tool(tools.read))]


def async_search_tools(memory: AsyncMemory) -> list[BetaAsyncFunctionTool[Any]]:
    """`search_tools` for `AsyncAnthropic`."""
    agent = memory.as_agent()

    def tool(declared: BetaAsyncFunctionTool[Any]) -> BetaAsyncFunctionTool[Any]:
        async def run(**arguments: object) -> str:
            with _as_tool_error():
                return _content(await agent._mcp(declared.name, arguments))

        return beta_async_tool(run, **_declaration(declared))

    tools = AsyncTools(memory)
    return [tool(beta_async_tool(tools.recall)), tool(beta_async_tool(tools.read))]


def system_prompt(
    memory: Memory, instructions: str = "", *, prompt: str | None = None, budget: int | None = None
) -> str:
    """Your instructions, then the briefing.

    Given the user's `prompt`, it adds the memories that apply. Without one it changes only when
    memory does, so that prompt caches hold.
    """
    return _joined(instructions, memory.as_agent().briefing(prompt, budget=budget).text)


async def async_system_prompt(
    memory: AsyncMemory,
    instructions: str = "",
    *,
    prompt: str | None = None,
    budget: int | None = None,
) -> str:
    """`system_prompt` for `AsyncMemory`."""
    return _joined(instructions, (await memory.as_agent().briefing(prompt, budget=budget)).text)


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _declaration(tool: BetaFunctionTool[Any] | BetaAsyncFunctionTool[Any]) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, "input_schema": tool.input_schema}


def _fields(input: object) -> Mapping[str, Any]:
    if isinstance(input, BaseModel):
        return input.to_dict()
    if isinstance(input, Mapping):
        return input
    raise ToolError("Error: the input must be an object with a `command`")


def _content(reply: ToolReply) -> str:
    # Only an exception makes the runner set `is_error`.
    if reply.is_error:
        raise ToolError(reply.content)
    return reply.content


@contextmanager
def _as_tool_error() -> Iterator[None]:
    try:
        yield
    except WellkeptError as error:
        raise ToolError(f"Error: {error}") from error
