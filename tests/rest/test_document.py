"""The OpenAPI document, held against the server."""

import re
import uuid
from collections import defaultdict

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, assume, given, seed, strategies
from hypothesis import settings as hypothesis_settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.rest.document import DOCUMENT, ROUTES, SOURCES, TEXT

EXAMPLES = 15
# These need a real statement, file, gateway, table, engine or name.
BEYOND_CHANCE = [
    *("executeStatement", "submitBatch", "reassignBatches", "dropStoreTable", "signInToConsole"),
    *("inspectEngine", "stopEngine", "tailEngineLog", "inspectStoreTable", "endStoreTable"),
    "forgetHistory",
]
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(scope="module")
def settings():
    """No job starts, since a generated argument would be its line of shell."""
    return {"foxtail.batch.submitter.threads": 0}


@pytest.fixture(scope="module")
def schema(gateway):
    schema = schemathesis.openapi.from_dict(DOCUMENT)
    schema.config.update(base_url=f"http://{gateway.endpoints['rest']}/api/v1")
    schema.config.generation.update(with_security_parameters=False)
    return schema


@pytest.fixture(scope="module")
def connection():
    with requests.Session() as connection:
        connection.trust_env = False
        connection.auth = ("ada", "")
        yield connection


def test_it_is_valid_and_is_what_the_server_serves(alice, schema):
    schema.validate()
    reply = alice.send("GET", "openapi.yaml")
    assert (reply.headers["Content-Type"], reply.body.decode()) == ("application/yaml", TEXT)


def test_it_has_the_routes_of_the_servers_tables_and_no_others():
    source = "".join(file.read_text() for file in SOURCES.rglob("*.cc"))
    served = re.findall(r'\{"([A-Z]+ [\w./*]+)",', source)
    assert sorted(re.sub(r"{\w+}", "*", str(route)) for route in ROUTES) == sorted(served)


def test_each_path_takes_the_methods_that_it_lists(alice):
    listed = defaultdict(set)
    for route in ROUTES:
        listed[route.target("x")].add(route.method)
    replies = {target: alice.send("PATCH", target) for target in listed}
    assert {reply.status for reply in replies.values()} == {405}
    assert {at: set(reply.headers["Allow"].split(", ")) for at, reply in replies.items()} == listed


def takes_more_than_a_handle(route):
    return "requestBody" in route.description or "query" in [p["in"] for p in route.parameters]


def counts_as_absent(value):
    """An empty parameter does. Of an object or a list, the keys or items are sent."""
    return all(map(counts_as_absent, value)) if isinstance(value, dict | list) else value == ""


def generate(schema, route, mode, handle, count, check):
    operation = schema[f"/{route.path}"][route.method]
    known = {"path_parameters": {route.handle: handle}} if handle else {}

    @seed(1)
    @hypothesis_settings(
        max_examples=count,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategies.data())
    def run(data):
        check(data.draw(operation.as_strategy(mode, **known)))

    run()


@pytest.fixture
def handles(admin, open_session, jobs):
    """Returns a function that makes something live for a route, so that it gets past the 404."""

    def make(route):
        if route.handle == "batchId":
            return admin.submit(jobs.request())["id"]
        session = route.handle and open_session(rest=admin)
        if route.handle == "operationHandle":
            return admin.execute(session, "SELECT range, 'x', NULL FROM range(1000)")
        return session

    return make


@pytest.mark.parametrize("route", ROUTES, ids=str)
def test_generated_requests_get_the_answers_that_it_describes(schema, connection, handles, route):
    statuses = []

    def check(case):
        statuses.append(case.call_and_validate(session=connection, checks=CHECKS).status_code)

    count = EXAMPLES if takes_more_than_a_handle(route) else 3
    generate(schema, route, GenerationMode.POSITIVE, handles(route), count, check)
    assert 200 in statuses or route.description["operationId"] in BEYOND_CHANCE


@pytest.mark.parametrize("route", list(filter(takes_more_than_a_handle, ROUTES)), ids=str)
def test_requests_that_it_rules_out_are_refused(schema, connection, handles, route):
    handle = handles(route)

    def check(case):
        assume(not any(map(counts_as_absent, (case.query or {}).values())))
        if handle:
            case.path_parameters[route.handle] = handle
        case.call_and_validate(session=connection, checks=[*CHECKS, checks.negative_data_rejection])

    generate(schema, route, GenerationMode.NEGATIVE, handle, EXAMPLES, check)


@pytest.mark.parametrize("handle", ["nonsense", "%00%ff", str(uuid.UUID(int=1))])
def test_every_route_knows_an_unknown_handle(admin, handle):
    for route in filter(lambda route: route.handle, ROUTES):
        reply = admin.send(route.method, route.target(handle), b'{"action": "close"}')
        assert reply.status == 404, route
        assert route.handle.lower() in reply.json["message"].lower(), route
