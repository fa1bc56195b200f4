"""Parameters on the embedded engine, as ADBC sends them."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pytest
from adbc_driver_flightsql import dbapi

from tests.security import access_cases
from tests.support.flight import connect
from tests.support.gateway import Gateway

RULES = """\
  - {allow: select, users: ann, paths: DATA/open.txt}
"""


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    for name in ("open.txt", "closed.csv"):
        (data / name).write_text(f"name\n{name}\n")
    policy = access_cases.POLICY + RULES.replace("DATA", str(data))
    conf = access_cases.conf(tmp_path_factory.mktemp("conf"), policy)
    with Gateway(tmp_path_factory.mktemp("home"), data, conf) as gateway:
        yield gateway


@pytest.fixture(scope="module")
def cursor(gateway):
    """Of a user to whom no rule applies."""
    with connect(gateway, access_cases.EXEMPT) as connection, connection.cursor() as cursor:
        for statement in access_cases.SETUP:
            run(cursor, statement)
        yield cursor


@pytest.fixture(scope="module")
def ann(gateway, cursor):
    with connect(gateway, "ann") as connection, connection.cursor() as own:
        yield own


def run(cursor, sql, *values):
    """Takes Python's values, or Arrow's arrays of one."""
    columns = [each if isinstance(each, pa.Array) else pa.array([each]) for each in values]
    names = [str(at) for at in range(len(values))]
    cursor.execute(sql, pa.record_batch(columns, names=names) if values else None)
    return cursor.fetchall()


def failure(cursor, sql, *values):
    with pytest.raises(dbapi.Error) as caught:
        run(cursor, sql, *values)
    return str(caught.value)


def one(value, arrow_type):
    return pa.array([value], arrow_type)


MOMENT = datetime(1969, 12, 31, 23, 59, 58, tzinfo=UTC)
TEXT = 'it\'s \\ "é" $1 ? \0 --'
VALUES = [
    (one(True, pa.bool_()), "BOOLEAN", "true"),
    (one(-128, pa.int8()), "TINYINT", "-128"),
    (one(-(2**15), pa.int16()), "SMALLINT", "-32768"),
    (one(-(2**31), pa.int32()), "INTEGER", "-2147483648"),
    (one(-(2**63), pa.int64()), "BIGINT", str(-(2**63))),
    (one(255, pa.uint8()), "UTINYINT", "255"),
    (one(2**16 - 1, pa.uint16()), "USMALLINT", "65535"),
    (one(2**32 - 1, pa.uint32()), "UINTEGER", "4294967295"),
    (one(2**64 - 1, pa.uint64()), "UBIGINT", str(2**64 - 1)),
    (pa.array(np.array([1.5], np.float16)), "FLOAT", "1.5"),
    (one(float("-inf"), pa.float32()), "FLOAT", "-inf"),
    (one(0.1 + 0.2, pa.float64()), "DOUBLE", "0.30000000000000004"),
    (one(Decimal("-1.50"), pa.decimal32(5, 2)), "DECIMAL(5,2)", "-1.50"),
    (one(Decimal("1e-10"), pa.decimal64(12, 10)), "DECIMAL(12,10)", "0.0000000001"),
    (one(Decimal("1e-8"), pa.decimal128(8, 8)), "DECIMAL(8,8)", ".00000001"),
    (one(Decimal("-25e-38"), pa.decimal128(38, 38)), "DECIMAL(38,38)", f"-.{25:038}"),
    (one(Decimal("9" * 38), pa.decimal128(38, 0)), "DECIMAL(38,0)", "9" * 38),
    (one(Decimal("12e3"), pa.decimal128(2, -3)), "DECIMAL(5,0)", "12000"),
    (one(Decimal("2.5"), pa.decimal256(76, 1)), "DECIMAL(38,1)", "2.5"),
    *(
        (one(TEXT, kind), "VARCHAR", TEXT)
        for kind in (pa.utf8(), pa.large_utf8(), pa.string_view())
    ),
    *(
        (one(b"\xff\\x", kind), "BLOB", "\\xFF\\x5Cx")
        for kind in (pa.binary(), pa.large_binary(), pa.binary_view(), pa.binary(3))
    ),
    *((one(date(1969, 7, 20), kind), "DATE", "1969-07-20") for kind in (pa.date32(), pa.date64())),
    *(
        (one(time(1, 2, 3), kind), "TIME", "01:02:03")
        for kind in (pa.time32("s"), pa.time32("ms"), pa.time64("us"), pa.time64("ns"))
    ),
    *(
        (one(MOMENT, pa.timestamp(unit, zone)), name, f"1969-12-31 23:59:58{offset}")
        for unit in ("s", "ms", "us", "ns")
        for zone, name, offset in [
            (None, "TIMESTAMP", ""),
            ("Asia/Tokyo", "TIMESTAMP WITH TIME ZONE", "+00"),
        ]
    ),
    (one(-1, pa.timestamp("ns")), "TIMESTAMP_NS", "1969-12-31 23:59:59.999999999"),
    (one(timedelta(hours=25), pa.duration("ms")), "INTERVAL", "1 day 01:00:00"),
    (one((1, 2, 3000), pa.month_day_nano_interval()), "INTERVAL", "1 month 2 days 00:00:00.000003"),
    (pa.array(["a", "b"]).dictionary_encode()[1:], "VARCHAR", "b"),
    *(
        (one([1, None], kind), "TINYINT[]", "[1, NULL]")
        for kind in (pa.list_(pa.int8()), pa.large_list(pa.int8()), pa.list_(pa.int8(), 2))
    ),
    (one([], pa.list_(pa.utf8())), "VARCHAR[]", "[]"),
    (pa.array([{"a": [1], "b": "x"}]), "STRUCT(a BIGINT[], b VARCHAR)", "{'a': [1], 'b': x}"),
    (one([("k", 1)], pa.map_(pa.utf8(), pa.int8())), "MAP(VARCHAR, TINYINT)", "{k=1}"),
    (one(None, pa.null()), '"NULL"', None),
    (one(None, pa.date32()), "DATE", None),
    (one(None, pa.timestamp("ns")), "TIMESTAMP", None),
    (one(None, pa.dictionary(pa.int8(), pa.int64())), "BIGINT", None),
]


def test_each_type_arrives_with_its_value(cursor):
    run(cursor, "SET TIME ZONE 'UTC'")
    for value, name, text in VALUES:
        assert run(cursor, "SELECT typeof($1), $1::STRING", value) == [(name, text)], value.type


def test_a_value_that_the_engine_cannot_hold_is_refused_by_number(cursor):
    for value, cause in [
        (one(Decimal("1e-39"), pa.decimal256(40, 39)), "no type like Arrow's decimal256"),
        (one(Decimal("9" * 39), pa.decimal256(39, 0)), "out of range"),
        (one(2**62, pa.timestamp("s")), "out of range"),
        (one([("k", 1), ("k", 2)], pa.map_(pa.utf8(), pa.int8())), "unique"),
        (pa.ListArray.from_arrays([0, 5_000_000], pa.repeat(True, 5_000_000)), "256 MiB at most"),
    ]:
        message = failure(cursor, "SELECT ?, ?", 1, value)
        assert "Parameter 2 cannot be used" in message
        assert cause in message


def test_the_count_must_match(cursor):
    assert "has 2 parameters" in failure(cursor, "SELECT ?, ?", 1)
    assert "has 1 parameter" in failure(cursor, "SELECT ?, '?'", 1, 2)
    assert "has 1 parameter" in failure(cursor, "SELECT ? + 1")


def test_queries_take_them_wherever_a_constant_may_stand(cursor):
    query = "SELECT range + ? FROM range(?) WHERE range <> ALL(?) ORDER BY 1 LIMIT ? OFFSET ?"
    assert run(cursor, query, 0.5, 10, [1, 2], 2, 1) == [(3.5,), (4.5,)]
    assert run(cursor, "SELECT DATE '2024-01-02' > ?", "2024-01-01") == [(True,)]
    assert run(cursor, r"SELECT 'a_' LIKE ? ESCAPE '\\'", r"a\_") == [(True,)]
    pivot = "FROM (PIVOT (SELECT 'a' AS k, 1 AS v) ON k USING sum(v)) WHERE a = ?"
    assert run(cursor, pivot, 1) == [(1,)]
    nanoseconds = one(MOMENT, pa.timestamp("ns"))
    assert run(cursor, "SELECT TIMESTAMP '9999-12-31' > ?", nanoseconds) == [(True,)]


def test_writes_take_them_through_the_dialect(cursor):
    run(cursor, "CREATE TABLE parts PARTITIONED BY (p) AS SELECT ? AS n, ? AS p", 1, "a")
    cursor.executemany("INSERT INTO parts VALUES (?, ?)", [(2, "b"), (3, "'); DROP TABLE parts")])
    run(cursor, "INSERT INTO parts PARTITION (p = ?) VALUES (?)", "c", 4)
    run(cursor, "INSERT OVERWRITE parts PARTITION (p = ?) SELECT ?", "b", 5)
    run(cursor, "UPDATE parts SET parts.n = n + ? WHERE p = ?", 10, "a")
    run(cursor, "DELETE FROM parts WHERE n = ?", 4)
    merge = (
        "MERGE INTO parts USING (SELECT ? AS p, ? AS n) USING (p) WHEN NOT MATCHED THEN INSERT *"
    )
    run(cursor, merge, "d", 6)
    assert run(cursor, "FROM parts ORDER BY n") == [
        (3, "'); DROP TABLE parts"),
        (5, "b"),
        (6, "d"),
        (11, "a"),
    ]


def test_a_definition_cannot_keep_one(cursor):
    run(cursor, "CREATE TABLE altered (a INT)")
    for sql in (
        "CREATE VIEW kept AS SELECT ? AS a",
        "CREATE TABLE kept (a INT DEFAULT ?)",
        "CREATE MACRO kept() AS ?",
        "ALTER TABLE altered ADD COLUMN b INT DEFAULT ?",
        "ALTER TABLE altered ALTER COLUMN a SET DEFAULT ?",
    ):
        assert "cannot be part of the definition" in failure(cursor, sql, 1), sql


def test_the_sandbox_and_the_write_rules_hold(gateway, cursor):
    outside = gateway.home / "outside.csv"
    outside.write_text("name\noutside\n")
    assert run(cursor, "FROM read_csv(?)", "closed.csv") == [("closed.csv",)]
    for path in (str(outside), f"../{gateway.home.name}/outside.csv", ["open.txt", str(outside)]):
        assert "only files inside the data folder" in failure(cursor, "FROM read_csv(?)", path)
    assert "not allowed" in failure(cursor, "FROM query(?)", f"FROM read_text('{outside}')")
    assert "read-only" in failure(cursor, "INSERT INTO closed VALUES (?)", "more")


def test_the_access_rules_hold(cursor, ann):
    assert run(ann, "SELECT id FROM sales.orders WHERE id > ? ORDER BY id", 0) == [(1,), (2,)]
    assert run(ann, "SELECT id FROM sales.orders WHERE code = ?", access_cases.SECRET) == []
    assert run(ann, "FROM read_csv(?)", "open.txt") == [("open.txt",)]
    run(cursor, "CREATE VIEW hr.constant AS SELECT 1 AS a")
    for sql, *values in [
        ("FROM read_csv(?)", "closed.csv"),
        ("FROM query_table(?)", "hr.constant"),
        # Without the values, binding stops before it comes to the view.
        ("FROM range(?), hr.constant", 1),
        ("SELECT ? + ? FROM sales.people WHERE tax_id = 'x'", 1, 2),
        ("DELETE FROM sales.orders WHERE id = ?", 1),
    ]:
        assert "INSUFFICIENT_PERMISSIONS" in failure(ann, sql, *values), sql
