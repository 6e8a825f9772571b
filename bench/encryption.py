#!/usr/bin/env python3
"""Times recall in a store that is encrypted against the same store in plain text.

The memories and queries are those of speed.py, and the two stores take turns.
"""

import json
import subprocess
import sys
from pathlib import Path

import stores
from speed import copy, queries, read_arguments, recall_times, store

SIZES = [1_000, 10_000, 100_000]
MOST_FRESH_RATIO = 1.3
MOST_WARM_RATIO = 1.15


def seal(command: list[str], home: Path) -> None:
    key = subprocess.run([*command, "key", "create"], check=True, capture_output=True)
    (home / "key").write_text(json.loads(key.stdout)["key"])
    (home / "config.toml").write_text(f"key_file = {json.dumps(str(home / 'key'))}\n")
    subprocess.run([*command, "encrypt"], check=True, capture_output=True)


def main() -> None:
    arguments = read_arguments("Times recall, plain and encrypted.")

    print("| Memories | Fresh process | Encrypted | Warm | Encrypted |\n|---|---|---|---|---|")
    is_slow = False
    for size in SIZES:
        plain = store(arguments, size)
        homes = [plain, copy(plain, plain.with_suffix(".sealed"))]
        commands = [stores.command(arguments.binary, home) for home in homes]
        seal(commands[1], homes[1])
        cold, hot = recall_times(commands, queries(arguments.data))
        fresh_ratio, warm_ratio = cold[1] / cold[0], hot[1] / hot[0]
        print(
            f"| {size:,} | {cold[0]:.0f} ms | {fresh_ratio:.2f} times"
            f" | {hot[0]:.1f} ms | {warm_ratio:.2f} times |"
        )
        is_slow |= fresh_ratio > MOST_FRESH_RATIO or warm_ratio > MOST_WARM_RATIO
    sys.exit(is_slow)


if __name__ == "__main__":
    main()
