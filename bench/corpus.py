"""Up to 100,000 distinct memories, with the labelled sets hidden among them.

The rest are the sentences of LongMemEval's conversations. Those of every fourth conversation
become facts, and the others turns of a thread, so that a space has both, as it does in use.
"""

import gzip
import json
import random
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

Json = dict[str, Any]


def cases(path: Path) -> list[Json]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.splitlines()]


def labelled(data: Path, name: str) -> tuple[list[Json], list[Json]]:
    """A set's memories and questions as one case, with each label and thread made unique."""
    memories, questions = [], []
    for number, case in enumerate(cases(data / f"{name}.jsonl")):
        prefix = f"{name}{number}/"
        for memory in case["memories"]:
            names = {key: prefix + memory[key] for key in ("ref", "thread") if key in memory}
            memories.append(memory | names)
        for question in case["questions"]:
            questions.append(
                question | {"relevant": [prefix + ref for ref in question["relevant"]]}
            )
    return memories, questions


def others(data: Path) -> Iterator[Json]:
    seen: set[str] = set()
    threads: dict[str, int] = {}
    for case in cases(data / "longmemeval.jsonl.gz"):
        for turn in case["memories"]:
            is_fact = threads.setdefault(turn["thread"], len(threads)) % 4 == 0
            place = {"kind": "fact"} if is_fact else {"kind": "episode", "thread": turn["thread"]}
            for text in re.split(r"(?<=[.!?])\s+|\n", turn["text"]):
                letters = re.sub(r"\W", "", text.lower())
                if 45 <= len(text) <= 280 and letters not in seen:
                    seen.add(letters)
                    yield {"text": text.strip(), "at": turn["at"], **place}


def memories(data: Path, count: int) -> list[Json]:
    """So many, of which the labelled ones are a third at most. Each conversation stays together."""
    hidden = [*labelled(data, "locomo")[0], *labelled(data, "work")[0]][: count // 3]
    runs: dict[object, list[Json]] = {}
    for place, memory in enumerate([*hidden, *islice(others(data), count - len(hidden))]):
        runs.setdefault(memory.get("thread", place // 20), []).append(memory)
    shuffled = random.Random(1).sample(list(runs.values()), len(runs))
    return [memory for run in shuffled for memory in run]
