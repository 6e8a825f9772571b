"""Trains the judge, chooses its thresholds on the development data, and writes its file."""

# mypy: disable-error-code="import-not-found"

import argparse
import hashlib
import json
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import adapter
import evaluate
import kinds
import pairs
import templates
import torch
from pretrained import by_length, pad

SEED = 13
EPOCHS = 8
# The rate is held until the last epoch, and falls to nothing during it.
LEARNING_RATE = 4e-4
WARM_UP_STEPS = 40
# Some labels are wrong, mined ones above all; smoothing keeps those from dominating.
LABEL_SMOOTHING = 0.01
# A pair that was last given this much for its label teaches little more, and is seldom drawn. A
# `beside` pair that was given less than `MISSED` is always drawn.
KNOWN, KNOWN_CHANCE, MISSED = 0.9, 0.25, 0.6
# Some pairs take more inference than this model has, and chasing them teaches it to guess. Unless a
# pair is `beside`, its loss is weighted by the probability that it is not, to this power.
RESIGNATION = 0.2
# What ships is a running average of the weights, over about this many steps.
AVERAGED_STEPS = 200
# Batches hold pairs of one length, hence of one style. A step mixes several.
BATCH, BATCHES_PER_STEP = 16, 2
CHECKPOINT_STEPS = 100

# The most that each threshold may get wrong on the development stories, which are easier than most.
WRONGLY = {"unsure": 0.016, "sure": 0.003}
WRONGLY_SAME = 0.002
# The stories hold too few near-restatements to show that a lower level is safe.
LOWEST_SAME = 0.9
LEVELS = [level / 100 for level in range(50, 100)]


class Example(NamedTuple):
    pair: pairs.Pair
    tokens: list[int]


@dataclass
class Progress:
    """Where a run stands.

    `known` has what each pair was last given for its label as the epoch began; `seen` is what the
    epoch has added since.
    """

    epoch: int = 0
    step: int = 0
    digest: str = ""
    known: dict[str, float] = field(default_factory=dict)
    seen: dict[str, float] = field(default_factory=dict)


def _key(pair: pairs.Pair) -> str:
    return f"{pair.newer}\n{pair.older}"


def _chance(pair: pairs.Pair, progress: Progress) -> float:
    given = progress.known.get(_key(pair), MISSED)
    if given < MISSED and pair.label == "beside":
        return 1
    return pair.chance * (KNOWN_CHANCE if given >= KNOWN else 1)


def batches_of(progress: Progress) -> list[list[Example]]:
    """The batches of the run's current epoch, in order."""
    rng = random.Random(SEED + progress.epoch)
    offered = [*pairs.written(), *templates.generate(rng), *kinds.generate(rng)]
    drawn = [pair for pair in offered if rng.random() < _chance(pair, progress)]
    rng.shuffle(drawn)
    print(f"epoch {progress.epoch + 1}: {dict(Counter(pair.label for pair in drawn))}", flush=True)
    texts = [(pairs.roughen(pair.newer, rng), pairs.roughen(pair.older, rng)) for pair in drawn]
    rows = adapter.encode(texts)
    digest = hashlib.sha256(json.dumps(rows).encode()).hexdigest()
    if progress.step and progress.digest != digest:
        raise SystemExit("the checkpoint is from other data; delete it or name another --run")
    progress.digest = digest
    buckets = by_length(rows, BATCH)
    rng.shuffle(buckets)
    return [[Example(drawn[at], rows[at]) for at in bucket] for bucket in buckets]


def learn(weights: adapter.Weights, batch: Sequence[Example], progress: Progress) -> float:
    """Adds a batch's gradients, notes what its pairs were given, and returns its loss."""
    labels = torch.tensor([adapter.LABELS.index(example.pair.label) for example in batch])
    logits = adapter.logits(weights, *pad([example.tokens for example in batch]))
    losses = torch.nn.functional.cross_entropy(
        logits, labels, label_smoothing=LABEL_SMOOTHING, reduction="none"
    )
    scores, beside = logits.detach().softmax(-1), adapter.LABELS.index("beside")
    given = scores[range(len(batch)), labels]
    shares = torch.where(labels == beside, 1, (1 - scores[:, beside]) ** RESIGNATION)
    loss = (losses * shares).sum() / (BATCH * BATCHES_PER_STEP)
    loss.backward()
    for example, probability in zip(batch, given.tolist(), strict=True):
        progress.seen[_key(example.pair)] = probability
    return float(loss.item())


def train(epochs: int, run: Path) -> adapter.Weights:
    """Trains, going on from the run's checkpoint if it has one. Each epoch's end is kept too."""
    torch.manual_seed(SEED)
    base = adapter.base_weights()
    checkpoint = run / "checkpoint.pt"
    saved = torch.load(checkpoint) if checkpoint.exists() else None
    tuned: adapter.Weights = saved["tuned"] if saved else adapter.initial(base)
    averaged: adapter.Weights = saved["averaged"] if saved else {}
    progress = Progress(**saved["progress"]) if saved else Progress()
    optimizer = torch.optim.AdamW(tuned.values(), betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    if saved:
        optimizer.load_state_dict(saved["optimizer"])

    def save(path: Path) -> None:
        state = {"optimizer": optimizer.state_dict(), "progress": vars(progress)}
        torch.save(state | {"tuned": tuned, "averaged": averaged}, path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)

    while progress.epoch < epochs:
        batches, losses = batches_of(progress), []
        steps = len(batches) // BATCHES_PER_STEP
        for step in range(progress.step, steps):
            rising = min(1, (step + 1) / WARM_UP_STEPS) if progress.epoch == 0 else 1
            falling = 1 - step / steps if progress.epoch == epochs - 1 else 1
            optimizer.param_groups[0]["lr"] = LEARNING_RATE * rising * falling
            chosen = batches[step * BATCHES_PER_STEP : (step + 1) * BATCHES_PER_STEP]
            losses.append(sum(learn(base | tuned, batch, progress) for batch in chosen))
            torch.nn.utils.clip_grad_norm_(tuned.values(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            for name, tensor in tuned.items():
                now = tensor.detach()
                averaged[name] = averaged.get(name, now).lerp(now, 1 / AVERAGED_STEPS)
            progress.step = step + 1
            if progress.step % CHECKPOINT_STEPS == 0:
                save(checkpoint)
                loss = mean(losses[-CHECKPOINT_STEPS:])
                print(f"step {progress.step} of {steps}: loss {loss:.3f}", flush=True)
        progress = Progress(progress.epoch + 1, known=progress.known | progress.seen)
        save(checkpoint)
        save(run / f"epoch-{progress.epoch}.pt")
    return averaged


def choose_thresholds(weights: Path) -> dict[str, float]:
    """The lowest levels that keep to the allowed errors on the development stories."""
    stories = pairs.read(pairs.DATA / "dev-stories.jsonl")
    outcome = evaluate.judge_stories(adapter.merged(weights), stories)
    chosen = {
        name: next((level for level in LEVELS if outcome.rates(level)[1] <= most), LEVELS[-1])
        for name, most in WRONGLY.items()
    }
    others = sorted(verdict.same for verdict in outcome.verdicts if verdict.label != "same")
    highest = others[-1 - int(WRONGLY_SAME * len(others))]
    same = next((level for level in LEVELS if level > highest), LEVELS[-1])
    return chosen | {"same": max(same, LOWEST_SAME)}


def write_samples(weights: Path) -> None:
    """Records what the file says of a few pairs, for other implementations to compare with."""
    samples = pairs.read(pairs.DATA / "samples.jsonl")
    texts = [(sample["newer"], sample["older"]) for sample in samples]
    scores = adapter.probabilities(adapter.merged(weights), texts)
    with weights.with_name(f"{weights.stem}-samples.jsonl").open("w", encoding="utf-8") as file:
        for sample, score in zip(samples, scores, strict=True):
            named = {label: round(p, 6) for label, p in zip(adapter.LABELS, score, strict=True)}
            print(json.dumps(sample | named, ensure_ascii=False), file=file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, required=True, help="the folder for the checkpoint")
    parser.add_argument("--out", type=Path, required=True, help="the file to write")
    parser.add_argument("--epochs", type=int, default=EPOCHS)
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    arguments.run.mkdir(parents=True, exist_ok=True)
    tuned = train(arguments.epochs, arguments.run)
    draft = arguments.run / "draft.safetensors"
    adapter.save(tuned, {}, draft)
    thresholds = choose_thresholds(draft)
    adapter.save(tuned, thresholds, arguments.out)
    write_samples(arguments.out)
    print(f"wrote {arguments.out} with {thresholds}")


if __name__ == "__main__":
    main()
