"""Measures a judge's file on stories and on labelled pairs.

    evaluate.py WEIGHTS FILE... [--sweep] [--errors]

A line of a file is a story (`memories`, each with `ref`, `text` and perhaps `replaces` or `same`)
or a pair (`old`, `new`, `relation`, `set`).
"""

import argparse
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

import adapter
from pairs import read
from pretrained import embed

# Which predecessors a new memory is compared with.
NEIGHBOURS = 4
COSINE_FLOOR = 0.3
SWEEP = (0.3, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.98)


@dataclass(frozen=True)
class Verdict:
    """A pair's label beside the judge's probabilities."""

    newer: str
    older: str
    label: str
    replaces: float
    same: float


@dataclass(frozen=True)
class Outcome:
    """One story file or set of pairs, judged.

    `changed` has the probability of `replaces` for each replaced memory, given by a memory that
    does replace it (0 if none was compared with it). `kept` has the highest such probability that
    each still-true memory was given. In a set of pairs, each pair counts as a memory.
    """

    changed: list[float]
    kept: list[float]
    verdicts: list[Verdict]

    def rates(self, threshold: float) -> tuple[float, float]:
        """The shares noticed and wrongly marked."""
        return _share(self.changed, threshold), _share(self.kept, threshold)


def _share(values: Sequence[float], threshold: float) -> float:
    return sum(value >= threshold for value in values) / max(len(values), 1)


def _judge(model: Any, pairs: Sequence[tuple[str, str, str]]) -> list[Verdict]:
    scores = adapter.probabilities(model, [(newer, older) for newer, older, _ in pairs])
    return [Verdict(*pair, score[0], score[1]) for pair, score in zip(pairs, scores, strict=True)]


def judge_stories(model: Any, stories: Sequence[Any]) -> Outcome:
    """Compares each memory with its nearest predecessors."""
    outcome = Outcome([], [], [])
    for story in stories:
        memories = story["memories"]
        vectors = embed([memory["text"] for memory in memories])
        cosines = (vectors @ vectors.T).tolist()
        pairs, refs = [], []
        for index, newer in enumerate(memories):
            nearest = sorted(range(index), key=cosines[index].__getitem__, reverse=True)
            for older in (
                memories[at] for at in nearest[:NEIGHBOURS] if cosines[index][at] >= COSINE_FLOOR
            ):
                labels = (name for name in adapter.LABELS if older["ref"] in newer.get(name, []))
                pairs.append((newer["text"], older["text"], next(labels, "beside")))
                refs.append(older["ref"])
        replaced = {ref for memory in memories for ref in memory.get("replaces", [])}
        highest = {memory["ref"]: 0.0 for memory in memories}
        for ref, verdict in zip(refs, _judge(model, pairs), strict=True):
            outcome.verdicts.append(verdict)
            if ref not in replaced or verdict.label == "replaces":
                highest[ref] = max(highest[ref], verdict.replaces)
        for ref, probability in highest.items():
            (outcome.changed if ref in replaced else outcome.kept).append(probability)
    return outcome


def judge_pairs(model: Any, rows: Sequence[Any]) -> dict[str, Outcome]:
    """Judges every pair, whatever its cosine, and groups the results by set."""
    outcomes: dict[str, Outcome] = defaultdict(lambda: Outcome([], [], []))
    verdicts = _judge(model, [(row["new"], row["old"], row["relation"]) for row in rows])
    for row, verdict in zip(rows, verdicts, strict=True):
        outcome = outcomes[row["set"]]
        outcome.verdicts.append(verdict)
        (outcome.changed if verdict.label == "replaces" else outcome.kept).append(verdict.replaces)
    return outcomes


def _report(outcomes: Mapping[str, Outcome], levels: Mapping[str, float], same: float) -> None:
    print(f"{'noticed / wrongly':<30}" + "".join(f"{name:>14}" for name in levels))
    table = {
        f"{name} ({len(outcome.changed)}, {len(outcome.kept)})": [
            outcome.rates(level) for level in levels.values()
        ]
        for name, outcome in outcomes.items()
    }
    if len(table) > 1:
        table["mean"] = [
            (mean(rate[0] for rate in column), mean(rate[1] for rate in column))
            for column in zip(*table.values(), strict=True)
        ]
    for name, rates in table.items():
        print(f"{name:<30}" + "".join(f"{found:>8.2f}/{wrong:.3f}" for found, wrong in rates))
    verdicts = [verdict for outcome in outcomes.values() for verdict in outcome.verdicts]
    alike = [verdict.same >= same for verdict in verdicts if verdict.label == "same"]
    others = [verdict.same >= same for verdict in verdicts if verdict.label != "same"]
    print(f"same at {same}: {sum(alike)} of {len(alike)}; wrongly {sum(others)} of {len(others)}\n")


def _print_errors(outcomes: Mapping[str, Outcome], thresholds: Mapping[str, float]) -> None:
    for name, outcome in outcomes.items():
        for verdict in outcome.verdicts:
            marked = verdict.replaces >= thresholds["unsure"]
            folded = verdict.same >= thresholds["same"]
            if marked != (verdict.label == "replaces") or (folded and verdict.label != "same"):
                scores = f"{verdict.replaces:.2f} {verdict.same:.2f}"
                print(f"{name} {verdict.label} {scores}: {verdict.older} => {verdict.newer}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measures a judge on stories and pairs.")
    parser.add_argument("weights", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--sweep", action="store_true", help="show other thresholds too")
    parser.add_argument("--errors", action="store_true", help="list the pairs judged wrongly")
    arguments = parser.parse_args()
    model = adapter.merged(arguments.weights)
    thresholds = adapter.thresholds_of(arguments.weights)
    levels = {f"{name} {thresholds[name]}": thresholds[name] for name in ("unsure", "sure")}
    if arguments.sweep:
        levels |= {str(level): level for level in SWEEP}
    for path in arguments.files:
        rows = read(path)
        if "memories" in rows[0]:
            outcomes = {path.stem: judge_stories(model, rows)}
        else:
            outcomes = judge_pairs(model, rows)
        _report(outcomes, levels, thresholds["same"])
        if arguments.errors:
            _print_errors(outcomes, thresholds)


if __name__ == "__main__":
    main()
