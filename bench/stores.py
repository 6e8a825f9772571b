"""Makes large stores, by encoding some memories and copying their rows."""

import json
import sqlite3
import subprocess
from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

ENCODED = 1000

# What differs in a copy. The other columns, vectors included, are as in the original.
NEW_ID = "substr(id, 2, 9) || printf('%03d', :copy)"
CHANGED = {
    "seq": "seq + :copy * :last",
    "id": NEW_ID,
    "slot": "NULL",
    "digest": "randomblob(length(digest))",
    "document": f"replace(document, id, {NEW_ID})",
}


def command(binary: str, home: Path) -> list[str]:
    return [binary, "--home", str(home), "--global", "--judge", "off", "--json"]


def load(command: list[str], memories: Iterable[dict[str, Any]]) -> None:
    lines = "".join(json.dumps(memory) + "\n" for memory in memories)
    subprocess.run([*command, "import", "-"], input=lines.encode(), check=True, capture_output=True)


def multiply(command: list[str], home: Path, times: int) -> None:
    """Copies a store's memories until it has so many `times` as many, and indexes them."""
    with closing(sqlite3.connect(home / "wellkept.db")) as database, database:
        [(last,)] = database.execute("SELECT last_seq FROM counters")
        copies = [{"copy": copy, "last": last} for copy in range(1, times)]
        for table in ("memories", "cards", "vectors"):
            columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            changed = CHANGED if table == "memories" else {"seq": CHANGED["seq"]}
            values = ", ".join(changed.get(column, column) for column in columns)
            copy = f"INSERT INTO {table} SELECT {values} FROM {table} WHERE seq <= :last"
            database.executemany(copy, copies)
        grown = ", ".join(f"{name} = {name} * :times" for name in ("last_seq", "memories", "bytes"))
        database.execute(f"UPDATE counters SET {grown}", {"times": times})
        database.execute("UPDATE totals SET total = total * :times", {"times": times})
    subprocess.run([*command, "reindex", "--missing"], check=True, capture_output=True)


def fill(command: list[str], home: Path, memories: Iterable[dict[str, Any]], size: int) -> None:
    """Imports a thousand memories at most, and copies them until there are `size`."""
    if size > 0:
        load(command, islice(memories, min(size, ENCODED)))
        multiply(command, home, max(1, size // ENCODED))
