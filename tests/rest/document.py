"""The OpenAPI document, and a client that holds every answer against it."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import urlencode

import jsonschema_rs
import yaml

from tests.support.gateway import ROOT
from tests.support.rest import Reply, Rest

SOURCES = ROOT / "src/frontends/rest"
TEXT = (SOURCES / "openapi.yaml").read_text()
DOCUMENT = yaml.safe_load(TEXT)
HANDLES = ("sessionHandle", "operationHandle", "batchId")

# Enough for each route that needs more than a handle.
SAMPLE_PARAMETERS = {"infoType": 17, "config": "deny_ips"} | dict.fromkeys(
    ["table", "database", "engine", "gateway", "fingerprint"], "absent"
)
SAMPLE_BODY = {"statement": "SELECT 1", "action": "cancel", "kyuubiInstance": "127.0.0.1:1"}


def resolved(node: Mapping[str, Any]) -> Any:
    if "$ref" not in node:
        return node
    _, section, kind, name = node["$ref"].split("/")
    return DOCUMENT[section][kind][name]


class Route(NamedTuple):
    method: str
    path: str  # Below /api/v1/, with {parameters}.

    def __str__(self) -> str:
        return f"{self.method} {self.path}"

    @property
    def description(self) -> Any:
        return DOCUMENT["paths"][f"/{self.path}"][self.method.lower()]

    @property
    def handle(self) -> str | None:
        """Which of HANDLES it takes."""
        return next((name for name in HANDLES if f"{{{name}}}" in self.path), None)

    @property
    def parameters(self) -> list[Any]:
        shared = DOCUMENT["paths"][f"/{self.path}"].get("parameters", [])
        return list(map(resolved, shared + self.description.get("parameters", [])))

    def target(self, handle: str = "") -> str:
        path = self.path.format(**dict.fromkeys(HANDLES, handle), **SAMPLE_PARAMETERS)
        query = {
            each["name"]: SAMPLE_PARAMETERS[each["name"]]
            for each in self.parameters
            if each["in"] == "query" and each.get("required")
        }
        return f"{path}?{urlencode(query)}" if query else path

    def call(self, rest: Rest, handle: str = "") -> Any:
        body = SAMPLE_BODY if "requestBody" in self.description else None
        return rest.call(self.method, self.target(handle), body)


ROUTES = [
    Route(method.upper(), path.removeprefix("/"))
    for path, item in DOCUMENT["paths"].items()
    for method in item
    if method != "parameters"
]


def _route_of(method: str, target: str) -> Route | None:
    path = target.partition("?")[0]
    for route in sorted(ROUTES, key=lambda route: route.path.count("{")):
        if route.method == method and re.fullmatch(re.sub(r"{\w+}", "[^/]+", route.path), path):
            return route
    return None


@cache
def _validator(route: Route | None, succeeded: bool) -> Any:
    if route and succeeded:
        response = resolved(route.description["responses"]["200"])
    else:
        response = DOCUMENT["components"]["responses"]["Error"]
    media = response.get("content", {}).get("application/json", {"schema": {"type": "null"}})
    schema = media["schema"] | {"components": DOCUMENT["components"]}
    return jsonschema_rs.Draft202012Validator(schema, validate_formats=True)


class CheckedRest(Rest):
    """Fails on any JSON answer that the document does not describe."""

    def acting_as(self, user: str | None) -> "CheckedRest":
        return CheckedRest(self.address, user)

    def send(
        self,
        method: str,
        path: str,
        body: bytes | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        reply = super().send(method, path, body, headers)
        if method != "HEAD" and reply.headers["Content-Type"] == "application/json":
            _validator(_route_of(method, path), reply.status == 200).validate(reply.json)
        return reply
