"""What passes over the product's ports, with TLS and without."""

import base64
import shutil
import socket
import ssl

import grpc
import psutil
import pyarrow as pa
import pytest
from adbc_driver_flightsql import DatabaseOptions, dbapi

from tests.support import flight
from tests.support.capture import Capture, listeners_of, listening_ports
from tests.support.certificates import Authority
from tests.support.fleet import Fleet
from tests.support.gateway import GatewayError
from tests.support.postgres import Postgres
from tests.support.rest import Rest
from tests.support.spark import SparkGateway
from tests.support.store import client_of
from tests.support.thrift_client import ThriftClient

MARKER = "marker_7c1e55d0"
PASSWORD = "password-3f9a02b4"
BASIC = base64.b64encode(f"alice:{PASSWORD}".encode()).decode()
URL = "foxtail.metadata.store.jdbc.url"


class TlsPostgres(Postgres):
    """Offers TLS, and does not insist on it."""

    def use(self, certificate, key):
        data = self._folder / "data"
        for source, name in ((certificate, "server.crt"), (key, "server.key")):
            shutil.copy(source, data / name)
            shutil.chown(data / name, data.stat().st_uid)
        self.query("ALTER SYSTEM SET ssl = on")
        self.crash()
        self.start()


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="module")
def tls_postgres(authority):
    with TlsPostgres(fsync=False) as server:
        server.use(*authority.issue("127.0.0.1"))
        yield server


def port_of(address):
    return int(address.rsplit(":", 1)[1])


def thrift(address, tls, **options):
    return ThriftClient("127.0.0.1", port_of(address), "alice", tls=tls, **options)


def ports_of(*gateways):
    return listening_ports(*(psutil.Process(each.process.pid) for each in gateways))


def speaks_tls(port):
    anyone = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    anyone.check_hostname, anyone.verify_mode = False, ssl.CERT_NONE
    anyone.set_alpn_protocols(["h2", "http/1.1"])
    try:
        with socket.create_connection(("127.0.0.1", port), 60) as plain, anyone.wrap_socket(plain):
            return True
    except (ssl.SSLError, ConnectionError):
        return False


def send_over_grpc(address, authority):
    options = [("grpc.enable_http_proxy", 0)]
    if authority:
        credentials = grpc.ssl_channel_credentials(authority.file.read_bytes())
        channel = grpc.secure_channel(address, credentials, options)
    else:
        channel = grpc.insecure_channel(address, options)
    with channel, pytest.raises(grpc.RpcError) as refusal:
        channel.unary_unary("/spark.connect.SparkConnectService/Config")(MARKER.encode(), 60)
    assert refusal.value.code() != grpc.StatusCode.UNAVAILABLE


def ask_over_flight(address, authority):
    options = {"username": "alice", "password": PASSWORD}
    if authority:
        options[DatabaseOptions.TLS_ROOT_CERTS.value] = authority.file.read_text()
    url = f"{'grpc+tls' if authority else 'grpc'}://{address}"
    with dbapi.connect(url, options, autocommit=True) as connection:
        return flight.query(connection, f"SELECT note FROM {MARKER} WHERE note = ?", MARKER)[0][0]


@pytest.mark.parametrize("encrypted", [True, False], ids=["tls", "plain"])
def test_secrets_cross_every_link_and_show_only_without_tls(
    encrypted, authority, tls_postgres, tmp_path
):
    tls = authority.client_context() if encrypted else None
    database = tls_postgres.new_database()
    postgres = f"127.0.0.1:{tls_postgres.port}"
    with Capture() as capture:
        database[URL] = database[URL].replace(postgres, capture.via(postgres))
        database[URL] += "" if encrypted else "?sslmode=disable"
        with Fleet(tmp_path, database) as fleet:
            conf = {"foxtail.store.enabled": True, **(authority.settings() if encrypted else {})}
            owner, borrower = fleet.add(conf), fleet.add(conf)
            with thrift(owner.endpoints["thrift"], tls) as client, client.open_session() as session:
                session.query("SELECT 1")
            (lender,) = ports_of(owner) - set(map(port_of, listeners_of(owner).values()))
            capture.watch(ports_of(owner, borrower))
            if encrypted:
                assert [port for port in ports_of(owner, borrower) if not speaks_tls(port)] == []
            at = {name: capture.via(address) for name, address in listeners_of(borrower).items()}

            store = client_of(borrower, "alice", tls)
            store.address = at["store"]
            store.write("notes", pa.table({"note": [MARKER]}))
            with thrift(at["thrift"], tls, password=PASSWORD) as client:
                session = client.open_session()
                session.query(f"CREATE TABLE {MARKER} AS SELECT note FROM mem.notes")
            with thrift(at["thrift_http"], tls, http={"Authorization": f"Basic {BASIC}"}) as client:
                assert client.open_session().query(f"FROM {MARKER}") == [(MARKER,)]
            # The gateway that is asked passes these calls on to the one that has the session.
            handle = Rest(owner.endpoints["rest"], tls=tls).open_session()
            rest = Rest(at["rest"], password=PASSWORD, tls=tls)
            assert rest.query(handle, f"SELECT '{MARKER}'") == [(MARKER,)]
            send_over_grpc(at["spark_connect"], authority if encrypted else None)
            assert ask_over_flight(at["flight_sql"], authority if encrypted else None) == MARKER
            assert not borrower.engines()

    links = {name: port_of(address) for name, address in listeners_of(borrower).items()}
    links["postgres"] = tls_postgres.port
    if capture.sees_packets:
        links |= {"lender": lender, "peer": port_of(owner.endpoints["rest"])}
    assert [name for name, port in links.items() if not capture.traffic[port]] == []
    everything = b"".join(capture.traffic.values())
    secrets = (MARKER, PASSWORD, BASIC, store.token)
    assert [each.encode() in everything for each in secrets] == [not encrypted] * len(secrets)
    showing = [name for name, port in links.items() if MARKER.encode() in capture.traffic[port]]
    assert showing == ([] if encrypted else list(links))


def test_a_borrowed_engine_streams_and_cancels_under_tls(authority, tmp_path):
    tls = authority.client_context()
    with Fleet(tmp_path) as fleet:
        owner, borrower = fleet.add(authority.settings()), fleet.add(authority.settings())
        with thrift(owner.endpoints["thrift"], tls) as client, client.open_session() as session:
            session.query("CREATE TABLE t AS SELECT * FROM range(300000)")
        with thrift(borrower.endpoints["thrift"], tls) as client:
            session = client.open_session()
            assert session.query(f"SELECT length('{'x' * 500_000}') AS n") == [(500_000,)]
            assert len(session.query("SELECT * FROM t")) == 300_000
            for endless in ("", "INSERT INTO t "):
                sql = endless + "SELECT count(*) FROM range(1e15::BIGINT)"
                session.execute(sql, runAsync=True).cancel()
            assert session.query("SELECT count(*) FROM t") == [(300_000,)]
            assert not borrower.engines()
            owner.stop()


def test_postgres_must_prove_who_it_is(authority, tls_postgres, start_gateway, tmp_path):
    conf = authority.settings() | tls_postgres.new_database()
    for change, cause in [
        ({"foxtail.tls.ca.file": Authority(tmp_path).file}, "certificate verify failed"),
        ({URL: conf[URL].replace("127.0.0.1", "localhost")}, "does not match host name"),
        ({URL: conf[URL] + "?sslmode=require"}, "would not check the server"),
    ]:
        with pytest.raises(GatewayError, match=cause):
            start_gateway(conf | change)


def test_a_spark_engine_its_metastore_and_its_connector_show_nothing(authority, tmp_path):
    tls = authority.client_context()
    with (
        SparkGateway(tmp_path / "home", conf=authority.settings()) as gateway,
        Capture() as capture,
        thrift(capture.via(gateway.endpoints["thrift"]), tls) as client,
        client.open_session() as session,
    ):
        session.query("SHOW TABLES")
        (engine,) = gateway.spark_engines()
        ports = ports_of(gateway) | listening_ports(engine)
        capture.watch(ports)
        session.query(f"CREATE TABLE mem.notes AS SELECT '{MARKER}' AS note")
        session.query(f"CREATE TABLE {MARKER} USING parquet AS SELECT note FROM mem.notes")
        assert session.query(f"SELECT * FROM {MARKER}") == [(MARKER,)]

        # Spark's RPC and block transfer have a cipher of their own.
        others = {port for port in ports if not speaks_tls(port)}
        assert len(others) == 2
        assert others < listening_ports(engine)
        for key in ("spark.authenticate", "spark.network.crypto.enabled"):
            assert session.query(f"SET {key}") == [(key, "true")]
        assert not [
            file
            for file in (gateway.home / "work").rglob("*.properties")
            if "PRIVATE" in file.read_text()
        ]
    assert MARKER.encode() not in b"".join(capture.traffic.values())
    assert sum(map(len, capture.traffic.values())) > 1000


@pytest.mark.cluster
def test_batches_reach_the_store_and_the_metastore_under_tls(authority, tmp_path):
    tls = authority.client_context()
    with SparkGateway(tmp_path / "home", conf=authority.settings()) as gateway:
        client_of(gateway, "alice", tls).write("notes", pa.table({"note": [MARKER]}))
        rest = Rest(gateway.endpoints["rest"], tls=tls)
        script = b"CREATE TABLE t AS SELECT note FROM mem.notes; SELECT * FROM t;"
        for engine in ("DUCKDB", "SPARK_SQL"):
            request = {"batchType": "SQL", "conf": {"foxtail.engine.type": engine}}
            batch = rest.submit(request, [("resourceFile", "job.sql", script)])
            assert rest.wait_for(batch, timeout=300)["state"] == "FINISHED", rest.log(batch)
            assert MARKER in rest.log(batch)
