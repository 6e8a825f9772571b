"""Measures Wellkept beside mem0 and LangGraph's SqliteStore: same texts, same model, one core.

Every system is a child process that is asked over a pipe, Wellkept through MCP. The systems take
turns at each request, so that a slow moment of the machine falls on all alike. Linux only.
"""

import argparse
import gzip
import json
import os
import random
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import Any

QUERIES = 60
WRITES = 60
STARTS = 5

MEASURES = {
    "recall": ("warm recall, median", "ms"),
    "start": ("start to first answer, median", "ms"),
    "write": ("durable write, median", "ms"),
    "memory": ("peak memory", "MB"),
    "disk": ("disk", "MB"),
    "import": ("import with vectors", "ms a memory"),
}


class System:
    """A peer. Wellkept overrides how it is started and asked."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        self.folder = folder / name
        self.folder.mkdir()

    def command(self) -> list[str]:
        worker = Path(__file__).with_name("worker.py")
        return [sys.executable, str(worker), self.name.lower(), str(self.folder)]

    def start(self) -> None:
        with self.folder.with_suffix(".log").open("a") as log:
            pipe = subprocess.PIPE
            self.child = subprocess.Popen(
                self.command(), stdin=pipe, stdout=pipe, stderr=log, text=True, cwd=self.folder
            )

    def stop(self) -> None:
        self.child.communicate()

    def ask(self, request: object) -> Any:
        assert self.child.stdin and self.child.stdout
        print(json.dumps(request), file=self.child.stdin, flush=True)
        reply = self.child.stdout.readline()
        if not reply:
            sys.exit(f"{self.name} stopped:\n{self.folder.with_suffix('.log').read_text()[-2000:]}")
        return json.loads(reply)

    def load(self, texts: Sequence[str]) -> None:
        self.start()
        self.ask({"add": texts})
        self.stop()

    def write(self, text: str) -> None:
        self.ask({"add": [text]})

    def recall(self, query: str) -> str:
        return "\n".join(self.ask({"search": query}))

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.child.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


class Wellkept(System):
    def __init__(self, binary: Path, folder: Path, model: str | None = None) -> None:
        super().__init__("Wellkept" if model is None else f"model-{model}", folder)
        self.program = [str(binary), "--home", str(self.folder), "--global", "--judge", "off"]
        self.program += ["--model", model] if model else []

    def command(self) -> list[str]:
        return [*self.program, "mcp"]

    def load(self, texts: Sequence[str]) -> None:
        lines = "".join(json.dumps({"text": text}) + "\n" for text in texts)
        command = [*self.program, "import", "-"]
        subprocess.run(command, input=lines, text=True, check=True, capture_output=True)

    def call(self, tool: str, arguments: dict[str, str]) -> str:
        meta = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        params = {"_meta": meta, "name": tool, "arguments": arguments}
        reply = self.ask({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        text: str = reply["result"]["content"][0]["text"]
        if reply["result"]["isError"] or "\nWarning:" in text:
            sys.exit(f"Wellkept did not do the whole job: {text}")
        return text

    def write(self, text: str) -> None:
        self.call("remember", {"text": text})

    def recall(self, query: str) -> str:
        return self.call("recall", {"query": query})


def corpus(data: Path) -> Iterator[str]:
    """LoCoMo's turns, then sentences of like length from LongMemEval's."""
    for line in (data / "locomo.jsonl").open():
        yield from (memory["text"] for memory in json.loads(line)["memories"])
    for case in gzip.decompress((data / "longmemeval.jsonl.gz").read_bytes()).splitlines():
        for memory in json.loads(case)["memories"]:
            sentences = re.split(r"(?<=[.!?])\s+|\n", memory["text"])
            yield from (sentence for sentence in sentences if 80 <= len(sentence) <= 220)


def distinct(texts: Iterator[str], count: int) -> list[str]:
    seen: dict[str, str] = {}
    while len(seen) < count:
        text = next(texts)
        seen.setdefault(re.sub(r"\W", "", text.lower()), text)
    return list(seen.values())


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - start) * 1000


def in_turns(
    systems: Sequence[System], work: Callable[[System, str], object], inputs: Sequence[str]
) -> list[float]:
    """Each system's median time for `work`."""
    rounds = [[milliseconds(work, system, given) for system in systems] for given in inputs]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def first_answer(system: System, query: str) -> None:
    system.start()
    system.recall(query)


def measure(
    systems: Sequence[System], texts: Sequence[str], queries: Sequence[str]
) -> dict[str, list[float]]:
    stored, fresh = texts[:-WRITES], texts[-WRITES:]
    figures = {"import": [milliseconds(system.load, stored) / len(stored) for system in systems]}
    figures["disk"] = [
        sum(file.stat().st_size for file in system.folder.rglob("*") if file.is_file()) / 1e6
        for system in systems
    ]
    starts = []
    for query in queries[:STARTS]:
        starts.append(in_turns(systems, first_answer, [query]))
        for system in systems:
            system.stop()
    figures["start"] = [statistics.median(times) for times in zip(*starts, strict=True)]

    for system in systems:
        system.start()
        if stored[2] not in system.recall(stored[2]):
            sys.exit(f"{system.name} does not find a text that it was given")
    figures["recall"] = in_turns(systems, lambda system, query: system.recall(query), queries)
    figures["write"] = in_turns(systems, lambda system, text: system.write(text), fresh)
    figures["memory"] = [system.peak_megabytes() for system in systems]
    for system in systems:
        system.stop()
    return figures


def judged_writes(system: Wellkept, texts: Sequence[str]) -> tuple[float, float]:
    """The median time and the peak memory with the judge on, in a store with nothing else to judge."""
    with closing(sqlite3.connect(system.folder / "wellkept.db")) as database, database:
        database.execute("DELETE FROM unjudged")
    system.program[system.program.index("--judge") + 1] = "on"
    subprocess.run([*system.program, "upkeep"], check=True, capture_output=True)
    system.start()
    [median], peak = (
        in_turns([system], lambda system, text: system.write(text), texts),
        system.peak_megabytes(),
    )
    system.stop()
    return median, peak


def chart(names: Sequence[str], figures: dict[str, list[float]]) -> str:
    """An SVG with a panel of bars for each measure, legible on light and dark pages."""
    parts = []
    for place, (key, (title, unit)) in enumerate(MEASURES.items()):
        left, top = 16 + place % 2 * 400, 28 + place // 2 * 112
        parts.append(f'<text x="{left}" y="{top}" font-weight="600">{title} ({unit})</text>')
        for row, (name, value) in enumerate(zip(names, figures[key], strict=True)):
            y, width = top + 12 + row * 24, max(2, 220 * value / max(figures[key]))
            colour = "#2f8f6b" if row == 0 else "#a9b0b8"
            parts.append(
                f'<text x="{left}" y="{y + 13}">{name}</text>'
                f'<rect x="{left + 84}" y="{y}" width="{width:.0f}" height="17" rx="2"'
                f' fill="{colour}"/><text x="{left + 90 + width:.0f}" y="{y + 13}">'
                f"{figure(value)}</text>"
            )
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 350" font-family="sans-serif"'
        ' font-size="13" fill="#737d87"><title>Wellkept beside its peers; shorter is better'
        "</title>\n" + "\n".join(parts) + "\n</svg>\n"
    )


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with the recall sets")
    parser.add_argument("--binary", type=Path, default=Path("target/release/wellkept"))
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--chart", type=Path, help="write an SVG here")
    arguments = parser.parse_args()

    fetch = import_module("huggingface_hub").hf_hub_download
    fetch("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")
    os.environ["MODEL_FOLDER"] = os.path.dirname(fetch("Xenova/all-MiniLM-L6-v2", "tokenizer.json"))
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    texts = distinct(corpus(arguments.data), arguments.memories + 2 * WRITES)
    texts, later = texts[:-WRITES], texts[-WRITES:]
    cases = map(json.loads, (arguments.data / "locomo.jsonl").open())
    questions = [question["query"] for case in cases for question in case["questions"]]
    with tempfile.TemporaryDirectory() as scratch:
        folder, binary = Path(scratch), arguments.binary.resolve()
        wellkept = Wellkept(binary, folder)
        systems = [wellkept, System("mem0", folder), System("LangGraph", folder)]
        figures = measure(systems, texts, random.Random(1).sample(questions, QUERIES))
        judged, peak = judged_writes(wellkept, later)
        words_only = len(texts) / milliseconds(Wellkept(binary, folder, "none").load, texts) * 1000

    names = [system.name for system in systems]
    print(f"| {arguments.memories:,} memories | {' | '.join(names)} |\n|---|--:|--:|--:|")
    for key, (title, unit) in MEASURES.items():
        ours, *theirs = figures[key]
        cells = [figure(ours), *(f"{figure(value)} ({value / ours:.1f}×)" for value in theirs)]
        print(f"| {title} ({unit}) | {' | '.join(cells)} |")
    print(f"\nWith no model, Wellkept imports {words_only:,.0f} memories a second.")
    print(f"With the judge, a write takes {judged:.0f} ms, and the peak is {peak:.0f} MB.")
    if arguments.chart:
        arguments.chart.write_text(chart(names, figures))


if __name__ == "__main__":
    main()
