"""The product's default encoder, run as the product runs it, with a cache on disk."""

# mypy: disable-error-code="import-not-found,import-untyped"

import hashlib
import sqlite3
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import onnxruntime
import torch
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

# PyTorch lives in the training environment only, where the type checker does not look.
Tensor: TypeAlias = Any

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER = "tokenizer.json", "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"
WEIGHTS = (
    "onnx/model_quantized.onnx",
    "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
)
MOST_TOKENS = 256
DIMENSIONS = 384


class Encoded(NamedTuple):
    """A text, with each token's range of characters and its unit vector."""

    text: str
    ranges: list[tuple[int, int]]
    vectors: Tensor


def _fetch(name: str, checksum: str) -> str:
    path = Path(hf_hub_download(MODEL, name, revision=REVISION))
    if hashlib.sha256(path.read_bytes()).hexdigest() != checksum:
        raise SystemExit(f"{path} is not the pinned file; delete it and run again")
    return str(path)


class Encoder:
    """Encodes one text at a time, since an 8-bit model's vectors depend on the whole batch."""

    def __init__(self, run: Path) -> None:
        self.tokenizer = Tokenizer.from_file(_fetch(*TOKENIZER))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MOST_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(_fetch(*WEIGHTS), options)
        run.mkdir(parents=True, exist_ok=True)
        self.cache = sqlite3.connect(run / "vectors.db", isolation_level=None, timeout=60)
        self.cache.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;"
            "CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, halves BLOB)"
        )

    def __call__(self, text: str) -> Encoded:
        tokens = self.tokenizer.encode(text)
        row = self.cache.execute("SELECT halves FROM vectors WHERE text = ?", [text]).fetchone()
        halves = row[0] if row else self._run(tokens.ids)
        if not row:
            self.cache.execute("REPLACE INTO vectors VALUES (?, ?)", [text, halves])
        vectors = torch.frombuffer(bytearray(halves), dtype=torch.float16).view(-1, DIMENSIONS)
        return Encoded(text, tokens.offsets[1:-1], vectors[1:-1])

    def _run(self, ids: list[int]) -> bytes:
        inputs = {
            "input_ids": [ids],
            "attention_mask": [[1] * len(ids)],
            "token_type_ids": [[0] * len(ids)],
        }
        hidden = torch.from_numpy(self.session.run(None, inputs)[0][0])
        return bytes(torch.nn.functional.normalize(hidden, dim=1).half().numpy().tobytes())
