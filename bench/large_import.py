#!/usr/bin/env python3
"""Imports a large file of made-up notes with no model, and reports the peak memory. Linux only."""

import argparse
import json
import random
import resource
import string
import subprocess
import tempfile
import time
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--megabytes", type=int, default=1000)
    parser.add_argument("--words", type=int, default=500, help="in each note")
    arguments = parser.parse_args()

    dice = random.Random(1)
    words = ["".join(dice.choices(string.ascii_lowercase, k=7)) for _ in range(20_000)]
    with tempfile.TemporaryDirectory() as home:
        notes = Path(home, "notes.jsonl")
        with notes.open("w") as file:
            while file.tell() < arguments.megabytes * 10**6:
                text = " ".join(dice.choices(words, k=arguments.words))
                print(json.dumps({"text": text}), file=file)
        command = [arguments.binary, "--home", home, "--model", "none", "--json", "import", notes]
        started = time.perf_counter()
        added = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))["added"]
        seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
    print(f"{added:,} memories in {seconds:.0f} s, with at most {peak:.0f} MB of memory")


if __name__ == "__main__":
    main()
