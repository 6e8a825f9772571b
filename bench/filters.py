"""Times filters, and the LangGraph store that relies on them, in spaces of several sizes.

Usage: PYTHONPATH=clients/python/src .venv/bin/python bench/filters.py target/release/wellkept [SIZE…]
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable

from wellkept import Memory
from wellkept.langgraph import WellkeptStore

RUNS = 15
GOODS = ["tea", "rope", "lamps", "flour", "paint", "seeds", "tiles"]


def median(work: Callable[[], object]) -> str:
    def timed() -> float:
        start = time.perf_counter()
        work()
        return (time.perf_counter() - start) * 1000

    return f"{statistics.median(timed() for _ in range(RUNS)):.0f} ms"


def measure(memory: Memory, size: int) -> list[str]:
    store, shelf, query = WellkeptStore(memory), ("shelves", "7"), "something to drink"
    for n in range(size):
        value = {"text": f"Crate {n} holds {GOODS[n % len(GOODS)]}", "weight": n % 50}
        store.put(("shelves", str(n % 100)), str(n), value)
    return [
        median(lambda: memory.recall(query)),
        median(lambda: memory.recall(query, where={"value": {"weight": {"$lt": 25}}})),
        median(lambda: store.get(shelf, "7")),
        median(lambda: store.put(shelf, "7", {"text": f"Counted at {time.time()}"})),
        median(lambda: store.search(shelf, query=query)),
        median(store.list_namespaces),
    ]


def main(binary: str, *sizes: str) -> None:
    print("| Records | recall | with `where` | `get` | `put` | `search` | `list_namespaces` |")
    for size in map(int, sizes or ("1000", "10000")):
        with tempfile.TemporaryDirectory() as home, Memory(home=home, binary=binary) as memory:
            print(f"| {size:,} | {' | '.join(measure(memory, size))} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
