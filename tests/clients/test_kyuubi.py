"""What Kyuubi's JDBC driver asks of a server, beyond what Hive's does."""

from base64 import b64decode
from uuid import UUID

import pytest
from TCLIService.ttypes import THandleIdentifier, TOperationHandle, TOperationType

from tests.support.kyuubi_arrow import ARROW_FORMAT, FORMAT_HINT, arrow_rows, hints
from tests.support.thrift_client import HiveError, Operation, Protocol

LAUNCH = "kyuubi.session.engine.launch."


def launch_of(session):
    reply = session.reply.configuration
    guid, secret = (b64decode(reply[f"{LAUNCH}handle.{part}"]) for part in ("guid", "secret"))
    handle = TOperationHandle(THandleIdentifier(guid, secret), TOperationType.UNKNOWN, False)
    return Operation(session.client, handle)


def described(session, sql):
    operation = session.execute(sql, runAsync=True).finish()
    (row,) = operation.rows()
    return dict(zip(operation.names(), row, strict=True))


def test_open_session_reply(session):
    reply = session.reply.configuration
    assert reply[f"{LAUNCH}support.result"] == "true"
    assert reply["hive.server2.thrift.resultset.default.fetch.size"] == "1000"


def test_the_launch_is_an_operation_with_a_log_and_a_result(start_gateway):
    with start_gateway().thrift() as client, client.open_session() as session:
        launch = launch_of(session).finish()
        assert launch.log()
        engine = dict(launch.rows())
        assert engine["id"]
        assert engine["id"] == described(session, "KYUUBI DESCRIBE ENGINE")["ENGINE_ID"]


@pytest.mark.parametrize("sql", ["KYUUBI DESCRIBE SESSION", "kyuubiadmin desc session"])
def test_describe_session(session, sql):
    assert described(session, sql) == {
        "SESSION_ID": str(UUID(bytes=session.handle.sessionId.guid)),
        "SESSION_USER": "alice",
        "SESSION_TYPE": "INTERACTIVE",
    }


def test_describe_engine(session):
    columns = ["ID", "NAME", "URL", "INSTANCE", "VERSION", "ATTRIBUTES"]
    assert list(described(session, "KYUUBI DESC ENGINE")) == [f"ENGINE_{name}" for name in columns]


def driver_statement(session, sql, action, value=""):
    overlay = {f"kyuubi.operation.{action}": value}
    return session.execute(sql, runAsync=True, confOverlay=overlay).finish()


@pytest.mark.usefixtures("shop")
def test_the_driver_gets_and_sets_the_database(session):
    def current():
        return driver_statement(session, "SELECT current_database()", "get.current.database").rows()

    assert current() == [("default",)]
    driver_statement(session, "use shop", "set.current.database", "shop")
    assert current() == [("shop",)]
    assert session.query("SELECT count(*) FROM items") == [(2,)]
    with pytest.raises(HiveError, match="missing"):
        driver_statement(session, "use missing", "set.current.database", "missing")


def test_the_driver_can_set_the_catalog_that_it_got(session):
    ((catalog,),) = driver_statement(session, "_GET_CATALOG", "get.current.catalog").rows()
    driver_statement(session, "_SET_CATALOG", "set.current.catalog", catalog)
    assert driver_statement(session, "_GET_CATALOG", "get.current.catalog").rows() == [(catalog,)]


@pytest.fixture
def arrow_session(session):
    with session.client.open_session(ARROW_FORMAT) as arrow_session:
        yield arrow_session


def test_arrow_pages_hold_every_row_in_order(arrow_session):
    sql = "SELECT range, CAST(nullif(range % 3, 0) AS STRING), [range] FROM range(150000)"
    assert arrow_rows(arrow_session.execute(sql), max_rows=777) == [
        (i, str(i % 3) if i % 3 else None, f"[{i}]") for i in range(150000)
    ]


def test_an_empty_arrow_result(arrow_session):
    assert arrow_rows(arrow_session.execute("SELECT 1 WHERE false")) == []


def test_logs_and_catalog_calls_stay_thrift_in_arrow_mode(arrow_session):
    assert arrow_session.execute("SELECT 1").fetch(log=True).columns[0].stringVal.values
    assert arrow_session.start("GetTableTypes").rows() == [("TABLE",), ("VIEW",)]
    assert dict(launch_of(arrow_session).finish().rows())["id"]


def test_set_switches_the_result_format(session):
    assert hints(session.execute("SELECT 1")).get(FORMAT_HINT, "thrift") == "thrift"
    session.execute("SET kyuubi.operation.result.format=arrow")
    assert arrow_rows(session.execute("SELECT 1")) == [(1,)]
    session.execute("SET kyuubi.operation.result.format=thrift")
    assert session.query("SELECT 1") == [(1,)]


def test_a_client_without_columnar_results_gets_rows_in_arrow_mode(session):
    with session.client.open_session(ARROW_FORMAT, Protocol.HIVE_CLI_SERVICE_PROTOCOL_V5) as old:
        assert old.query("SELECT 1") == [(1,)]
