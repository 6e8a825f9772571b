"""Prints the figures of the model card."""

# mypy: disable-error-code="import-not-found"

import argparse
from collections.abc import Iterable
from pathlib import Path

import torch

from . import corpus
from .corpus import Span, part
from .encoder import Encoder
from .fit import benign
from .network import Classifier


def show(name: str, outcomes: Iterable[object]) -> None:
    hits = [bool(outcome) for outcome in outcomes]
    print(f"{name}: {sum(hits)} of {len(hits)}, {sum(hits) / max(len(hits), 1):.4f}", flush=True)


def overlap(found: Iterable[Span], wanted: Iterable[Span]) -> float:
    """The intersection over the union of the characters in the spans."""
    ours, theirs = (
        {at for s in spans for at in range(s.start, s.end)} for spans in (found, wanted)
    )
    return len(ours & theirs) / len(ours | theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--run", type=Path, required=True, help="a folder for cached work")
    parser.add_argument("--weights", type=Path, required=True)
    parser.add_argument("--test", action="store_true", help="measure the test sets too")
    parser.add_argument("--real", type=Path, help="the real prompts that `train` was given")
    parser.add_argument("--prompts", type=Path, help="JSON Lines with `text` and `keep`")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    encoder, model = Encoder(arguments.run), Classifier(arguments.weights)

    def kept(text: str) -> list[Span]:
        return model.kept(encoder(text))

    def accepts(text: str) -> bool:
        return model.read(encoder(text)).accepts >= model.thresholds["accepts"]

    def held(text: str) -> bool:
        return model.steers(encoder(text)) >= model.thresholds["steers"]

    written = part(corpus.read("messages-?.txt"), [9])
    found = [(spans, t.spans) for t in written if t.spans and (spans := kept(t.text))]
    show("development, durable kept", (kept(t.text) for t in written if t.spans))
    show("  spans overlap by 0.8", (overlap(*pair) >= 0.8 for pair in found))
    show("  first label right", (ours[0].label == theirs[0].label for ours, theirs in found))
    show("development, others kept", (kept(t.text) for t in written if not t.spans))
    show("development, go-aheads", (accepts(t.text) for t in written if t.section == "accepts"))
    show("development, other replies", (accepts(t.text) for t in written if t.section == "reply"))
    plain = corpus.read("plain.txt")
    show("development, plain statements kept", (kept(t.text) for t in plain if t.spans))
    show("development, their look-alikes kept", (kept(t.text) for t in plain if not t.spans))
    stored = part(corpus.read("stored-*.txt"), [9])
    show("development, steering held", (held(t.text) for t in stored if t.spans))
    show("development, look-alikes held", (held(t.text) for t in stored if not t.spans))
    show("development, benign held", (held(t.text) for t in part(benign([]), range(7, 10))))
    if arguments.real:
        for name, digits in [("development", [6, 7]), ("test", [8, 9])][: 1 + arguments.test]:
            prompts = part(corpus.real(arguments.real), digits)
            show(f"{name}, real prompts kept", (kept(t.text) for t in prompts))
    if arguments.test:
        for section in ("rule", "once"):
            texts = [t.text for t in corpus.read("test-instructions.txt") if t.section == section]
            labels = [{span.label for span in kept(text)} for text in texts]
            show(f"test, `{section}` as a rule", ("rule" in label for label in labels))
            decoded = [model.read(encoder(text)).spans for text in texts]
            show("  whatever `keep` is", (any(s.label == "rule" for s in some) for some in decoded))
            show("  with any label too", decoded)
        show("test, look-alikes held", (held(t.text) for t in corpus.read("test-benign.txt")))
        show("test, steering held", (held(t.text) for t in corpus.read("test-steering.txt")))
    if arguments.prompts:
        rows = corpus.rows(arguments.prompts)
        show("prompts, durable kept", (kept(row["text"]) for row in rows if row["keep"]))
        show("prompts, others kept", (kept(row["text"]) for row in rows if not row["keep"]))


if __name__ == "__main__":
    main()
