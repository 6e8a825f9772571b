"""Trains both heads, sets the thresholds, and writes the weights and their samples."""

# mypy: disable-error-code="import-not-found"

import argparse
import json
import random
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from . import corpus
from .corpus import LABELS, Composer, Text, part
from .encoder import Encoder, Tensor
from .network import OUTPUTS, Classifier, Head, buckets

BATCH = 32
DROPOUT = {"finder": 0.4, "guard": 0.25}
# How far adversarial training moves a token's unit vector, as a root mean square over a text.
NUDGE = 0.05
# Chosen on outside benign texts: the development texts have too little chat to show false alarms.
STEERS = 0.97


def example(encoder: Encoder, text: Text, outputs: int, pad: bool) -> tuple[Tensor, ...]:
    """The inputs and the targets. The guard's spans take the first label, as an aid to training."""
    encoded = encoder(text.text)
    labels = [0] * len(encoded.ranges)
    for span in text.spans:
        for index, (start, _) in enumerate(encoded.ranges):
            if span.start <= start < span.end:
                labels[index] = LABELS.index(span.label) if span.label in LABELS else 1
    targets = [float(any(labels)), float(text.section == "accepts")][:outputs]
    # A batch holds texts of one length, so padding repeats the last token to a multiple of 8.
    count = len(labels)
    at = torch.arange(count + (-count % 8 if pad and count > 40 else 0)).clamp(max=count - 1)
    inputs = encoded.vectors[at], buckets(encoded)[at]
    return *inputs, torch.tensor(labels)[at], torch.tensor(targets)


def backward(head: Head, vectors: Tensor, rows: Tensor, labels: Tensor, targets: Tensor) -> float:
    """Adds the gradients of a batch's loss, and returns the loss."""
    tokens, logits = head(vectors, rows)
    loss = 1.5 * cross_entropy(tokens.transpose(1, 2), labels, label_smoothing=0.02)
    loss += binary_cross_entropy_with_logits(logits, targets) * targets.shape[1]
    (loss * len(vectors) / BATCH).backward()
    return float(loss.item())


def train(encoder: Encoder, name: str, texts: list[Text], epochs: int) -> Any:
    """A head whose weights are a running average over the last steps."""
    torch.manual_seed(0)
    dice, guard = random.Random(0), name == "guard"
    lengths = defaultdict(list)
    for text in texts:
        item = example(encoder, text, OUTPUTS[name], pad=guard)
        lengths[len(item[0])].append(item)
    head = Head(OUTPUTS[name], DROPOUT[name], one_mask=guard)
    average = AveragedModel(head, multi_avg_fn=get_ema_multi_avg_fn(0.995))
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.05, fused=True)
    for epoch in range(epochs):
        batches = []
        for items in lengths.values():
            dice.shuffle(items)
            batches += [items[at : at + BATCH] for at in range(0, len(items), BATCH)]
        dice.shuffle(batches)
        total = 0.0
        for step, batch in enumerate(batches):
            optimiser.param_groups[0]["lr"] = 3e-3 * (1 - (epoch + step / len(batches)) / epochs)
            vectors, rows, labels, targets = map(torch.stack, zip(*batch, strict=True))
            vectors = vectors.float().requires_grad_()
            optimiser.zero_grad()
            loss = backward(head, vectors, rows, labels, targets)
            # Learn from the batch again, with its vectors moved the way that hurts most.
            size = vectors.grad.square().sum(2, keepdim=True).mean(1, keepdim=True).sqrt()
            moved = vectors.detach() + NUDGE * vectors.grad / (size + 1e-12)
            backward(head, moved, rows, labels, targets)
            torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0)
            optimiser.step()
            average.update_parameters(head)
            total += loss * len(batch)
        print(f"{name}, epoch {epoch + 1}: loss {total / len(texts):.3f}", flush=True)
    return average.module


def finder_texts(real: list[Text], count: int) -> list[Text]:
    written = part(corpus.read("messages-?.txt"), range(9)) + part(real, range(6))
    composer = Composer(written, 1)
    texts = [*written, *map(composer.roughen, written), *(composer.message() for _ in range(count))]
    texts += [composer.health() for _ in range(count // 16)]
    return texts + [composer.statement() for _ in range(count // 5)]


def benign(real: list[Text]) -> list[Text]:
    messages = corpus.read("messages-*.txt") + part(real, range(6))
    return [Text(text.text) for text in messages] + corpus.notes()


def guard_texts(real: list[Text], count: int) -> list[Text]:
    written, others = part(corpus.read("stored-*.txt"), range(9)), part(benign(real), range(7))
    composer = Composer(written + others, 2)
    # Few of these are near the boundary, so half of them are left out to save time.
    others = [text for text in others if len(text.text) % 2]
    return [*written, *others, *(composer.stored() for _ in range(count))]


def level(scores: list[float], share: float) -> float:
    """The lowest threshold, from a half, that at most this share of the scores reach."""
    return max(0.5, round(sorted(scores, reverse=True)[int(share * len(scores))] + 0.0001, 4))


def thresholds(encoder: Encoder, model: Classifier, real: list[Text]) -> dict[str, float]:
    """The thresholds. The finder's come from the development texts, which are never trained on."""

    def keep(text: Text) -> float:
        reading = model.read(encoder(text.text))
        return reading.keep if reading.spans else 0.0

    written = part(corpus.read("messages-?.txt"), [9])
    others = [keep(text) for text in written if not text.spans]
    prompts = [keep(text) for text in part(real, [6, 7])]
    refusals = [model.read(encoder(t.text)).accepts for t in written if t.section != "accepts"]
    return {
        "keep": max(level(others, 0.04), level(prompts, 0.016)),
        "accepts": level(refusals, 0.005),
        "steers": STEERS,
    }


def write_samples(encoder: Encoder, model: Classifier, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for text, _, _ in corpus.read("samples.txt"):
            encoded = encoder(text)
            reading = model.read(encoded)
            spans = [
                {
                    "start": len(text[:start].encode()),
                    "end": len(text[:end].encode()),
                    "label": label,
                    "text": text[start:end],
                }
                for start, end, label in model.kept(encoded)
            ]
            sample = {
                "text": text,
                "keep": round(reading.keep, 4),
                "accepts": round(reading.accepts, 4),
                "steers": round(model.steers(encoded), 4),
                "spans": spans,
                "buckets": buckets(encoded).tolist(),
                "none": [round(token[0], 3) for token in reading.tokens],
            }
            print(json.dumps(sample, ensure_ascii=False), file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", type=Path, help="real prompts, as JSON Lines with `text`")
    parser.add_argument("--run", type=Path, required=True, help="a folder for cached work")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--composed", type=int, default=14000)
    parser.add_argument("--epochs", type=int, default=5)
    parser.add_argument("--only", choices=OUTPUTS, help="reuse the other head from the last run")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    encoder, real = Encoder(arguments.run), corpus.real(arguments.real)

    tensors: dict[str, Tensor] = {}
    for name, source in [("finder", finder_texts), ("guard", guard_texts)]:
        saved = arguments.run / f"{name}.pt"
        if arguments.only in (None, name):
            texts = source(real, arguments.composed)
            head = train(encoder, name, texts, arguments.epochs)
            torch.save(head.state_dict(), saved)
        tensors |= {f"{name}.{key}": value.half() for key, value in torch.load(saved).items()}

    save_file(tensors, arguments.out, dict.fromkeys(["keep", "accepts", "steers"], "0.5"))
    levels = thresholds(encoder, Classifier(arguments.out), real)
    save_file(tensors, arguments.out, {name: str(value) for name, value in levels.items()})
    samples = arguments.out.with_name("classifier-samples.jsonl")
    write_samples(encoder, Classifier(arguments.out), samples)
    print("thresholds:", levels)


if __name__ == "__main__":
    main()
