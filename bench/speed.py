#!/usr/bin/env python3
"""Times recall in spaces of up to a million memories, and other work at 1,000 and 100,000.

Up to 100,000 the texts are distinct (see corpus.py). The million is ten copies of those, which says
how long a search takes and nothing of what it finds. The queries are LoCoMo's, each asked once in a
process. Stores take turns, so that noise falls on all alike. A recall in the empty store costs little
but the query's encoding, and so stands for that.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from http.cookiejar import CookieJar
from pathlib import Path
from urllib.request import HTTPCookieProcessor, build_opener

import corpus
import stores

DISTINCT = 100_000
SIZES = [0, 1_000, 10_000, DISTINCT, 1_000_000]
FRESH_RUNS = 40
WARM_RUNS = 400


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


def read_arguments(description: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("binary", help="a release build of wellkept")
    parser.add_argument("data", type=Path, help="the folder with the recall sets")
    parser.add_argument("work", type=Path, help="where the stores are kept for the next run")
    return parser.parse_args()


def queries(data: Path) -> list[str]:
    asked = [question["query"] for question in corpus.labelled(data, "locomo")[1]]
    return random.Random(1).sample(asked, WARM_RUNS)


def copy(original: Path, home: Path) -> Path:
    shutil.rmtree(home, ignore_errors=True)
    return Path(shutil.copytree(original, home))


def store(arguments: argparse.Namespace, size: int) -> Path:
    """The home of a store of this size, which is made unless an earlier run has left it."""
    home = Path(arguments.work, str(size))
    if not home.exists():
        unfinished = home.with_suffix(".new")
        command = stores.command(arguments.binary, unfinished)
        if size > DISTINCT:
            stores.multiply(command, copy(store(arguments, DISTINCT), unfinished), size // DISTINCT)
        else:
            stores.load(command, corpus.memories(arguments.data, size))
        unfinished.rename(home)
    return home


def recall_times(commands: list[list[str]], asked: list[str]) -> tuple[list[float], list[float]]:
    """For each store, the median in a fresh process and in a warm one."""
    cold = medians([[fresh(each, query) for each in commands] for query in asked[:FRESH_RUNS]])
    pipe = subprocess.PIPE
    with ExitStack() as stack:
        batches = [[*each, "recall", "--batch"] for each in commands]
        running = [
            stack.enter_context(subprocess.Popen(one, stdin=pipe, stdout=pipe)) for one in batches
        ]
        return cold, medians([[warm(each, query) for each in running] for query in asked])


def timed(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - start) * 1000


def run(command: list[str]) -> None:
    subprocess.run(command, check=True, capture_output=True)


@contextmanager
def console(command: list[str]) -> Iterator[Callable[[], object]]:
    """Serves the console, signs in, and gives a function that fetches the first page."""
    serve = [*command, "serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout
            links = json.loads(server.stdout.readline())
            browser = build_opener(HTTPCookieProcessor(CookieJar()))
            browser.open(links["console"]).read()
            yield lambda: browser.open(links["url"]).read()
        finally:
            server.terminate()


def other_times(commands: list[list[str]], asked: list[str]) -> dict[str, list[float]]:
    texts = [f"Was asked this: {query}" for query in asked[:FRESH_RUNS]]
    writes = [[timed(run, [*each, "remember", text]) for each in commands] for text in texts]
    briefings = [[timed(run, [*each, "briefing"]) for each in commands] for _ in texts]
    with ExitStack() as stack:
        fetchers = [stack.enter_context(console(each)) for each in commands]
        pages = [[timed(fetch) for fetch in fetchers] for _ in texts]
    return {
        "`wellkept remember`": medians(writes),
        "`wellkept briefing`": medians(briefings),
        "the console's first page": medians(pages),
    }


def main() -> None:
    arguments = read_arguments("Times recall, fresh and warm, and other work, as a space grows.")
    asked, homes = queries(arguments.data), [store(arguments, size) for size in SIZES]
    cold, hot = recall_times([stores.command(arguments.binary, home) for home in homes], asked)
    print("| Memories | Fresh process | Warm |\n|--:|--:|--:|")
    for size, first, later in zip(SIZES, cold, hot, strict=True):
        cells = f"{first:.0f} ms ({first / cold[0]:.2f}×) | {later:.1f} ms ({later / hot[0]:.2f}×)"
        print(f"| {size:,} | {cells} |")

    originals = [store(arguments, size) for size in (1_000, DISTINCT)]
    copies = [copy(home, home.with_suffix(".written")) for home in originals]
    times = other_times([stores.command(arguments.binary, home) for home in copies], asked)
    print(f"\n| | 1,000 | {DISTINCT:,} |\n|---|--:|--:|")
    for name, (small, large) in times.items():
        print(f"| {name} | {small:.1f} ms | {large:.1f} ms ({large / small:.2f}×) |")


if __name__ == "__main__":
    main()
