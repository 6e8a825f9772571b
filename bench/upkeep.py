#!/usr/bin/env python3
"""Measures upkeep by driving the binary on generated data, with a fixed clock and no model.

year     simulates daily use, and checks that the store levels off and loses nothing in use
scale    times one upkeep of a large store, and the longest that another writer had to wait
anchors  times what checking anchors adds to a recall in a large repository

The exit status is 1 if a target is missed.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

START = date(2026, 1, 1)
BRIEFING_BUDGET = 1500
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]


@dataclass
class Store:
    """A scratch home, and the folder that commands run in."""

    binary: Path
    folder: Path

    def run(self, day: int, *arguments: str, lines: Iterable[object] = ()) -> list[Any]:
        """Runs a command on `day` with `lines` of JSON as input, and parses each line it prints."""
        now = f"{START + timedelta(days=day)}T10:00:00Z"
        flags = ["--json", "--model", "none", "--now", now, "--home", str(self.folder / "home")]
        done = subprocess.run(
            [self.binary, *arguments, *flags],
            check=False,
            input="".join(json.dumps(line) + "\n" for line in lines),
            env={name: value for name, value in os.environ.items() if "WELLKEPT" not in name},
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        if done.returncode != 0:
            sys.exit(f"`wellkept {arguments[0]}` failed: {done.stdout[:500]}{done.stderr[:500]}")
        return [json.loads(line) for line in done.stdout.splitlines()]

    def add(self, day: int, memories: Iterable[object]) -> None:
        path = self.folder / "memories.jsonl"
        path.write_text("".join(json.dumps(memory) + "\n" for memory in memories))
        self.run(day, "import", str(path))
        path.unlink()


def word(rng: random.Random) -> str:
    return "".join(rng.choices(SYLLABLES, k=5))


def fact(rng: random.Random, subject: str) -> dict[str, object]:
    text = f"The {subject} service keeps its {word(rng)} records in the {word(rng)} cluster"
    return {"text": text, "source": rng.choice(["user", "tool", "inferred"])}


def episode(rng: random.Random, thread: str | None) -> dict[str, object]:
    texts = [
        f"We decided to move {word(rng)} to {word(rng)} because the queue was too slow.",
        f"The {word(rng)} job is still failing; see OPS-{rng.randrange(10**5)}.",
        f"Looked through the {word(rng)} logs and tidied the {word(rng)} dashboard.",
    ]
    return {"kind": "episode", "thread": thread, "text": rng.choices(texts, [1, 1, 8])[0]}


def meets(target: str, met: bool) -> bool:
    print(f"{'met' if met else 'MISSED'}: {target}")
    return met


def year(store: Store, days: int) -> bool:
    """Each day brings 5 facts, 10 log entries and a conversation of 10 turns. One fact in ten
    stays in use, at a fixed interval of 1 to 12 weeks; the rest are never asked for."""
    rng = random.Random(1)
    in_use: list[tuple[str, int, int]] = []
    sizes: list[int] = []
    asked = missed = most_tokens = 0
    daily = 25
    print("day  written  active  facts  episodes  summaries")
    for day in range(days):
        subjects = [word(rng) for _ in range(5)]
        in_use += [(name, day, rng.randint(7, 84)) for name in subjects if rng.random() < 0.1]
        threads = [None] * 10 + [f"day {day}"] * 10
        store.add(day, [fact(rng, name) for name in subjects] + [episode(rng, t) for t in threads])

        due = [name for name, since, interval in in_use if (day - since) % interval == 0]
        answers = store.run(day, "recall", "--batch", lines=({"query": name} for name in due))
        for name, answer in zip(due, answers, strict=True):
            asked += 1
            missed += not any(name in hit["text"] for hit in answer["hits"])
        store.run(day, "upkeep")
        most_tokens = max(most_tokens, store.run(day, "briefing")[0]["tokens"])

        if (day + 1) % 30 == 0:
            kinds = Counter(memory["kind"] for memory in store.run(day, "list")[0]["memories"])
            sizes.append(kinds.total())
            counts = f"{kinds['fact']:5}  {kinds['episode']:8}  {kinds['summary']:9}"
            print(f"{day + 1:3}  {daily * (day + 1):7}  {sizes[-1]:6}  {counts}", flush=True)

    growth = (sizes[-1] - sizes[-2]) / (30 * daily)
    return all(
        [
            meets(
                f"the last month's growth is {growth:.0%} of its writes, under 10%", growth < 0.1
            ),
            meets(f"the largest briefing is {most_tokens} tokens", most_tokens <= BRIEFING_BUDGET),
            meets(f"{asked - missed} of {asked} facts in use were recalled", missed == 0),
        ]
    )


def tend(store: Store, memories: int) -> tuple[float, float]:
    """Half are facts and half episodes, and four in five of each are idle. Returns the seconds that
    upkeep took, and those of the slowest `remember` that ran beside it."""
    rng = random.Random(memories)
    for day, count in [(0, memories * 4 // 5), (100, memories // 5)]:
        facts = [fact(rng, word(rng)) for _ in range(count // 2)]
        store.add(day, facts + [episode(rng, f"chat {turn // 50}") for turn in range(count // 2)])

    with ThreadPoolExecutor() as pool:
        began = time.perf_counter()
        upkeep = pool.submit(lambda: (store.run(120, "upkeep")[0], time.perf_counter() - began))
        slowest = 0.0
        while not upkeep.done():
            asked = time.perf_counter()
            # Another user shares the write lock, and has no large index to load.
            store.run(120, "remember", word(rng), "--kind", "episode", "--user", "other")
            slowest = max(slowest, time.perf_counter() - asked)
            time.sleep(0.1)
    report, seconds = upkeep.result()
    counts = f"{report['idle']:6}  {report['condensed']:9}  {report['summaries']:9}"
    print(f"{memories:8}  {counts}  {seconds:7.1f}  {slowest:13.2f}", flush=True)
    return seconds, slowest


def scale(store: Store, memories: int) -> bool:
    print("memories    idle  condensed  summaries  seconds  slowest write")
    results = []
    for size in [memories // 4, memories]:
        (store.folder / str(size)).mkdir()
        results.append(tend(Store(store.binary, store.folder / str(size)), size))
    (quarter, _), (seconds, slowest) = results
    ratio = seconds / quarter
    return all(
        [
            meets("upkeep takes under a minute", seconds < 60),
            meets(f"four times the store takes {ratio:.1f} times as long, under 5", ratio < 5),
            meets("no write waits a second", slowest < 1),
        ]
    )


def anchors(store: Store, files: int) -> bool:
    """The worst case is a symbol that has gone, since every file might hold it."""
    rng = random.Random(1)
    subprocess.run(["git", "init", "-q", store.folder], check=True)
    (store.folder / ".gitignore").write_text("home\n")
    for number in range(files):
        path = store.folder / f"module{number // 100}" / f"part{number}.rs"
        path.parent.mkdir(exist_ok=True)
        path.write_text("".join(f"fn {word(rng)}_{line}() {{}}\n" for line in range(150)))
    source = store.folder / "module0" / "invoices.rs"
    source.write_text("fn settle_invoice() {}\n")
    noted = store.run(0, "remember", "Billing goes through `settle_invoice`")[0]["memory"]
    store.run(0, "remember", "Shipping goes through the warehouse")

    def median(query: str) -> float:
        times = []
        for _ in range(21):
            began = time.perf_counter()
            store.run(0, "recall", query, "--peek")
            times.append(1000 * (time.perf_counter() - began))
        return statistics.median(times)

    plain = median("shipping")
    intact = median("billing") - plain
    source.unlink()
    gone = median("billing") - plain
    began = time.perf_counter()
    stale = store.run(0, "verify")[0]["stale"]
    print(f"a recall takes {plain:.0f} ms, and `verify` {time.perf_counter() - began:.2f} s")
    return all(
        [
            meets(f"a symbol in its place adds {intact:.0f} ms, under 50", intact < 50),
            meets(f"a symbol that has gone adds {gone:.0f} ms, under 50", gone < 50),
            meets("`verify` finds it stale", [memory["id"] for memory in stale] == [noted["id"]]),
        ]
    )


def main() -> None:
    measures = {"year": (year, 365), "scale": (scale, 100_000), "anchors": (anchors, 10_000)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--binary", type=Path, default=Path("target/release/wellkept"))
    parser.add_argument("--size", type=int, help="days (365), memories (100,000) or files (10,000)")
    arguments = parser.parse_args()
    measure, size = measures[arguments.measure]
    size = arguments.size or size
    if size < 60:
        parser.error("the size must be at least 60")
    with tempfile.TemporaryDirectory() as folder:
        met = measure(Store(arguments.binary.resolve(), Path(folder)), size)
    sys.exit(0 if met else 1)


if __name__ == "__main__":
    main()
