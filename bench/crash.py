#!/usr/bin/env python3
"""Kills the binary with SIGKILL at random moments, and checks the store after every kill.

The kills are spread over writes, imports, upkeep, erasure, migration, judging, sync and sealing.
Only a kill that found the process still running is counted. The exit status is 1 at the first
acknowledged write that is missing, erased text that is back, store that does not open, or killed
job that a second run does not finish. Judging fetches the default model and the judge.
"""

import argparse
import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

FIRST_SCHEMA = Path(__file__).parent / "../crates/wellkept/src/store/migrations/0001_memories.sql"
SQLITE_DIALECT = {
    "{serial}": "INTEGER PRIMARY KEY AUTOINCREMENT",
    "{name}": "TEXT",
    "{bytes}": "BLOB",
    "{clustered}": "WITHOUT ROWID",
}
LONG_AGO = "2020-01-01T00:00:00Z"

# Even these small stores get segments, so that kills also fall on the building of them.
SETTINGS = "search.index_above = 32\n"

# A store is given up after this many kills, so that checking it stays quick.
KILLS_A_STORE = 10


class Store:
    """A home, and what it has promised to hold."""

    def __init__(self, binary: Path, folder: Path, rng: random.Random) -> None:
        self.binary, self.folder, self.rng = binary, folder, rng
        self.home = folder / "home"
        self.variables = {"WELLKEPT_MODEL": "none"}
        self.promised: set[str] = set()
        self.erased: set[str] = set()
        self.others: list[Store] = []

    def another(self) -> "Store":
        """A new home, for a job that would leave this one unfit for the other jobs."""
        self.others.append(Store(self.binary, Path(tempfile.mkdtemp(dir=self.folder)), self.rng))
        return self.others[-1]

    def acknowledged(self) -> int:
        return len(self.promised.union(*(other.promised for other in self.others)))

    def start(self, *arguments: str) -> subprocess.Popen[str]:
        self.home.mkdir(mode=0o700, exist_ok=True)
        (self.home / "config.toml").write_text(SETTINGS)
        inherited = {name: value for name, value in os.environ.items() if "WELLKEPT" not in name}
        return subprocess.Popen(
            [self.binary, "--home", self.home, "--global", "--json", *arguments],
            env=inherited | self.variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )

    def run(self, *arguments: str) -> list[Any]:
        child = self.start(*arguments)
        output, _ = child.communicate()
        if child.returncode != 0:
            sys.exit(f"`wellkept {arguments[0]}` failed: {output[:500]}")
        return [json.loads(line) for line in output.splitlines()]

    def texts(self, count: int) -> list[str]:
        return [f"Parcel p{self.rng.getrandbits(48):x} was delivered" for _ in range(count)]

    def import_file(self, lines: Iterable[dict[str, str]]) -> str:
        path = self.folder / "import.jsonl"
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        return str(path)

    def stock(self, count: int, kind: str) -> None:
        """Adds memories that have been idle for years, so that upkeep has work to do."""
        texts = self.texts(count)
        lines = ({"text": text, "kind": kind} for text in texts)
        self.run("import", self.import_file(lines), "--now", LONG_AGO)
        self.promised.update(texts)

    def check_integrity(self) -> None:
        if not self.run("doctor")[0]["ok"]:
            sys.exit("doctor finds the store damaged")

    def check(self) -> None:
        self.check_integrity()
        export = self.run("export")
        if lost := self.promised - {line.get("text") for line in export}:
            sys.exit(f"{len(lost)} acknowledged writes are lost")
        if any(text in json.dumps(export) for text in self.erased):
            sys.exit("erased text is back")
        active = [line["text"] for line in export if line["status"] == "active"]
        for text in [text for text in active if text in self.promised][-1:]:
            if text not in [hit["text"] for hit in self.run("recall", text, "--peek")[0]["hits"]]:
                sys.exit("a stored memory is not in the index")


class Killer:
    """Learns how long each job takes, so that kills fall anywhere within it."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.seconds: dict[str, float] = {}
        self.kills: Counter[str] = Counter()

    def interrupt(self, job: str, child: subprocess.Popen[str], requests: str = "") -> str:
        """Returns what the child printed before it died or finished."""
        timer = threading.Timer(self.rng.uniform(0, self.seconds.get(job, 0)), child.kill)
        if job in self.seconds:
            timer.start()
        started = time.monotonic()
        output, _ = child.communicate(requests)
        timer.cancel()
        if child.returncode == -signal.SIGKILL:
            self.kills[job] += 1
            self.seconds[job] *= 1.05
        elif child.returncode == 0:
            self.seconds[job] = time.monotonic() - started
        else:
            sys.exit(f"{job} failed by itself: {output[:500]}")
        return output


def writes(store: Store, killer: Killer) -> None:
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    texts, requests = store.texts(20), ""
    for number, text in enumerate(texts):
        params = {"_meta": meta, "name": "remember", "arguments": {"text": text}}
        request = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params}
        requests += json.dumps(request) + "\n"
    *whole_lines, _ = killer.interrupt("writes", store.start("mcp"), requests).split("\n")
    for reply in map(json.loads, whole_lines):
        if not reply["result"]["isError"]:
            store.promised.add(texts[reply["id"]])


def imports(store: Store, killer: Killer) -> None:
    texts = store.texts(600)
    lines = ({"text": text, "kind": "episode"} for text in texts)
    child = store.start("import", store.import_file(lines))
    if killer.interrupt("imports", child):
        store.promised.update(texts)


def upkeep(store: Store, killer: Killer) -> None:
    store.stock(40, "fact")
    store.stock(40, "episode")
    killer.interrupt("upkeep", store.start("upkeep"))


def erasure(store: Store, killer: Killer) -> None:
    [text] = store.texts(1)
    memory = store.run("remember", text)[0]["memory"]
    store.run("backup")
    if killer.interrupt("erasure", store.start("erase", memory["id"], "--yes")):
        store.erased.add(text)


def migration(store: Store, killer: Killer) -> None:
    """Copies the store into the first schema, and interrupts the open that brings it up to date."""
    store.stock(20, "fact")
    schema = FIRST_SCHEMA.read_text()
    for placeholder, spelling in SQLITE_DIALECT.items():
        schema = schema.replace(placeholder, spelling)
    old = store.folder / "old.db"
    with closing(sqlite3.connect(old, isolation_level=None)) as database:
        database.executescript(f"{schema}; PRAGMA user_version = 1; PRAGMA journal_mode = WAL")
        database.execute("ATTACH ? AS new", [str(store.home / "wellkept.db")])
        tables = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        for (table,) in database.execute(tables).fetchall():
            columns = ", ".join(row[1] for row in database.execute(f"PRAGMA table_info({table})"))
            source = "spaces NATURAL JOIN new.counters" if table == "spaces" else table
            database.execute(f"INSERT INTO main.{table} SELECT {columns} FROM new.{source}")
    shutil.rmtree(store.home)
    store.home.mkdir()
    old.rename(store.home / "wellkept.db")
    killer.interrupt("migration", store.start("list", "--limit", "1"))


def judging(store: Store, killer: Killer) -> None:
    """Each project has a fact and its successor, so that every verdict is known beforehand."""
    store, pairs = store.another(), 30
    said = {"I live in Berlin": "2025-01-10", "I moved to Lisbon": "2025-04-10"}
    lines = (
        {"text": text, "at": at, "project": f"p{number}"}
        for number in range(pairs)
        for text, at in said.items()
    )
    store.run("import", store.import_file(lines))
    del store.variables["WELLKEPT_MODEL"]
    store.run("reindex")
    killer.interrupt("judging", store.start("upkeep"))
    store.run("upkeep")
    found = Counter((line["text"], line["status"]) for line in store.run("export"))
    if found != {("I live in Berlin", "archived"): pairs, ("I moved to Lisbon", "active"): pairs}:
        sys.exit(f"a verdict or a memory is lost: {found}")
    store.variables["WELLKEPT_MODEL"] = "none"
    store.check_integrity()


def sync(store: Store, killer: Killer) -> None:
    """The run that is killed has both to receive and to send."""
    desk, laptop = store.another(), store.another()
    shared = str(desk.folder / "shared")
    desk.stock(300, "fact")
    laptop.stock(300, "fact")
    desk.run("sync", shared)
    killer.interrupt("sync", laptop.start("sync", shared))
    laptop.check()
    for machine in (desk, laptop, desk):
        if warnings := machine.run("sync", shared)[0]["warnings"]:
            sys.exit(f"the sync folder is damaged: {warnings}")
    desk.promised = laptop.promised = desk.promised | laptop.promised
    desk.check()
    laptop.check()


def sealing(store: Store, killer: Killer) -> None:
    """Encrypts a store that has a backup and a sync folder."""
    store = store.another()
    shared = store.folder / "shared"
    store.stock(300, "fact")
    store.run("backup")
    store.run("sync", str(shared))
    store.variables["WELLKEPT_KEY"] = store.run("key", "create")[0]["key"]
    killer.interrupt("sealing", store.start("encrypt"))
    store.check()
    store.run("encrypt")
    store.check()
    for path in [*store.home.rglob("*"), *shared.rglob("*")]:
        if path.is_file() and b" was delivered" in path.read_bytes():
            sys.exit(f"plain text is left in {path.name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path("target/release/wellkept"))
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    rng = random.Random(arguments.seed)
    killer = Killer(rng)
    jobs = [writes, imports, upkeep, erasure, migration, judging, sync, sealing]
    checked = 0
    while killer.kills.total() < arguments.kills:
        with tempfile.TemporaryDirectory() as folder:
            store = Store(arguments.binary.resolve(), Path(folder), rng)
            enough = min(killer.kills.total() + KILLS_A_STORE, arguments.kills)
            while killer.kills.total() < enough:
                min(jobs, key=lambda job: killer.kills[job.__name__])(store, killer)
                store.check()
            checked += store.acknowledged()
    spread = ", ".join(f"{count} in {job}" for job, count in killer.kills.items())
    print(f"{killer.kills.total()} kills ({spread}); all {checked} acknowledged writes were kept")


if __name__ == "__main__":
    main()
