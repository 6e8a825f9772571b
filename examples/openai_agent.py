"""An agent of the OpenAI Agents SDK with long-term memory. It needs OPENAI_API_KEY.

pip install openai-agents
python examples/openai_agent.py "Remember that I take my tea black"
"""

import asyncio
import sys

from agents import Agent, Runner, function_tool

from wellkept import AsyncMemory, AsyncTools


async def main(question: str) -> None:
    async with AsyncMemory(user="example") as memory:
        agent = Agent(
            name="Assistant",
            instructions=(await memory.briefing(question)).text,
            tools=[function_tool(function) for function in AsyncTools(memory).all()],
        )
        print((await Runner.run(agent, question)).final_output)


if __name__ == "__main__":
    asyncio.run(main(" ".join(sys.argv[1:])))
