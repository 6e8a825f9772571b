"""Drives `wellkept mcp` with the official Python SDK: saves in one process, recalls in another."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters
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


asyncio.run(main())
