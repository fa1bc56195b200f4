"""Each refusal is counted once, under its own reason."""

import pytest
from thrift.transport.TTransport import TTransportException

from tests.monitoring.scraping import QUICK, Growth, get
from tests.support.credentials import basic, password_file, rest_status
from tests.support.gateway import Gateway
from tests.support.rest import RestError
from tests.support.thrift_client import HiveError, ThriftClient

POLICY = "version: 1\nrules:\n  - {allow: all, everyone: true, databases: home_$user}\n"


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rules")
    (folder / "policy.yaml").write_text(POLICY)
    conf = password_file(folder, dict.fromkeys(["ann", "bob", "eve"], "pw")) | {
        "foxtail.authentication": "FILE",
        "foxtail.authentication.failures.per.user": 2,
        "foxtail.access.policy.file": folder / "policy.yaml",
        "foxtail.server.limit.connections.per.user": 1,
        "foxtail.server.limit.connections.user.deny.list": "eve",
        "foxtail.server.limit.engines": 1,
        "foxtail.server.limit.operations.per.session": 1,
        "foxtail.session.conf.restrict.list": "spark.locked",
    }
    with Gateway(tmp_path_factory.mktemp("home"), None, QUICK | conf) as gateway:
        yield gateway


def client_of(gateway, user, password="pw"):
    return ThriftClient(gateway.host, gateway.port, user, password=password)


@pytest.fixture
def session(gateway):
    with client_of(gateway, "ann") as client, client.open_session() as session:
        yield session


def test_logins(gateway):
    grown = Growth(gateway)
    assert gateway.rest(None).send("GET", "sessions").status == 401
    assert rest_status(gateway, basic("ann", "pw")) == 200
    assert grown.refusals() == {}
    with pytest.raises(TTransportException):
        client_of(gateway, "mal")
    assert rest_status(gateway, basic("mal", "guess")) == 401
    assert rest_status(gateway, "Bearer nonsense") == 401
    assert rest_status(gateway, basic("mal", "guess")) == 429
    assert grown.refusals() == {("login", "credentials"): 3, ("login", "limit"): 1}


@pytest.mark.parametrize(
    ("user", "settings", "reason"),
    [
        ("ann", {}, "limit"),
        ("bob", {}, "engine_limit"),
        ("eve", {}, "deny_list"),
        ("bob", {"spark.locked": "1"}, "not_permitted"),
        ("bob", {"hive.server2.proxy.user": "ann"}, "not_permitted"),
        ("bob", {"foxtail.engine.share.level": "SOME"}, "invalid"),
    ],
)
@pytest.mark.usefixtures("session")
def test_sessions(gateway, user, settings, reason):
    grown = Growth(gateway)
    with client_of(gateway, user) as client, pytest.raises(HiveError):
        client.open_session(settings)
    assert grown.refusals() == {("session", reason): 1}


@pytest.mark.parametrize(
    ("statement", "reason"),
    [("CREATE DATABASE others", "access_rule"), ("SET spark.locked = 1", "not_permitted")],
)
def test_statements(gateway, session, statement, reason):
    grown = Growth(gateway)
    with pytest.raises(HiveError):
        session.query(statement)
    assert grown.refusals() == {("operation", reason): 1}


def test_too_many_operations(gateway, session):
    grown = Growth(gateway)
    with session.execute("SELECT * FROM range(1000000000)"), pytest.raises(HiveError):
        session.start("GetSchemas")
    assert grown.refusals() == {("operation", "limit"): 1}


def test_a_batch_for_a_denied_user(gateway):
    grown = Growth(gateway)
    with pytest.raises(RestError, match="may not connect"):
        gateway.rest().acting_as("ann", "pw").submit(
            {"batchType": "SQL", "conf": {"hive.server2.proxy.user": "eve"}},
            [("resourceFile", "a.sql", b"SELECT 1")],
        )
    assert grown.refusals() == {("batch", "deny_list"): 1}


def test_the_three_routes_need_no_login_and_are_not_audited(gateway):
    before = gateway.audit()
    for path in ("/healthz", "/readyz", "/metrics"):
        assert get(gateway, path).status == 200
        assert get(gateway, path, {"Authorization": basic("ann", "wrong")}).status == 200
    assert gateway.audit() == before
