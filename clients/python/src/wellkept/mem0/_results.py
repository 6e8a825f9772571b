"""Wellkept's memories in the shapes that mem0 returns."""

import hashlib
from typing import Any

from .._operation import given
from ..types import Entry

Result = dict[str, Any]

PROMOTED = ("agent_id", "role", "attributed_to", "expiration_date")


def join_id(user: str | None, entry: Entry) -> str:
    """mem0 finds a memory by its id alone, so the id says whose it is."""
    return entry.id if user is None else f"{entry.id}@{user}"


def split_id(memory_id: str) -> tuple[str | None, str]:
    id, _, user = memory_id.partition("@")
    return user or None, id


def created_at(entry: Entry) -> Any:
    return entry.fields.get("created_at") or min(entry.created, entry.at).isoformat()


def item(user: str | None, entry: Entry) -> Result:
    metadata = dict(entry.fields)
    promoted = {name: metadata.pop(name, None) for name in PROMOTED}
    for name in ("user_id", "created_at", "updated_at"):
        metadata.pop(name, None)
    return {
        "id": join_id(user, entry),
        "memory": entry.text,
        "hash": hashlib.md5(entry.text.encode(), usedforsecurity=False).hexdigest(),
        "metadata": metadata or None,
        "created_at": created_at(entry),
        "updated_at": _updated_at(entry),
        **given({"user_id": user, "run_id": entry.thread, "actor_id": entry.speaker, **promoted}),
    }


def history(user: str | None, versions: list[Entry]) -> list[Result]:
    """One row for each version, and one more if the memory has been deleted or superseded."""
    last = versions[-1]
    texts = [version.text for version in versions]
    rows = [
        _row(user, version, "ADD" if old is None else "UPDATE", old, version.text)
        for old, version in zip([None, *texts], versions, strict=False)
    ]
    if last.status == "archived":
        end = _row(user, last, "DELETE", last.text, None)
        rows.append(end | {"updated_at": last.updated.isoformat()})
    return rows


def _row(user: str | None, entry: Entry, event: str, old: str | None, new: str | None) -> Result:
    return {
        "id": f"{entry.id}.{entry.version + (new is None)}",
        "memory_id": join_id(user, entry),
        "old_memory": old,
        "new_memory": new,
        "event": event,
        "created_at": created_at(entry),
        "updated_at": _updated_at(entry),
        "is_deleted": new is None,
        "actor_id": entry.speaker,
        "role": entry.fields.get("role"),
    }


def _updated_at(entry: Entry) -> Any:
    if entry.version > 1:
        return entry.updated.isoformat()
    return entry.fields.get("updated_at") or created_at(entry)
