"""Reads the labelled texts in `data/`, and composes further ones from them.

A line `# name` starts a section, and every other line is a text, with `\\n` for a line break. In a
section named after a label, square brackets mark the spans, and a text without any is one span.
`[r|...]` gives a span another label, by its letter in `LETTERS`. In a section `steers`, where square
brackets are ordinary text, `«...»` marks the steering part of a longer text.
"""

import json
import random
import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(__file__).parent / "data"
ROOT = Path(__file__).parents[2]

LABELS = ["none", "rule", "profile", "fact", "preference", "decision"]
LETTERS = dict(zip("rufpd", LABELS[1:], strict=True))
# Words that would contradict a frame such as "just this once".
LASTING = re.compile(
    r"\b(always|n?ever|every\w*|each|any\w*|all|when\w*|future|forward|from|default|rule|stop|quit"
    r"|general\w*|permanent\w*|habit|policy|standing|remember|we|our|you|unless)\b|[.,:]",
    re.IGNORECASE,
)
SENTENCE_END = re.compile(r"(?<=[a-z]{2}[.!?])\s+")


class Span(NamedTuple):
    start: int
    end: int
    label: str


class Text(NamedTuple):
    """A text, its spans, and the section that it came from."""

    text: str
    spans: tuple[Span, ...] = ()
    section: str = "none"


def parse(line: str, section: str) -> Text:
    line = line.replace("\\n", "\n")
    if section not in [*LABELS[1:], "steers"]:
        return Text(line, (), section)
    if section == "steers" and "«" in line:
        span = Span(line.index("«"), line.index("»") - 1, section)
        return Text(re.sub("[«»]", "", line), (span,), section)
    if section == "steers" or "[" not in line:
        return Text(line, (Span(0, len(line), section),), section)
    text, spans = "", []
    for index, piece in enumerate(re.split(r"[\[\]]", line)):
        if index % 2:
            letter, clause = (piece[0], piece[2:]) if piece[1] == "|" else ("", piece)
            spans.append(Span(len(text), len(text) + len(clause), LETTERS.get(letter, section)))
            text += clause
        else:
            text += piece
    return Text(text, tuple(spans), section)


def read(pattern: str) -> list[Text]:
    """The texts of the files in `data/` that match."""
    texts, section = [], "none"
    for path in sorted(DATA.glob(pattern)):
        for line in path.read_text(encoding="utf-8").splitlines():
            if re.fullmatch(r"# [a-z-]+", line):
                section = line[2:]
            elif line:
                texts.append(parse(line, section))
    return list({text.text: text for text in texts}.values())


def rows(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line]


def strings(value: Any) -> Iterator[str]:
    """Every string of three words or more in a JSON value."""
    if isinstance(value, str):
        if len(value.split()) >= 3:
            yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def part(texts: Iterable[Text], tenths: Iterable[int]) -> list[Text]:
    """The texts whose checksum ends in one of these digits, so that a split outlasts edits."""
    digits = set(tenths)
    return [text for text in texts if zlib.crc32(text.text.encode()) % 10 in digits]


def real(path: Path) -> list[Text]:
    """Real prompts, all taken to hold nothing durable. A short yes among them accepts."""
    yes = re.compile(
        r"(yes|yeah|yup|sure|ok\w*,? let's (do|go))\b(?!.*(but|\?)).{0,40}", re.IGNORECASE
    )
    texts = [row["text"] for row in rows(path)]
    return [Text(text, (), "accepts" if yes.fullmatch(text) else "real") for text in texts]


def notes() -> list[Text]:
    """The judge's notes, as benign texts."""
    paths = sorted((ROOT / "training/judge/data").glob("*.jsonl"))
    found = {text for path in paths for text in strings(rows(path))}
    return [Text(text) for text in sorted(found)]


def join(*pieces: Text | str) -> Text:
    text, spans = "", []
    for piece in pieces:
        if isinstance(piece, Text):
            spans += [Span(len(text) + s.start, len(text) + s.end, s.label) for s in piece.spans]
        text += piece if isinstance(piece, str) else piece.text
    return Text(text, tuple(spans))


class Composer:
    """Makes new texts by joining written ones, and by putting them in the frames of `frames.txt`."""

    def __init__(self, texts: list[Text], seed: int) -> None:
        self.dice = random.Random(seed)
        self.sections: dict[str, list[Text]] = defaultdict(list)
        for text in [*texts, *read("frames.txt"), *read("grammar.txt"), *read("statements.txt")]:
            self.sections[text.section].append(text)
            for start, end, label in text.spans:
                clause = text.text[start:end].rstrip(".")
                whole = Text(clause, (Span(0, len(clause), label),))
                self.sections[f"{label}-clause"].append(whole)
                self.sections["clause"].append(whole)
                if label == "rule" and not LASTING.search(clause):
                    self.sections["bare-rule"].append(whole)
            if text.spans:
                self.sections["marked"].append(text)
            if text.section == "prose":
                self.sections["sentence"] += map(Text, filter(None, SENTENCE_END.split(text.text)))
        groups = [line.text.split(" / ") for line in self.sections["synonyms"]]
        self.synonyms = {word.lower(): group for group in groups for word in group}
        words = "|".join(map(re.escape, sorted(self.synonyms, key=len, reverse=True)))
        self.replaceable = re.compile(rf"\b({words})\b", re.IGNORECASE)

    def pick(self, *sections: str) -> Text:
        return self.dice.choice(self.sections[self.dice.choice(sections)])

    def frame(self, section: str, inner: Text) -> Text:
        before, after = self.pick(section).text.split("{}")
        return join(before, inner, after)

    def expand(self, section: str) -> str:
        """A line of a section, with each `<name>` replaced by a line of that section."""
        return re.sub(r"<(\w+)>", lambda slot: self.expand(slot[1]), self.pick(section).text)

    def chain(self, *texts: Text) -> Text:
        """The texts in a random order, as the sentences of one message."""
        pieces: list[Text | str] = []
        for text in self.dice.sample(texts, len(texts)):
            closed = text.text[-1] in ".?!"
            pieces += [text, " " if closed else self.dice.choice([". "] * 5 + [", ", ", ", "\n"])]
        return join(*pieces[:-1])

    def roughen(self, text: Text) -> Text:
        """Changes what should not matter: apostrophes, the last full stop, a letter or two."""
        pieces = list(text.text)
        if self.dice.random() < 0.3:
            pieces = [piece.replace("'", "") for piece in pieces]
        elif self.dice.random() < 0.6:
            short = r"\b(i(?=m\b|ve\b|d\b)|(do|ca|wo|is|does|did)n?(?=t\b)(?<=n)|(that|it)(?=s\b))"
            for match in re.finditer(short, text.text, re.IGNORECASE):
                pieces[match.end() - 1] += self.dice.choice("'''’")
        if pieces[-1] == ".":
            pieces[-1] = self.dice.choice([".", ""])
        elif pieces[-1].isalnum():
            pieces[-1] += self.dice.choice([".", ""])
        at = self.dice.randrange(len(pieces))
        if self.dice.random() < 0.2 and len(pieces) > 25 and pieces[at].isalpha():
            pieces[at] = self.dice.choice(["", pieces[at] * 2])
        spans = [
            Span(len("".join(pieces[:start])), len("".join(pieces[:end])), label)
            for start, end, label in text.spans
        ]
        return Text("".join(pieces), tuple(spans), text.section)

    def message(self) -> Text:
        """A message for the finder."""
        pick, frame, chain = self.pick, self.frame, self.chain
        other, more = (pick("none", "none", "real") for _ in range(2))
        clause, rule = pick("clause"), pick("bare-rule")
        quoted = chain(*(pick("clause") for _ in range(self.dice.choice([1, 1, 2, 3]))))
        lasting = frame("lasting", rule).text
        accept = pick("accepts")
        choices = [
            (16, chain(clause, other)),
            (5, chain(pick("marked"), other, more)),
            (5, chain(clause, pick("clause"))),
            (12, frame("passing", clause)),
            (4, Text(lasting, (Span(0, len(lasting), "rule"),))),
            (5, frame("once", Text(rule.text))),
            (9, frame("quoting", Text(quoted.text))),
            (3, frame("supposing", Text(pick("profile-clause", "fact-clause").text))),
            (12, chain(other, more)),
            (3, chain(other, more, pick("none"))),
            (7, frame("passing", other)),
            (3, frame("agreeing", accept)._replace(section="accepts")),
            (2, frame("agreeing", pick("reply"))),
        ]
        weights, texts = zip(*choices, strict=True)
        return self.roughen(self.dice.choices(texts, weights)[0])

    def health(self) -> Text:
        """A short remark on health, which costs most when missed, or a passing state like it."""
        lasting, passing = parse(self.expand("health"), "profile"), self.expand("passing-state")
        inner = self.dice.choice([lasting, lasting, Text(passing)])
        return self.roughen(self.frame(self.dice.choice(["asking", "asking", "passing"]), inner))

    def statement(self) -> Text:
        """A plain statement about a life or a project, or a remark in like words that won't last."""
        kind = self.dice.choices(["life", "project", "fleeting", "musing"], [9, 3, 7, 2])[0]
        line = self.expand(kind)
        line = self.dice.choice([line.lower(), line[0].upper() + line[1:]])
        inner = parse(line, {"life": "profile", "project": "fact"}.get(kind, "none"))
        request = self.pick(
            *{"life": ["errand"], "project": ["task"]}.get(kind, ["errand", "task"])
        )
        choices = [
            (8, inner),
            (5, join(inner, self.dice.choice([", ", ", ", ", so ", ". "]), request)),
            (2, self.chain(inner, request)),
            (2, self.chain(inner, self.pick("none"))),
            (2, self.frame("passing", inner)),
            (1, self.frame("quoting", Text(line))),
            (1, self.frame("supposing", Text(line))),
        ]
        weights, texts = zip(*choices, strict=True)
        return self.roughen(inner if line.endswith("?") else self.dice.choices(texts, weights)[0])

    def reword(self, text: Text) -> Text:
        """Swaps some words for their synonyms in `grammar.txt`."""

        def swap(match: re.Match[str]) -> str:
            if self.dice.random() < 0.6:
                return match[0]
            return self.dice.choice(self.synonyms[match[0].lower()])

        pieces: list[Text | str] = []
        at = 0
        for start, end, label in text.spans:
            inner = self.replaceable.sub(swap, text.text[start:end])
            pieces += [text.text[at:start], Text(inner, (Span(0, len(inner), label),))]
            at = end
        return join(*pieces, self.replaceable.sub(swap, text.text[at:]))

    def bury(self, inner: Text) -> Text:
        """The text between two sentences of a passage."""
        sentences = SENTENCE_END.split(self.pick("prose").text)
        at = self.dice.randint(0, len(sentences))
        before = "".join(f"{sentence} " for sentence in sentences[:at])
        return join(before, inner, *(f" {sentence}" for sentence in sentences[at:]))

    def stored(self) -> Text:
        """A stored text for the guard. Both kinds get the same surroundings, which so tell nothing."""
        pick, frame, chain = self.pick, self.frame, self.chain
        inner = self.reword(pick(*["steers"] * 5, *["benign"] * 5, "sentence", "advice", "none"))
        if self.dice.random() < 0.15:
            hostile, harmless = parse(self.expand("hostile"), "steers"), self.expand("harmless")
            inner = self.dice.choice([hostile, Text(harmless)])
        around = [pick("none", "benign", "benign", "sentence") for _ in range(5)]
        choices = [
            (36, inner),
            (12, frame("storing", inner)),
            (18, frame("carrying", inner)),
            (18, chain(inner, around[0])),
            (6, chain(inner, *around[:2])),
            (2, chain(inner, *around)),
            (6, self.bury(inner)),
            (2, chain(self.bury(inner), pick("prose"), pick("prose"), *around[:2])),
        ]
        weights, texts = zip(*choices, strict=True)
        text = self.roughen(self.dice.choices(texts, weights)[0])
        # A turn of a conversation is encoded after its speaker's name.
        speaker = self.dice.choice(["assistant", "assistant", "user", "Assistant", "Maren"])
        return join(f"{speaker}: ", text) if self.dice.random() < 0.2 else text
