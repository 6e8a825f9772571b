#!/usr/bin/env python3
"""Times whole `wellkept hook` processes, from start to exit, on a store of made-up memories.

    cargo build --release
    bench/hook.py target/release/wellkept

Every prompt is sent in a conversation of its own, so each run searches, answers and takes notes.
"""

import argparse
import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from stores import ENCODED, fill

SERVICES = ["billing", "search", "checkout", "mailer", "gateway", "ledger", "catalogue", "reports"]
HABITS = [
    "deploys to staging before production",
    "keeps its logs for thirty days",
    "retries failed jobs three times",
    "runs its migrations by hand",
    "pages the platform team at night",
    "reads its settings from the environment",
    "is load tested before each release",
    "stores uploads in object storage",
]


def memories(count: int) -> list[str]:
    """Distinct one-line facts. Many share words, so no search can skip most of them."""
    subjects = itertools.cycle(itertools.product(SERVICES, HABITS))
    return [
        f"The {service} service of site {number} {habit}"
        for number, (service, habit) in zip(range(count), subjects, strict=False)
    ]


def time_hook(
    binary: Path, home: Path, environment: dict[str, str], event: dict[str, Any]
) -> tuple[float, bool]:
    """The milliseconds that one process took, and whether it gave the agent anything."""
    start = time.perf_counter()
    done = subprocess.run(
        [binary, "hook"],
        input=json.dumps({**event, "cwd": str(home)}).encode(),
        capture_output=True,
        env=environment,
        check=True,
    )
    return (time.perf_counter() - start) * 1000, b"additionalContext" in done.stdout


def main() -> int:
    parser = argparse.ArgumentParser(description="Time whole `wellkept hook` processes.")
    parser.add_argument("binary", type=Path, help="a release build of wellkept")
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=50, help="for each kind of event")
    arguments = parser.parse_args()
    binary = arguments.binary.resolve()
    facts = memories(min(arguments.memories, ENCODED))
    chance = random.Random(1)

    def prompt(text: str) -> dict[str, str]:
        return {"hook_event_name": "UserPromptSubmit", "prompt": text}

    def command(line: str) -> dict[str, Any]:
        call = {"tool_name": "Bash", "tool_input": {"command": line}}
        return {"hook_event_name": "PreToolUse", **call}

    runs = range(arguments.runs)
    events: dict[str, list[dict[str, Any]]] = {
        "start": [{"hook_event_name": "SessionStart", "source": "startup"} for _ in runs],
        "prompt": [prompt(f"Check that {chance.choice(facts).lower()}") for _ in runs],
        "small talk": [prompt("thanks") for _ in runs],
        "command": [command(f"make seed SERVICE={chance.choice(SERVICES)}") for _ in runs],
        "ls": [command("ls") for _ in runs],
    }
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        environment = {k: v for k, v in os.environ.items() if not k.startswith("WELLKEPT_")}
        environment |= {"WELLKEPT_HOME": folder}
        wellkept = [str(binary), "--home", folder, "--global", "--judge", "off"]
        fill(wellkept, home, ({"text": fact} for fact in facts), arguments.memories)
        note = "Running `make seed` against staging wipes the demo accounts"
        subprocess.run([*wellkept, "remember", note], capture_output=True, check=True)

        print(f"{'event':<12}{'median ms':>10}{'95% ms':>10}{'worst ms':>10}{'answered':>10}")
        for name, batch in events.items():
            results = [
                time_hook(binary, home, environment, {**event, "session_id": f"{name} {run}"})
                for run, event in enumerate(batch)
            ]
            times = sorted(milliseconds for milliseconds, _ in results)
            figures = [statistics.median(times), times[len(times) * 95 // 100], times[-1]]
            answered = f"{sum(answer for _, answer in results)}/{len(results)}"
            print(f"{name:<12}{''.join(f'{figure:10.0f}' for figure in figures)}{answered:>10}")

        # A hook that gives up is quick too, so a failure voids the figures.
        failures = home / "hook-failures.jsonl"
        if failures.exists():
            print(f"Some hooks failed:\n{failures.read_text()}", file=sys.stderr)
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
