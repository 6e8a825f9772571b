"""Writes both clients' types from the OpenAPI document that the binary serves.

WELLKEPT_BINARY names the binary; by default it is the workspace's debug build.
"""

import argparse
import json
import keyword
import os
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

CLIENTS = Path(__file__).resolve().parent
NOTICE = "Generated from the OpenAPI document by clients/generate.py. Do not edit."

# In Python, `Memory` is the client and `Warning` is built in.
PYTHON_NAMES = {"Memory": "Entry", "Warning": "EntryWarning"}
PYTHON_TYPES = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}
PYTHON_FORMATS = {"date-time": "datetime.datetime", "date": "datetime.date"}
PYTHON_HEADER = f'''"""What the API returns.

{NOTICE}
"""

from __future__ import annotations

import datetime
from typing import Any, Literal

from pydantic import Field, SkipValidation

from ._model import Model
'''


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


def python_type(schema: Schema) -> str:
    kind = schema.get("type")
    if "$ref" in schema:
        name = next(references(schema))
        return PYTHON_NAMES.get(name, name)
    if "oneOf" in schema:
        choices = map(python_type, schema["oneOf"])
        return " | ".join(sorted(choices, key=lambda choice: choice == "None"))
    if isinstance(kind, list):
        return python_type({"oneOf": [{**schema, "type": one} for one in kind]})
    if "enum" in schema:
        # A value that a newer server adds must not make the whole reply unreadable.
        return f"SkipValidation[Literal{schema['enum']}]"
    if kind == "array":
        return f"list[{python_type(schema['items'])}]"
    if kind == "object":
        return f"dict[str, {python_type(schema.get('additionalProperties') or {})}]"
    if kind is None:
        return "Any"
    if kind == "null":
        return "None"
    return PYTHON_FORMATS.get(schema.get("format", ""), PYTHON_TYPES[kind])


def docstring(schema: Schema) -> list[str]:
    """The first paragraph of a description, as a list that may be empty."""
    summary = schema.get("description", "").split("\n\n")[0]
    text = textwrap.fill(summary, 90, subsequent_indent="    ")
    return [f'"""{text}"""'] if text else []


def python_field(name: str, schema: Schema, required: bool) -> str:
    annotation, options = python_type(schema), []
    if not required and annotation.startswith("list["):
        options.append("default_factory=list")
    elif not required:
        annotation = annotation.removesuffix(" | None") + " | None"
        options.append("default=None")
    if keyword.iskeyword(name):
        options.append(f"alias={name!r}")
        name += "_"
    return f"{name}: {annotation}" + (f" = Field({', '.join(options)})" if options else "")


def python_definition(name: str, schema: Schema) -> str:
    name = PYTHON_NAMES.get(name, name)
    if "properties" not in schema and "allOf" not in schema:
        return f"{name} = {python_type(schema)}"
    parts = schema.get("allOf", [schema])
    bases = [python_type(part) for part in parts if "$ref" in part] or ["Model"]
    lines = [f"class {name}({', '.join(bases)}):", *docstring(schema)]
    for part in parts:
        for field, shape in part.get("properties", {}).items():
            lines.append(python_field(field, shape, field in part.get("required", [])))
            lines.extend(docstring(shape))
    return "\n    ".join(lines)


def python(document: Schema) -> str:
    definitions = [python_definition(*item) for item in replies(document).items()]
    source = PYTHON_HEADER + "\n" + "\n\n".join(definitions)
    return pipe_through([sys.executable, "-m", "ruff", "format", "-"], source, CLIENTS)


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
