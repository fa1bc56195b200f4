"""Tickets, polling, cancelling, limits and bad requests, below what ADBC shows."""

import getpass
import queue

import pyarrow as pa
import pytest
from adbc_driver_manager import StatementOptions
from pyarrow import flight as arrow_flight

from tests.flight.raw_client import (
    CANCELLED,
    NOT_CANCELLABLE,
    CallError,
    RawClient,
    command,
    descriptor,
    field,
    fields,
    flight_data,
    statement,
)
from tests.support import flight
from tests.support.credentials import basic
from tests.support.gateway import Gateway
from tests.support.waiting import wait_until

ENDLESS = "SELECT count(*) FROM range(1e15::BIGINT)"
STREAMING = "SELECT * FROM range(1e15::BIGINT)"
MAX_SIZE = "foxtail.frontend.flight.sql.max.message.size"


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    conf = {MAX_SIZE: "64KB", "foxtail.audit.enabled": True}
    with Gateway(tmp_path_factory.mktemp("home"), conf=conf) as gateway:
        yield gateway


def client_of(gateway, user):
    return RawClient(gateway.endpoints["flight_sql"], {"authorization": basic(user, "")})


@pytest.fixture
def client(gateway):
    with client_of(gateway, "ann") as client:
        yield client.handshake()
        client.action("CloseSession")


def update(handle, messages):
    head = field(1, descriptor("CommandPreparedStatementUpdate", field(1, handle)))
    return [head + messages[0], *messages[1:]]


def test_a_ticket_is_read_once_by_its_user_on_any_connection(gateway, client):
    info = client.start(statement("SELECT 42"))
    with client_of(gateway, "bob") as bob:
        for attempt in (bob.read, bob.cancel):
            with pytest.raises(CallError, match="NOT_FOUND Invalid ticket"):
                attempt(info)
    with client_of(gateway, "ann") as ann:
        assert ann.read(info)[0].to_pylist() == [42]
    with pytest.raises(CallError, match="NOT_FOUND Invalid ticket"):
        client.read(info)


def test_a_handle_that_is_altered_or_closed_names_nothing(client):
    handle = client.prepare("SELECT 1")
    for altered in (handle[:-1] + bytes([handle[-1] ^ 1]), handle[:16], b""):
        with pytest.raises(CallError, match="NOT_FOUND Invalid prepared statement"):
            client.start_prepared(altered)
    assert client.read(client.start_prepared(handle)).num_rows == 1
    request = command("ActionClosePreparedStatementRequest", field(1, handle))
    client.action("ClosePreparedStatement", request)
    with pytest.raises(CallError, match="NOT_FOUND Invalid prepared statement"):
        client.start_prepared(handle)


def test_a_schema_is_told_without_running(client):
    (reply,) = client.call("GetSchema", statement(f"SELECT ({ENDLESS}) AS n"))
    assert arrow_flight.SchemaResult.deserialize(reply).schema == pa.schema({"n": pa.int64()})


def test_adbc_polls_for_partitions(gateway):
    with flight.connect(gateway) as connection, connection.cursor() as cursor:
        cursor.adbc_statement.set_options(**{StatementOptions.INCREMENTAL.value: "true"})
        (partition,), _ = cursor.adbc_execute_partitions("SELECT count(*) FROM range(20000000)")
        assert cursor.adbc_statement.get_option_float(StatementOptions.PROGRESS.value) == 1
        with flight.connect(gateway) as other, other.cursor() as reader:
            reader.adbc_read_partition(partition)
            assert reader.fetchall() == [(20_000_000,)]


def test_a_polled_query_is_cancelled_before_it_has_rows(client):
    info, again = client.poll(statement(ENDLESS))
    assert (info.endpoints, client.poll(again)[1]) == ([], again)
    assert client.cancel(info) == CANCELLED
    with pytest.raises(CallError, match=r"CANCELLED .*HY008"):
        client.poll(again)


def test_a_listing_needs_no_second_poll(client):
    info, again = client.poll(descriptor("CommandGetTableTypes"))
    assert (again, client.read(info).num_rows) == (None, 2)


def test_a_cancelled_stream_ends_with_an_error(client):
    info = client.start(statement(STREAMING))
    stream = client.begin("DoGet", [info.endpoints[0].ticket.serialize()])
    next(stream)
    with pytest.raises(CallError, match=r"FAILED_PRECONDITION .*only once"):
        client.read(info)
    assert client.cancel(info) == CANCELLED
    with pytest.raises(Exception, match="The operation was cancelled"):
        list(stream)


def test_a_finished_query_is_past_cancelling(client):
    info = client.start(statement("SELECT 1"))
    assert client.cancel(info) == NOT_CANCELLABLE
    assert client.read(info).num_rows == 1


def test_a_dropped_write_is_cancelled(gateway, client):
    client.query("CREATE TABLE dropped (n BIGINT)")
    sql = f"INSERT INTO dropped {ENDLESS}"
    call = client.begin("DoPut", [field(1, descriptor("CommandStatementUpdate", field(1, sql)))])
    operations = gateway.rest(getpass.getuser())
    wait_until(lambda: sql in str(operations.get("admin/operations")), "the write to start")
    call.cancel()
    (event,) = wait_until(lambda: gateway.audit(frontend="flight_sql", text=sql), "its end")
    assert (event["login"], event["outcome"]) == ("ann", "cancelled")


def test_an_upload_that_is_cut_off_changes_nothing(gateway, client):
    client.query("CREATE TABLE uploaded (text STRING)")
    handle = client.prepare("INSERT INTO uploaded VALUES (?)")
    messages = update(handle, flight_data(pa.table({"text": ["a"]})))
    with pytest.raises(CallError, match="RESOURCE_EXHAUSTED"):
        client.call("DoPut", *messages, field(1000, b"x" * 70_000))

    requests = queue.SimpleQueue()
    for message in messages:
        requests.put(message)
    call = client.begin("DoPut", iter(requests.get, None))
    wait_until(requests.empty, "the rows to be sent")
    call.cancel()
    requests.put(None)

    (result,) = client.call("DoPut", *messages)
    assert fields(fields(result)[1]) == {1: 1}
    assert client.query("SELECT * FROM uploaded") == [("a",)]


TEXT = pa.table({"text": ["x" * 40_000]})
BAD_UPLOADS = {
    "too much in all": (flight_data(pa.concat_tables([TEXT] * 2)), MAX_SIZE),
    "too much once unpacked": (
        flight_data(pa.table({"text": ["x" * 10**7]}), compression="zstd"),
        MAX_SIZE,
    ),
    "too much once decoded": (
        flight_data(pa.table({"text": pa.array(["x" * 10_000] * 100).dictionary_encode()})),
        MAX_SIZE,
    ),
    "rows that take no bytes": (flight_data(pa.table({"n": pa.nulls(10**8)})), "1000000 rows"),
    "not UTF-8": (flight_data(pa.table({"text": pa.array([b"\xff"]).view(pa.string())})), "UTF8"),
    "no schema": (flight_data(TEXT)[1:], "Malformed"),
    "not Arrow": ([field(2, "nonsense")], "Malformed"),
}


@pytest.mark.parametrize("kind", BAD_UPLOADS)
def test_bad_parameters_are_refused(client, kind):
    messages, complaint = BAD_UPLOADS[kind]
    with pytest.raises(CallError, match=complaint):
        client.call("DoPut", *update(client.prepare("SELECT ?"), messages))


@pytest.mark.parametrize(
    "method", ["GetFlightInfo", "PollFlightInfo", "GetSchema", "DoGet", "DoPut", "DoAction"]
)
@pytest.mark.parametrize(
    "requests", [[], [b""], [b"\xff\xff"], [field(1, "x")], [descriptor("Unknown")]]
)
def test_malformed_requests_are_refused(client, method, requests):
    with pytest.raises(CallError, match=r"^(INVALID_ARGUMENT|UNIMPLEMENTED)"):
        client.call(method, *requests)


@pytest.mark.parametrize("body", [b"", b"\xff", field(1, b"")])
def test_every_listed_action_survives_a_bad_body(gateway, body):
    def outcome(client, action):
        try:
            client.action(action, body)
        except CallError as failure:
            return str(failure).split()[0]
        return "OK"

    with client_of(gateway, "ann") as client:
        actions = [fields(each)[1].decode() for each in client.call("ListActions", b"")]
        assert "CancelFlightInfo" in actions
        for action in actions:
            assert outcome(client, action) in ("OK", "INVALID_ARGUMENT", "NOT_FOUND"), action


def test_other_calls_are_refused_by_name(client):
    with pytest.raises(CallError, match=r"UNIMPLEMENTED .*no DoExchange"):
        client.call("DoExchange", b"")
    with pytest.raises(CallError, match=r"UNIMPLEMENTED .*autocommit"):
        client.action("BeginTransaction", command("ActionBeginTransactionRequest"))
    with pytest.raises(CallError, match=r"UNIMPLEMENTED .*autocommit"):
        client.start(descriptor("CommandStatementQuery", field(1, "SELECT 1"), field(2, "id")))
