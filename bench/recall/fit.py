"""Fits the ranker's weights, and measures what each signal is worth.

It reads the files that `wellkept eval --signals` writes, each named after its set, and prints the
rows for `ranking/signals.rs`, the cross-validated figures, and with `--ablate` a row without each
signal. The loss is the cross-entropy of a softmax over each question's candidates.
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

# For each set: how many hits count, and its say in the fit. Small sets have less.
SETS = {
    "locomo": (10, 3.0),
    "longmemeval": (10, 0.7),
    "preferences": (5, 4.5),
    "work": (5, 0.7),
    "projects": (3, 0.5),
    "work-among-turns": (5, 0.4),
    "turns-among-facts": (10, 0.4),
    "everyday": (5, 0.3),
}
FOLDS = 5

# These have a weight for memories that stand alone and another for turns. The rest have one.
SPLIT = {"meaning", "words", "near-words"}

# In a short fact this only repeats `near-words`, so it is weighed for turns alone.
FOR_TURNS = {"together"}

# Recency is a tie-break by design, so its weight is not learned.
FIXED = {"recency"}

# How strongly weights are drawn towards zero, in units of their signal's spread.
SHRINKAGE = 0.004


@dataclass
class Data:
    """Arrays by question and candidate, padded to one length."""

    columns: list[tuple[str, str]]
    values: Floats
    relevance: Floats
    padding: Floats
    sets: NDArray[np.str_]
    folds: NDArray[np.int64]


def columns_of(question: dict[str, Any]) -> dict[tuple[str, str], Floats]:
    turn = np.array(question["signals"]["chatter"], np.float32)
    columns = {}
    for name, listed in question["signals"].items():
        values = np.array(listed, np.float32)
        if name in SPLIT:
            columns[name, "alone"], columns[name, "turn"] = values * (1 - turn), values * turn
        elif name in FOR_TURNS:
            columns[name, "turn"] = values * turn
        elif name not in FIXED:
            columns[name, "both"] = values
    return columns


def read(paths: list[Path]) -> Data:
    rows = []
    for path in paths:
        questions = [json.loads(line) for line in path.read_text().splitlines()]
        questions = [question for question in questions if question["relevant"]]
        cases = list(dict.fromkeys(question["case"] for question in questions))
        for place, question in enumerate(questions):
            # Whole cases are held out, unless the set has too few.
            fold = cases.index(question["case"]) if len(cases) >= FOLDS else place
            rows.append((path.stem, fold % FOLDS, question))
    columns = list(columns_of(rows[0][2]))
    shape = len(rows), max(len(question["candidates"]) for _, _, question in rows)
    values = np.zeros((*shape, len(columns)), np.float32)
    relevance, padding = np.zeros(shape, np.float32), np.full(shape, -1e4, np.float32)
    for row, (_, _, question) in enumerate(rows):
        candidates, relevant = question["candidates"], question["relevant"]
        values[row, : len(candidates)] = np.stack(list(columns_of(question).values()), 1)
        relevance[row, : len(candidates)] = np.isin(candidates, relevant) / len(relevant)
        padding[row, : len(candidates)] = 0
    sets, folds = np.array([row[0] for row in rows]), np.array([row[1] for row in rows])
    return Data(columns, values, relevance, padding, sets, folds)


def fit(data: Data, values: Floats, rows: NDArray[np.bool_], start: Floats, steps: int) -> Floats:
    """Newton's method on the questions in `rows`."""
    say = np.array([SETS[name][1] / (data.sets == name).sum() for name in data.sets], np.float32)
    target = data.relevance[rows] * (say[rows] / say[rows].sum())[:, None]
    mass, padding, values = target.sum(1, keepdims=True), data.padding[rows], values[rows]
    flat = values.reshape(-1, values.shape[2])
    penalty = SHRINKAGE * (values[:, :30].std((0, 1)) + 0.02) ** 2

    def measure(weights: Floats) -> tuple[float, Floats]:
        scores = values @ weights + padding
        scores -= scores.max(1, keepdims=True)
        scores -= np.log(np.exp(scores).sum(1, keepdims=True))
        return float(penalty @ weights**2 / 2 - (target * scores).sum()), np.exp(scores)

    weights = start
    for _ in range(steps):
        loss, chances = measure(weights)
        expected = (chances[:, None] @ values)[:, 0]
        gradient = (chances * mass - target).ravel() @ flat + penalty * weights
        curvature = (flat * (chances * mass).reshape(-1, 1)).T @ flat
        curvature += np.diag(penalty) - (expected * mass).T @ expected
        step = np.linalg.solve(curvature, gradient)
        while measure(weights - step)[0] > loss and abs(step).max() > 1e-3:
            step /= 2
        weights = weights - step
    return weights


def cross_validate(data: Data, without: set[str]) -> tuple[Floats, dict[str, float]]:
    """The weights fitted on everything, and each set's recall on questions that were held out."""
    values = data.values * np.array([name not in without for name, _ in data.columns])
    weights = fit(data, values, data.folds >= 0, np.zeros(len(data.columns), np.float32), 8)
    scores = data.padding.copy()
    for fold in range(FOLDS):
        held = data.folds == fold
        scores[held] += values[held] @ fit(data, values, ~held, weights, 2)
    ranked = np.take_along_axis(data.relevance, np.argsort(-scores, 1), 1)
    names = [name for name in SETS if name in data.sets]
    found = {name: ranked[data.sets == name, : SETS[name][0]].sum(1).mean() for name in names}
    return weights, {name: float(share) for name, share in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description="Fits the ranker's weights.")
    parser.add_argument("signals", type=Path, help="a folder of SET.jsonl files")
    parser.add_argument("--ablate", action="store_true", help="also fit without each signal")
    arguments = parser.parse_args()
    paths = [arguments.signals / f"{name}.jsonl" for name in SETS]
    data = read([path for path in paths if path.exists()])

    weights, recall = cross_validate(data, set())
    weight = dict(zip(data.columns, weights, strict=True))
    names = list(dict.fromkeys(name for name, _ in data.columns))
    for name in names:
        both = weight.get((name, "both"), 0)
        pair = ", ".join(f"{weight.get((name, side), both):.2f}" for side in ("alone", "turn"))
        print(f"Self::{name.title().replace('-', '')} => [{pair}],")

    print("\n| Without |", " | ".join(recall), "|\n|---|" + "---|" * len(recall))
    print("| nothing |", " | ".join(f"{share:.3f}" for share in recall.values()), "|")
    for name in names if arguments.ablate else []:
        changes = [share - recall[of] for of, share in cross_validate(data, {name})[1].items()]
        print(f"| `{name}` |", " | ".join(f"{change:+.3f}" for change in changes), "|", flush=True)


if __name__ == "__main__":
    main()
