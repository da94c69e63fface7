"""Checks raw TOML or JSON values against the schema's types."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin

from ai_lsp.domain.errors import InputError

_PLAIN_TYPES = {bool: "true or false", int: "a whole number", str: "a string"}
_JSON_TYPES = {bool: "boolean", int: "integer", str: "string"}


def convert(value: object, kind: Any, name: str) -> Any:
    """`value` as the frozen type `kind`, or an `InputError` that says what `name` must be."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any:
        return _convert_json(value, name)
    if origin is Literal:
        _expect(value in arguments, name, "one of " + ", ".join(arguments), value)
        return value
    if origin is tuple:
        items: Any = _expect(isinstance(value, list | tuple), name, "a list", value)
        return tuple(convert(item, arguments[0], f"each item of {name}") for item in items)
    if origin is Mapping:
        table: Any = _expect(isinstance(value, Mapping), name, "a table", value)
        return {key: convert(item, arguments[1], f"{name}.{key}") for key, item in table.items()}
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return _convert_record(value, kind, name)
    return _expect(type(value) is kind, name, _PLAIN_TYPES[kind], value)


def json_schema(kind: Any) -> dict[str, Any]:
    """The JSON Schema of what `convert` accepts for `kind`."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind is Any:
        return {}
    if origin is Literal:
        return {"type": "string", "enum": list(arguments)}
    if origin is tuple:
        return {"type": "array", "items": json_schema(arguments[0])}
    if origin is Mapping:
        return {"type": "object", "additionalProperties": json_schema(arguments[1])}
    if dataclasses.is_dataclass(kind):
        properties = {field.name: json_schema(field.type) for field in dataclasses.fields(kind)}
        return {"type": "object", "properties": properties, "required": _required(kind)}
    return {"type": _JSON_TYPES[kind]}


def _convert_json(value: object, name: str) -> object:
    try:
        return json.loads(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError):
        return _expect(False, name, "a value that JSON can hold", value)


def _convert_record(value: object, kind: Any, name: str) -> Any:
    types = {field.name: field.type for field in dataclasses.fields(kind)}
    fits = isinstance(value, Mapping) and set(_required(kind)) <= set(value) <= set(types)
    table: Any = _expect(fits, name, "a table with " + ", ".join(types), value)
    return kind(**{key: convert(item, types[key], f"{name}.{key}") for key, item in table.items()})


def _required(kind: Any) -> list[str]:
    return [
        field.name
        for field in dataclasses.fields(kind)
        if field.default is dataclasses.MISSING and field.default_factory is dataclasses.MISSING
    ]


def _expect(holds: bool, name: str, expected: str, value: object) -> object:
    if not holds:
        raise InputError(f"{name} must be {expected}, not {value!r}.")
    return value
