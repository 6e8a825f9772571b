import asyncio

import pytest
from anthropic import Anthropic, AsyncAnthropic
from anthropic.lib.tools import ToolError
from anthropic.types.beta import BetaMemoryTool20250818CreateCommand

from wellkept import AsyncMemory, Memory
from wellkept import anthropic as ours

REQUEST = {"model": "mock", "max_tokens": 99, "messages": [{"role": "user", "content": "Go"}]}
A, B = "/memories/a.md", "/memories/b.md"


def run_blocking():
    with Memory(user="u-42") as memory, Anthropic() as client:
        tools = [ours.MemoryTool(memory), *ours.search_tools(memory)]
        system = ours.system_prompt(memory, "Be kind.")
        client.beta.messages.tool_runner(**REQUEST, system=system, tools=tools).until_done()


def run_awaiting():
    async def run():
        async with AsyncMemory(user="u-42") as memory, AsyncAnthropic() as client:
            tools = [ours.AsyncMemoryTool(memory), *ours.async_search_tools(memory)]
            system = await ours.async_system_prompt(memory, "Be kind.")
            runner = client.beta.messages.tool_runner(**REQUEST, system=system, tools=tools)
            await runner.until_done()

    asyncio.run(run())


@pytest.mark.parametrize("run", [run_blocking, run_awaiting])
def test_the_tool_runner_runs_all_six_commands_and_reports_failures(run, claude, memory):
    memory.remember("Lives in Leeds", kind="profile")
    missing = {"command": "str_replace", "path": B, "old_str": "cocoa", "new_str": "tea"}
    claude.plan = [
        ("memory", {"command": "create", "path": A, "file_text": "likes tea\n"}),
        ("memory", {"command": "str_replace", "path": A, "old_str": "tea", "new_str": "coffee"}),
        ("memory", {"command": "insert", "path": A, "insert_line": 0, "insert_text": "# Notes\n"}),
        ("memory", {"command": "rename", "old_path": A, "new_path": B}),
        ("memory", {"command": "view", "path": B}),
        ("recall", {"query": "coffee"}),
        ("memory", missing),
        ("memory", {"command": "shred", "path": B}),
        ("read", {"id": "zzzzzzzzzzzz"}),
        ("memory", {"command": "delete", "path": B}),
    ]
    run()

    first, results = claude.requests[0], claude.results
    assert first["system"].startswith("Be kind.\n\n") and "Lives in Leeds" in first["system"]
    assert [tool["name"] for tool in first["tools"]] == ["memory", "recall", "read"]
    assert first["tools"][1]["input_schema"]["required"] == ["query"]
    assert len(results) == 10
    failed = [result["tool_use_id"] for result in results if result.get("is_error")]
    assert failed == ["toolu_7", "toolu_8", "toolu_9"]
    assert "1\t# Notes\n     2\tlikes coffee" in results[4]["content"]
    assert "likes coffee" in results[5]["content"]
    assert results[6]["content"].startswith("No replacement was performed")
    [deleted] = memory.files(archived=True)
    assert memory.history(deleted.id)[0].writer == "agent"


def test_a_command_can_be_called_by_its_own_method(memory):
    tool = ours.MemoryTool(memory, cache_control={"type": "ephemeral"})
    command = BetaMemoryTool20250818CreateCommand(command="create", path=A, file_text="Hello")
    assert A in tool.create(command)
    assert tool.to_dict()["cache_control"] == {"type": "ephemeral"}

    memory.close()
    with pytest.raises(ToolError, match="closed"):
        tool.create(command)
