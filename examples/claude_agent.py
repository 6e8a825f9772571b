"""A Claude agent that remembers from one run to the next. It needs ANTHROPIC_API_KEY.

python examples/claude_agent.py "Remember that our staging server is called birch"
python examples/claude_agent.py "What is our staging server called?"
"""

import sys

from anthropic import Anthropic

from wellkept import Memory
from wellkept.anthropic import MemoryTool, search_tools, system_prompt


def answer(memory: Memory, question: str) -> str:
    runner = Anthropic().beta.messages.tool_runner(
        model="claude-sonnet-5-6",
        max_tokens=1024,
        system=system_prompt(memory, "You are a careful assistant.", prompt=question),
        tools=[MemoryTool(memory), *search_tools(memory)],
        messages=[{"role": "user", "content": question}],
    )
    return "".join(block.text for block in runner.until_done().content if block.type == "text")


if __name__ == "__main__":
    with Memory(user="example") as memory:
        print(answer(memory, " ".join(sys.argv[1:])))
