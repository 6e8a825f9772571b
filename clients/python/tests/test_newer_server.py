import json
from typing import Any, Literal, get_args, get_origin

import httpx2
from conftest import serving
from pydantic import BaseModel

from wellkept import Memory, types

ENUM_FIELDS = {"kind", "source", "status", "writer", "outcome", "signal", "role"}


def from_the_future(value: Any) -> Any:
    if isinstance(value, list):
        return [from_the_future(item) for item in value]
    if not isinstance(value, dict):
        return value
    fields = {k: "novel" if k in ENUM_FIELDS else from_the_future(v) for k, v in value.items()}
    return {**fields, "novel": 1}


def test_unknown_fields_and_enum_values_are_kept(server: str, command: Any) -> None:
    def forward(request: Any, body: bytes) -> tuple[int, bytes]:
        headers = {"Authorization": request.headers["Authorization"]}
        reply = httpx2.request(
            request.command, server + request.path, headers=headers, content=body
        )
        return reply.status_code, json.dumps(from_the_future(reply.json())).encode()

    token = command("token", "create", "--role", "person")["token"]
    with serving(forward) as url, Memory(url=url, token=token) as memory:
        saved = memory.remember("Likes green tea").model_dump()
        assert (saved["outcome"], saved["novel"]) == ("novel", 1)
        hit = memory.recall("green tea", explain=True)[0].model_dump()
        assert (hit["kind"], hit["explain"][0]["signal"], hit["novel"]) == ("novel", "novel", 1)
        assert memory.stats().by_kind == {"fact": 1, "novel": 1}


def test_no_type_refuses_what_it_does_not_know() -> None:
    def is_closed(annotation: Any) -> bool:
        if get_origin(annotation) is Literal:
            return True
        return "SkipValidation" not in repr(annotation) and any(
            map(is_closed, get_args(annotation))
        )

    for model in vars(types).values():
        if isinstance(model, type) and issubclass(model, BaseModel):
            model.model_rebuild()
            assert model.model_config["extra"] == "allow", model
            for name, field in model.model_fields.items():
                assert field.metadata or not is_closed(field.annotation), (model, name)
