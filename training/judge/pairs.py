"""Turns the groups in `data/` into labelled pairs.

A group is one `old` text with newer ones. In `worlds-*.jsonl`:

- `same` restate it;
- `related` depend on it and leave it true (a detail, a plan, the past);
- `apart` are about something else, so they leave every text of the group true;
- `changes` replace it. A change has its own `same`, `related` and `replaced_by`. Unless it is
  `one_way`, the old text would also replace it if it came later.

The groups of one `world` are independent, so any two texts from two of them are `beside`.
`notes.jsonl` has plain lists under `replaces`, `same` and `beside`, and no worlds.
"""

import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from pretrained import embed

DATA = Path(__file__).parent / "data"

# The product compares nothing below a cosine of about 0.3.
MINING_FLOOR = 0.28
# Two groups with no world may state one fact with two values. Above this cosine they often do.
LOOSE_GROUP_CEILING = 0.5


class Pair(NamedTuple):
    """A labelled pair, and the chance that an epoch includes it."""

    newer: str
    older: str
    label: str
    chance: float = 1.0


def read(path: Path) -> list[Any]:
    """The values of a JSON Lines file."""
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def _both(newer: str, older: str, label: str, forward: float, backward: float) -> list[Pair]:
    return [Pair(newer, older, label, forward), Pair(older, newer, label, backward)]


def _within_note(group: Any) -> Iterator[Pair]:
    old = group["old"]
    for text in group["replaces"]:
        yield Pair(text, old, "replaces", 0.7)
        yield from (Pair(text, same, "replaces", 0.2) for same in group["same"])
    for text in group["same"]:
        yield from _both(text, old, "same", 0.6, 0.4)
    for text in group["beside"]:
        yield from _both(text, old, "beside", 0.7, 0.15)


def _within_group(group: Any) -> Iterator[Pair]:
    old, restated, apart = group["old"], group.get("same", []), group.get("apart", [])
    for text in restated:
        yield from _both(text, old, "same", 1, 0.7)
    for text in group.get("related", []):
        yield from _both(text, old, "beside", 1, 0.15)
    for text in apart:
        yield from _both(text, old, "beside", 0.8, 0.25)
    for change in group.get("changes", []):
        new = change["text"]
        yield from _both(new, old, "replaces", 1, 0 if change.get("one_way") else 0.2)
        yield from (Pair(new, text, "replaces", 0.5) for text in restated)
        for text in apart:
            yield from _both(new, text, "beside", 0.25, 0.08)
        for text in change.get("same", []):
            yield Pair(text, old, "replaces")
            yield from _both(text, new, "same", 1, 0.5)
        yield from (Pair(text, new, "beside") for text in change.get("related", []))
        yield from (Pair(text, new, "replaces") for text in change.get("replaced_by", []))


def _across_groups(groups: Sequence[Any]) -> Iterator[Pair]:
    """Pairs each text of a world with its nearest texts in the world's other groups."""
    owners, texts = [], []
    for owner, group in enumerate(groups):
        changes = [change["text"] for change in group.get("changes", [])]
        for text in [group["old"], *changes, *group.get("same", []), *group.get("related", [])]:
            owners.append(owner)
            texts.append(text)
    vectors = embed(texts)
    for text, owner, cosines in zip(texts, owners, (vectors @ vectors.T).tolist(), strict=True):
        others = [at for at, other in enumerate(owners) if other != owner]
        for at in sorted(others, key=cosines.__getitem__, reverse=True)[:3]:
            if cosines[at] >= MINING_FLOOR:
                yield Pair(text, texts[at], "beside", 0.5 if cosines[at] > 0.5 else 0.15)


def _across_notes(groups: Sequence[Any]) -> Iterator[Pair]:
    """Pairs each change with the nearest old texts of groups that are safely unlike its own."""
    olds = embed([group["old"] for group in groups])
    changes = [(at, text) for at, group in enumerate(groups) for text in group["replaces"]]
    between = olds @ olds.T
    for (owner, text), cosines in zip(
        changes, embed([text for _, text in changes]) @ olds.T, strict=True
    ):
        cosines[(between[owner] > LOOSE_GROUP_CEILING) | (cosines > LOOSE_GROUP_CEILING)] = 0
        for at in cosines.topk(2).indices.tolist():
            if cosines[at] >= MINING_FLOOR and groups[at]["domain"] != "personal":
                yield Pair(text, groups[at]["old"], "beside", 0.15)


@cache
def _from_file(path: Path) -> list[Pair]:
    groups = read(path)
    if path.name == "notes.jsonl":
        return [*(pair for group in groups for pair in _within_note(group)), *_across_notes(groups)]
    pairs = [pair for group in groups for pair in _within_group(group)]
    worlds = defaultdict(list)
    for group in groups:
        worlds[group["world"]].append(group)
    for world in worlds.values():
        pairs += _across_groups(world)
    return pairs


def written() -> list[Pair]:
    """The pairs that the data files give."""
    paths = [DATA / "notes.jsonl", *sorted(DATA.glob("worlds-*.jsonl"))]
    return [pair for path in paths for pair in _from_file(path)]


def roughen(text: str, rng: random.Random) -> str:
    """Varies what carries no meaning, so that the judge does not lean on it."""
    if rng.random() < 0.12:
        text = text.removesuffix(".")
    return text.lower() if rng.random() < 0.05 else text
