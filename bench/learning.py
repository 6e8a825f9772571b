#!/usr/bin/env python3
"""Measures what a binary learns from messages, and which typed instructions come into force.

bench/learning.py messages FILE       lines of {"text": …}, with "keep" if they are labelled
bench/learning.py instructions FILE   the same; each is typed, then saved by an agent as a rule
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any


def run(binary: str, home: str, arguments: list[str], given: str) -> list[Any]:
    command = [binary, "--home", home, "--global", "--judge", "off", "--json", *arguments]
    output = subprocess.run(command, input=given, capture_output=True, text=True, check=True)
    return [json.loads(line) for line in output.stdout.splitlines()]


def learnt(binary: str, texts: list[str]) -> list[bool]:
    """Whether something of each message would be in use. Each is a conversation of its own."""
    export = [
        {"uuid": str(number), "chat_messages": [{"sender": "human", "text": text}]}
        for number, text in enumerate(texts)
    ]
    with tempfile.TemporaryDirectory() as home:
        [reply] = run(binary, home, ["learn", "-", "--dry-run"], json.dumps(export))
    memories = [proposal["memory"] for proposal in reply["proposals"]]
    kept = {memory["thread"] for memory in memories if memory["status"] == "active"}
    return [str(number) in kept for number in range(len(texts))]


def in_force(binary: str, text: str) -> bool:
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    rule = {"_meta": meta, "name": "remember", "arguments": {"text": text, "kind": "rule"}}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": rule}
    with tempfile.TemporaryDirectory() as home:
        event = {"hook_event_name": "UserPromptSubmit", "prompt": text}
        run(binary, home, ["hook"], json.dumps(event))
        run(binary, home, ["mcp"], json.dumps(call) + "\n")
        return bool(run(binary, home, ["list", "--kind", "rule"], "")[0]["memories"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["messages", "instructions"])
    parser.add_argument("file", type=Path)
    parser.add_argument("--binary", default="target/release/wellkept")
    arguments = parser.parse_args()
    rows = [json.loads(line) for line in arguments.file.read_text().splitlines()]
    texts = [row["text"] for row in rows]
    if arguments.what == "messages":
        kept = learnt(arguments.binary, texts)
    else:
        kept = [in_force(arguments.binary, text) for text in texts]
    labels = [row.get("keep") for row in rows]
    counts = Counter(label for label, is_kept in zip(labels, kept, strict=True) if is_kept)
    for label, total in Counter(labels).items():
        print(f"keep = {label}: {counts[label]} of {total}, {counts[label] / total:.3f}")


if __name__ == "__main__":
    main()
