"""Broken clients get a clear error, and a bystander's session notices nothing."""

import copy
import random
import socket
import struct
from contextlib import ExitStack

import psutil
import pytest
from TCLIService import ttypes
from thrift.Thrift import TApplicationException

from tests.gateway.scenarios import ENDLESS_ROWS
from tests.support.gateway import Gateway
from tests.support.thrift_client import HiveError, Operation, Session


def frame(payload):
    return struct.pack(">I", len(payload)) + payload


def call(fields, method=b"OpenSession"):
    return b"\x80\x01\x00\x01" + frame(method) + bytes(4) + fields + b"\x00"


SIGN_IN = b"\x01" + frame(b"PLAIN") + b"\x05" + frame(b"\0ann\0pw")
OPEN_SESSION = call(b"\x0c\x00\x01" + b"\x08\x00\x01\x00\x00\x00\x09" + b"\x00")


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    conf = {
        "foxtail.frontend.thrift.client.timeout": "2s",
        "foxtail.frontend.thrift.client.silence.timeout": "2s",
        "foxtail.frontend.thrift.max.message.size": "1MB",
    }
    with Gateway(tmp_path_factory.mktemp("home"), None, conf) as gateway:
        yield gateway


@pytest.fixture(autouse=True)
def bystander(session):
    with session.execute("SELECT n FROM range(3) t(n)") as operation:
        yield
        assert operation.rows() == [(0,), (1,), (2,)]
    assert session.query("SELECT 1") == [(1,)]


def connect(gateway):
    return socket.create_connection((gateway.host, gateway.port), timeout=60)


def last_words(gateway, data, *, then_close=False):
    with connect(gateway) as client:
        client.sendall(data)
        if then_close:
            client.shutdown(socket.SHUT_WR)
        return client.makefile("rb").read().decode("latin-1")


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"GET / HTTP/1.1\r\n\r\n", "speaks HTTP"),
        (b"\x01" + frame(b"GSSAPI"), "Unsupported mechanism type GSSAPI"),
        (b"\x01\x7f\xff\xff\xff", "exceeds the limit of 65536 bytes"),
        (SIGN_IN + b"\x7f\xff\xff\xff", "exceeds the limit of 1048576 bytes"),
        (SIGN_IN + frame(OPEN_SESSION[:-3]), "does not hold exactly one call"),
        (SIGN_IN + frame(call(b"\x0c\x00\x01" * 100_000)), "16 levels of nesting"),
        (call(b"\x0f\x00\x01\x0c\x7f\xff\xff\xff"), "limit of 100000 values"),
        (call(b"\x0b\x00\x01\xff\xff\xff\xff"), "limit of 1048576 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_frame_is_named(gateway, data, complaint):
    assert complaint in last_words(gateway, data)


def test_a_truncated_frame_is_named(gateway):
    data = SIGN_IN + frame(OPEN_SESSION)[:10]
    assert "closed 10 bytes into a message" in last_words(gateway, data, then_close=True)


@pytest.mark.parametrize("sasl", [True, False])
def test_a_stock_client_reads_why_its_statement_is_too_large(gateway, sasl):
    with gateway.thrift(sasl=sasl) as client:
        session = client.open_session()
        with pytest.raises(TApplicationException, match="limit of 1048576 bytes"):
            session.query(f"SELECT '{'x' * 20_000_000}'")


def test_an_enormous_error_is_cut_to_what_clients_can_read(session):
    with pytest.raises(HiveError, match=r"é\.\.\.$") as caught:
        session.query("SELECT error(repeat('é', 20000000))")
    assert len(str(caught.value).encode()) < 70_000


def test_a_missing_field_costs_only_its_call(session):
    with pytest.raises(TApplicationException, match="required field is missing"):
        session.client.transport.write(call(b"\x0c\x00\x01\x00"))
        session.client.transport.flush()
        session.client.rpc.recv_OpenSession()
    assert session.query("SELECT 2") == [(2,)]


def test_silent_and_slow_clients_hold_no_thread_and_are_sent_away(gateway, session):
    process = psutil.Process(gateway.process.pid)
    with ExitStack() as stack:
        clients = [stack.enter_context(connect(gateway)) for _ in range(300)]
        beginnings = [b"", SIGN_IN[:7], SIGN_IN + frame(OPEN_SESSION)[:9], OPEN_SESSION[:9]]
        for number, client in enumerate(clients):
            client.sendall(beginnings[number % 4])
        assert session.query("SELECT 2") == [(2,)]
        assert process.num_threads() < 100
        for client in clients:
            assert b"no complete request within 2000 ms" in client.makefile("rb").read()


def test_a_client_that_stops_reading_is_dropped(gateway, wait_until):
    with gateway.thrift() as client:
        operation = client.open_session().execute(ENDLESS_ROWS)
        for _ in range(100):
            client.rpc.send_FetchResults(ttypes.TFetchResultsReq(operation.handle, 0, 100_000))
        wait_until(lambda: "read nothing for 2000 ms" in gateway.log, "the client to be dropped")


def test_mutated_requests_harm_nobody(gateway):
    seeded = random.Random(20261225)
    answered = 0
    for _ in range(300):
        data = bytearray(seeded.choice([SIGN_IN + frame(OPEN_SESSION), OPEN_SESSION]))
        for _ in range(seeded.randint(1, 3)):
            data[seeded.randrange(len(data))] = seeded.choice([0, 1, 11, 12, 13, 15, 127, 255])
        answered += bool(last_words(gateway, bytes(data), then_close=True))
    assert answered == 300


@pytest.mark.parametrize(
    "damage",
    [{"secret": bytes(16)}, {"guid": bytes(16)}, {"guid": b""}, {"secret": b"x" * 1000}],
    ids=["wrong secret", "wrong id", "empty id", "long secret"],
)
def test_a_wrong_handle_is_refused(session, damage):
    with session.execute("SELECT 1") as operation:
        forged_session = Session(session.client, copy.deepcopy(session.reply))
        forged_operation = Operation(session.client, copy.deepcopy(operation.handle))
        vars(forged_session.handle.sessionId).update(damage)
        vars(forged_operation.handle.operationId).update(damage)
        assert_all_refused(forged_session, forged_operation)


@pytest.mark.parametrize("sasl", [True, False])
def test_a_handle_is_no_use_to_another_user(gateway, session, sasl):
    with session.execute("SELECT 1") as operation, gateway.thrift("bob", sasl=sasl) as other:
        stolen = Session(other, session.reply), Operation(other, operation.handle)
        assert_all_refused(*stolen)
        other.open_session()
        assert_all_refused(*stolen)
        assert operation.rows() == [(1,)]


def test_a_session_may_outlive_its_connection(gateway):
    with gateway.thrift() as first:
        session = first.open_session({"kyuubi.session.close.on.disconnect": "false"})
        session.query("SET kept=yes")
    with gateway.thrift() as second, Session(second, session.reply) as resumed:
        assert resumed.query("SELECT '${kept}'") == [("yes",)]


def assert_all_refused(session, operation):
    for attempt in (
        lambda: session.query("SELECT 1"),
        lambda: session.start("GetTables"),
        lambda: session.call("GetInfo", infoType=17),
        session.close,
        operation.status,
        operation.columns,
        operation.fetch,
        operation.log,
        operation.cancel,
        operation.close,
    ):
        with pytest.raises(HiveError, match=r"Invalid \w*[Hh]andle"):
            attempt()
