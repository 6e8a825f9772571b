import json
import re
import subprocess
import sys

import pytest
from conftest import ROOT, serving


def run(example, *arguments):
    command = [sys.executable, ROOT / "examples" / example, *arguments]
    return subprocess.check_output(command, text=True)


def test_the_claude_agent_remembers_in_its_second_run(claude):
    text = "The staging server is called birch"
    claude.plan = [("memory", {"command": "create", "path": "/memories/a.md", "file_text": text})]
    run("claude_agent.py", "Remember the name of our staging server")
    claude.plan = [("recall", {"query": "staging server"})]
    assert run("claude_agent.py", "What is it called?") == "Done.\n"
    assert text in claude.results[-1]["content"]


def test_the_memory_tool_works_with_curl_alone(claude, server, command, monkeypatch):
    monkeypatch.setenv("WELLKEPT_TOKEN", command("token", "create", "--role", "agent")["token"])
    monkeypatch.setenv("WELLKEPT_URL", server)
    path, text = "/memories/a.md", 'Staging is "birch" \\ $HOME\nand never `oak`'
    claude.plan = [
        ("memory", {"command": "create", "path": path, "file_text": text}),
        ("memory", {"command": "view", "path": "/memories/missing.md"}),
    ]
    assert subprocess.check_output([ROOT / "examples/memory_tool.sh", "It's $1"]) == b"Done.\n"
    assert claude.requests[0]["messages"] == [{"role": "user", "content": "It's $1"}]
    results = [(result["tool_use_id"], result["is_error"]) for result in claude.results]
    assert results == [("toolu_1", False), ("toolu_2", True)]
    assert command("show", path)["text"] == text


def test_a_replacement_worker_finishes_the_task():
    first, second = run("resume_task.py").split("--- Its replacement reads:")
    assert first.count(" did: ") == second.count(" did: ") == 2
    assert "Amounts are in cents" in second
    assert "Its replacement did: Send the receipt" in second


def test_the_service_keeps_tenants_and_users_apart(server, command, monkeypatch):
    for tenant in ("acme", "globex"):
        token = command("token", "create", "--tenant", tenant, "--role", "agent", "--any-user")
        monkeypatch.setenv(f"{tenant.upper()}_TOKEN", token["token"])
    monkeypatch.setenv("WELLKEPT_URL", server)
    assert run("multi_tenant_service.py").splitlines() == [
        "acme/u-1: ['Invoices are in euros']",
        "acme/u-2: ['Invoices are in pounds']",
        "globex/u-1: ['Invoices are in yen']",
        "globex/u-2: []",
    ]


def test_langgraph_takes_the_functions_as_tools(claude):
    claude.plan = [("remember", {"text": "Takes tea black"}), ("recall", {"query": "tea"})]
    assert run("langgraph_agent.py", "I take my tea black") == "Done.\n"
    remember = claude.requests[0]["tools"][0]
    assert remember["input_schema"]["properties"]["why"]["description"] == "The reason."
    assert "Takes tea black" in claude.results[-1]["content"]


def test_the_openai_agents_sdk_takes_the_functions_as_tools(monkeypatch):
    def call(name, **arguments):
        return {
            "type": "function_call",
            "call_id": name,
            "name": name,
            "arguments": json.dumps(arguments),
        }

    text = {"type": "output_text", "text": "Done.", "annotations": []}
    done = {
        "type": "message",
        "id": "m",
        "role": "assistant",
        "status": "completed",
        "content": [text],
    }
    plan = [call("remember", text="Takes tea black", key=None), call("recall", query="tea"), done]
    requests = []

    def respond(_, body):
        requests.append(json.loads(body))
        return 200, json.dumps({"id": "r", "object": "response", "output": [plan.pop(0)]}).encode()

    with serving(respond) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        monkeypatch.setenv("OPENAI_API_KEY", "dummy")
        monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
        assert run("openai_agent.py", "I take my tea black") == "Done.\n"
    assert requests[0]["tools"][0]["description"].startswith("Save one lasting fact")
    assert "Takes tea black" in requests[-1]["input"][-1]["output"]


def test_the_quick_start_recalls_by_meaning(monkeypatch):
    monkeypatch.delenv("WELLKEPT_MODEL")
    assert run("quick_start.py") == "Prefers short answers\n"


def test_the_snippets_in_the_docs_run(claude, monkeypatch):
    monkeypatch.delenv("WELLKEPT_MODEL")
    page = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    first, *rest = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    # The first snippet closes its client, and the others assume an open one.
    program = "\n".join([first, 'memory = Memory(user="u-42")', *rest])
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output == "Prefers short answers\n"
    assert "Prefers short answers" in claude.requests[0]["system"]


@pytest.mark.parametrize("page", ["mem0.md", "langgraph.md"])
def test_the_snippet_for_a_move_prints_what_it_says(page, monkeypatch):
    monkeypatch.delenv("WELLKEPT_MODEL")
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    (program,) = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output == program.rpartition("# ")[2]
