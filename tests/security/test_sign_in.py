"""What surrounds a sign-in: limits, outages, administrators, and listening without one."""

import pytest

from tests.security.frontends import (
    FRONTENDS,
    Password,
    RefusedError,
    RestApi,
    SparkConnect,
    Thrift,
    ThriftHttp,
    Token,
    known,
    rest_as,
)
from tests.support.gateway import GatewayError
from tests.support.rest import RestError
from tests.support.slapd import Slapd

# Set aside for documentation, so this machine cannot listen on it.
ELSEWHERE = "192.0.2.1"


def test_failures_on_all_frontends_count_together(start_gateway, with_passwords):
    limits = {"failures.per.user": len(FRONTENDS), "failures.window": "1h"}
    gateway = start_gateway(
        with_passwords | {f"foxtail.authentication.{key}": value for key, value in limits.items()}
    )
    frontends = [kind(gateway) for kind in FRONTENDS]
    for frontend in frontends:
        with pytest.raises(RefusedError, match="wrong user name or password"):
            frontend.sign_in(Password("ann", "guess"))
    for frontend in frontends * 2:
        with pytest.raises(RefusedError, match=r"Too many failed logins from 127.0.0.1; try again"):
            frontend.sign_in(known("ann"))
        frontend.sign_in(known("bob"))
    assert len(gateway.audit(event="login", outcome="refused")) == 2 * len(FRONTENDS)
    # Nobody can lock ann out from another machine.
    ThriftHttp(gateway).call(known("ann"), "OpenSession", source="127.0.0.2", client_protocol=9)


def test_a_wrong_password_that_pyspark_repeats_counts_once(start_gateway, with_passwords):
    gateway = start_gateway(with_passwords | {"foxtail.authentication.failures.per.user": 2})
    frontend = SparkConnect(gateway)
    for _ in range(4):
        with pytest.raises(RefusedError, match="wrong user name or password"):
            frontend.sign_in(Token("ann:typo"))
    frontend.sign_in(Token("ann:ann-pw"))
    assert len(gateway.audit(event="login", outcome="refused")) == 1


def test_a_mechanism_that_is_set_up_but_not_named_stops_the_start(start_gateway, with_passwords):
    unnamed = dict(with_passwords)
    del unnamed["foxtail.authentication"]
    with pytest.raises(GatewayError, match=r"file\.path is given, but nobody would be asked"):
        start_gateway(unnamed)
    assert start_gateway(unnamed | {"foxtail.authentication": "NONE"}).query("SELECT 1") == [(1,)]


def test_sessions_that_repeat_their_password_outlast_the_directory(start_gateway, tmp_path):
    ann, bob = (Password(name, Slapd.password(name)) for name in ("ann", "bob"))
    with Slapd(tmp_path) as slapd:
        gateway = start_gateway(
            slapd.settings()
            | {"foxtail.authentication": "LDAP", "foxtail.authentication.cache.timeout": 0}
        )
        frontends = [ThriftHttp(gateway), RestApi(gateway)]
        sessions = [frontend.open(ann) for frontend in frontends]
    for frontend, session in zip(frontends, sessions, strict=True):
        frontend.use(ann, session)
        for stranger in (bob, Password("ann", "guess")):
            with pytest.raises(RefusedError, match=r"^503"):
                frontend.sign_in(stranger)
    assert gateway.audit(event="login", outcome="failed", login="bob")


def test_a_request_without_credentials_is_told_what_to_send(start_gateway, with_passwords):
    nobody = start_gateway(with_passwords).rest(None)
    assert nobody.send("HEAD", "ping").status == 200
    reply = nobody.send("GET", "ping")
    assert reply.status == 401
    assert reply.headers.get_all("WWW-Authenticate") == ['Basic realm="Foxtail", charset="UTF-8"']


def test_only_those_named_are_administrators(start_gateway, with_passwords):
    gateway = start_gateway(with_passwords)
    assert rest_as(gateway, "boss").get("admin/sessions") == []
    with pytest.raises(RestError, match="403: root is not an administrator"):
        rest_as(gateway, "root").get("admin/sessions")


def test_a_job_runs_as_its_user(start_gateway, with_passwords, jobs):
    gateway = start_gateway(with_passwords | jobs.conf | {"foxtail.engine.run.as.gateway": True})
    ann = rest_as(gateway, "ann")
    batch = ann.wait_for(ann.submit(jobs.request("echo for $proxy_user")))
    assert "for ann" in ann.log(batch)


def test_spark_does_not_get_the_gateways_account_unasked(start_gateway, with_passwords, jobs):
    gateway = start_gateway(with_passwords | jobs.conf)
    with pytest.raises(RefusedError, match=r"foxtail.engine.run.as.gateway"):
        Thrift(gateway).open(known("ann"), {"kyuubi.engine.type": "SPARK_SQL"})
    with pytest.raises(RestError, match=r"403: .*foxtail.engine.run.as.gateway"):
        rest_as(gateway, "ann").submit(jobs.request())
    assert jobs.runs == []


@pytest.mark.parametrize("listener", ["", "thrift.binary.", "thrift.http.", "rest.", "flight.sql."])
def test_listening_beyond_loopback_takes_authentication_or_a_setting(
    start_gateway, with_passwords, listener
):
    conf = {f"foxtail.frontend.{listener}bind.host": ELSEWHERE}
    with pytest.raises(GatewayError, match=r"foxtail.frontend.allow.unauthenticated=true"):
        start_gateway(conf)
    for permit in (with_passwords, {"foxtail.frontend.allow.unauthenticated": True}):
        with pytest.raises(GatewayError, match="Cannot assign requested address"):
            start_gateway(conf | permit)
