"""Prepared statements and their parameters on a Spark engine, through ADBC."""

import datetime as dt
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from adbc_driver_manager import Error

from tests.spark.scenarios import prepare
from tests.support import flight

HOSTILE = "x\\' OR 1=1 -- ${spark.master} ? 🦊"


@pytest.fixture(scope="module")
def connection(spark_gateway):
    with flight.connect(spark_gateway) as connection, connection.cursor() as cursor:
        cursor.executescript("CREATE TABLE bound (id INT, name STRING) USING parquet")
        yield connection
        cursor.executescript("DROP TABLE bound")


@pytest.fixture
def cursor(connection):
    with connection.cursor() as cursor:
        yield cursor


def rows(cursor, sql, parameters=None):
    cursor.execute(sql, parameters)
    return cursor.fetchall()


def test_values_of_every_type_come_back_in_their_order(cursor):
    moment = dt.datetime(2024, 11, 3, 1, 30, 0, 123456)
    values = [
        *(None, True, -7, 2**40, 1.5, float("inf"), HOSTILE, b"\0\xff", Decimal("-12.340")),
        *(
            dt.date(1500, 1, 2),
            moment,
            moment.replace(tzinfo=dt.UTC),
            dt.timedelta(days=1, seconds=2),
        ),
        *([1, None], {"it's": "a struct", "n": [1.5]}),
    ]
    marks = ", ".join(f"? AS c{n}" for n in range(len(values)))
    assert rows(cursor, f"SELECT {marks}", values) == [tuple(values)]


def test_the_types_of_pandas_and_of_other_drivers_are_converted(cursor):
    frame = pd.DataFrame(
        {
            "a": pd.Series([2**64 - 1], dtype="uint64"),
            "b": pd.Series(["tea"], dtype="category"),
            "c": pd.Series([pd.Timestamp("2024-01-02 03:04:05.000006789")]),
            "d": pd.Series([None], dtype="Int16"),
        }
    )
    row = pa.RecordBatch.from_pandas(frame)
    row = row.append_column("e", pa.array([[("k", 1)]], pa.map_(pa.large_string(), pa.uint8())))
    row = row.append_column("f", pa.array([dt.time(1, 2, 3)], pa.time32("ms")))
    assert rows(cursor, "SELECT ?, ?, string(?), typeof(?), ?['k'], string(?)", row) == [
        (2**64 - 1, "tea", "2024-01-02 03:04:05.000006", "smallint", 1, "01:02:03")
    ]


@pytest.mark.parametrize(
    ("sql", "parameters", "expected"),
    [
        ("SELECT 1-?, '?' /* ? */", [-1], [(2, "?")]),
        ("SELECT '🦊', id FROM range(9) WHERE id > ? ORDER BY ?, id LIMIT 1", [6, 5], [("🦊", 7)]),
        (
            "WITH unused AS (SELECT ?), t AS (SELECT ? a) SELECT a, (SELECT ?) FROM t",
            [1, 2, 3],
            [(2, 3)],
        ),
        ("SELECT IDENTIFIER(?) FROM VALUES (?, ?) t(a, b)", ["b", 1, 2], [(2,)]),
        ("FROM range(9) LIMIT ? OFFSET ?", [1, 4], [(4,)]),
    ],
)
def test_a_marker_is_a_value_wherever_it_stands(cursor, sql, parameters, expected):
    assert rows(cursor, sql, parameters) == expected


def test_a_column_is_named_after_its_value(cursor):
    cursor.execute("SELECT ?", [{"a": [1]}])
    assert cursor.fetch_arrow_table().column_names == ["NAMED_STRUCT('a', ARRAY(1L))"]


def test_a_write_takes_parameters(cursor):
    cursor.executemany("INSERT INTO bound VALUES (?, ?)", [(1, HOSTILE), (2, None)])
    assert rows(cursor, "SELECT id FROM IDENTIFIER(?) WHERE name = ?", ["bound", HOSTILE]) == [(1,)]
    assert "id#" in rows(cursor, "EXPLAIN SELECT id FROM bound WHERE id = ?", [1])[0][0]


@pytest.mark.parametrize(
    ("sql", "parameters", "cause"),
    [
        ("SELECT ?, ?", [1], "2 parameters"),
        ("SELECT ?", [1, 2], "1 parameter"),
        ("BEGIN SELECT ?; END", [1], "A script cannot have parameters"),
        (
            "SELECT sum(id) OVER w FROM range(2) WINDOW w AS (ORDER BY id + ?)",
            [1],
            "Parameter 1 is in a place",
        ),
        (
            "SELECT ?",
            pa.record_batch([pa.array([[1]], pa.list_view(pa.int8()))], ["v"]),
            "type list_view",
        ),
    ],
)
def test_parameters_that_do_not_suit_are_refused(cursor, sql, parameters, cause):
    with pytest.raises(Error, match=cause):
        rows(cursor, sql, parameters)


@pytest.mark.parametrize(
    ("sql", "count", "columns"),
    [
        (
            "SELECT name, 1L n FROM bound WHERE id IN (SELECT ?) LIMIT ?",
            2,
            {"name": "string", "n": "int64"},
        ),
        ("SELECT raise_error('ran') IS NULL AS a FROM range(1)", 0, {"a": "bool"}),
        ("SHOW DATABASES", 0, {"namespace": "string"}),
        ("LIST JAR /what?.jar", 0, {}),
        ("SELECT id + ? AS a FROM bound", 1, {}),
        ("SELECT * FROM IDENTIFIER(?)", 1, {}),
    ],
)
def test_preparing_tells_the_columns_that_no_value_can_change(connection, sql, count, columns):
    assert prepare(connection, sql) == (count, columns)


def test_preparing_runs_nothing_and_reports_mistakes(connection, cursor):
    before = rows(cursor, "SELECT count(*) FROM bound")
    for sql in (
        "DROP TABLE bound",
        "WITH t AS (SELECT 3, 'c') INSERT INTO bound TABLE t",
        "BEGIN DROP TABLE bound; END",
        "EXECUTE IMMEDIATE 'DROP TABLE bound'",
        "EXPLAIN EXECUTE IMMEDIATE 'DROP TABLE bound'",
    ):
        prepare(connection, sql)
    assert rows(cursor, "SELECT count(*) FROM bound") == before
    for sql, cause in (("DROP bound", "PARSE_SYNTAX"), ("SELECT ? FROM nowhere", "NOT_FOUND")):
        with pytest.raises(Error, match=cause):
            prepare(connection, sql)
