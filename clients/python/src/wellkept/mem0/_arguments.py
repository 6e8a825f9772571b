"""Checking arguments as mem0 does, so that the same mistakes raise the same kinds of error."""

import warnings
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import Any

IDS = ("user_id", "agent_id", "run_id")


class ValidationError(Exception):
    """Has the attributes and the codes of mem0's exception of this name."""

    def __init__(self, message: str, error_code: str, suggestion: str) -> None:
        super().__init__(message)
        self.message, self.error_code, self.suggestion = message, error_code, suggestion
        self.details: dict[str, Any] = {}
        self.debug_info: dict[str, Any] = {}


def not_honoured(names: Iterable[str]) -> None:
    if listed := ", ".join(f"`{name}`" for name in names):
        message = f"Wellkept does not use {listed}; docs/mem0.md says what takes their place"
        warnings.warn(message, stacklevel=3)


def scope(given: Mapping[str, Any]) -> dict[str, str]:
    """The ids among `given`, as trimmed text."""
    ids = {name: str(given[name]).strip() for name in IDS if given.get(name) is not None}
    for name, id in ids.items():
        if len(id.split()) != 1:
            raise ValueError(f"Invalid {name}: cannot be empty, and cannot contain whitespace")
    return ids


def metadata(given: Mapping[str, Any] | None) -> dict[str, Any]:
    """Metadata cannot move a memory to someone else."""
    given = given or {}
    moved = [name for name in given if name in (*IDS, "actor_id")]
    if moved:
        warnings.warn(f"{', '.join(moved)} cannot be set through `metadata`", stacklevel=3)
    return {name: value for name, value in given.items() if name not in moved}


def messages(given: object) -> list[dict[str, Any]]:
    """Each message that has a role and some text. A picture is left out."""
    if isinstance(given, str):
        given = {"role": "user", "content": given}
    if isinstance(given, dict):
        given = [given]
    if not isinstance(given, list):
        message = "messages must be str, dict, or list[dict]"
        raise ValidationError(message, "VALIDATION_003", "Pass a text or a list of messages.")
    read = [one | {"content": _text(one.get("content"))} for one in given if isinstance(one, dict)]
    return [
        one for one in read if one.get("role") not in (None, "system") and one["content"].strip()
    ]


def _text(content: object) -> str:
    if isinstance(content, list):
        return " ".join(filter(None, map(_text, content)))
    if isinstance(content, dict):
        if "text" not in content:
            not_honoured([str(content.get("type"))])
        return _text(content.get("text"))
    return "" if content is None else str(content)


def day(given: object) -> str | None:
    if isinstance(given, datetime):
        given = given.date()
    try:
        return None if given is None else date.fromisoformat(str(given)).isoformat()
    except ValueError:
        raise ValueError("expiration_date must be a valid date in YYYY-MM-DD format") from None


def count(top_k: object) -> int:
    if not isinstance(top_k, int) or isinstance(top_k, bool) or top_k < 0:
        raise ValueError(f"Invalid top_k: {top_k!r}; it must be a non-negative integer")
    return top_k


def threshold(given: object) -> float:
    if given is None:
        return 0.0
    if not isinstance(given, int | float) or not 0 <= given <= 1:
        raise ValueError(f"Invalid threshold: {given!r}; it must be a number between 0 and 1")
    return given
