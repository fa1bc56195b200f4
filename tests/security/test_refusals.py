"""Every kind of bad credential against every frontend, with all mechanisms on at once."""

import os
from types import SimpleNamespace

import pytest
from pyspark.sql import SparkSession

from tests.security.frontends import (
    FRONTENDS,
    Cookie,
    Nothing,
    Password,
    RefusedError,
    SparkConnect,
    ThriftHttp,
    Ticket,
    Token,
)
from tests.support.credentials import Issuer, password_file
from tests.support.gateway import Gateway
from tests.support.kdc import Kdc
from tests.support.slapd import Slapd
from tests.support.spark import IN_MEMORY, SparkGateway

ANN = Password("ann", Slapd.password("ann"))
BOB = Password("bob", Slapd.password("bob"))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    issuer = Issuer(folder)
    with Kdc(folder / "kdc") as kdc, Slapd(folder) as slapd:
        conf = kdc.settings() | slapd.settings() | issuer.settings() | IN_MEMORY
        conf |= password_file(folder, {"local": "pässword: 1"})
        conf |= {
            "kyuubi.authentication": "KERBEROS,LDAP,FILE,JWT",
            "foxtail.authentication.failures.per.user": 1000,
            "foxtail.authentication.failures.per.address": 1000,
            "foxtail.engine.run.as.gateway": True,
            "foxtail.engine.type": "DUCKDB",
        }
        with SparkGateway(folder / "home", conf=conf, env=kdc.env) as gateway:
            yield SimpleNamespace(gateway=gateway, kdc=kdc, issuer=issuer, folder=folder)


@pytest.fixture(params=FRONTENDS)
def frontend(request, site):
    return request.param(site.gateway)


def ticket(site, frontend, principal="ann", **options):
    spnego = frontend.name != "thrift"
    options.setdefault("service", site.kdc.http if spnego else site.kdc.service)
    return Ticket(site.kdc.initiator(principal, spnego=spnego, **options))


def replayed_ticket(site, frontend):
    used = ticket(site, frontend)
    frontend.sign_in(used)
    return used


def cookie_with_another_name(site, _):
    cookie = ThriftHttp(site.gateway).cookie_for(BOB)
    return Cookie(cookie.value.replace(b"bob".hex(), b"ann".hex(), 1))


def cookie_of_another_cluster(site, _):
    conf = password_file(site.folder, {"local": "pässword: 1"}) | {"foxtail.authentication": "FILE"}
    with Gateway(site.folder / "other", conf=conf) as other:
        return ThriftHttp(other).cookie_for(Password("local", "pässword: 1"))


def token_with_another_name(site, _):
    header, _, signature = site.issuer.token("bob").split(".")
    return Token(".".join([header, site.issuer.token("ann").split(".")[1], signature]))


GOOD = {
    "directory": (lambda *_: Password("ANN", ANN.password), "ann", "LDAP"),
    "file": (lambda *_: Password("local", "pässword: 1"), "local", "FILE"),
    "token": (lambda site, _: Token(site.issuer.token("carl")), "carl", "JWT"),
    "ticket": (lambda site, frontend: ticket(site, frontend, "dora"), "dora", "KERBEROS"),
}

BAD = {
    "no credentials": lambda *_: Nothing(),
    "wrong password": lambda *_: Password("ann", "guess"),
    "another user's password": lambda *_: Password("ann", BOB.password),
    "blank password": lambda *_: Password("ann", " "),
    "unknown user": lambda *_: Password("nobody", ANN.password),
    "wildcard for a name": lambda *_: Password("an*", ANN.password),
    "expired token": lambda site, _: Token(site.issuer.expired("ann")),
    "forged token": lambda site, _: Token(site.issuer.forged("ann")),
    "unsigned token": lambda site, _: Token(site.issuer.unsigned("ann")),
    "altered token": token_with_another_name,
    "token for another service": lambda site, _: Token(site.issuer.token("ann", aud="mail")),
    "expired ticket": lambda site, frontend: ticket(site, frontend, expired=True),
    "replayed ticket": replayed_ticket,
    "ticket for another service": lambda site, frontend: ticket(site, frontend, service="x/y"),
    "invented cookie": lambda *_: Cookie(f"1.{b'ann'.hex()}.99999999999999.{os.urandom(32).hex()}"),
    "altered cookie": cookie_with_another_name,
    "another cluster's cookie": cookie_of_another_cluster,
}


@pytest.mark.parametrize("kind", GOOD)
def test_each_mechanism_works_on_each_frontend(site, frontend, kind):
    make, user, mechanism = GOOD[kind]
    frontend.sign_in(make(site, frontend))
    wanted = {"event": "login", "outcome": "ok", "frontend": frontend.name, "text": mechanism}
    assert user in [event["login"] for event in site.gateway.audit(**wanted)]


@pytest.mark.parametrize("kind", BAD)
def test_bad_credentials_are_refused(site, frontend, kind):
    who = BAD[kind](site, frontend)
    before = len(site.gateway.audit())
    over_grpc = dict.fromkeys(["spark_connect", "flight_sql"], "^UNAUTHENTICATED")
    status = {"thrift": "", **over_grpc}.get(frontend.name, "^401")
    with pytest.raises(RefusedError, match=f"{status}.*Error validating the login"):
        frontend.sign_in(who)
    # A request that offers nothing which its frontend takes is only asked for credentials.
    offered = frontend.name == "thrift" or "Authorization" in who.headers
    offered |= frontend.name == "thrift_http" and isinstance(who, Cookie)
    since = [(each["event"], each["outcome"]) for each in site.gateway.audit()[before:]]
    assert since == ([("login", "refused")] if offered else [])


def test_another_users_handle_is_refused(site, frontend):
    handle = frontend.open(ANN)
    with pytest.raises(RefusedError, match="another user's"):
        frontend.use(BOB, handle)
    frontend.use(ANN, handle)
    assert site.gateway.audit(event="request", frontend=frontend.name, login="bob")


def test_pyspark_signs_in_with_a_password_for_a_token(site):
    port = SparkConnect(site.gateway).address.split(":")[1]
    url = f"sc://localhost:{port}/;user_id=root;token=ann:{ANN.password}"
    spark = SparkSession.builder.remote(url).create()
    try:
        assert spark.sql("SELECT current_user()").first()[0] == "ann"
    finally:
        spark.stop()
    assert site.gateway.audit(event="statement", frontend="spark_connect", login="ann")


def test_no_log_holds_a_password(site):
    ThriftHttp(site.gateway).sign_in(ANN)
    logs = site.gateway.output + site.gateway.log + str(site.gateway.audit())
    assert "directory-pw" not in logs + site.gateway.engine_logs
