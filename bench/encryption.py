#!/usr/bin/env python3
"""Times recall in a store that is encrypted against the same store in plain text.

The memories and queries are those of speed.py, and the two stores take turns.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from speed import FRESH_RUNS, WARM_RUNS, fresh, medians, read_arguments, warm
from stores import fill

SIZES = [1_000, 10_000, 100_000]
MOST_FRESH_RATIO = 1.3
MOST_WARM_RATIO = 1.15


def seal(command: list[str], home: Path) -> None:
    key = subprocess.run([*command, "key", "create"], check=True, capture_output=True)
    (home / "key").write_text(json.loads(key.stdout)["key"])
    (home / "config.toml").write_text(f"key_file = {json.dumps(str(home / 'key'))}\n")
    subprocess.run([*command, "encrypt"], check=True, capture_output=True)


def main() -> None:
    binary, queries, turns = read_arguments("Times recall, plain and encrypted.")

    print("| Memories | Fresh process | Encrypted | Warm | Encrypted |\n|---|---|---|---|---|")
    is_slow = False
    for size in SIZES:
        with ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            homes = [Path(folder, "plain"), Path(folder, "sealed")]
            flags = ["--global", "--judge", "off", "--json"]
            commands = [[binary, "--home", str(home), *flags] for home in homes]
            fill(commands[0], homes[0], turns, size)
            shutil.copytree(homes[0], homes[1])
            seal(commands[1], homes[1])
            cold = medians([[fresh(one, ask) for one in commands] for ask in queries[:FRESH_RUNS]])
            batches = [[*one, "recall", "--batch"] for one in commands]
            pipe = subprocess.PIPE
            ready = [
                stack.enter_context(subprocess.Popen(one, stdin=pipe, stdout=pipe))
                for one in batches
            ]
            hot = medians([[warm(one, ask) for one in ready] for ask in queries[:WARM_RUNS]])
        fresh_ratio, warm_ratio = cold[1] / cold[0], hot[1] / hot[0]
        print(
            f"| {size:,} | {cold[0]:.0f} ms | {fresh_ratio:.2f} times"
            f" | {hot[0]:.1f} ms | {warm_ratio:.2f} times |"
        )
        is_slow |= fresh_ratio > MOST_FRESH_RATIO or warm_ratio > MOST_WARM_RATIO
    sys.exit(is_slow)


if __name__ == "__main__":
    main()
