"""mem0's `Memory` and `AsyncMemory`. A user is a space, and a run is a thread."""

import asyncio
import functools
import warnings
from collections.abc import Callable, Coroutine, Mapping
from contextlib import suppress
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from .. import _client
from .._adapting import MOST_AT_ONCE, entries, require
from ..errors import ForbiddenError, InvalidError, NotFoundError
from ..types import Entry, Hit
from . import _arguments, _filters, _results
from ._arguments import ValidationError, not_honoured
from ._filters import Where
from ._results import Result

if TYPE_CHECKING:
    from typing_extensions import Self

P = ParamSpec("P")
T = TypeVar("T")

NO_USER = "mem0 without user"
"""The space for what has only an agent or a run. No `user_id` can name it."""

UNSET: Any = object()


class Memory:
    """The memories of all users. `docs/mem0.md` lists every difference from mem0."""

    def __init__(self, config: Any = None) -> None:
        """`config["wellkept"]` holds the arguments of `wellkept.Memory`, such as `home` or `url`."""
        if hasattr(config, "model_fields_set"):
            config = {name: getattr(config, name) for name in sorted(config.model_fields_set)}
        settings = dict(config or {})
        self._client = _client.Memory(**settings.pop("wellkept", {}))
        not_honoured(
            name for name, value in settings.items() if (name, value) != ("version", "v1.1")
        )

    @classmethod
    def from_config(cls, config_dict: Mapping[str, Any]) -> "Self":
        return cls(config_dict)

    def add(
        self,
        messages: Any,
        *,
        user_id: str | None = None,
        agent_id: str | None = None,
        run_id: str | None = None,
        metadata: dict[str, Any] | None = None,
        timestamp: Any = None,
        expiration_date: Any = None,
        infer: bool = True,
        memory_type: str | None = None,
        prompt: str | None = None,
    ) -> Result:
        """Learns what lasts from the messages or, with `infer=False`, stores each as it is."""
        if timestamp is not None:
            raise ValueError("`timestamp` is not supported; put `created_at` into `metadata`")
        ids = _arguments.scope({"user_id": user_id, "agent_id": agent_id, "run_id": run_id})
        if not ids:
            message = "At least one of 'user_id', 'agent_id', or 'run_id' must be provided."
            raise ValidationError(message, "VALIDATION_001", "Say whose memory it is.")
        if memory_type not in (None, "procedural_memory"):
            message = "Invalid 'memory_type'; the only one is procedural_memory."
            raise ValidationError(message, "VALIDATION_002", "Leave it out.")
        said = _arguments.messages(messages)
        not_honoured(["prompt"] if prompt else [])
        user, agent, run = map(ids.get, _arguments.IDS)
        # A null `agent_id` keeps the judge from merging an agent's memory into this one.
        fields = _arguments.metadata(metadata) | {"user_id": user, "agent_id": agent}
        if day := _arguments.day(expiration_date):
            fields["expiration_date"] = day
        if memory_type and agent:
            warnings.warn("a `procedural_memory` is stored whole, not summarised", stacklevel=2)
            text = "\n".join(f"{one['role']}: {one['content']}" for one in said)
            stored = self._store(user, run, text, fields | {"memory_type": memory_type})
            return {"results": [_added(user, stored)]}
        if infer:
            return {"results": self._learn(user, agent, run, said, fields)}
        results = []
        for one in said:
            role, actor = one["role"], one.get("name") or None
            stored = self._store(user, run, one["content"], fields | {"role": role}, actor)
            results.append(_added(user, stored) | {"actor_id": actor, "role": role})
        return {"results": results}

    def search(
        self,
        /,
        query: str,
        *,
        top_k: int = 20,
        filters: dict[str, Any] | None = None,
        threshold: float | None = 0.1,
        rerank: bool = False,
        explain: bool = False,
        reference_date: Any = None,
        show_expired: bool = False,
        **kwargs: Any,
    ) -> Result:
        """The memories that are nearest to `query`, the best first."""
        if reference_date is not None:
            raise ValueError("`reference_date` is not supported; `wellkept.Memory` has `as_of`")
        top_k, least = _arguments.count(kwargs.pop("limit", top_k)), _arguments.threshold(threshold)
        if not isinstance(query, str) or not query.strip():
            raise ValueError("Invalid query: must be a non-empty string.")
        users, where = self._select(filters, kwargs)
        not_honoured([*kwargs, *(["rerank"] if rerank else [])])

        def recall(user: str | None, where: list[Where]) -> list[Hit]:
            hits = self._space(user).recall(
                query,
                where=_filters.every(where),
                limit=min(top_k, MOST_AT_ONCE),
                nearest=True,
                all_projects=True,
                explain=explain,
            )
            # A condition has every memory read, so this one is added only when it matters.
            if (
                not show_expired
                and _filters.unexpired() not in where
                and any(map(_is_expired, hits))
            ):
                return recall(user, [*where, _filters.unexpired()])
            return [hit for hit in hits if hit.score >= least and _is_shown(hit)]

        found = [(user, hit) for user in users if top_k for hit in recall(user, where)]
        found.sort(key=lambda pair: -pair[1].score)
        return {"results": [_found(user, hit, explain) for user, hit in found[:top_k]]}

    def get_all(
        self,
        /,
        *,
        filters: dict[str, Any] | None = None,
        top_k: int = 20,
        show_expired: bool = False,
        **kwargs: Any,
    ) -> Result:
        """The first `top_k` memories that pass, the oldest first."""
        top_k = _arguments.count(kwargs.pop("limit", top_k))
        users, where = self._select(filters, kwargs)
        not_honoured(kwargs)
        conditions = _filters.every(where if show_expired else [*where, _filters.unexpired()])
        items = (
            _results.item(user, entry)
            for user in users
            for entry in entries(self._space(user), top_k, where=conditions, all_projects=True)
            if show_expired or _is_shown(entry)
        )
        return {"results": list(islice(items, top_k))}

    def get(self, memory_id: str) -> Result | None:
        user, entry = self._find(memory_id)
        is_there = entry is not None and entry.status == "active"
        return _results.item(user, entry) | {"score": None} if entry and is_there else None

    def update(
        self,
        memory_id: str,
        text: str | None = None,
        metadata: dict[str, Any] | None = None,
        expiration_date: Any = UNSET,
        data: str | None = None,
    ) -> Result:
        """Changes the text, adds to the metadata, or sets the expiry. `data` is an older `text`."""
        text = data if text is None else text
        if text is None and metadata is None and expiration_date is UNSET:
            raise ValueError("At least one of text, metadata, or expiration_date must be provided.")
        changes = _arguments.metadata(metadata)
        if expiration_date is not UNSET:
            changes["expiration_date"] = _arguments.day(expiration_date)
        user, entry = self._require(memory_id)
        fields = entry.fields | changes | {"created_at": _results.created_at(entry)}
        edited = self._space(user).edit(entry.id, text=text, fields=fields)
        require(edited.status == "active" and edited.hold is None and text in (None, edited.text))
        return {"message": "Memory updated successfully!"}

    def delete(self, memory_id: str) -> Result:
        """Archives a memory. As in mem0, its history stays."""
        user, entry = self._require(memory_id)
        require(self._space(user).forget(entry.id).status == "archived")
        return {"message": "Memory deleted successfully!"}

    def delete_all(
        self, user_id: str | None = None, agent_id: str | None = None, run_id: str | None = None
    ) -> Result:
        """Erases for good, with the history. For a user alone, that is their whole space."""
        ids = _arguments.scope({"user_id": user_id, "agent_id": agent_id, "run_id": run_id})
        if not ids:
            raise ValueError("At least one filter is required; `reset()` deletes all memories.")
        user = ids.pop("user_id", None)
        if not ids:
            self._space(user).erase(all=True)
        else:
            where = {"$thread" if name == "run_id" else name: id for name, id in ids.items()}
            self._erase([user] if user else self._everyone(), where)
        return {"message": "Memories deleted successfully!"}

    def history(self, memory_id: str) -> list[Result]:
        user, entry = self._find(memory_id)
        return _results.history(user, self._space(user).history(entry.id)) if entry else []

    def reset(self) -> None:
        """Erases what came through this interface or from a mem0 dump, and nothing else."""
        marked = [{name: {"$exists": True}} for name in ("user_id", "agent_id")]
        self._erase([user for user in self._everyone() if user], {"$or": marked})
        self._space(None).erase(all=True)

    def close(self) -> None:
        self._client.close()

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _space(self, user: str | None) -> _client.Memory:
        return self._client.for_user(user or NO_USER).in_project(None)

    def _everyone(self) -> list[str | None]:
        try:
            named = self._space(None).users()
        except ForbiddenError:
            warnings.warn(
                "only a person's token lists the users, so this covers only the memories that "
                "have no `user_id`",
                stacklevel=4,
            )
            named = []
        return [None, *(user for user in named if user != NO_USER)]

    def _select(
        self, filters: Mapping[str, Any] | None, kwargs: dict[str, Any]
    ) -> tuple[list[str | None], list[Where]]:
        """The users to ask, and what to ask. The older `user_id=` and its like leave `kwargs`."""
        older = _arguments.scope({name: kwargs.pop(name, None) for name in _arguments.IDS})
        ids = _arguments.scope(filters or {}) | older
        if not ids:
            raise ValueError("filters must contain at least one of: user_id, agent_id, run_id")
        user = ids.pop("user_id", "*")
        rest = {name: one for name, one in (filters or {}).items() if name not in _arguments.IDS}
        return self._everyone() if user == "*" else [user], _filters.conditions(rest | ids)

    def _store(
        self,
        user: str | None,
        run: str | None,
        text: str,
        fields: dict[str, Any],
        actor: str | None = None,
    ) -> Entry:
        space = self._space(user)
        written = space.remember(text, kind="record", thread=run, speaker=actor, fields=fields)
        require(written.outcome == "added")
        return written.memory

    def _learn(
        self,
        user: str | None,
        agent: str | None,
        run: str | None,
        said: list[dict[str, Any]],
        fields: dict[str, Any],
    ) -> list[Result]:
        # In a project of its own, what one agent learns does not supersede another's.
        space = self._space(user).in_project(agent and f"mem0 {agent}")
        messages = [{"role": one["role"], "content": one["content"]} for one in said]
        learnt = space.learn(messages, thread=run, fields=fields, facts_only=True)
        found = [proposal.memory for proposal in learnt.proposals]
        held = (f"{one.id} waits in `wellkept review`" for one in found if one.status == "pending")
        for warning in chain(learnt.warnings or [], held):
            warnings.warn(warning, stacklevel=3)
        return [_added(user, entry) for entry in found if entry.status == "active"]

    def _find(self, memory_id: str) -> tuple[str | None, Entry | None]:
        user, id = _results.split_id(str(memory_id))
        with suppress(NotFoundError, InvalidError):
            entry = self._space(user).show(id) if id.isalnum() else None
            return user, entry if entry and entry.id == id and not entry.shared else None
        return user, None

    def _require(self, memory_id: str) -> tuple[str | None, Entry]:
        user, entry = self._find(memory_id)
        if entry is None or entry.status != "active":
            raise ValueError(f"Memory with id {memory_id} not found")
        return user, entry

    def _erase(self, users: list[str | None], where: Where) -> None:
        for user in users:
            with suppress(NotFoundError):
                self._space(user).erase(where=where)


def _added(user: str | None, entry: Entry) -> Result:
    return {"id": _results.join_id(user, entry), "memory": entry.text, "event": "ADD"}


def _found(user: str | None, hit: Hit, explain: bool) -> Result:
    result = _results.item(user, hit) | {"score": hit.score}
    if explain:
        signals = {part.signal: part.value for part in hit.explain or []}
        result["score_details"] = {**signals, "final_score": hit.score}
    return result


def _is_expired(entry: Entry) -> bool:
    return str(entry.fields.get("expiration_date") or "~") < _filters.today()


def _is_shown(entry: Entry) -> bool:
    """Whether it is the user's own, and true today."""
    return entry.valid_until is None and not entry.shared and entry.kind != "file"


def _in_thread(
    method: Callable[Concatenate[Memory, P], T],
) -> Callable[Concatenate["AsyncMemory", P], Coroutine[Any, Any, T]]:
    @functools.wraps(method)
    async def call(self: "AsyncMemory", /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.to_thread(method, self._memory, *args, **kwargs)

    return call


class AsyncMemory:
    """`Memory` for asyncio."""

    def __init__(self, config: Any = None) -> None:
        self._memory = Memory(config)

    @classmethod
    def from_config(cls, config_dict: Mapping[str, Any]) -> "Self":
        return cls(config_dict)

    @functools.wraps(Memory.add)
    async def add(self, messages: Any, *, llm: Any = None, **options: Any) -> Result:
        not_honoured([] if llm is None else ["llm"])
        return await asyncio.to_thread(self._memory.add, messages, **options)

    search = _in_thread(Memory.search)
    get_all = _in_thread(Memory.get_all)
    get = _in_thread(Memory.get)
    update = _in_thread(Memory.update)
    delete = _in_thread(Memory.delete)
    delete_all = _in_thread(Memory.delete_all)
    history = _in_thread(Memory.history)
    reset = _in_thread(Memory.reset)

    def close(self) -> None:
        self._memory.close()

    async def __aenter__(self) -> "Self":
        return self

    async def __aexit__(self, *exception: object) -> None:
        await asyncio.to_thread(self.close)
