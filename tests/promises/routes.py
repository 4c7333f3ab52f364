"""The HTTP routes as plain data, from the server's own OpenAPI description."""

from hwr.server.app import make_app

_LIMITS = ("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")


def routes():
    """Each route, with what it takes and what it gives."""
    stated = make_app().openapi()
    schemas, facts = stated["components"]["schemas"], {}
    for path, operations in stated["paths"].items():
        for method, operation in operations.items():
            own = facts[f"{method.upper()} {path}"] = []
            for parameter in operation.get("parameters", ()):
                name = f"{parameter['in']} {parameter['name']}"
                own += _taken(name, parameter["schema"], schemas)
                own += [f"{name} is required"] * parameter["required"]
            own += _taken("body", _json_of(operation.get("requestBody", {})), schemas)
            for status, response in operation["responses"].items():
                if status.startswith("2"):
                    own += _given(status, _json_of(response), schemas)
    return facts


def _json_of(message):
    return message.get("content", {}).get("application/json", {}).get("schema", {})


def _taken(name, schema, schemas):
    for place, part in _parts(name, schema, schemas):
        yield from (f"{place} may be {value}" for value in part.get("enum") or _types(part))
        yield from (f"{place}.{field} is required" for field in part.get("required", ()))
        yield from (f"{place} has the {key} {part[key]:.0f}" for key in _LIMITS if key in part)
        if part.get("default") not in (None, False, "", []):
            yield f"{place} defaults to {part['default']}"


def _given(name, schema, schemas):
    """A field that may now be null, or of a further type, would break a caller."""
    types = {}
    for place, part in _parts(name, schema, schemas):
        types.setdefault(place, set()).update(_types(part))
    return [f"{place} gives {' or '.join(sorted(own))}" for place, own in types.items() if own]


def _types(schema):
    return [schema["type"]] if "type" in schema else []


def _parts(name, schema, schemas, around=()):
    if reference := schema.get("$ref"):
        if reference in around:
            return
        schema, around = schemas[reference.rpartition("/")[2]], (*around, reference)
    yield name, schema
    inner = [(name, part) for key in ("anyOf", "oneOf") for part in schema.get(key, ())]
    inner += [(f"{name}.{field}", part) for field, part in schema.get("properties", {}).items()]
    inner += [(f"{name}[]", schema["items"])] if "items" in schema else []
    for place, part in inner:
        yield from _parts(place, part, schemas, around)
