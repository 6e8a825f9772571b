"""Drives `wellkept mcp` with the official Python SDK: saves, recalls, and answers a question."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters, types
from mcp.client.stdio import stdio_client

SERVER = StdioServerParameters(command=sys.argv[1], args=["mcp"], env=dict(os.environ))


async def main():
    async with Client(stdio_client(SERVER), mode="legacy") as client:
        names = [tool.name for tool in (await client.list_tools()).tools]
        assert names[:5] == ["recall", "remember", "read", "forget", "briefing"], names
        fact = {"text": "Deploys go to staging before production", "source": "user"}
        saved = await client.call_tool("remember", fact)
        assert saved.content[0].text.startswith("added"), saved
        refused = await client.call_tool("remember", {"text": " "})
        assert refused.is_error, refused

    async with Client(stdio_client(SERVER)) as client:
        found = await client.call_tool("recall", {"query": "how do we ship a release?"})
        assert "staging before production" in found.content[0].text, found

    for mode in [{"mode": "legacy"}, {}]:
        await answer_in_the_chat(mode)


async def answer_in_the_chat(mode):
    """What needs a person is put to them through the host, in either revision's way."""
    choices = ["Make it a rule", "Discard it", None]

    async def ask(_context, request):
        assert request.requested_schema["properties"]["choice"]["enum"] == [
            "Make it a rule",
            "Discard it",
        ]
        choice = choices.pop(0)
        if choice is None:
            return types.ElicitResult(action="decline")
        return types.ElicitResult(action="accept", content={"choice": choice})

    async with Client(stdio_client(SERVER), elicitation_callback=ask, **mode) as client:
        for thing, outcome in [("tags", "is active"), ("commits", "is archived"), ("mail", "held")]:
            rule = {"text": f"Sign {thing} with key {len(mode)}", "kind": "rule"}
            reply = await client.call_tool("remember", rule)
            assert outcome in reply.content[0].text, reply
    assert not choices


asyncio.run(main())
