"""A scripted model on loopback that speaks the streaming protocol of each host."""

import json
import threading
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ANSWER = "Done."


@dataclass(frozen=True)
class Call:
    """A call of a tool. Only the Responses protocol has namespaces and tools that take raw text."""

    name: str
    arguments: dict | str
    namespace: str | None = None


class Model:
    """Answers `prompt` with the planned calls, one a turn, and everything else with one word."""

    def __init__(self, prompt, plan):
        self.prompt, self.plan = prompt, list(plan)
        self.requests, self.subagent_requests = [], []

    def reply(self, protocol, body):
        call = None
        # A request without tools is the host's own errand, such as finding a title.
        if offers_tools(json.loads(body)):
            if self.prompt in body:
                self.requests.append(body)
                call = self.plan.pop(0) if self.plan else None
            else:
                self.subagent_requests.append(body)
        return protocol(call, uuid.uuid4().hex)


def offers_tools(request):
    inputs = [item.get("type") for item in request.get("input", [])]
    return bool(request.get("tools")) or "additional_tools" in inputs


@contextmanager
def serving(model):
    """Serves `model`, and gives its URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            path = self.path.partition("?")[0]
            protocol = next((PROTOCOLS[end] for end in PROTOCOLS if path.endswith(end)), None)
            if not protocol:
                return self.send_error(404)
            stream = "".join(map(frame, model.reply(protocol, body))).encode()
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Content-Length", str(len(stream)))
            self.end_headers()
            self.wfile.write(stream)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def frame(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def messages(call, key):
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": ANSWER}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{key}", "name": call.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": "scripted"}
    stop = "tool_use" if call else "end_turn"
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def responses(call, key):
    if not call:
        content = [{"type": "output_text", "text": ANSWER}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{key}", "content": content}
    else:
        item = {"call_id": f"call_{key}", "name": call.name, "namespace": call.namespace}
        if isinstance(call.arguments, str):
            item |= {"type": "custom_tool_call", "input": call.arguments}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(call.arguments)}
    return [
        {"type": "response.created", "response": {"id": f"resp_{key}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{key}"}},
    ]


def gemini(call, _key):
    part = {"text": ANSWER}
    if call:
        part = {"functionCall": {"name": call.name, "args": call.arguments}}
    return [
        {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    ]


def chat_completions(call, key):
    delta = {"role": "assistant", "content": ANSWER}
    if call:
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        tool_call = {"index": 0, "id": f"call_{key}", "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [tool_call]}
    chunk = {"id": f"chat_{key}", "object": "chat.completion.chunk", "model": "scripted"}
    finish = "tool_calls" if call else "stop"
    return [
        {**chunk, "choices": [{"index": 0, "delta": delta}]},
        {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": finish}]},
        "[DONE]",
    ]


# By the end of the request's path.
PROTOCOLS = {
    "/messages": messages,
    "/responses": responses,
    ":streamGenerateContent": gemini,
    "/chat/completions": chat_completions,
}
