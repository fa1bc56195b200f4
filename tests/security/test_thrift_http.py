"""HiveServer2's protocol over HTTP, and its cookies."""

import pytest
from impala import dbapi
from pyhive import hive

from tests.security.frontends import Nothing, RefusedError, ThriftHttp, Token, known
from tests.support.credentials import Issuer, value_of
from tests.support.gateway import Gateway
from tests.support.java import beeline


@pytest.fixture(scope="module")
def secured(tmp_path_factory, with_passwords):
    conf = with_passwords | {"foxtail.frontend.thrift.max.message.size": "1MB"}
    with Gateway(tmp_path_factory.mktemp("home"), conf=conf) as gateway:
        yield gateway


def test_beeline(secured, tmp_path):
    url = f"jdbc:hive2://{secured.endpoints['thrift_http']}/;transportMode=http;httpPath=cliservice"
    sql = "SELECT current_user() || count(*) FROM range(42)"
    done = beeline(url, "-p", "ann-pw", "-e", sql, scratch=tmp_path, user="ann")
    assert "ann42" in done.stdout, done.stderr
    assert secured.audit(event="login", login="ann", text="COOKIE")


def test_impyla(secured):
    http = ThriftHttp(secured)
    options = {"use_http_transport": True, "http_path": "cliservice", "auth_mechanism": "LDAP"}
    with dbapi.connect(http.host, http.port, user="bob", password="bob-pw", **options) as link:
        cursor = link.cursor()
        cursor.execute(f"SELECT n, '{'x' * 200_000}' < 'y' FROM range(50000) t(n) ORDER BY n")
        assert cursor.fetchall() == [(n, True) for n in range(50_000)]


def test_pyhive_without_authentication(gateway):
    http = ThriftHttp(gateway)
    with hive.connect(http.host, http.port, scheme="http", username="eve", auth="BASIC") as link:
        assert value_of(link, "SELECT current_user()") == "eve"
    http.open(Nothing())
    assert "Set-Cookie" not in http.response.headers


def test_a_cookie_works_on_every_gateway_and_from_one_address(fleet, with_passwords):
    first, second = (ThriftHttp(fleet.add(with_passwords)) for _ in range(2))
    cookie = first.cookie_for(known("ann"))
    assert "HttpOnly" in first.response.headers["Set-Cookie"]
    second.use(known("ann"), second.open(cookie))
    with pytest.raises(RefusedError, match=r"401 .*No gateway gave this cookie to this address"):
        second.call(cookie, "OpenSession", source="127.0.0.2", client_protocol=9)


def test_a_cookie_expires_however_much_it_is_used(start_gateway, with_passwords, wait_until):
    age = {"kyuubi.frontend.thrift.http.cookie.max.age": 1}
    http = ThriftHttp(start_gateway(with_passwords | age))
    cookie = http.cookie_for(known("ann"))
    wait_until(lambda: http.post(b"", cookie.headers).status == 401, "the cookie to expire")
    assert b"expired" in http.post(b"", cookie.headers).body
    http.open(http.cookie_for(known("ann")))


def test_a_token_earns_no_cookie(start_gateway, tmp_path):
    issuer = Issuer(tmp_path)
    http = ThriftHttp(start_gateway(issuer.settings() | {"foxtail.authentication": "JWT"}))
    http.open(Token(issuer.token("ann")))
    assert "Set-Cookie" not in http.response.headers


@pytest.mark.parametrize(
    ("path", "body", "status", "complaint"),
    [
        ("/other", b"", 404, "POSTs to /cliservice"),
        ("/cliservice", b"", 400, "exactly one Thrift call"),
        ("/cliservice", b"\x80\x01\x00\x01\x00\x00", 400, "exactly one Thrift call"),
        ("/cliservice/", b"{}{}{}", 400, "not a binary Thrift call"),
        ("/cliservice", b"x" * (2 << 20), 400, "foxtail.frontend.thrift.max.message.size"),
    ],
    ids=["path", "empty", "cut", "json", "large"],
)
def test_a_bad_request_is_named(secured, path, body, status, complaint):
    response = ThriftHttp(secured).post(body, known("ann").headers, path)
    assert (response.status, complaint in response.body.decode()) == (status, True)


def test_it_can_be_turned_off(start_gateway):
    gateway = start_gateway({"kyuubi.frontend.protocols": "THRIFT_BINARY,MYSQL"})
    assert not {"thrift_http", "flight_sql"} & set(gateway.endpoints)
    assert "REST is served although" in gateway.output
    assert "names MYSQL, which Foxtail does not serve" in gateway.output
