"""mem0's filters as Wellkept's conditions."""

from collections.abc import Mapping
from datetime import datetime, timezone
from typing import Any

Where = dict[str, Any]

# What mem0 keeps in its payload, and Wellkept has a place for.
PLACES = {"run_id": "$thread", "actor_id": "$speaker", "data": "$text", "updated_at": "$updated"}


def conditions(filters: Mapping[str, Any]) -> list[Where]:
    """All of these hold for a memory that passes."""
    return [_condition(name, wanted) for name, wanted in filters.items() if wanted != "*"]


def every(conditions: list[Where]) -> Where | None:
    return {"$and": conditions} if conditions else None


def today() -> str:
    return datetime.now(timezone.utc).date().isoformat()


def unexpired() -> Where:
    return {"$not": {"expiration_date": {"$lt": today()}}}


def _condition(name: str, wanted: Any) -> Where:
    if name in ("AND", "OR", "NOT"):
        if not isinstance(wanted, list) or not (wanted or name == "AND"):
            raise ValueError(f"{name} operator requires a non-empty list of conditions")
        each = [{"$and": conditions(filters)} for filters in wanted]
        return {"$not": {"$or": each}} if name == "NOT" else {f"${name.lower()}": each}
    if not isinstance(wanted, Mapping):
        wanted = {"in" if isinstance(wanted, list) else "eq": wanted}
    return {"$and": [_comparison(name, *pair) for pair in wanted.items()]}


def _comparison(name: str, operator: str, operand: Any) -> Where:
    """As in mem0's default store, a list equals each of its items, and what is missing is not unequal."""
    match operator:
        case "ne" | "nin":
            equal = _comparison(name, "eq" if operator == "ne" else "in", operand)
            return {"$not": equal, PLACES.get(name, name): {"$exists": True}}
        case "eq" | "in":
            test = {"$any": [operand] if operator == "eq" else operand}
        case "gt" | "gte" | "lt" | "lte" | "contains" | "icontains":
            test = {f"${operator}": operand}
        case _:
            raise ValueError(f"Unsupported metadata filter operator: {operator}")
    if name == "created_at":
        return {"$or": [{name: test}, {name: None, "$at": test}]}
    return {PLACES.get(name, name): test}
