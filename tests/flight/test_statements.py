"""Statements through ADBC, and what pandas makes of their results."""

import getpass
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from adbc_driver_flightsql import DatabaseOptions
from adbc_driver_manager import dbapi

from tests.support import flight
from tests.support.waiting import wait_until

ENDLESS = "SELECT count(*) FROM range(1e15::BIGINT)"


@pytest.fixture
def connection(gateway):
    with flight.connect(gateway) as connection:
        yield connection


@pytest.fixture
def cursor(connection):
    with connection.cursor() as cursor:
        yield cursor


def running(gateway, text):
    """Returns the gateway's open operations whose statement has that text."""
    operations = gateway.rest(getpass.getuser()).get("admin/operations")
    return [each for each in operations if text in each["statement"]]


def test_types_reach_pandas_with_their_values(cursor):
    cursor.execute("SET TIME ZONE 'Asia/Kathmandu'")
    samples = {
        "true": (pa.bool_(), True),
        "(-128)::TINYINT": (pa.int8(), -128),
        "9223372036854775807": (pa.int64(), 2**63 - 1),
        "18446744073709551615::UBIGINT": (pa.decimal128(20, 0), Decimal(2**64 - 1)),
        "-0.25::DOUBLE": (pa.float64(), -0.25),
        "12.30::DECIMAL(4, 2)": (pa.decimal128(4, 2), Decimal("12.30")),
        "'naïve 🦊'": (pa.string(), "naïve 🦊"),
        "unhex('00ff')": (pa.binary(), b"\0\xff"),
        "DATE '0001-01-01'": (pa.date32(), date(1, 1, 1)),
        "TIMESTAMP '1969-12-31 23:59:59.000001'": (
            pa.timestamp("us"),
            datetime(1969, 12, 31, 23, 59, 59, 1),
        ),
        "'2024-01-02 03:04:05.123456789'::TIMESTAMP_NS": (
            pa.timestamp("ns"),
            pd.Timestamp("2024-01-02 03:04:05.123456789"),
        ),
        "TIMESTAMPTZ '2024-01-02 05:45:00'": (
            pa.timestamp("us", "Asia/Kathmandu"),
            datetime(2024, 1, 2, tzinfo=UTC),
        ),
        "INTERVAL '1 month 2 days'": (
            pa.month_day_nano_interval(),
            pd.DateOffset(months=1, days=2, microseconds=0, nanoseconds=0),
        ),
        "TIME '03:04:05.6'": (pa.string(), "03:04:05.6"),
        "{'a': 1, 'b': {'c': 'x'}}": (
            pa.struct({"a": pa.int32(), "b": pa.struct({"c": pa.string()})}),
            {"a": 1, "b": {"c": "x"}},
        ),
        "MAP {'k': 1.5}": (pa.map_(pa.string(), pa.decimal128(2, 1)), [("k", Decimal("1.5"))]),
        "['one']": (pa.list_(pa.string()), ["one"]),
    }
    columns = ", ".join(f"if(id = 0, {sql}, NULL) AS c{n}" for n, sql in enumerate(samples))
    sql = f"SELECT {columns} FROM range(2) t(id) ORDER BY id"
    assert cursor.execute(sql).fetch_arrow_table().schema.types == [t for t, _ in samples.values()]
    frame = cursor.execute(sql).fetch_df()
    assert list(frame.iloc[0]) == [value for _, value in samples.values()]
    assert frame.iloc[1].isna().all()


@pytest.mark.filterwarnings("error")
def test_pandas_reads_sql_with_the_connection(connection):
    sql = "SELECT id, 'n' || id AS name FROM range(5) t(id) WHERE id >= 3 ORDER BY id"
    frame = pd.read_sql(sql, connection)
    assert frame.to_dict("list") == {"id": [3, 4], "name": ["n3", "n4"]}


def test_an_empty_result_keeps_its_columns(cursor):
    table = cursor.execute("SELECT 1 AS n, 'x' AS text WHERE false").fetch_arrow_table()
    assert (table.num_rows, table.schema.names) == (0, ["n", "text"])


def test_a_large_result_comes_whole_and_in_order_in_messages_that_any_client_takes(gateway):
    small = {DatabaseOptions.WITH_MAX_MSG_SIZE.value: str(4 << 20)}
    with flight.connect(gateway, options=small) as connection, connection.cursor() as cursor:
        ids = cursor.execute("SELECT * FROM range(2000000)").fetch_df().iloc[:, 0]
        assert (len(ids), (ids == ids.index).all()) == (2_000_000, True)
        wide = cursor.execute("SELECT repeat(chr(65 + id::INT), 999999) FROM range(20) t(id)")
        assert wide.fetchall() == [(chr(65 + n) * 999_999,) for n in range(20)]


def test_changes_take_effect_unread_and_are_counted(cursor):
    cursor.execute("CREATE TABLE counted (n INT)")
    assert cursor.execute("INSERT INTO counted VALUES (1), (2), (3)").rowcount == 3
    assert cursor.execute("UPDATE counted SET n = n * ? WHERE n > ?", (10, 1)).rowcount == 2
    cursor.adbc_statement.set_sql_query("DELETE FROM counted WHERE n = 1")
    assert cursor.adbc_statement.execute_update() == 1
    assert cursor.execute("SELECT sum(n) FROM counted").fetchall() == [(50,)]


def test_a_prepared_statement_tells_its_schemas_and_takes_new_values(cursor):
    cursor.execute("CREATE TABLE people AS SELECT 1 AS id, 'ann' AS name UNION SELECT 2, 'bob'")
    sql = "SELECT name FROM people WHERE id = ?"
    assert cursor.adbc_prepare(sql).types == [pa.int32()]
    assert cursor.adbc_execute_schema(sql) == pa.schema({"name": pa.string()})
    found = [cursor.execute(sql, (id,)).fetchall() for id in (2, 1, None)]
    assert found == [[("bob",)], [("ann",)], []]
    assert cursor.execute(sql, pa.table({"id": [2, 7, 1]})).fetchall() == [("bob",), ("ann",)]
    assert cursor.execute(sql, pa.table({"id": pa.array([], pa.int32())})).fetchall() == []


def test_executemany_takes_rows_and_data_frames(cursor):
    cursor.execute("CREATE TABLE many (n INT, text STRING, kind STRING)")
    insert = "INSERT INTO many VALUES (?, ?, ?)"
    cursor.executemany(insert, [(1, "'); DROP TABLE many; --", None), (2, "${x}", None)])
    assert cursor.rowcount == 2
    frame = pd.DataFrame({"n": [3, 4], "text": ["c", None], "kind": pd.Categorical(["x", "y"])})
    table = pa.Table.from_pandas(frame)
    cursor.executemany(insert, pa.concat_tables([table[:1], table[:0], table[1:]]))
    assert cursor.rowcount == 2
    cursor.executemany(insert, table[:0])
    assert cursor.rowcount == 0
    assert cursor.execute("SELECT * FROM many ORDER BY n").fetchall() == [
        (1, "'); DROP TABLE many; --", None),
        (2, "${x}", None),
        (3, "c", "x"),
        (4, None, "y"),
    ]


def test_executemany_says_how_far_it_got(cursor):
    cursor.execute("CREATE TABLE partly (n INT)")
    with pytest.raises(dbapi.ProgrammingError, match="row 2 of 3 rows of parameters"):
        cursor.executemany("INSERT INTO partly VALUES (?::STRING::INT)", [["1"], ["x"], ["3"]])
    assert cursor.execute("SELECT * FROM partly").fetchall() == [(1,)]


def test_an_error_keeps_its_message_and_sqlstate(cursor):
    with pytest.raises(dbapi.ProgrammingError, match=r"(?s)nowhère.*SQLSTATE: 42P01") as failure:
        cursor.execute("SELECT * FROM nowhère")
    assert (b"x-foxtail-sqlstate", b"42P01") in failure.value.details
    assert cursor.execute("SELECT 1").fetchall() == [(1,)]


def test_a_result_that_fails_half_way_does_not_look_complete(cursor):
    sql = "SELECT if(id < 5000000, id, error('half-way')) FROM range(6000000) t(id)"
    reader = cursor.execute(sql).fetch_record_batch()
    assert reader.read_next_batch().num_rows > 0
    with pytest.raises((dbapi.Error, pa.ArrowException, OSError), match="half-way"):
        reader.read_all()
    with pytest.raises(dbapi.ProgrammingError, match="half-way"):
        cursor.executescript(sql)


def test_cancel_stops_a_query_that_has_no_rows_yet(gateway, cursor):
    def cancel():
        try:
            wait_until(lambda: running(gateway, ENDLESS), "the query to start")
        finally:
            cursor.adbc_cancel()

    cursor.adbc_prepare(ENDLESS)
    with ThreadPoolExecutor() as threads:
        cancelled = threads.submit(cancel)
        with pytest.raises(dbapi.OperationalError, match="CANCELLED"):
            cursor.execute(ENDLESS)
        cancelled.result()
    wait_until(lambda: not running(gateway, ENDLESS), "the query to stop")
    assert cursor.execute("SELECT 1").fetchall() == [(1,)]


def test_closing_a_cursor_stops_its_stream(gateway, connection):
    sql = "SELECT * FROM range(1e15::BIGINT)"
    with connection.cursor() as cursor:
        assert cursor.execute(sql).fetchone() == (0,)
        assert running(gateway, sql)
    wait_until(lambda: not running(gateway, sql), "the query to stop")


def test_the_gateways_timeout_applies(gateway):
    conf = {"foxtail.operation.query.timeout": "PT0.2S"}
    with (
        flight.connect(gateway, conf=conf) as connection,
        pytest.raises(dbapi.OperationalError, match=r"timed out after 0.2 s.*HYT00"),
    ):
        flight.query(connection, ENDLESS)


def test_what_is_not_supported_is_refused_by_name(connection, cursor):
    with pytest.raises(dbapi.NotSupportedError, match="no bulk ingestion"):
        cursor.adbc_ingest("ingested", pa.table({"n": [1]}))
    with pytest.raises(dbapi.NotSupportedError, match="Substrait"), connection.cursor() as other:
        other.execute(b"a plan")
    with pytest.raises(dbapi.NotSupportedError, match="transaction support"):
        connection.adbc_connection.set_autocommit(False)
