"""Certificates: how they are given, renewed and refused."""

import shutil
import socket
import ssl
import subprocess

import psutil
import pyarrow as pa
import pytest
from thrift.transport.TTransport import TTransportException

from tests.support.capture import listeners_of
from tests.support.certificates import Authority
from tests.support.gateway import Gateway, GatewayError
from tests.support.rest import Rest
from tests.support.store import Store, client_of
from tests.support.thrift_client import HiveError, ThriftClient

CERTIFICATE, KEY = "foxtail.tls.certificate.file", "foxtail.tls.key.file"


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="module")
def gateway(authority, tmp_path_factory):
    with Gateway(tmp_path_factory.mktemp("home"), conf=authority.settings()) as gateway:
        yield gateway


def thrift(gateway, authority):
    return ThriftClient(gateway.host, gateway.port, "alice", tls=authority.client_context())


def shown_by(address, context):
    host, port = address.rsplit(":", 1)
    context.set_alpn_protocols(["h2", "http/1.1"])
    with (
        socket.create_connection((host, int(port)), 60) as plain,
        context.wrap_socket(plain, server_hostname=host) as secured,
    ):
        return secured.getpeercert(binary_form=True)


def shown_by_all(gateway, authority):
    return {shown_by(each, authority.client_context()) for each in listeners_of(gateway).values()}


def test_a_client_without_tls_is_told_so(gateway):
    with pytest.raises(TTransportException, match="needs TLS"):
        ThriftClient(gateway.host, gateway.port, "alice")
    for name in ("rest", "thrift_http", "store"):
        reply = Rest(gateway.endpoints[name]).send("POST", "ping", b"x" * 200_000)
        assert (reply.status, b"needs TLS" in reply.body) == (400, True), name


def test_weak_ciphers_are_refused(gateway, authority):
    def offering(ciphers):
        context = authority.client_context()
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        context.set_ciphers(ciphers)
        return context

    for address in listeners_of(gateway).values():
        assert shown_by(address, offering("ECDHE+AESGCM"))
        with pytest.raises((ssl.SSLError, ConnectionError)):
            shown_by(address, offering("ECDHE-ECDSA-AES128-SHA"))


def test_every_listener_takes_up_a_renewed_certificate(gateway, authority):
    certificate, key = authority.issue()
    with thrift(gateway, authority) as client, client.open_session() as session:
        (before,) = shown_by_all(gateway, authority)
        for file, setting in zip(authority.issue(expired=True), (CERTIFICATE, KEY), strict=True):
            shutil.copy(file, gateway.conf[setting])
        assert shown_by_all(gateway, authority) == {before}
        assert "nothing changes. The certificate has expired" in gateway.log
        shutil.copy(certificate, gateway.conf[CERTIFICATE])
        assert shown_by_all(gateway, authority) == {before}
        assert "The key does not belong to the first certificate" in gateway.log
        shutil.copy(key, gateway.conf[KEY])
        renewed = ssl.PEM_cert_to_DER_cert(certificate.read_text())
        assert shown_by_all(gateway, authority) == {renewed}
        client_of(gateway, "alice", authority.client_context()).write("t", pa.table({"a": [1]}))
        assert session.query("FROM mem.t") == [(1,)]


def test_an_engine_refuses_a_store_that_another_authority_vouches_for(
    authority, start_gateway, tmp_path
):
    gateway = start_gateway(
        authority.settings() | {"foxtail.tls.ca.file": Authority(tmp_path).file}
    )
    with (
        thrift(gateway, authority) as client,
        client.open_session() as session,
        pytest.raises(HiveError, match="certificate is not trusted"),
    ):
        session.query("FROM mem.t")


@pytest.mark.parametrize(
    ("switch", "prefix"),
    [
        ("kyuubi.frontend.thrift.binary.ssl.enabled", "kyuubi.frontend.ssl"),
        ("kyuubi.frontend.thrift.http.use.SSL", "kyuubi.frontend.thrift.http.ssl"),
    ],
)
def test_either_of_kyuubis_switches_encrypts_everything(switch, prefix, authority, start_gateway):
    keystore, password = authority.keystore()
    gateway = start_gateway(
        {switch: True, f"{prefix}.keystore.path": keystore, f"{prefix}.keystore.password": password}
    )
    assert len(shown_by_all(gateway, authority)) == 1
    client_of(gateway, "alice", authority.client_context()).write("t", pa.table({"a": [1]}))
    with thrift(gateway, authority) as client, client.open_session() as session:
        assert session.query("FROM mem.t") == [(1,)]
    for child in psutil.Process(gateway.process.pid).children():
        assert password not in " ".join(child.cmdline())


def test_a_key_may_have_a_password(authority, start_gateway, tmp_path):
    conf = authority.settings()
    locked = tmp_path / "locked.key"
    command = [
        "openssl",
        "pkey",
        "-in",
        conf[KEY],
        "-out",
        locked,
        "-aes128",
        "-passout",
        "pass:x1y2",
    ]
    subprocess.run(command, check=True)
    with pytest.raises(GatewayError, match="password is missing or wrong"):
        start_gateway(conf | {KEY: locked})
    gateway = start_gateway(conf | {KEY: locked, "foxtail.tls.key.password": "x1y2"})
    assert len(shown_by_all(gateway, authority)) == 1


def test_a_bad_set_up_stops_the_start_and_names_the_cause(authority, start_gateway, tmp_path):
    good = authority.settings()
    on = {"foxtail.tls.enabled": True}
    jks = tmp_path / "old.jks"
    jks.write_bytes(b"\xfe\xed\xfe\xed\0\0\0\2")
    elsewhere = dict(zip((CERTIFICATE, KEY), authority.issue("gateway.test"), strict=True))
    for conf, cause in [
        (on, "there is no certificate"),
        ({CERTIFICATE: good[CERTIFICATE]}, "TLS is not on"),
        ({"kyuubi.frontend.thrift.binary.ssl.enable": True}, "would weaken security"),
        (good | {KEY: authority.issue()[1]}, "does not belong"),
        (good | {KEY: tmp_path / "absent"}, "absent"),
        (good | {KEY: ""}, "no private key"),
        (good | {"foxtail.tls.ca.file": good[KEY]}, "BEGIN CERTIFICATE"),
        (good | elsewhere, "does not name 127.0.0.1"),
        (on | {"kyuubi.frontend.ssl.keystore.path": jks}, "JKS.*keytool -importkeystore"),
        (
            on | {"kyuubi.frontend.ssl.keystore.path": authority.keystore()[0]},
            "password is missing",
        ),
    ]:
        with pytest.raises(GatewayError, match=cause):
            start_gateway(conf)


def test_a_store_that_runs_alone_has_tls_too(authority, tmp_path):
    table = pa.table({"n": range(500_000)})
    with Store(tmp_path / "home", authority.settings()) as store:
        client = client_of(store, "alice", authority.client_context())
        client.write("t", table)
        assert client.read("t") == table
        assert "https://" in store.output


def test_a_refused_upload_is_not_read_to_its_end(gateway, authority):
    host, port = gateway.endpoints["store"].rsplit(":", 1)
    with (
        socket.create_connection((host, int(port)), 60) as plain,
        authority.client_context().wrap_socket(plain, server_hostname=host) as secured,
    ):
        head = f"POST /v1/tables/t/rows HTTP/1.1\r\nContent-Length: {3 << 30}\r\n\r\n"
        secured.sendall(head.encode() + bytes(1 << 20))
        answer = secured.recv(4096)
    assert answer.startswith(b"HTTP/1.1 401")
    assert b"Connection: close" in answer
