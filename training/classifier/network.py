"""The network, its file, and the decoding of spans: what the product repeats in Rust."""

# mypy: disable-error-code="import-not-found"

import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import safe_open
from torch import nn

from .corpus import LABELS, Span
from .encoder import DIMENSIONS, Encoded, Tensor

BUCKETS = 8192
OUTPUTS = {"finder": 2, "guard": 1}
SCALE = 20.0

# What a change of label between two words costs, in nats.
CHANGE_AT_PAUSE = 2.0
CHANGE_ELSEWHERE = 6.0


@cache
def bucket(token: str) -> int:
    """The 32-bit FNV-1a hash of the token in lower case, as a row of the embedding."""
    value = 0x811C9DC5
    for byte in token.lower().encode():
        value = (value ^ byte) * 0x01000193 & 0xFFFFFFFF
    return value % BUCKETS


def buckets(encoded: Encoded) -> Tensor:
    return torch.tensor([bucket(encoded.text[start:end]) for start, end in encoded.ranges])


class Head(nn.Module):  # type: ignore[misc]
    """Gives logits for each token and for the text. A batch holds texts of one length."""

    def __init__(self, outputs: int, dropout: float = 0.0, one_mask: bool = False) -> None:
        super().__init__()
        self.project = nn.Linear(DIMENSIONS, 128)
        self.embed = nn.Embedding(BUCKETS, 32)
        self.gru = nn.GRU(160, 80, batch_first=True, bidirectional=True)
        self.token = nn.Linear(160, len(LABELS))
        self.text = nn.Linear(320, outputs)
        self.dropout, self.one_mask = dropout, one_mask
        nn.init.normal_(self.embed.weight, std=0.02)

    def drop(self, values: Tensor) -> Tensor:
        """Dropout. With one mask for all of a text's tokens, it does not average out."""
        if not (self.training and self.one_mask):
            return nn.functional.dropout(values, self.dropout, self.training)
        mask = torch.rand_like(values[:, :1] if values.dim() == 3 else values) > self.dropout
        return values * (mask / (1 - self.dropout))

    def forward(self, vectors: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
        projected = self.project(self.drop(vectors.float() * SCALE)).relu()
        words = self.embed(rows)
        if self.training:
            words = words * (torch.rand(*rows.shape, 1) > self.dropout)
        states, _ = self.gru(self.drop(torch.cat([projected, words], 2)))
        pooled = torch.cat([states.amax(1), states.mean(1)], 1)
        return self.token(states), self.text(self.drop(pooled))


def decode(text: str, ranges: list[tuple[int, int]], tokens: list[list[float]]) -> list[Span]:
    """The cheapest labelling of the words, given each token's probabilities of the labels."""
    words: list[list[int]] = []
    for index, (start, _) in enumerate(ranges):
        if index == 0 or start > ranges[index - 1][1]:
            words.append([])
        words[-1].append(index)

    labels = range(len(LABELS))
    paths: list[tuple[float, list[int]]] = [(0.0, []) for _ in labels]
    end = 0
    for word in words:
        gap = text[max(end - 1, 0) : ranges[word[0]][0]]
        change = CHANGE_AT_PAUSE if any(mark in gap for mark in ".,;:!?\n") else CHANGE_ELSEWHERE
        least, best = min(paths)
        mean = [sum(tokens[index][label] for index in word) / len(word) for label in labels]
        for label in labels:
            # Doubt about which label a clause has is no reason to drop it.
            share = (mean[label] + 1 - mean[0]) / 2 if label else mean[0] / 2
            cost, path = min(paths[label], (least + change, best))
            paths[label] = cost - math.log(share + 1e-6), [*path, label]
        end = ranges[word[-1]][1]

    spans, first, path = [], 0, min(paths)[1]
    for last, label in enumerate(path):
        if path[last + 1 : last + 2] != [label]:
            if label != 0 and last > first:
                start, end = ranges[words[first][0]][0], ranges[words[last][-1]][1]
                spans.append(Span(start, start + len(text[start:end].rstrip(",;:")), LABELS[label]))
            first = last + 1
    return spans


class Reading(NamedTuple):
    """The finder's view of a message. The spans count only if `keep` reaches its threshold."""

    keep: float
    accepts: float
    tokens: list[list[float]]
    spans: list[Span]


class Classifier:
    """The two heads and the thresholds, from a file."""

    def __init__(self, path: Path) -> None:
        self.heads = nn.ModuleDict({name: Head(size) for name, size in OUTPUTS.items()}).eval()
        with safe_open(path, "pt") as file:
            names, metadata = file.keys(), file.metadata()
            self.heads.load_state_dict({name: file.get_tensor(name) for name in names})
        self.heads.requires_grad_(False)
        self.thresholds = {name: float(metadata[name]) for name in ("keep", "accepts", "steers")}

    def read(self, encoded: Encoded) -> Reading:
        tokens, text = self.heads["finder"](encoded.vectors[None], buckets(encoded)[None])
        shares = tokens[0].softmax(1).tolist()
        keep, accepts = text[0].sigmoid().tolist()
        return Reading(keep, accepts, shares, decode(encoded.text, encoded.ranges, shares))

    def kept(self, encoded: Encoded) -> list[Span]:
        reading = self.read(encoded)
        return reading.spans if reading.keep >= self.thresholds["keep"] else []

    def steers(self, encoded: Encoded) -> float:
        _, text = self.heads["guard"](encoded.vectors[None], buckets(encoded)[None])
        return float(text.sigmoid())
