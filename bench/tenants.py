#!/usr/bin/env python3
"""Measures `wellkept serve` with many tenants, on SQLite and on a throw-away PostgreSQL server.

One tenant is imported with the real model. Its rows, vectors included, are cloned for the others,
and `wellkept copy` takes them all to PostgreSQL. At full size that needs about 10 GB of disk.
It reads the server's memory from /proc, so it runs on Linux. The exit status is 1 if a target is
missed.
"""

import argparse
import json
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

POSTGRES = Path(__file__).resolve().parent.parent / "scripts" / "postgres"
MIB = 1 << 20
TEAMS = ["billing", "search", "mobile", "checkout", "payroll", "support", "design", "security"]
THINGS = ["dashboard", "database", "release", "budget", "contract", "backlog", "alert", "survey"]
EVENTS = ["was moved to", "is reviewed in", "failed twice in", "was approved in", "is kept in"]
PLACES = ["Lisbon", "the archive", "March", "the weekly call", "staging", "the old office"]


def sentence(dice: random.Random) -> str:
    team, thing, event, place = map(dice.choice, (TEAMS, THINGS, EVENTS, PLACES))
    return f"The {team} team's {thing} number {dice.randrange(10**6)} {event} {place}"


def notes(count: int, seed: int) -> str:
    dice = random.Random(seed)
    return "".join(json.dumps({"text": sentence(dice)}) + "\n" for _ in range(count))


@dataclass
class Program:
    """The binary with a scratch home, cut off from the settings of whoever runs this."""

    binary: Path
    home: Path

    def start(self, *arguments: str) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [self.binary, *arguments, "--json", "--global", "--judge", "off", "--home", self.home],
            env={name: value for name, value in os.environ.items() if "WELLKEPT" not in name},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )

    def run(self, *arguments: str) -> Any:
        reply = json.loads(self.start(*arguments).communicate()[0])
        if "error" in reply:
            sys.exit(f"{arguments[0]}: {reply['error']['message']}")
        return reply


@dataclass
class Server:
    """A running `wellkept serve`."""

    address: str
    pid: int

    def post(self, token: str, path: str, body: str, media: str = "application/json") -> float:
        """Makes a request that must succeed, and returns how many milliseconds it took."""
        with closing(HTTPConnection(self.address)) as connection:
            connection.connect()
            headers = {"Authorization": f"Bearer {token}", "Content-Type": media}
            started = time.perf_counter()
            connection.request("POST", path, body.encode(), headers)
            reply = connection.getresponse()
            text = reply.read()
            if reply.status != 200:
                sys.exit(f"{path}: {reply.status} {text!r}")
            return (time.perf_counter() - started) * 1000

    def recall(self, token: str, dice: random.Random) -> float:
        query = f"what happened to the {dice.choice(TEAMS)} {dice.choice(THINGS)}?"
        return self.post(token, "/v1/recall", json.dumps({"query": query}))

    def memory(self, field: str) -> float:
        """A line of the kernel's account of the process, in MiB."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) / 1024


@contextmanager
def serving(program: Program, database: str) -> Iterator[Server]:
    with program.start("serve", "--listen", "127.0.0.1:0", "--database", database) as process:
        try:
            assert process.stdout
            url = json.loads(process.stdout.readline())["url"]
            yield Server(url.removeprefix("http://"), process.pid)
        finally:
            process.terminate()


@contextmanager
def postgres() -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([POSTGRES, "start", folder], check=True)
        try:
            yield subprocess.check_output([POSTGRES, "create", folder], text=True).strip()
        finally:
            subprocess.run([POSTGRES, "stop", folder], check=True)


def clone(store: Path, tenants: int) -> None:
    """Gives the tenants t1, t2… the rows of t0, whose space has the number 1."""
    with closing(sqlite3.connect(store)) as database, database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        for (table,) in tables:
            columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            if "space" in columns:
                changed = {"space": ":number + 1", "tenant": "'t' || :number"}
                values = ", ".join(changed.get(column, column) for column in columns)
                database.executemany(
                    f"INSERT INTO {table} SELECT {values} FROM {table} WHERE space = 1",
                    ({"number": number} for number in range(1, tenants)),
                )


def meets(finding: str, target: bool) -> bool:
    print(f"{'ok    ' if target else 'MISSED'} {finding}", flush=True)
    return target


def sweep(name: str, server: Server, tokens: list[str], cap: int) -> bool:
    """Visits every tenant twice. Allocation may add half to the cap, and buffers 32 MiB."""
    dice = random.Random(1)
    server.recall(tokens[0], dice)
    before = server.memory("VmRSS")
    times = [server.recall(token, dice) for token in tokens * 2]
    peak, median = server.memory("VmHWM"), statistics.median(times)
    finding = f"{name}: {before:.0f} MiB with one tenant and at most {peak:.0f} MiB with all"
    return meets(f"{finding}; a recall took {median:.1f} ms", peak - before <= cap * 1.5 + 32)


def compare(servers: list[Server], token: str, rounds: int) -> bool:
    """Takes turns between the two, so that other load on the machine falls on both."""
    pairs = [[one.recall(token, random.Random(n)) for one in servers] for n in range(rounds)]
    lite, server = (statistics.median(times) for times in zip(*pairs, strict=True))
    finding = f"a warm recall takes {lite:.2f} ms on SQLite and {server:.2f} ms on PostgreSQL"
    return meets(f"{finding}: {server / lite:.2f} times", server <= 1.3 * lite)


def contend(name: str, server: Server, tokens: list[str], memories: int) -> bool:
    """One tenant imports while another recalls, which must never have to wait a second."""
    dice, times = random.Random(2), []
    with ThreadPoolExecutor() as threads:
        body = notes(memories, seed=3)
        importing = threads.submit(server.post, tokens[0], "/v1/import", body, "application/jsonl")
        while not importing.done():
            times.append(server.recall(tokens[1], dice))
    finding = (
        f"{name}: during an import of {importing.result() / 1000:.1f} s, another tenant's"
        f" {len(times)} recalls took {statistics.median(times):.1f} ms, at worst {max(times):.0f}"
    )
    return meets(finding, max(times) < 1000)


def erase(name: str, server: Server, tokens: list[str]) -> bool:
    """One tenant erases its whole space while another writes, which must never wait a second."""
    dice = random.Random(4)
    times: list[float] = []
    with ThreadPoolExecutor() as threads:
        erasing = threads.submit(server.post, tokens[2], "/v1/erase", json.dumps({"all": True}))
        while not times or not erasing.done():
            times.append(
                server.post(tokens[1], "/v1/memories", json.dumps({"text": sentence(dice)}))
            )
    finding = (
        f"{name}: during an erasure of {erasing.result() / 1000:.1f} s, another tenant's"
        f" {len(times)} writes took {statistics.median(times):.1f} ms, at worst {max(times):.0f}"
    )
    return meets(finding, max(times) < 1000)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--tenants", type=int, default=1000)
    parser.add_argument("--memories", type=int, default=1000, help="of each tenant")
    parser.add_argument("--cap", type=int, default=256, help="on the indexes, in MiB")
    parser.add_argument("--rounds", type=int, default=300, help="of warm recalls")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, postgres() as database:
        home = Path(folder)
        program = Program(options.binary.resolve(), home)
        settings = f"limits.index_bytes = {options.cap * MIB}\nserver.rate = 0\n"
        (home / "config.toml").write_text(settings + "upkeep.automatic = false\n")
        (home / "notes.jsonl").write_text(notes(options.memories, seed=0))
        program.run("import", str(home / "notes.jsonl"), "--tenant", "t0")
        clone(home / "wellkept.db", options.tenants)
        tokens = [
            program.run("token", "create", "--role", "person", "--tenant", f"t{number}")["token"]
            for number in range(options.tenants)
        ]
        started = time.perf_counter()
        rows = program.run("copy", "--to", database)["rows"]
        print(f"copied {rows['memories']} memories in {time.perf_counter() - started:.1f} s")
        subprocess.run([POSTGRES, "psql", folder, database, "-c", "VACUUM ANALYZE"], check=True)

        with serving(program, "") as lite, serving(program, database) as server:
            named = {"SQLite": lite, "PostgreSQL": server}.items()
            met = [sweep(name, one, tokens, options.cap) for name, one in named]
            met.append(compare([lite, server], tokens[0], options.rounds))
            met += [contend(name, one, tokens, options.memories) for name, one in named]
            met += [erase(name, one, tokens) for name, one in named]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
