"""The OpenAPI 3.1 description, made from the declaration of the operations."""

from typing import Annotated, Any, NotRequired, get_args, get_origin

import msgspec

import irseg
from irseg_protocol import limits, results
from irseg_protocol.declaration import Operation, Parameter
from irseg_protocol.operations import PACKED, SERVED

HEALTH, FINGERPRINTS, OPENAPI = "/health", "/fingerprints", "/openapi.json"

Schema = dict[str, Any]

_SCHEMAS = "#/components/schemas/{name}"
_TYPES = {bool: "boolean", int: "integer", str: "string", list: "array", dict: "object"}
_MAXIMA = {int: "maximum", str: "maxLength", list: "maxItems", dict: "maxProperties"}
_ERRORS = {
    "400": "The body is not JSON (-32700) or not a request (-32600), or a parameter is missing, "
    "unknown or wrong (-32602).",
    "401": "The token is missing or wrong (-32600).",
    "403": "The request came from a web page, or names a foreign Host (-32600).",
    "413": f"The body is over {limits.MAX_REQUEST_BYTES >> 20} MiB (-32600).",
    "415": "The body is compressed, or has the type of a form (-32600).",
    "500": "A fault in the daemon; see its log (-32603).",
    "503": "The daemon is busy or stopping (-32000), or stopped before it had finished (-32803). "
    "Send the request again.",
}
_ERROR = {
    "type": "object",
    "required": ["error"],
    "properties": {
        "error": {
            "type": "object",
            "required": ["code", "message"],
            "properties": {"code": {"type": "integer"}, "message": {"type": "string"}},
        }
    },
}


def description() -> Schema:
    schemas: Schema = {"Error": _ERROR}
    paths: Schema = {f"/{name}": {"post": _post(each, schemas)} for name, each in SERVED.items()}
    for path, name, summary, result in (
        (HEALTH, "health", "Check that the daemon takes requests.", dict),
        (FINGERPRINTS, "fingerprints", "Identify the files in use.", results.Fingerprints),
        (OPENAPI, "openapi", "Give this description.", dict),
    ):
        responses = _responses(_schema(result, schemas), ["401", "403", "503"])
        paths[path] = {"get": {"operationId": name, "summary": summary, "responses": responses}}
    error = _json({"$ref": _SCHEMAS.format(name="Error")})
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "irseg",
            "version": irseg.__version__,
            "description": f"A body may have {limits.MAX_REQUEST_BYTES >> 20} MiB, of which "
            f"{limits.MAX_FIELD_BYTES >> 10} KiB may be other than its text, and a reply may have "
            f"{limits.MAX_REPLY_BYTES >> 20} MiB. A parameter that is null takes its default.",
        },
        "security": [{}, {"token": []}],
        "paths": paths,
        "components": {
            "schemas": schemas,
            "responses": {code: {"description": why, **error} for code, why in _ERRORS.items()},
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _post(operation: Operation, schemas: Schema) -> Schema:
    parameters = {name: each for name, each in operation.parameters.items() if each is not PACKED}
    request: Schema = {
        "type": "object",
        "properties": {name: _parameter(each) for name, each in parameters.items()},
        "required": [name for name, each in parameters.items() if each.is_required],
        "additionalProperties": False,
    }
    variants = [kind for names, kind in operation.variants.items() if PACKED.name not in names]
    shapes = [_schema(kind, schemas) for kind in (operation.result, *variants)]
    if operation.is_batched:
        request["oneOf"] = [{"required": ["text"]}, {"required": ["texts"]}]
        shapes.append({"type": "array", "items": _any_of(shapes)})
    return {
        "operationId": operation.name,
        "summary": operation.help,
        "requestBody": {"required": True, **_json(request)},
        "responses": _responses(_any_of(shapes), list(_ERRORS)),
    }


def _parameter(parameter: Parameter) -> Schema:
    schema: Schema = {"type": _TYPES[parameter.kind], "description": parameter.help}
    if parameter.kind is list:
        schema["items"] = {"type": "string" if parameter.items is str else "number"}
    if parameter.kind is int:
        schema["minimum"] = 0
    if parameter.maximum:
        schema[_MAXIMA[parameter.kind]] = parameter.maximum
    if parameter.choices:
        schema["enum"] = parameter.choices
    if parameter.default is not None:
        schema["default"] = parameter.default
    return schema


def _schema(kind: Any, schemas: Schema) -> Schema:
    """Return a type's schema, and add the records that it refers to."""
    (schema,), records = msgspec.json.schema_components([kind], ref_template=_SCHEMAS)
    for name, record in records.items():
        for field, hint in getattr(results, name).__annotations__.items():
            inner = get_args(hint)[0] if get_origin(hint) is NotRequired else hint
            if get_origin(inner) is Annotated:
                record["properties"][field]["description"] = get_args(inner)[1]
    schemas |= records
    return schema


def _responses(result: Schema, errors: list[str]) -> Schema:
    return {"200": {"description": "The result.", **_json(result)}} | {
        code: {"$ref": f"#/components/responses/{code}"} for code in errors
    }


def _any_of(shapes: list[Schema]) -> Schema:
    return {"anyOf": [*shapes]} if len(shapes) > 1 else shapes[0]


def _json(schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}}
