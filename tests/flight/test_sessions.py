"""How a connection keeps its session, configures it, and loses it."""

import getpass
import re
import subprocess
import sys
import time

import pyarrow as pa
import pytest
from adbc_driver_flightsql import ConnectionOptions, DatabaseOptions, dbapi
from adbc_driver_manager import ProgrammingError
from pyarrow import flight as arrow_flight

from tests.flight.raw_client import CallError, RawClient, command, field, fields
from tests.support import flight
from tests.support.credentials import Issuer, basic, password_file
from tests.support.gateway import FOXTAIL, Gateway
from tests.support.waiting import wait_until

OPTION = ConnectionOptions.OPTION_SESSION_OPTION_PREFIX.value
AUTHORIZATION = DatabaseOptions.AUTHORIZATION_HEADER.value
LEVEL = "foxtail.engine.share.level"
ZONE = "foxtail.session.time.zone"


@pytest.fixture(scope="module")
def issuer(tmp_path_factory):
    return Issuer(tmp_path_factory.mktemp("issuer"))


@pytest.fixture(scope="module")
def guarded(tmp_path_factory, issuer):
    """Takes passwords and JWTs, and two sessions of each user."""
    conf = password_file(tmp_path_factory.mktemp("users"), {"ann": "ann-pw"}) | issuer.settings()
    conf |= {
        "foxtail.authentication": "FILE,JWT",
        "foxtail.authentication.jwt.clock.skew": 0,
        "foxtail.server.limit.connections.per.user": 2,
        "foxtail.frontend.flight.sql.abandoned.timeout": "1h",
    }
    with Gateway(tmp_path_factory.mktemp("home"), conf=conf) as gateway:
        yield gateway


def setting(connection, key):
    return flight.query(connection, f"SET {key}")[0][1]


def session_id(connection):
    return flight.query(connection, "FOXTAIL DESCRIBE SESSION")[0][0]


def open_sessions(gateway):
    return {each["identifier"] for each in gateway.rest(getpass.getuser()).get("admin/sessions")}


def crash_a_client(gateway, **options):
    url = f"grpc://{gateway.endpoints['flight_sql']}"
    script = (
        "import os; from adbc_driver_flightsql import dbapi;"
        f"c = dbapi.connect({url!r}, {options}, autocommit=True);"
        "print(c.cursor().execute('FOXTAIL DESCRIBE SESSION').fetchone()[0], flush=True);"
        "os._exit(0)"
    )
    return subprocess.check_output([sys.executable, "-c", script], text=True).strip()


@pytest.mark.parametrize("way", ["nameless", "named", "cookies", "password", "basic", "jwt"])
def test_a_connection_has_a_session_of_its_own(gateway, guarded, issuer, way):
    cookies = {DatabaseOptions.WITH_COOKIE_MIDDLEWARE.value: "true"}
    server, user, options = {
        "nameless": (gateway, "anonymous", {}),
        "named": (gateway, "ann", {"username": "ann", "password": ""}),
        "cookies": (gateway, "anonymous", cookies),
        "password": (guarded, "ann", {"username": "ann", "password": "ann-pw"}),
        "basic": (guarded, "ann", {AUTHORIZATION: basic("ann", "ann-pw")}),
        "jwt": (guarded, "ann", {AUTHORIZATION: f"Bearer {issuer.token('ann')}"}),
    }[way]
    with (
        flight.connect(server, None, options=options) as one,
        flight.connect(server, None, options=options) as other,
    ):
        flight.query(one, f"CREATE DATABASE {way}_db")
        flight.query(one, f"USE {way}_db")
        flight.query(one, "SET colour=red")
        flight.query(one, "CREATE TEMPORARY VIEW mine AS SELECT '${colour}', current_user")
        assert flight.query(one, "SELECT * FROM mine") == [("red", user)]
        assert (one.adbc_current_db_schema, other.adbc_current_db_schema) == (
            f"{way}_db",
            "default",
        )
        assert setting(other, "colour") == "<undefined>"
        with pytest.raises(ProgrammingError, match="mine"):
            flight.query(other, "SELECT * FROM mine")


def test_closing_a_connection_closes_its_session(gateway):
    with flight.connect(gateway) as connection:
        session = session_id(connection)
        assert session in open_sessions(gateway)
    assert session not in open_sessions(gateway)


def test_a_session_that_has_ended_is_not_replaced_in_silence(gateway):
    with flight.connect(gateway) as connection, connection.cursor() as cursor:
        cursor.execute("SELECT 1").fetchall()
        gateway.rest(getpass.getuser()).call("DELETE", f"admin/sessions/{session_id(connection)}")
        for sql in ("SELECT 1", "SELECT 2"):
            with pytest.raises(ProgrammingError, match=r"The session has ended: .*Connect again"):
                cursor.execute(sql)


def test_headers_configure_a_connection_or_one_statement(gateway):
    url = f"grpc://{gateway.endpoints['flight_sql']}"
    gateway.query("CREATE DATABASE chosen")
    at_first = flight.headers({"schema": "chosen", "spark.sql.session.timeZone": "Asia/Tokyo"})
    later = flight.headers({"kyuubi.engine.share.level": "CONNECTION"})
    with dbapi.connect(url, at_first, later, autocommit=True) as connection:
        with connection.cursor(adbc_stmt_kwargs=flight.headers({ZONE: "Europe/Oslo"})) as cursor:
            assert (
                cursor.execute("SELECT now()").fetch_arrow_table().schema[0].type.tz
                == "Europe/Oslo"
            )
        assert (setting(connection, ZONE), setting(connection, LEVEL)) == (
            "Asia/Tokyo",
            "CONNECTION",
        )
        assert connection.adbc_current_db_schema == "chosen"
        flight.query(connection, "SET TIME ZONE 'UTC'")
        assert setting(connection, ZONE) == "UTC"


def test_a_header_moves_a_big_query(gateway):
    with flight.connect(gateway, "carl") as connection:
        flight.query(connection, "SELECT 1")
        before = set(gateway.engines())
        big = flight.headers({"foxtail.isolation.big.query": True})
        with connection.cursor(adbc_stmt_kwargs=big) as cursor:
            assert cursor.execute("SELECT 40 + ?", (2,)).fetchall() == [(42,)]
        assert len(set(gateway.engines()) - before) == 1


def test_a_bad_header_is_refused_with_its_reason(gateway):
    with (
        flight.connect(gateway, conf={"foxtail.engine.typo": "DUCKDB"}) as connection,
        pytest.raises(ProgrammingError, match=r"foxtail\.engine\.type"),
    ):
        flight.query(connection, "SELECT 1")


def test_session_options_are_settings(gateway):
    awkward = "`a`; ${b} -- c"
    with flight.connect(gateway) as connection:
        options = connection.adbc_connection
        options.set_options(**{OPTION + LEVEL: "CONNECTION"})
        options.set_options(**{OPTION + "note": awkward})
        flight.query(connection, "CREATE DATABASE `by option`")
        connection.adbc_current_db_schema = "by option"
        assert flight.query(connection, "SELECT current_database()") == [("by option",)]
        assert options.get_option(OPTION + LEVEL) == "CONNECTION"
        assert options.get_option(OPTION + "note") == awkward
        erase = ConnectionOptions.OPTION_ERASE_SESSION_OPTION_PREFIX.value
        options.set_options(**{erase + "note": ""})
        assert setting(connection, "note") == "<undefined>"
        with pytest.raises(ProgrammingError, match=LEVEL):
            options.set_options(**{OPTION + LEVEL: "USER"})


def test_of_several_options_the_bad_ones_are_named(gateway):
    def option(key, value):
        return field(1, field(1, key) + field(2, field(1, value)))

    with RawClient(gateway.endpoints["flight_sql"]) as client:
        client.handshake()
        request = option("a", "1") + option(ZONE, "Mars") + option(LEVEL, "CONNECTION")
        assert fields(fields(client.action("SetSessionOptions", request))[1])[1] == ZONE.encode()
        assert client.query("SET a") + client.query(f"SET {LEVEL}") == [
            ("a", "1"),
            (LEVEL, "CONNECTION"),
        ]


def test_a_cookie_names_the_session_but_not_for_another_user(guarded, issuer):
    def bearer(user):
        return {"authorization": f"Bearer {issuer.token(user)}"}

    with RawClient(guarded.endpoints["flight_sql"], bearer("dora")) as client:
        client.call("ListActions", b"")
        client.headers["cookie"] = "other=1; " + client.reply_headers["set-cookie"]
        client.query("SET a=1")
        client.headers |= bearer("eve")
        with pytest.raises(CallError, match=r"NOT_FOUND .*another user's"):
            client.query("SET a")
        client.headers |= bearer("dora")
        assert client.query("SET a") == [("a", "1")]
        client.action("CloseSession")
        assert "Max-Age=0" in client.reply_headers["set-cookie"]


def test_an_altered_token_is_refused(guarded):
    login = {"authorization": basic("ann", "ann-pw")}
    with RawClient(guarded.endpoints["flight_sql"], login) as client:
        token = client.handshake().headers["authorization"]
        client.headers["authorization"] = token[:-1] + ("1" if token.endswith("0") else "0")
        with pytest.raises(CallError, match=r"UNAUTHENTICATED .*token is unknown"):
            client.query("SELECT 1")
    assert token.split(".")[-1] not in guarded.log + str(guarded.audit())


def test_the_token_does_not_outlive_the_jwt(guarded, issuer):
    def refusal():
        try:
            client.call("ListActions", b"")
        except CallError as failure:
            return str(failure)
        return None

    jwt = issuer.token("fay", exp=int(time.time()) + 3)
    with RawClient(guarded.endpoints["flight_sql"], {"authorization": f"Bearer {jwt}"}) as client:
        client.handshake()
        assert "expired" in wait_until(refusal, "the JWT to expire", interval=0.2)


def test_pyarrow_signs_in_and_reads(guarded):
    with arrow_flight.connect(f"grpc://{guarded.endpoints['flight_sql']}") as client:
        with pytest.raises(arrow_flight.FlightUnauthenticatedError, match="wrong user name"):
            client.authenticate_basic_token("ann", "guess")
        token = client.authenticate_basic_token("ann", "ann-pw")
        options = arrow_flight.FlightCallOptions(headers=[token])

        def read(sql):
            query = command("CommandStatementQuery", field(1, sql))
            info = client.get_flight_info(arrow_flight.FlightDescriptor.for_command(query), options)
            return client.do_get(info.endpoints[0].ticket, options).read_pandas()

        assert read("SELECT current_user AS me").me[0] == "ann"
        # It drops trailers of more than 8 KB.
        with pytest.raises(pa.ArrowException, match=r"(?s)ééé.*the end.*SQLSTATE"):
            read("SELECT error(repeat('é', 20000) || 'the end')")
        list(client.do_action("CloseSession", options))


def test_a_client_that_keeps_no_token_stays_within_the_limits(guarded, issuer):
    login = {"authorization": f"Bearer {issuer.token('gil')}"}
    with RawClient(guarded.endpoints["flight_sql"], login) as client:
        for n in range(4):
            client.query(f"CREATE TABLE gil_{n} AS SELECT {n}")
            assert client.query(f"SELECT * FROM gil_{n}") == [(n,)]


def test_at_a_limit_crashed_clients_make_room_and_live_ones_do_not(guarded, issuer):
    login = {AUTHORIZATION: f"Bearer {issuer.token('hal')}"}
    with flight.connect(guarded, None, options=login) as first:
        session = session_id(first)
        crash_a_client(guarded, **login)
        with (
            flight.connect(guarded, None, options=login) as second,
            flight.connect(guarded, None, options=login) as third,
        ):
            session_id(second)
            with pytest.raises(dbapi.Error, match=r"foxtail.server.limit.connections.per.user"):
                session_id(third)
        assert session_id(first) == session


def test_a_crashed_clients_session_closes_and_an_idle_ones_stays(start_gateway):
    gateway = start_gateway({"foxtail.frontend.flight.sql.abandoned.timeout": "PT0.3S"})
    with flight.connect(gateway) as idle:
        session = session_id(idle)
        crashed = crash_a_client(gateway)
        wait_until(lambda: crashed not in open_sessions(gateway), "the session to close")
        assert session_id(idle) == session


def test_the_gateway_says_where_it_listens_or_why_it_cannot(gateway, tmp_path):
    address = gateway.endpoints["flight_sql"]
    assert f'dbapi.connect("grpc://{address}"' in gateway.output
    ports = dict.fromkeys(["thrift.binary", "thrift.http", "rest", "spark.connect"], "0")
    ports["flight.sql"] = address.rsplit(":", 1)[1]
    serve = [FOXTAIL, "serve", "--home", tmp_path, "--conf", "foxtail.store.enabled=false"]
    for name, port in ports.items():
        serve += ["--conf", f"foxtail.frontend.{name}.bind.port={port}"]
    result = subprocess.run(serve, capture_output=True, text=True, timeout=60, check=False)
    assert result.returncode != 0
    assert re.search(r"in use.*foxtail\.frontend\.flight\.sql\.bind\.port", result.stderr)
