"""Writes two sets in which facts and conversations share a space, as they do in use."""

import json
import sys
from pathlib import Path
from typing import Any

Case = dict[str, Any]


def read(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def among(case: Case, others: list[Case]) -> Case:
    """The case, with the memories of the others as noise."""
    noise = [
        memory | {key: f"{number}/{memory[key]}" for key in ("ref", "thread") if key in memory}
        for number, other in enumerate(others)
        for memory in other["memories"]
    ]
    return case | {"memories": case["memories"] + noise}


def main() -> None:
    data, folder = map(Path, sys.argv[1:])
    talks, users, work = (
        read(data / f"{name}.jsonl") for name in ("locomo", "preferences", "work")
    )
    sets = {
        "work-among-turns": [among(case, talks) for case in work],
        "turns-among-facts": [
            among(talk, [*work, user]) | {"questions": talk["questions"][::5]}
            for talk, user in zip(talks, users, strict=False)
        ],
    }
    for name, cases in sets.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))


if __name__ == "__main__":
    main()
