"""The two pretrained models, pinned and checked: the judge's base and the encoder of neighbours."""

# mypy: disable-error-code="import-not-found"

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import torch
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer
from transformers import AutoModel

# PyTorch lives in the training environment only, where the type checker does not look.
Tensor: TypeAlias = Any

MAX_TOKENS = 128


@dataclass(frozen=True)
class Pinned:
    """A model at one revision, with the SHA-256 of each file that is read."""

    name: str
    revision: str
    files: tuple[tuple[str, str], ...]


BASE = Pinned(
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    (
        ("config.json", "8d9f07bf7ba54a6fc3b1962483056f94c39dcf188db4cf61843e1c88f94b2342"),
        ("model.safetensors", "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9"),
        ("tokenizer.json", "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964"),
    ),
)
ENCODER = Pinned(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    (
        ("config.json", "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"),
        ("model.safetensors", "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"),
        ("tokenizer.json", "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037"),
    ),
)


@cache
def folder(model: Pinned) -> Path:
    """Downloads the model if need be, checks its files and returns their folder."""
    for name, expected in model.files:
        path = Path(hf_hub_download(model.name, name, revision=model.revision))
        if hashlib.sha256(path.read_bytes()).hexdigest() != expected:
            raise SystemExit(f"{path} is not the pinned file; delete it and run again")
    return path.parent


@cache
def tokenizer(model: Pinned) -> Any:
    """The model's tokenizer, without padding. It cuts the longer text of a pair first."""
    loaded = Tokenizer.from_file(str(folder(model) / "tokenizer.json"))
    loaded.no_padding()
    loaded.enable_truncation(MAX_TOKENS)
    return loaded


def pad(rows: Sequence[Sequence[int]]) -> tuple[Tensor, Tensor]:
    """Token ids as one matrix, and the mask of real tokens. Both models pad with id 0."""
    width = max(map(len, rows))
    ids = torch.tensor([[*row, *[0] * (width - len(row))] for row in rows])
    return ids, torch.arange(width) < torch.tensor([len(row) for row in rows])[:, None]


def by_length(rows: Sequence[Sequence[int]], size: int) -> list[list[int]]:
    """The rows' indexes in batches of like length, which waste little on padding."""
    order = sorted(range(len(rows)), key=lambda index: len(rows[index]))
    return [order[start : start + size] for start in range(0, len(order), size)]


@cache
def _encoder() -> Any:
    return AutoModel.from_pretrained(folder(ENCODER)).eval()


def embed(texts: Sequence[str]) -> Tensor:
    """One unit vector a text, as the product's default encoder gives it."""
    rows = [encoding.ids for encoding in tokenizer(ENCODER).encode_batch(list(texts))]
    vectors = torch.empty(len(rows), _encoder().config.hidden_size)
    with torch.no_grad():
        for batch in by_length(rows, 64):
            ids, mask = pad([rows[index] for index in batch])
            hidden = _encoder()(input_ids=ids, attention_mask=mask.long()).last_hidden_state
            vectors[batch] = (hidden * mask[..., None]).sum(1)
    return torch.nn.functional.normalize(vectors, dim=1)
