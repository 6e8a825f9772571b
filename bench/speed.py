#!/usr/bin/env python3
"""Times recall at 1,000 to 100,000 memories: in a fresh process, and in one that is warm.

The memories are the turns of a labelled set, copied until there are enough,
and the queries are its questions. Stores take turns, so that noise falls on all alike. A recall in
the empty store costs little but the query's encoding, and so stands for that.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from stores import fill

SIZES = [0, 1_000, 10_000, 100_000]
FRESH_RUNS = 30
WARM_RUNS = 300

# At 10,000 memories: fresh against fresh at 1,000, and warm against the encoding.
MOST_FRESH_RATIO = 2.0
MOST_WARM_RATIO = 1.5

# At 100,000: warm against the encoding.
MOST_LARGE_RATIO = 2.5


def fresh(command: list[str], query: str) -> float:
    start = time.perf_counter()
    reply = subprocess.run([*command, "recall", query], check=True, capture_output=True)
    return checked(reply.stdout, time.perf_counter() - start)


def warm(process: subprocess.Popen[bytes], query: str) -> float:
    assert process.stdin and process.stdout
    start = time.perf_counter()
    process.stdin.write(json.dumps({"query": query}).encode() + b"\n")
    process.stdin.flush()
    reply = process.stdout.readline()
    return checked(reply, time.perf_counter() - start)


def checked(reply: bytes, seconds: float) -> float:
    """Milliseconds, unless the recall failed or was quick only because it was degraded."""
    recalled = json.loads(reply)
    if "hits" not in recalled or recalled.get("warnings"):
        sys.exit(f"recall is degraded: {recalled.get('warnings', recalled)}")
    return seconds * 1000


def medians(rounds: list[list[float]]) -> list[float]:
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def read_arguments(description: str) -> tuple[str, list[str], list[dict[str, Any]]]:
    """The binary, and the questions and the turns of the labelled set."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("binary", help="a release build of wellkept")
    parser.add_argument("set", type=Path, help="a labelled set of conversations")
    arguments = parser.parse_args()
    cases = [json.loads(line) for line in arguments.set.read_text().splitlines()]
    queries = [question["query"] for case in cases for question in case["questions"]]
    return arguments.binary, queries, [memory for case in cases for memory in case["memories"]]


def main() -> None:
    binary, queries, turns = read_arguments("Times recall, fresh and warm.")
    folder, commands = tempfile.TemporaryDirectory(), []
    for size in SIZES:
        home = Path(folder.name, str(size))
        commands.append([binary, "--home", str(home), "--global", "--judge", "off", "--json"])
        fill(commands[-1], home, turns, size)
    cold = medians([[fresh(each, query) for each in commands] for query in queries[:FRESH_RUNS]])
    processes = [
        subprocess.Popen(
            [*each, "recall", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        for each in commands
    ]
    hot = medians([[warm(each, query) for each in processes] for query in queries[:WARM_RUNS]])
    for process in processes:
        process.communicate()

    print("| Memories | Fresh process | Warm |\n|---|---|---|")
    for size, first, later in zip(SIZES, cold, hot, strict=True):
        print(f"| {size:,} | {first:.0f} ms | {later:.1f} ms |")
    fresh_ratio, warm_ratio = cold[2] / cold[1], hot[2] / hot[0]
    print(f"\nfresh, 10,000 against 1,000: {fresh_ratio:.2f} (at most {MOST_FRESH_RATIO})")
    print(f"warm, 10,000 against the encoding: {warm_ratio:.2f} (at most {MOST_WARM_RATIO})")
    large_ratio = hot[3] / hot[0]
    print(f"warm, 100,000 against the encoding: {large_ratio:.2f} (at most {MOST_LARGE_RATIO})")
    is_slow = fresh_ratio > MOST_FRESH_RATIO or warm_ratio > MOST_WARM_RATIO
    sys.exit(is_slow or large_ratio > MOST_LARGE_RATIO)


if __name__ == "__main__":
    main()
