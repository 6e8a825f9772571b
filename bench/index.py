#!/usr/bin/env python3
"""Measures what the index loses against a full scan, with labelled sets hidden among 100,000 texts."""

import json
import sqlite3
import statistics
import subprocess
from collections import defaultdict
from contextlib import closing

import corpus
import stores
from speed import DISTINCT, copy, read_arguments, store

Answers = list[tuple[set[str], list[corpus.Json]]]


def ask(command: list[str], questions: list[corpus.Json], **options: object) -> Answers:
    """For each question, the labels that answer it and the hits."""
    by_time = defaultdict(list)
    for question in questions:
        by_time[question["at"]].append(question)
    answers = []
    for now, asked in by_time.items():
        lines = [json.dumps({"query": one["query"], "peek": True, **options}) for one in asked]
        batch = [*command, "--now", now, "recall", "--batch"]
        replies = subprocess.check_output(batch, input="\n".join(lines), text=True).splitlines()
        for question, reply in zip(asked, replies, strict=True):
            answers.append((set(question["relevant"]), json.loads(reply)["hits"]))
    return answers


def recall(answers: Answers) -> float:
    return statistics.mean(
        len(relevant & {hit.get("ref") for hit in hits}) / len(relevant)
        for relevant, hits in answers
        if relevant
    )


def silence(answers: Answers) -> float:
    return statistics.mean(not hits for relevant, hits in answers if not relevant)


def agreement(answers: Answers, others: Answers) -> float:
    """The share of the others' hits that these have too."""
    ids = [[{hit["id"] for hit in hits} for _, hits in each] for each in (answers, others)]
    return statistics.mean(
        len(own & other) / len(other) for own, other in zip(*ids, strict=True) if other
    )


def main() -> None:
    arguments = read_arguments("Compares the index with a full scan.")
    indexed = store(arguments, DISTINCT)
    scanned = copy(indexed, indexed.with_suffix(".scanned"))
    with closing(sqlite3.connect(scanned / "wellkept.db")) as database:
        database.executescript("DELETE FROM segments; DELETE FROM pages")
    talks, work = (corpus.labelled(arguments.data, name)[1] for name in ("locomo", "work"))

    print("| | locomo | work | silence | work, `--strict` | silence, `--strict` |")
    print("|---|--:|--:|--:|--:|--:|")
    nearest = []
    for name, home in (("full scan", scanned), ("index", indexed)):
        command = stores.command(arguments.binary, home)
        figures = [recall(ask(command, talks, limit=10))]
        for answers in (ask(command, work, limit=5, strict=strict) for strict in (False, True)):
            figures += [recall(answers), silence(answers)]
        print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |")
        nearest.append(ask(command, work, limit=5, nearest=True))
    print(f"\nOf the scan's five nearest for work, the index has {agreement(*nearest[::-1]):.3f}.")


if __name__ == "__main__":
    main()
