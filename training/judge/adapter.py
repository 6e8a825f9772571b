"""The adapter: its tensors, its file, and DeBERTa's forward pass with it.

Training uses `logits`, which is quicker on a CPU than the `transformers` model: it projects only
the relative positions that a batch reaches, and computes only the first token in the last layer.
Evaluation uses `probabilities`, which merges the file into the unchanged `transformers` model.
"""

# mypy: disable-error-code="import-not-found"

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import torch
from pretrained import BASE, Tensor, by_length, folder, pad, tokenizer
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch.nn import functional
from transformers import AutoModelForSequenceClassification

Weights: TypeAlias = dict[str, Tensor]

# The base's own labels are contradiction, entailment and neutral, so its head is a fair start.
LABELS = ("replaces", "same", "beside")

LAYERS, HEADS, WIDTH = 12, 6, 384
POSITION_BUCKETS = 256
NORM_EPSILON = 1e-7

RANK = 32
SCALE = 2.0
# The lowest layers stay as they are, which saves their share of the backward pass.
FIRST_ADAPTED_LAYER = 2
LINEARS = (
    "attention.self.query_proj",
    "attention.self.key_proj",
    "attention.self.value_proj",
    "attention.output.dense",
    "intermediate.dense",
    "output.dense",
)


def base_weights() -> Weights:
    """The base's tensors by name."""
    return dict(load_file(folder(BASE) / "model.safetensors"))


def initial(base: Weights) -> Weights:
    """The tensors to train, set so that the model starts as the base."""
    tuned: Weights = {}
    whole = ["classifier.weight", "classifier.bias", "pooler.dense.weight", "pooler.dense.bias"]
    for layer in range(FIRST_ADAPTED_LAYER, LAYERS):
        prefix = f"deberta.encoder.layer.{layer}"
        for linear in LINEARS:
            outputs, inputs = base[f"{prefix}.{linear}.weight"].shape
            bound = 1 / math.sqrt(inputs)
            tuned[f"{prefix}.{linear}.lora_a"] = torch.empty(RANK, inputs).uniform_(-bound, bound)
            tuned[f"{prefix}.{linear}.lora_b"] = torch.zeros(outputs, RANK)
        for norm in ("attention.output.LayerNorm", "output.LayerNorm"):
            whole += [f"{prefix}.{norm}.weight", f"{prefix}.{norm}.bias"]
    tuned |= {name: base[name].clone() for name in whole}
    return {name: tensor.requires_grad_() for name, tensor in tuned.items()}


def _linear(weights: Weights, name: str, x: Tensor) -> Tensor:
    rows = x.reshape(-1, x.shape[-1])
    y = functional.linear(rows, weights[f"{name}.weight"], weights[f"{name}.bias"])
    if f"{name}.lora_a" in weights:
        low = functional.linear(rows, weights[f"{name}.lora_a"]) * SCALE
        y = y.addmm_(low, weights[f"{name}.lora_b"].T)
    return y.view(*x.shape[:-1], -1)


def _norm(weights: Weights, name: str, x: Tensor) -> Tensor:
    scale, shift = weights[f"{name}.weight"], weights[f"{name}.bias"]
    return functional.layer_norm(x, (WIDTH,), scale, shift, NORM_EPSILON)


def _attend(
    weights: Weights, name: str, asking: Tensor, x: Tensor, positions: Tensor, mask: Tensor
) -> Tensor:
    """Disentangled attention of `asking`, the leading tokens of `x`, over all of `x`."""

    def heads(projection: str, source: Tensor) -> Tensor:
        projected = _linear(weights, f"{name}.{projection}_proj", source)
        return projected.unflatten(-1, (HEADS, -1)).movedim(-2, 0).contiguous()

    def against(content: Tensor, position: Tensor, index: Tensor) -> Tensor:
        scores = (content.flatten(1, 2) @ position.mT).unflatten(1, content.shape[1:3])
        return scores.gather(-1, index.expand(HEADS, len(x), -1, -1))

    query, key, value = heads("query", asking), heads("key", x), heads("value", x)
    length = x.shape[1]
    offset = torch.arange(asking.shape[1])[:, None] - torch.arange(length) + length - 1
    scores = (
        query @ key.mT
        + against(query, heads("key", positions), offset)
        + against(key, heads("query", positions), offset.T).mT
    ) / math.sqrt(3 * WIDTH / HEADS)
    attention = scores.masked_fill(~mask[:, None, :], -math.inf).softmax(-1)
    return (attention @ value).movedim(0, -2).flatten(-2)


def logits(weights: Weights, ids: Tensor, mask: Tensor) -> Tensor:
    """The three scores of each pair. `weights` is the base overlaid with the tuned tensors."""
    x = weights["deberta.embeddings.word_embeddings.weight"][ids]
    x = _norm(weights, "deberta.embeddings.LayerNorm", x)
    # Up to a distance of 128 tokens, each relative position has a bucket of its own.
    reach = slice(POSITION_BUCKETS - ids.shape[1] + 1, POSITION_BUCKETS + ids.shape[1])
    positions = weights["deberta.encoder.rel_embeddings.weight"][reach]
    positions = _norm(weights, "deberta.encoder.LayerNorm", positions)
    for layer in range(LAYERS):
        name = f"deberta.encoder.layer.{layer}"
        asking = x[:, :1] if layer == LAYERS - 1 else x
        context = _attend(weights, f"{name}.attention.self", asking, x, positions, mask)
        x = asking + _linear(weights, f"{name}.attention.output.dense", context)
        x = _norm(weights, f"{name}.attention.output.LayerNorm", x)
        inner = functional.gelu(_linear(weights, f"{name}.intermediate.dense", x))
        x = x + _linear(weights, f"{name}.output.dense", inner)
        x = _norm(weights, f"{name}.output.LayerNorm", x)
    pooled = functional.gelu(_linear(weights, "pooler.dense", x[:, 0]))
    return _linear(weights, "classifier", pooled)


def encode(pairs: Sequence[tuple[str, str]]) -> list[list[int]]:
    """The token ids of each (newer, older) pair."""
    return [encoding.ids for encoding in tokenizer(BASE).encode_batch(list(pairs))]


def save(tuned: Weights, thresholds: Mapping[str, float], path: Path) -> None:
    """Writes the shipped file: float16, with the scale folded into `lora_b`."""
    tensors = {
        name: (tensor.detach() * (SCALE if name.endswith(".lora_b") else 1)).half()
        for name, tensor in tuned.items()
    }
    metadata = {"base": BASE.name, "revision": BASE.revision, "labels": ",".join(LABELS)}
    metadata |= {name: str(value) for name, value in thresholds.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    save_file(tensors, path, metadata)
    path.chmod(0o644)


def thresholds_of(path: Path) -> dict[str, float]:
    """The thresholds in a shipped file."""
    with safe_open(path, "pt") as file:
        return {name: float(file.metadata()[name]) for name in ("sure", "unsure", "same")}


def merged(path: Path) -> Any:
    """The `transformers` model with a shipped file merged into it."""
    model = AutoModelForSequenceClassification.from_pretrained(folder(BASE)).eval()
    state = model.state_dict()
    tuned = {name: tensor.float() for name, tensor in load_file(path).items()}
    for name, tensor in tuned.items():
        stem, _, last = name.rpartition(".")
        if last == "lora_a":
            state[f"{stem}.weight"] = state[f"{stem}.weight"] + tuned[f"{stem}.lora_b"] @ tensor
        elif last != "lora_b":
            state[name] = tensor
    model.load_state_dict(state)
    return model


def probabilities(model: Any, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
    """What a `merged` model says of each (newer, older) pair, in the order of `LABELS`."""
    rows = encode(pairs)
    result = torch.empty(len(rows), len(LABELS))
    with torch.no_grad():
        for batch in by_length(rows, 32):
            ids, mask = pad([rows[index] for index in batch])
            result[batch] = model(input_ids=ids, attention_mask=mask.long()).logits.softmax(-1)
    return list(result.tolist())
