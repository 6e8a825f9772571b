"""Pairs made from the word lists in `data/kinds.json`.

They teach what a name is. One package manager replaces another but not a test runner, one allergy
does not replace another, and the staging server is not the server.
"""

import json
import random
import re
from collections.abc import Iterator
from typing import Any

from pairs import DATA, Pair, read
from templates import fill, other

KINDS = json.loads((DATA / "kinds.json").read_text(encoding="utf-8"))


def _say(frame: str, rng: random.Random, **slots: str) -> str:
    text = fill(frame, rng).format(**slots)
    return text if frame.startswith(("{v}", "{old}")) else text[0].upper() + text[1:]


def _about(person: str, frame: str, rng: random.Random, **slots: str) -> str:
    """Fills a frame for "I", for someone named, or for nobody ("Lives in Ghent").

    A `~` marks a verb that takes the third person's ending.
    """
    if person == "I":
        return _say(frame.replace("~", ""), rng, s="I", p="my", be="am", have="have", **slots)
    frame = re.sub("(?<=ch)~", "es", frame).replace("ry~", "ries").replace("~", "s")
    if not person:
        frame = re.sub(r"\{[sp]\} (and )?", "", frame)
    return _say(frame, rng, s=person, p=f"{person}'s", be="is", have="has", **slots)


def _person(rng: random.Random) -> str:
    return fill(rng.choice(["I", "I", "", "the user", "<first>", "<first>"]), rng)


def _two(patterns: list[str], rng: random.Random) -> tuple[str, str]:
    while True:
        first, second = (fill(rng.choice(patterns), rng) for _ in range(2))
        if first != second:
            return first, second


def _unlike(kinds: list[Any], rng: random.Random) -> tuple[Any, Any]:
    """Two kinds that do different jobs."""
    while True:
        first, second = rng.sample(kinds, 2)
        if first.get("purpose", 1) != second.get("purpose", 2):
            return first, second


def _tool(rng: random.Random) -> Pair:
    frames = KINDS["tools"]
    kind, unlike = _unlike(frames["kinds"], rng)
    old, new = _two(kind["members"], rng)

    def say(choices: list[str], of: Any, value: str, before: str = "", owner: str = "") -> str:
        slots = {"role": of["role"], "purpose": of["purpose"], "s": owner}
        return _say(rng.choice(choices), rng, v=value, old=before, **slots)

    def full(of: Any) -> list[str]:
        return [*frames["states"], *frames["purposes"], *of["states"] * 3]

    bare = rng.random() < 0.45
    frame = [rng.choice(frames["bare"] if bare else full(kind))]
    older = say(frame, kind, old)
    roll = rng.random()
    if roll < 0.27:
        choices = frame if rng.random() < 0.6 else frames["bare"] + full(kind)
        return Pair(say(choices, kind, new), older, "replaces")
    if roll < 0.35:
        return Pair(say(frames["changes"] + frames["endings"], kind, new, old), older, "replaces")
    if roll < 0.64:
        alike = frame if bare else full(unlike)
        choices = rng.choice([alike, alike, frames["changes"] + frames["endings"]])
        return Pair(say(choices, unlike, *_two(unlike["members"], rng)), older, "beside")
    if roll < 0.75:
        return Pair(say(frames["harmless"], kind, new, old), older, "beside")
    if roll < 0.83:
        frame = [fill(rng.choice(frames["many"]), rng)]
        return Pair(say(frame, kind, new), say(frame, kind, old), "beside")
    if roll < 0.96:
        owner, stranger = _two(frames["owners"], rng)
        second, label = (owner, "replaces") if rng.random() < 0.35 else (stranger, "beside")
        newer = say(frames["owned"], kind, new, owner=second)
        return Pair(newer, say(frames["owned"], kind, old, owner=owner), label)
    return Pair(say(frames["states"], kind, old), say(frames["states"], kind, old), "same")


def _swap(rng: random.Random) -> Pair:
    """Two names in one bare frame, so that only their kinds decide. The first kinds are commonest."""
    frames = KINDS["tools"]
    kind, unlike = _unlike(frames["kinds"][: rng.choice([3, 10, 20, None, None])], rng)
    old, new = _two(kind["members"], rng)
    label = rng.choice(["replaces", "beside"])
    if label == "beside":
        new = rng.choice(unlike["members"])
    frame = rng.choice(frames["bare"])
    return Pair(_say(frame, rng, v=new), _say(frame, rng, v=old), label)


def _belonging(rng: random.Random) -> Pair:
    frames = KINDS["life"]
    kind, unlike = _unlike(frames["kinds"], rng)
    old, new = _two(kind["members"], rng)
    person = _person(rng)

    def say(who: str, group: str, of: Any, value: str, before: str = "") -> str:
        choices = frames[group] + (of["states"] * 3 if group == "states" else [])
        return _about(who, rng.choice(choices), rng, v=value, old=before, role=of["role"])

    older = say(person, "states", kind, old)
    group = rng.choice(["states", "states", "changes"])
    roll = rng.random()
    if roll < 0.42:
        return Pair(say(person, group, kind, new, old), older, "replaces")
    if roll < 0.72:
        return Pair(say(person, group, unlike, *_two(unlike["members"], rng)), older, "beside")
    if roll < 0.86:
        stranger = fill(rng.choice(frames["owners"]), rng)
        if person not in ("", stranger) or " " in stranger:
            return Pair(say(stranger, group, kind, new, old), older, "beside")
    return Pair(say(person, "harmless", kind, new), older, "beside")


def _addition(rng: random.Random) -> Pair:
    group, person = rng.choice(KINDS["additive"]), _person(rng)
    old, new = _two(group["values"], rng)
    frame = rng.choice(group["frames"])
    second = rng.choice([frame, rng.choice(group["frames"])])
    return Pair(_about(person, second, rng, v=new), _about(person, frame, rng, v=old), "beside")


def _trial(rng: random.Random) -> Pair:
    pattern, frame = (rng.choice(KINDS["trials"][part]) for part in ("values", "frames"))
    old, new = _two([pattern], rng)
    return Pair(_say(frame, rng, v=new), _say(frame, rng, v=old), "beside")


def _ending(rng: random.Random) -> Pair:
    """Something held or done, then its end, the end of something else, or a harmless mention."""
    kind, unlike = rng.sample(KINDS["holdings"], 2)
    person, value = _person(rng), fill(rng.choice(kind["members"]), rng)
    older = _about(person, rng.choice(kind["states"]), rng, v=value)
    roll = rng.random()
    if roll < 0.65:
        label, frames = (
            ("replaces", kind["endings"]) if roll < 0.45 else ("beside", kind["harmless"])
        )
        return Pair(_about(person, rng.choice(frames), rng, v=value), older, label)
    value = fill(rng.choice(unlike["members"]), rng)
    return Pair(_about(person, rng.choice(unlike["endings"]), rng, v=value), older, "beside")


def _amount(rng: random.Random) -> Pair:
    """One fact in two wordings, with an equal amount or another."""
    group = rng.choice(KINDS["amounts"])
    first, second = rng.sample(rng.choice(group["facts"]), 2)
    old, new = rng.sample(group["values"], 2)
    new, label = (old, "same") if rng.random() < 0.3 else (new, "replaces")
    return Pair(_say(first, rng, v=rng.choice(new)), _say(second, rng, v=rng.choice(old)), label)


def _setting(rng: random.Random) -> Pair:
    group = rng.choice(KINDS["settings"])
    pattern = group["value"].format(runtime=rng.choice(KINDS["runtimes"]))
    old = fill(pattern, rng)
    new = other(pattern, old, rng)
    plain = rng.choice(group["subjects"])
    first, second = (f"{word} {plain}" for word in _two(group["qualifiers"], rng))
    subjects = rng.choice(
        [(plain, plain), (first, first), (first, plain), (first, plain), (first, second)]
    )
    newer, older = (
        _say(rng.choice(group["states"]), rng, s=subject, v=value)
        for subject, value in zip(subjects, (new, old), strict=True)
    )
    return Pair(newer, older, "replaces" if subjects[0] == subjects[1] else "beside")


def _plain(text: str) -> str:
    return text.lower().removesuffix(".")


def generate(rng: random.Random) -> Iterator[Pair]:
    """One epoch's pairs, new each time. None has a text of the development pairs."""
    rows = read(DATA / "dev-pairs.jsonl")
    held_out = {_plain(row[side]) for row in rows for side in ("old", "new")}
    counts = {_tool: 700, _swap: 1800, _belonging: 300, _ending: 300}
    counts |= {_addition: 80, _trial: 40, _setting: 120, _amount: 250}
    for make, count in counts.items():
        for pair in (make(rng) for _ in range(count)):
            if held_out.isdisjoint((_plain(pair.newer), _plain(pair.older))):
                yield pair
