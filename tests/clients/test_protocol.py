"""TCLIService's calls on sessions, statements and results, without a driver in the way."""

import time
from contextlib import closing

import duckdb
import pytest
from TCLIService import ttypes
from TCLIService.ttypes import TGetInfoType, TStatusCode
from thrift.Thrift import TApplicationException, TMessageType

from tests.clients.samples import ENDLESS_QUERY
from tests.support.thrift_client import HiveError, Orientation, Protocol, State, decode, member


def page(operation, size, orientation=Orientation.FETCH_NEXT):
    """Returns the offset and the values of one page of a single column."""
    row_set = operation.fetch(size, orientation)
    return row_set.startRowOffset, [value for (value,) in decode(row_set)]


def info(session, name):
    return member(session.call("GetInfo", infoType=getattr(TGetInfoType, name)).infoValue)[1]


def test_one_port_serves_clients_with_and_without_sasl(gateway):
    with gateway.thrift("ann", sasl=True) as ann, gateway.thrift("bob", sasl=False) as bob:
        for client in (ann, bob):
            assert client.open_session().query("KYUUBI DESCRIBE SESSION")[0][1] == client.user


@pytest.mark.parametrize("version", range(Protocol.HIVE_CLI_SERVICE_PROTOCOL_V10 + 1))
def test_the_protocol_version_is_echoed_and_picks_the_layout(gateway, version):
    with gateway.thrift() as client, client.open_session(protocol=version) as session:
        assert session.reply.serverProtocolVersion == version
        row_set = session.execute("VALUES (1, 'a'), (NULL, NULL)").fetch()
    assert bool(row_set.columns) == (version >= Protocol.HIVE_CLI_SERVICE_PROTOCOL_V6)
    assert decode(row_set) == [(1, "a"), (None, None)]


def test_a_newer_client_gets_the_newest_version_that_the_server_has(gateway):
    with gateway.thrift() as client, client.open_session(protocol=99) as session:
        assert Protocol.HIVE_CLI_SERVICE_PROTOCOL_V10 <= session.reply.serverProtocolVersion < 99
        assert session.query("SELECT 1") == [(1,)]


def test_next_returns_every_row_once_and_in_order(session):
    operation = session.execute("FROM range(250000)")
    values = []
    while (fetched := page(operation, 7001))[1]:
        assert fetched[0] == len(values)
        assert len(fetched[1]) <= 7001
        values += fetched[1]
    assert values == list(range(250000))


def test_first_starts_again(session):
    operation = session.execute("FROM range(10)")
    assert len(operation.rows()) == 10
    assert page(operation, 4, Orientation.FETCH_FIRST) == (0, [0, 1, 2, 3])
    assert page(operation, 4) == (4, [4, 5, 6, 7])


def test_prior_returns_the_rows_before_the_last_page(session):
    operation = session.execute("FROM range(10)")
    page(operation, 6)
    assert page(operation, 2) == (6, [6, 7])
    assert page(operation, 4, Orientation.FETCH_PRIOR) == (2, [2, 3, 4, 5])
    assert page(operation, 2) == (6, [6, 7])


def test_other_orientations_are_refused(session):
    operation = session.execute("FROM range(3)")
    with pytest.raises(HiveError, match=r"(?i)orientation"):
        operation.fetch(1, Orientation.FETCH_LAST)
    assert page(operation, 3) == (0, [0, 1, 2])


def test_an_empty_page_has_every_column_and_claims_no_more(session):
    operation = session.execute("SELECT 1, 'a' WHERE false")
    reply = operation.call("FetchResults", orientation=Orientation.FETCH_NEXT, maxRows=10)
    assert [member(column)[0] for column in reply.results.columns] == ["i32Val", "stringVal"]
    assert decode(reply.results) == []
    assert not reply.hasMoreRows


def test_results_of_one_session_are_read_side_by_side(session):
    up = session.execute("FROM range(300000)")
    assert page(up, 2) == (0, [0, 1])
    down = session.execute("SELECT -range FROM range(300000)")
    assert page(down, 2) == (0, [0, -1])
    assert up.rows() == [(i,) for i in range(2, 300000)]
    assert down.rows() == [(-i,) for i in range(2, 300000)]


def test_the_log_is_one_string_column_that_can_be_read_again(session):
    operation = session.execute("SELECT 1", runAsync=True).finish()
    lines = operation.log()
    assert lines
    (drained,) = operation.fetch(log=True).columns
    assert drained.stringVal.values == []
    assert operation.log(Orientation.FETCH_FIRST) == lines
    assert operation.rows() == [(1,)]


FAILURES = [
    ("SELECT * FROM missing", "[TABLE_OR_VIEW_NOT_FOUND]", "42P01"),
    ("SELEC 1", "[PARSE_SYNTAX_ERROR]", "42601"),
    ("USE missing", "[SCHEMA_NOT_FOUND]", "42704"),
]


@pytest.mark.parametrize(("sql", "error_class", "sql_state"), FAILURES)
def test_a_synchronous_failure_is_an_error_status(session, sql, error_class, sql_state):
    with pytest.raises(HiveError) as failure:
        session.execute(sql)
    assert error_class in str(failure.value)
    assert failure.value.sql_state == sql_state
    assert session.query("SELECT 1") == [(1,)]


@pytest.mark.parametrize(("sql", "error_class", "sql_state"), FAILURES)
def test_an_asynchronous_failure_is_an_error_state(session, sql, error_class, sql_state):
    status = session.execute(sql, runAsync=True).wait()
    assert status.status.statusCode == TStatusCode.SUCCESS_STATUS
    assert status.operationState == State.ERROR_STATE
    assert error_class in status.errorMessage
    assert status.sqlState == sql_state


def test_a_failure_late_in_a_result_is_not_taken_for_its_end(session):
    sql = "SELECT CASE WHEN range < 900000 THEN range ELSE error('too far') END FROM range(1000000)"
    with pytest.raises(HiveError, match="too far"):
        session.query(sql)


def test_cancel(session):
    operation = session.execute(ENDLESS_QUERY, runAsync=True)
    assert operation.status().operationState == State.RUNNING_STATE
    operation.cancel()
    assert operation.wait().operationState == State.CANCELED_STATE
    assert session.query("SELECT 1") == [(1,)]


def test_progress_is_reported_at_most_once_in_each_second(session):
    """beeline prints every report."""
    session.query("CREATE TEMPORARY TABLE t AS SELECT range AS n FROM range(3000000)")
    sent = time.monotonic()
    operation = session.execute("SELECT sum(hash(a.n + b.n) % 2) FROM t a, t b", runAsync=True)
    for seconds in (1, 2):
        report = None
        while not report:
            status = operation.call("GetOperationStatus", getProgressUpdate=True)
            report = status.progressUpdateResponse
        assert 0 < report.progressedPercentage < 1
        assert time.monotonic() - sent >= seconds
    operation.cancel()


def test_query_timeout(session):
    operation = session.execute(ENDLESS_QUERY, runAsync=True, queryTimeout=1)
    assert operation.wait().operationState == State.TIMEDOUT_STATE
    assert session.query("SELECT 1") == [(1,)]


def test_get_info_names_the_engine(session):
    assert info(session, "CLI_SERVER_NAME") == "DuckDB"
    assert info(session, "CLI_DBMS_NAME") == "DuckDB"
    assert info(session, "CLI_DBMS_VER") == duckdb.__version__
    for name in ("COLUMN", "SCHEMA", "TABLE"):
        assert info(session, f"CLI_MAX_{name}_NAME_LEN") == 128
    with pytest.raises(HiveError):
        info(session, "CLI_TXN_CAPABLE")


def test_get_info_can_name_the_server(start_gateway):
    gateway = start_gateway({"foxtail.server.info.provider": "SERVER"})
    with gateway.thrift() as client, client.open_session() as session:
        assert info(session, "CLI_SERVER_NAME") == "Foxtail"
        assert info(session, "CLI_DBMS_NAME") == "Foxtail"
        assert info(session, "CLI_DBMS_VER") not in ("", duckdb.__version__)


@pytest.mark.parametrize("sasl", [True, False])
def test_an_unknown_method_leaves_the_connection_usable(gateway, sasl):
    with closing(gateway.thrift(sasl=sasl)) as client:
        session = client.open_session()
        protocol = client.protocol
        protocol.writeMessageBegin("CloseImpalaOperation", TMessageType.CALL, 7)
        ttypes.TCloseSessionReq(session.handle).write(protocol)
        protocol.writeMessageEnd()
        client.transport.flush()

        assert protocol.readMessageBegin() == ("CloseImpalaOperation", TMessageType.EXCEPTION, 7)
        exception = TApplicationException()
        exception.read(protocol)
        assert exception.type == TApplicationException.UNKNOWN_METHOD
        assert session.query("SELECT 1") == [(1,)]


@pytest.mark.parametrize(
    ("method", "fields"),
    [
        ("GetDelegationToken", {"owner": "alice", "renewer": "alice"}),
        ("CancelDelegationToken", {"delegationToken": "token"}),
        ("RenewDelegationToken", {"delegationToken": "token"}),
    ],
)
def test_delegation_tokens_are_refused(session, method, fields):
    with pytest.raises(HiveError, match="Delegation token is not supported"):
        session.call(method, **fields)
