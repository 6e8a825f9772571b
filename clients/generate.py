"""Writes both clients' types from the OpenAPI document that the binary serves.

WELLKEPT_BINARY names the binary; by default it is the workspace's debug build.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

CLIENTS = Path(__file__).resolve().parent
NOTICE = "Generated from the OpenAPI document by clients/generate.py. Do not edit."

# In Python, `Memory` is the client and `Warning` is built in.
PYTHON_NAMES = {"Memory": "Entry", "Warning": "EntryWarning"}
# How the keywords begin that limit a value. A newer server may allow more.
LIMITS = ("min", "max", "pattern", "propertyNames")
PYTHON_HEADER = f'''"""What the API returns.

{NOTICE}
"""

# pydantic copies a default list for each instance.
# ruff: noqa: RUF012'''
PYTHON_OPTIONS = [
    "--input-file-type=openapi",
    "--output-model-type=pydantic_v2.BaseModel",
    "--target-python-version=3.10",
    "--base-class=._model.Model",
    "--output-datetime-class=datetime",
    "--enum-field-as-literal=all",
    "--use-type-alias",
    "--custom-template-dir=python/templates",
    "--additional-imports=pydantic.SkipValidation",
    "--strict-nullable",
    "--use-default-kwarg",
    "--use-schema-description",
    "--use-field-description",
    "--use-single-line-docstring",
    "--no-formatters",
    "--disable-warnings",
    f"--model-name-map={json.dumps(PYTHON_NAMES)}",
    f"--custom-file-header={PYTHON_HEADER}",
]


def fetch_document() -> Schema:
    binary = os.environ.get("WELLKEPT_BINARY", CLIENTS.parent / "target/debug/wellkept")
    command = [str(binary), "serve", "--embedded", "--json"]
    with tempfile.TemporaryDirectory() as home:
        variables = {"WELLKEPT_HOME": home, "WELLKEPT_MODEL": "none"}
        pipe = subprocess.PIPE
        with subprocess.Popen(command, env=variables, stdin=pipe, stdout=pipe) as server:
            assert server.stdout
            url = json.loads(server.stdout.readline())["url"]
            connection = HTTPConnection(url.removeprefix("http://"))
            connection.request("GET", "/openapi.json")
            document: Schema = json.load(connection.getresponse())
            connection.close()
            return document


def references(node: object) -> Iterator[str]:
    """The names of the schemas that `node` refers to."""
    if isinstance(node, dict):
        if node.get("$ref", "").startswith("#/components/schemas/"):
            yield node["$ref"].rpartition("/")[2]
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from references(child)


def replies(document: Schema) -> dict[str, Schema]:
    """The schemas that replies are made of, each after those that it refers to."""
    found: dict[str, Schema] = {}

    def visit(node: object) -> None:
        for name in references(node):
            if name not in found:
                schema = document["components"]["schemas"][name]
                visit(schema)
                found[name] = schema

    visit([route["responses"] for path in document["paths"].values() for route in path.values()])
    return found


def for_reading(schema: Schema) -> Schema:
    """`schema` as a client reads it: without limits, and with an absent list as an empty one."""
    result = {key: value for key, value in schema.items() if not key.startswith(LIMITS)}
    if result.get("additionalProperties") is False:
        del result["additionalProperties"]
    for key in result.keys() & {"items", "additionalProperties"}:
        result[key] = for_reading(result[key])
    for key in result.keys() & {"allOf", "oneOf"}:
        result[key] = [for_reading(part) for part in result[key]]
    if "properties" in result:
        result["properties"] = {
            name: for_reading(one) for name, one in schema["properties"].items()
        }
        for name, field in result["properties"].items():
            if field.get("type") == "array" and name not in result.get("required", []):
                field["default"] = []
    return result


def python(document: Schema) -> str:
    schemas = {name: for_reading(schema) for name, schema in replies(document).items()}
    source = json.dumps({**document, "paths": {}, "components": {"schemas": schemas}})
    for tool in [
        ["datamodel_code_generator", *PYTHON_OPTIONS],
        ["ruff", "check", "--quiet", "--fix-only", "-"],
        ["ruff", "format", "-"],
    ]:
        source = pipe_through([sys.executable, "-m", *tool], source, CLIENTS)
    return source


def typescript(document: Schema) -> str:
    """The schemas, and under `Routes` the method and path of each operation."""
    schemas = document["components"]["schemas"]
    operations = {
        route["operationId"]: {"const": f"{method.upper()} {path}"}
        for path, routes in document["paths"].items()
        for method, route in routes.items()
    }
    routes = {"type": "object", "properties": operations, "required": list(operations)}
    trimmed = {**document, "paths": {}, "components": {"schemas": {**schemas, "Routes": routes}}}
    folder = CLIENTS / "typescript"
    command = [
        str(folder / "node_modules/.bin/openapi-typescript"),
        "--root-types",
        "--root-types-no-schema-prefix",
    ]
    source = pipe_through(command, json.dumps(trimmed), folder)
    return f"// {NOTICE}\n\n" + source[source.index("export ") :]


def pipe_through(command: list[str], text: str, folder: Path) -> str:
    return subprocess.check_output(command, input=text, cwd=folder, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if a file would change")
    check = parser.parse_args().check
    document = fetch_document()
    for path, source in [
        (CLIENTS / "python/src/wellkept/types.py", python(document)),
        (CLIENTS / "typescript/src/schema.ts", typescript(document)),
    ]:
        if not check:
            path.write_text(source, encoding="utf-8")
        elif path.read_text(encoding="utf-8") != source:
            sys.exit(f"{path} is out of date; run `.venv/bin/python clients/generate.py`")


if __name__ == "__main__":
    main()
