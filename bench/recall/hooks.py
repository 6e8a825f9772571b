#!/usr/bin/env python3
"""Measures what a hook gives for labelled prompts and tool calls, each in a conversation of its own.

A case has `memories`, and `questions` or `actions`. The events go to `wellkept serve`, which answers
them as a hook would and loads the model once.
"""

import argparse
import json
import random
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from typing import Any
from urllib.request import Request, urlopen

LOG_BYTES = 4096
OUTPUTS = [
    "2026-03-04T10:{0:02}:{1:02}Z INFO worker-{0} finished job {1} in {2} ms",
    "    at Object.handler (/srv/app/node_modules/router/lib/layer{0}.js:{1}:{2})",
    '{{"level":"warn","time":17{2},"msg":"the upstream was slow to answer","attempt":{0}}}',
    "tests/test_case_{0}.py::test_variant_{1} PASSED [{1}%]",
    "warning: unused variable `value{0}`\n  --> src/part{1}.rs:{2}:9",
]
PLACES = {"alone": "{0}", "before": "{0}\n{1}{2}", "after": "{1}{2}{0}", "inside": "{1}{0}\n{2}"}

Answer = tuple[set[str], set[str]]


def half_log(dice: random.Random, form: str) -> str:
    log = ""
    while len(log) < LOG_BYTES // 2:
        log += form.format(dice.randrange(60), dice.randrange(60), dice.randrange(999)) + "\n"
    return log


def events(case: dict[str, Any], place: str) -> Iterator[tuple[dict[str, Any], set[str]]]:
    dice = random.Random(1)
    for question in case.get("questions", []):
        form = dice.choice(OUTPUTS)
        prompt = PLACES[place].format(question["query"], half_log(dice, form), half_log(dice, form))
        yield {"stage": "prompt", "prompt": prompt}, set(question["relevant"])
    for action in case.get("actions", []):
        call = {key: value for key, value in action.items() if key in ("command", "paths", "error")}
        yield {"stage": "action", **call}, set(action["relevant"])


@contextmanager
def serving(binary: Path) -> Iterator[Callable[[str, dict[str, Any]], Any]]:
    with tempfile.TemporaryDirectory() as home:
        command = [str(binary), "--home", home, "--judge", "off", "--json"]
        made = subprocess.check_output([*command, "token", "create", "--role", "person"])
        headers = {"Authorization": f"Bearer {json.loads(made)['token']}"}
        command += ["serve", "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            assert server.stdout
            url = json.loads(server.stdout.readline())["url"]

            def post(route: str, body: dict[str, Any]) -> Any:
                with urlopen(Request(f"{url}/v1/{route}", json.dumps(body).encode(), headers)) as r:
                    return json.load(r)

            try:
                yield post
            finally:
                server.kill()


def answers(binary: Path, case: dict[str, Any], places: list[str]) -> dict[str, list[Answer]]:
    """For each place of the prompt in a log: what each event was given, and what it needed."""
    with serving(binary) as post:
        refs = {}
        for memory in case["memories"]:
            draft = {key: value for key, value in memory.items() if key != "ref"}
            refs[post("memories", draft)["memory"]["id"]] = memory["ref"]
        return {
            place: [
                ({refs[given] for given in post("events", event)["delivered"]}, relevant)
                for event, relevant in events(case, place)
            ]
            for place in places
        }


def figures(results: list[Answer]) -> list[float]:
    needed = [(given, relevant) for given, relevant in results if relevant]
    found = mean(len(given & relevant) / len(relevant) for given, relevant in needed)
    precision = mean(len(given & relevant) / len(given) for given, relevant in results if given)
    return [found, precision, mean(not given for given, relevant in results if not relevant)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--logs", action="store_true", help="also put each prompt in 4 KB of log")
    arguments = parser.parse_args()
    places = list(PLACES) if arguments.logs else ["alone"]
    print("| Set | Prompt | Found | Precision | Silent |\n|---|---|--:|--:|--:|")
    for path in arguments.sets:
        cases = map(json.loads, path.read_text().splitlines())
        results = [answers(arguments.binary, case, places) for case in cases]
        for place in places:
            shares = figures([answer for result in results for answer in result[place]])
            print(f"| {path.stem} | {place} |", " | ".join(f"{one:.3f}" for one in shares), "|")


if __name__ == "__main__":
    main()
