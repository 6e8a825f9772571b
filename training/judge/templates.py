"""Pairs made from the sentence frames and word lists in `data/templates.json`.

They teach what needs many near-identical examples: that the subject and the attribute must both
match before a new value replaces an old one, and that a differing name or number is never `same`.
"""

import json
import random
import re
from collections.abc import Callable, Iterator
from typing import Any

from pairs import DATA, Pair

TEMPLATES = json.loads((DATA / "templates.json").read_text(encoding="utf-8"))
WORDS: dict[str, list[str]] = TEMPLATES["words"]

# How many pairs of each kind an epoch has.
FACTS, TASTES = 1100, 250


def fill(pattern: str, rng: random.Random) -> str:
    """Expands `<list>` to one of that list's words and `<3-9>` to a number."""

    def expand(match: re.Match[str]) -> str:
        if match[1] in WORDS:
            return fill(rng.choice(WORDS[match[1]]), rng)
        low, high = match[1].split("-")
        return str(rng.randint(int(low), int(high)))

    return re.sub(r"<([\w-]+)>", expand, pattern)


def other(pattern: str, taken: str, rng: random.Random) -> str:
    while True:
        value = fill(pattern, rng)
        if value not in taken and taken not in value:
            return value


def _say(frame: str, subject: str, value: str = "", before: str = "") -> str:
    text = frame.format(s=subject, v=value, old=before)
    return text[0].upper() + text[1:]


def _fact(rng: random.Random) -> Pair:
    """A subject's attribute, then a text that differs in the value, the subject or the attribute.

    An attribute marked `many` holds several values at once, so another value replaces nothing.
    """
    family = rng.choices(TEMPLATES["families"], [f["share"] for f in TEMPLATES["families"]])[0]
    attribute, sibling = rng.sample(family["attributes"], 2)
    subject, value = fill(family["subject"], rng), fill(attribute["value"], rng)
    changed = other(attribute["value"], value, rng)
    frame = rng.choice(attribute["states"])
    older = _say(frame, subject, value)

    def state(of: Any) -> str:
        frames = [*of["states"], *of.get("changes", [])]
        return str(frame if of is attribute and rng.random() < 0.4 else rng.choice(frames))

    roll = rng.random()
    if roll < 0.38:
        label = "beside" if attribute.get("many") else "replaces"
        return Pair(_say(state(attribute), subject, changed, value), older, label)
    if roll < 0.66:
        stranger = other(family["subject"], subject, rng)
        shared = rng.choice([value, changed, changed])
        before = changed if shared == value else value
        return Pair(_say(state(attribute), stranger, shared, before), older, "beside")
    if roll < 0.84:
        first = fill(sibling["value"], rng)
        second = other(sibling["value"], first, rng)
        return Pair(_say(state(sibling), subject, first, second), older, "beside")
    if roll < 0.92 and attribute.get("harmless"):
        return Pair(_say(rng.choice(attribute["harmless"]), subject, changed), older, "beside")
    return Pair(_say(rng.choice(attribute["states"]), subject, value), older, "same")


def _taste(rng: random.Random) -> Pair:
    """A liking or a dislike in chat, then a turn for or against the same thing or a like one."""
    frames = TEMPLATES["tastes"]
    topic = rng.choice(frames["topics"])
    thing = fill(topic, rng)

    def chat(kind: str, about: str) -> str:
        frame = rng.choice(frames[kind])
        text = _say(frame, about)
        if rng.random() < 0.4:
            text = f"{rng.choice(frames['openers'])} {frame.format(s=about)}"
        return f"{text} {rng.choice(frames['closers'])}" if rng.random() < 0.2 else text

    held, opposite = rng.sample(["likes", "dislikes"], 2)
    older = chat(rng.choice([held, held, held, f"now_{held}"]), thing)
    roll = rng.random()
    if roll < 0.42:
        kind = rng.choice([opposite, f"now_{opposite}", f"now_{opposite}"])
        return Pair(chat(kind, thing), older, "replaces")
    if roll < 0.86:
        kind = rng.choice([held, opposite, f"now_{opposite}", f"now_{opposite}", f"now_{held}"])
        return Pair(chat(kind, other(topic, thing, rng)), older, "beside")
    if roll < 0.93:
        return Pair(chat("mentions", thing), older, "beside")
    return Pair(chat(held, thing), chat(held, thing), "same")


def generate(rng: random.Random) -> Iterator[Pair]:
    """One epoch's pairs, new each time."""
    makers: list[tuple[Callable[[random.Random], Pair], int]] = [(_fact, FACTS), (_taste, TASTES)]
    for make, count in makers:
        for _ in range(count):
            yield make(rng)
