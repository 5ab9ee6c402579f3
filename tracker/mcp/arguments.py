"""Reading arguments as real clients send them."""

import json
from contextlib import suppress
from typing import Any


def tidied(value: Any, schema: dict[str, Any]) -> Any:
    """A null or an empty string means absent, and a list or an object may come as JSON text."""
    expected = {"array": list, "object": dict}.get(str(schema.get("type")))
    if expected and isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = parsed if isinstance(parsed := json.loads(value), expected) else value
    if isinstance(value, list) and "items" in schema:
        return [tidied(each, schema["items"]) for each in value]
    if not (isinstance(value, dict) and (known := schema.get("properties"))):
        return value
    optional = known.keys() - set(schema.get("required", ()))
    return {
        name: tidied(each, known.get(name, {}))
        for name, each in value.items()
        if not (name in optional and each in (None, ""))
    }
