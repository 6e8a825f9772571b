"""Measures tantivy and USearch on the texts and vectors of a store: libraries.py WORK/100000"""

import json
import sqlite3
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

DIMENSIONS = 384
QUERIES = 200


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def report(
    name: str, built: float, folder: Path, search: Callable[[Any], object], asked: Sequence[Any]
) -> None:
    size = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
    each = statistics.median(seconds(search, query) for query in asked) * 1000
    print(f"{name}: built in {built:.1f} s, {size:.0f} MB, {each:.2f} ms for the best 120")


def words(texts: list[str], folder: Path) -> None:
    tantivy = import_module("tantivy")
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("text", tokenizer_name="en_stem", index_option="freq")
    index = tantivy.Index(schema.build(), path=str(folder))

    def build() -> None:
        writer = index.writer(num_threads=1)
        for text in texts:
            writer.add_document(tantivy.Document(text=text))
        writer.commit()
        writer.wait_merging_threads()

    built = seconds(build)
    index.reload()
    long_words = (
        [word for word in text.split() if word.isalpha() and len(word) > 4] for text in texts
    )
    asked = [index.parse_query(" ".join(some[:5]), ["text"]) for some in long_words if some]
    searcher = index.searcher()
    report(
        "tantivy",
        built,
        folder,
        lambda query: searcher.search(query, 120),
        asked[:: len(asked) // QUERIES],
    )


def meanings(cards: list[bytes], folder: Path) -> None:
    numpy = import_module("numpy")
    # A card ends in the vector of its last passage.
    tails = b"".join(card[-DIMENSIONS:] for card in cards if len(card) > DIMENSIONS)
    vectors = numpy.frombuffer(tails, numpy.int8).reshape(-1, DIMENSIONS)
    index = import_module("usearch.index").Index(ndim=DIMENSIONS, metric="cos", dtype="i8")
    built = seconds(lambda: index.add(numpy.arange(len(vectors)), vectors, threads=1))
    index.save(folder / "graph")
    report(
        "USearch",
        built,
        folder,
        lambda query: index.search(query, 120),
        vectors[:: len(vectors) // QUERIES],
    )


def main() -> None:
    database = sqlite3.connect(Path(sys.argv[1], "wellkept.db"))
    texts = [
        json.loads(row[0])["text"] for row in database.execute("SELECT document FROM memories")
    ]
    cards = [row[0] for row in database.execute("SELECT data FROM cards WHERE data IS NOT NULL")]
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        words(texts, Path(one))
        meanings(cards, Path(other))


if __name__ == "__main__":
    main()
