"""Runs one peer on a folder, answering a line of JSON for each request on standard input.

Both peers get the model file that Wellkept uses, on ONNX Runtime, with one thread.
"""

import json
import os
import sys
import types
import uuid
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

DIMENSIONS = 384
BATCH = 64
HITS = 5


class Encoder:
    def __init__(self) -> None:
        runtime = import_module("onnxruntime")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        folder = Path(os.environ["MODEL_FOLDER"])
        self.session = runtime.InferenceSession(folder / "onnx/model_quantized.onnx", options)
        self.tokenizer = import_module("tokenizers").Tokenizer.from_file(
            str(folder / "tokenizer.json")
        )
        self.tokenizer.no_padding()
        self.numpy = import_module("numpy")

    def encode(self, text: str) -> list[float]:
        """One text at a time, which on one thread is quicker than a padded batch."""
        ids = self.numpy.array([self.tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = self.session.run(None, inputs)[0][0].mean(axis=0)
        vector: list[float] = (mean / self.numpy.linalg.norm(mean)).tolist()
        return vector


class Peer(Protocol):
    def add(self, texts: Sequence[str]) -> None: ...
    def search(self, query: str) -> list[str]: ...


class Mem0:
    def __init__(self, folder: Path, encoder: Encoder) -> None:
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(folder))
        # mem0 has no setting for a local ONNX file, so its factory is handed the encoder.
        embedder = types.SimpleNamespace(
            embed=lambda text, *_, **__: encoder.encode(text),
            embed_batch=lambda texts, *_, **__: [encoder.encode(text) for text in texts],
        )
        factory: Any = import_module("mem0.utils.factory").EmbedderFactory
        factory.create = lambda *_: embedder
        qdrant = {"path": str(folder / "qdrant"), "embedding_model_dims": DIMENSIONS}
        self.memory = import_module("mem0").Memory.from_config(
            {
                "vector_store": {"provider": "qdrant", "config": qdrant | {"on_disk": True}},
                "llm": {"provider": "openai", "config": {"api_key": "never used"}},
                "history_db_path": str(folder / "history.db"),
            }
        )

    def add(self, texts: Sequence[str]) -> None:
        messages = [{"role": "user", "content": text} for text in texts]
        self.memory.add(messages, user_id="user", infer=False)

    def search(self, query: str) -> list[str]:
        found = self.memory.search(query, top_k=HITS, filters={"user_id": "user"})
        return [hit["memory"] for hit in found["results"]]


class LangGraph:
    def __init__(self, folder: Path, encoder: Encoder) -> None:
        index = {
            "dims": DIMENSIONS,
            "embed": lambda texts: [encoder.encode(text) for text in texts],
            "fields": ["text"],
        }
        stores = import_module("langgraph.store.sqlite").SqliteStore
        self.opened = stores.from_conn_string(str(folder / "store.db"), index=index)
        self.store = self.opened.__enter__()
        self.store.setup()
        self.put = import_module("langgraph.store.base").PutOp

    def add(self, texts: Sequence[str]) -> None:
        self.store.batch([self.put(("user",), uuid.uuid4().hex, {"text": text}) for text in texts])

    def search(self, query: str) -> list[str]:
        return [hit.value["text"] for hit in self.store.search(("user",), query=query, limit=HITS)]


def main() -> None:
    name, folder = sys.argv[1], Path(sys.argv[2])
    peer: Peer = (Mem0 if name == "mem0" else LangGraph)(folder, Encoder())
    for line in sys.stdin:
        request = json.loads(line)
        texts = request.get("add", [])
        for start in range(0, len(texts), BATCH):
            peer.add(texts[start : start + BATCH])
        print(json.dumps(peer.search(request["search"]) if "search" in request else []), flush=True)


if __name__ == "__main__":
    main()
