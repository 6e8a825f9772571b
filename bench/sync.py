"""Times `wellkept sync` and a team's memory in stores of several sizes.

Usage: python3 bench/sync.py target/release/wellkept [SIZE…]
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

RUNS = 15
TEAM_FILES = 100


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def measure(binary: str, size: int, scratch: Path) -> str:
    def run(home: str, *arguments: str, text: str = "") -> str:
        command = [binary, "--home", str(scratch / home), "--model", "none", *arguments]
        return subprocess.run(
            command, input=text, capture_output=True, text=True, check=True, cwd=scratch
        ).stdout

    lines = (json.dumps({"text": f"Locker {n} holds crate {n * 7919}"}) for n in range(size))
    run("desk", "import", "-", text="\n".join(lines))
    first = [timed(lambda: run(home, "sync", "folder")) for home in ("desk", "laptop")]  # noqa: B023
    idle, sending, receiving = [], [], []
    for number in range(RUNS):
        idle.append(timed(lambda: run("desk", "sync")))
        run("desk", "remember", f"Shelf {number} is empty")
        sending.append(timed(lambda: run("desk", "sync")))
        receiving.append(timed(lambda: run("laptop", "sync")))
    folder = sum(file.stat().st_size for file in (scratch / "folder").rglob("*.jsonl"))
    medians = [f"{statistics.median(times):.0f} ms" for times in (idle, sending, receiving)]
    whole = [f"{milliseconds / 1000:.1f} s" for milliseconds in first]
    return " | ".join([f"{size:,}", *medians, *whole, f"{folder / 1e6:.1f} MB"])


def measure_team(binary: str, scratch: Path) -> str:
    def run(*arguments: str) -> None:
        command = [binary, "--home", str(scratch / "home"), "--judge", "off", *arguments]
        subprocess.run(command, capture_output=True, check=True, cwd=scratch)

    def recall() -> float:
        return statistics.median(timed(lambda: run("recall", "which queue?")) for _ in range(RUNS))

    subprocess.run(["git", "init", "--quiet"], cwd=scratch, check=True)
    run("remember", "The mail queue is drained at night")
    without = recall()
    (scratch / ".wellkept").mkdir()
    for number in range(TEAM_FILES):
        (scratch / f".wellkept/{number}.md").write_text(f"Service {number} reads queue {number}")
    run("trust")
    return f"recall: {without:.0f} ms, and {recall():.0f} ms with {TEAM_FILES} of a team's files"


def main() -> None:
    binary = str(Path(sys.argv[1]).resolve())
    print("memories | nothing new | send one | receive one | first send | first receive | folder")
    for size in [int(size) for size in sys.argv[2:]] or [1000, 10_000, 100_000]:
        with tempfile.TemporaryDirectory() as scratch:
            print(measure(binary, size, Path(scratch)), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        print(measure_team(binary, Path(scratch)))


if __name__ == "__main__":
    main()
