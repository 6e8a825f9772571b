"""A LangGraph agent with long-term memory. It needs ANTHROPIC_API_KEY.

pip install langgraph langchain-anthropic
python examples/langgraph_agent.py "Remember that I take my tea black"
"""

import sys

from langchain_anthropic import ChatAnthropic
from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from wellkept import Memory, Tools


def answer(memory: Memory, question: str) -> str:
    tools = Tools(memory).all()
    model = ChatAnthropic(model_name="claude-sonnet-5-6", timeout=60, stop=None).bind_tools(tools)
    briefing = SystemMessage(memory.briefing(question).text)

    def think(state: MessagesState) -> dict[str, list[BaseMessage]]:
        return {"messages": [model.invoke([briefing, *state["messages"]])]}

    graph = StateGraph(MessagesState)
    graph.add_node("think", think)
    graph.add_node("tools", ToolNode(tools))
    graph.add_edge(START, "think")
    graph.add_conditional_edges("think", tools_condition)
    graph.add_edge("tools", "think")
    start: MessagesState = {"messages": [HumanMessage(question)]}
    return str(graph.compile().invoke(start)["messages"][-1].text)


if __name__ == "__main__":
    with Memory(user="example") as memory:
        print(answer(memory, " ".join(sys.argv[1:])))
