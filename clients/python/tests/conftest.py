import json
import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from wellkept import Memory

ROOT = Path(__file__).resolve().parents[3]
BINARY = os.environ.get("WELLKEPT_BINARY", str(ROOT / "target/debug/wellkept"))


@pytest.fixture(autouse=True)
def scratch_store(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("WELLKEPT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("WELLKEPT_BINARY", BINARY)
    monkeypatch.setenv("WELLKEPT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("WELLKEPT_MODEL", "none")
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "clients/python/src"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def memory():
    with Memory(user="u-42") as memory:
        yield memory


@pytest.fixture
def command():
    """Runs the command line, and returns its JSON."""
    return lambda *words: json.loads(subprocess.check_output([BINARY, "--json", *words]))


@pytest.fixture
def server():
    """The URL of an ordinary server."""
    arguments = [BINARY, "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())["url"]
        finally:
            process.terminate()


@pytest.fixture
def card():
    return "4111 " + "1111 " * 2 + "1111"


@contextmanager
def serving(answer):
    """Serves `answer(request, body)`, which gives a status and a body, or None to hang up."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            reply = answer(self, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            if reply:
                self.send_response(reply[0])
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(reply[1])

        do_GET = do_POST

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{http.server_port}"
        finally:
            http.shutdown()


class Claude:
    """A Messages endpoint that makes the planned calls, one a turn, and then ends its turn.

    It keeps its own place, since a runner that continues a thread sends only the new message.
    """

    def __init__(self):
        self.plan = []
        self.requests = []

    def __call__(self, _, body):
        self.requests.append(json.loads(body))
        number = len(self.requests)
        block, stop = {"type": "text", "text": "Done."}, "end_turn"
        if self.plan:
            name, input = self.plan.pop(0)
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": input}
            stop = "tool_use"
        message = {
            "id": f"msg_{number}",
            "type": "message",
            "role": "assistant",
            "model": "mock",
            "content": [block],
            "stop_reason": stop,
            "stop_sequence": None,
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }
        return 200, json.dumps(message).encode()

    @property
    def results(self):
        contents = [request["messages"][-1]["content"] for request in self.requests]
        blocks = [block for content in contents if isinstance(content, list) for block in content]
        return [block for block in blocks if block["type"] == "tool_result"]


@pytest.fixture
def claude(monkeypatch):
    claude = Claude()
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "LANGSMITH_"))]:
        monkeypatch.delenv(name)
    with serving(claude) as url:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
        yield claude
