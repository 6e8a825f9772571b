"""A LangGraph store that keeps each item as a record in one user's memory.

graph = builder.compile(store=WellkeptStore(Memory(user="my-app")))
"""

import asyncio
import hashlib
import json
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from itertools import islice
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    IndexConfig,
    Item,
    ListNamespacesOp,
    MatchCondition,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    TTLConfig,
    get_text_at_path,
    validate_op_namespace,
)

from ._adapting import MOST_AT_ONCE, entries, require
from ._client import AsyncMemory, Memory
from .errors import ForbiddenError, InvalidError, NotFoundError
from .types import Entry

__all__ = ["WellkeptStore"]

Namespace = tuple[str, ...]


class WellkeptStore(BaseStore):
    """Every operation of `BaseStore`, sync and async, with either client."""

    supports_ttl = True

    def __init__(
        self,
        memory: Memory | AsyncMemory,
        *,
        index: IndexConfig | None = None,
        ttl: TTLConfig | None = None,
    ) -> None:
        """Keeps the items in `memory`'s space and project.

        Args:
            index: Its `fields` say what of a value `query` searches; by default, all of it.
            ttl: The default time to live, and whether reading renews it.
        """
        self._memory = memory._blocking() if isinstance(memory, AsyncMemory) else memory
        self._paths = (index or {}).get("fields") or ["$"]
        self.ttl_config = ttl
        if unused := [name for name in index or {} if name != "fields"]:
            names = " and ".join(f"`{name}`" for name in unused)
            warnings.warn(f"Wellkept has its own encoder, and does not use {names}", stacklevel=2)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """Reads first and then writes, as LangGraph's own stores do. Each write is atomic."""
        ops = list(ops)
        for op in ops:
            validate_op_namespace(op)
        puts = {(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}
        for op in puts.values():
            _require_json(dict(op.value or {}))
        results = [self._read(op) for op in ops]
        for op in puts.values():
            self._write(op)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _read(self, op: Op) -> Result:
        match op:
            case GetOp():
                entry = self._find(op)
                self._renew([entry] if entry and op.refresh_ttl else [])
                return Item(**_item(entry)) if entry else None
            case SearchOp():
                try:
                    found = self._search(op)
                except InvalidError as error:
                    raise ValueError(str(error)) from error
                self._renew([entry for entry, _ in found] if op.refresh_ttl else [])
                return [SearchItem(**_item(entry), score=score) for entry, score in found]
            case ListNamespacesOp():
                return self._namespaces(op)
            case PutOp():
                return None
        raise ValueError(f"unknown operation: {type(op).__name__}")

    def _find(self, op: GetOp | PutOp) -> Entry | None:
        with suppress(NotFoundError):
            entry = self._memory.show_key(_key(op))
            return None if entry.shared else entry
        return None

    def _write(self, op: PutOp) -> None:
        if op.value is None:
            if entry := self._find(op):
                require(self._memory.forget(entry.id).status == "archived")
            return
        value = dict(op.value)
        paths = self._paths if op.index is None else op.index or []
        fields = {"namespace": _prefix(op.namespace), "name": op.key, "value": value}
        written = self._memory.remember(
            "\n\n".join(text for path in paths for text in get_text_at_path(value, path)),
            kind="record",
            key=_key(op),
            fields=fields if op.ttl is None else fields | {"ttl": op.ttl},
            expires=None if op.ttl is None else _in_minutes(op.ttl),
        )
        require(written.outcome in ("added", "updated"))

    def _search(self, op: SearchOp) -> Sequence[tuple[Entry, float | None]]:
        where: dict[str, Any] = {"namespace": {"$prefix": _prefix(op.namespace_prefix)}}
        if op.filter:
            # JSON has no infinity, with which people write an open range.
            ends = {"Infinity": sys.float_info.max, "-Infinity": -sys.float_info.max}
            where["value"] = json.loads(json.dumps(op.filter), parse_constant=ends.get)
        if op.limit <= 0:
            return []
        if not op.query:
            listed = entries(self._memory, op.limit, op.offset, kind="record", where=where)
            return [(entry, None) for entry in islice(listed, op.limit)]

        end = op.offset + op.limit
        hits = self._memory.recall(
            op.query, kind="record", where=where, limit=min(end, MOST_AT_ONCE), nearest=True
        )
        found: list[tuple[Entry, float | None]] = [
            (hit, hit.score) for hit in hits if not hit.shared and hit.valid_until is None
        ]
        if len(found) < end:
            # What is not indexed follows, with no score.
            ranked = {hit.id for hit in hits}
            listed = entries(self._memory, end, kind="record", where=where)
            rest = ((entry, None) for entry in listed if entry.id not in ranked)
            found.extend(islice(rest, end - len(found)))
        return found[op.offset :]

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        where = {"namespace": {"$prefix": ""}, "value": {}}
        stored = map(_namespace, self._memory.field_values("namespace", kind="record", where=where))
        matching = {
            namespace[: op.max_depth]
            for namespace in stored
            if all(_matches(namespace, condition) for condition in op.match_conditions or ())
        }
        return sorted(matching)[op.offset : op.offset + op.limit]

    def _renew(self, read: Iterable[Entry]) -> None:
        ids_by_minutes = defaultdict(list)
        for entry in read:
            if "ttl" in entry.fields:
                ids_by_minutes[entry.fields["ttl"]].append(entry.id)
        # A reader's token changes nothing.
        with suppress(ForbiddenError):
            for minutes, ids in ids_by_minutes.items():
                for start in range(0, len(ids), MOST_AT_ONCE):
                    self._memory.renew(ids[start : start + MOST_AT_ONCE], _in_minutes(minutes))


def _prefix(namespace: Namespace) -> str:
    """A label has no full stop, so this begins with that of each namespace around it."""
    return "".join(f"{label}." for label in namespace)


def _namespace(prefix: str) -> Namespace:
    return tuple(prefix.split(".")[:-1])


def _key(op: GetOp | PutOp) -> str:
    """Wellkept's keys are short and ignore case. `wellkept import` makes the same hash."""
    name = f"{_prefix(op.namespace)}\0{op.key}"
    return f"langgraph {hashlib.sha256(name.encode()).hexdigest()[:32]}"


def _item(entry: Entry) -> dict[str, Any]:
    return {
        "namespace": _namespace(entry.fields["namespace"]),
        "key": entry.fields["name"],
        "value": entry.fields["value"],
        "created_at": min(entry.created, entry.at),
        "updated_at": entry.at,
    }


def _matches(namespace: Namespace, condition: MatchCondition) -> bool:
    length = len(condition.path)
    ends = {"prefix": namespace[:length], "suffix": namespace[len(namespace) - length :]}
    if condition.match_type not in ends:
        raise ValueError(f"unknown match type: {condition.match_type}")
    pairs = zip(condition.path, ends[condition.match_type], strict=False)
    return length <= len(namespace) and all(wanted in ("*", label) for wanted, label in pairs)


def _in_minutes(minutes: float) -> datetime:
    return datetime.now(timezone.utc) + timedelta(minutes=minutes)


def _require_json(value: object) -> None:
    """Refuses what would come back as something else, such as a date or a key that is a number."""
    if isinstance(value, dict):
        if not all(isinstance(name, str) for name in value):
            raise TypeError("the keys in a stored value must be strings")
        value = list(value.values())
    if isinstance(value, list | tuple):
        for inner in value:
            _require_json(inner)
    else:
        json.dumps(value, allow_nan=False)
