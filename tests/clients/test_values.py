"""Each type's form on the wire: in columns, in rows, and in Kyuubi's Arrow pages."""

import math
import struct
from datetime import date, datetime
from decimal import Decimal
from typing import NamedTuple

import pytest
from TCLIService.ttypes import TTypeId

from tests.support.kyuubi_arrow import ARROW_FORMAT, arrow_rows
from tests.support.thrift_client import Protocol, decode, member


class Case(NamedTuple):
    sql: str
    type: str
    wire: object
    arrow: object = None  # If it differs from `wire`.


def decimal(sql, text):
    return Case(sql, "DECIMAL", text, Decimal(text))


def timestamp(sql, text):
    return Case(sql, "TIMESTAMP", text, datetime.fromisoformat(text))


UUID = "123e4567-e89b-12d3-a456-426614174000"
CASES = [
    Case("true", "BOOLEAN", True),
    Case("CAST(-128 AS TINYINT)", "TINYINT", -128),
    Case("CAST(-32768 AS SMALLINT)", "SMALLINT", -32768),
    Case("CAST(2147483647 AS INT)", "INT", 2**31 - 1),
    Case("CAST(-9223372036854775808 AS BIGINT)", "BIGINT", -(2**63)),
    Case("CAST(1.1 AS FLOAT)", "FLOAT", 1.1, struct.unpack("f", struct.pack("f", 1.1))[0]),
    Case("CAST(1.1 AS DOUBLE)", "DOUBLE", 1.1),
    Case("CAST('-inf' AS DOUBLE)", "DOUBLE", -math.inf),
    Case("CAST('inf' AS FLOAT)", "FLOAT", math.inf),
    Case("'naïve 🦊'", "STRING", "naïve 🦊"),
    Case("''", "STRING", ""),
    Case("CAST('ab' AS CHAR(2))", "STRING", "ab"),
    Case("unhex('00ff41')", "BINARY", b"\0\xffA"),
    decimal("CAST(1.5 AS DECIMAL(10,3))", "1.500"),
    decimal("CAST(0.00000001 AS DECIMAL(20,10))", "0.0000000100"),
    decimal("CAST(-0.5 AS DECIMAL(2,2))", "-0.50"),
    decimal(f"CAST('-{'9' * 38}' AS DECIMAL(38,0))", f"-{'9' * 38}"),
    Case("DATE '2024-01-02'", "DATE", "2024-01-02", date(2024, 1, 2)),
    Case("DATE '0001-01-01'", "DATE", "0001-01-01", date(1, 1, 1)),
    timestamp("TIMESTAMP '2024-01-02 03:04:05.120'", "2024-01-02 03:04:05.12"),
    timestamp("TIMESTAMP '2024-01-02 00:00:00'", "2024-01-02 00:00:00"),
    timestamp("TIMESTAMP '1969-12-31 23:59:59.999999'", "1969-12-31 23:59:59.999999"),
    timestamp("TIMESTAMPTZ '2024-01-02 03:04:05.000001+01'", "2024-01-02 02:04:05.000001"),
    timestamp("CAST('2024-01-02 03:04:05' AS TIMESTAMP_S)", "2024-01-02 03:04:05"),
    timestamp("CAST('2024-01-02 03:04:05.5' AS TIMESTAMP_MS)", "2024-01-02 03:04:05.5"),
    timestamp("CAST('2024-01-02 03:04:05.25' AS TIMESTAMP_NS)", "2024-01-02 03:04:05.25"),
    Case("['a\"b', NULL]", "ARRAY", '["a"b",null]'),
    Case("[[1, 2], []]", "ARRAY", "[[1,2],[]]"),
    Case("MAP {1: [DATE '2024-01-02']}", "MAP", "{1:[2024-01-02]}"),
    Case(
        "{'a': 1.50, 'b': unhex('41'), 'd': CAST('nan' AS DOUBLE)}",
        "STRUCT",
        '{"a":1.50,"b":A,"d":NaN}',
    ),
    Case("INTERVAL '1 year 2 months 3 days'", "STRING", "1 years 2 months 3 days"),
    # Types that Hive lacks take the narrowest type that holds them, or travel as text.
    Case("CAST(255 AS UTINYINT)", "SMALLINT", 255),
    Case("CAST(65535 AS USMALLINT)", "INT", 65535),
    Case("CAST(4294967295 AS UINTEGER)", "BIGINT", 2**32 - 1),
    decimal("CAST(18446744073709551615 AS UBIGINT)", "18446744073709551615"),
    decimal("CAST(-5 AS HUGEINT)", "-5"),
    Case("TIME '03:04:05.12'", "STRING", "03:04:05.12"),
    Case(f"UUID '{UUID}'", "STRING", UUID),
    Case("CAST('b' AS ENUM('a', 'b'))", "STRING", "b"),
    Case("CAST('{\"a\": 1}' AS JSON)", "STRING", '{"a": 1}'),
    Case("CAST('101' AS BIT)", "STRING", "101"),
]
COLUMN_FIELDS = {
    "BOOLEAN": "boolVal",
    "TINYINT": "byteVal",
    "SMALLINT": "i16Val",
    "INT": "i32Val",
    "BIGINT": "i64Val",
    "FLOAT": "doubleVal",
    "DOUBLE": "doubleVal",
    "BINARY": "binaryVal",
}
every_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.sql)


def with_a_null(case):
    return f"SELECT v FROM (VALUES (1, {case.sql}), (2, NULL)) t(n, v) ORDER BY n"


def type_entry(operation):
    (column,) = operation.columns()
    (entry,) = column.typeDesc.types
    return entry.primitiveEntry


@every_case
def test_column_form(session, case):
    operation = session.execute(with_a_null(case))
    assert type_entry(operation).type == getattr(TTypeId, f"{case.type}_TYPE")
    page = operation.fetch()
    field, column = member(page.columns[0])
    assert field == COLUMN_FIELDS.get(case.type, "stringVal")
    assert column.values == [case.wire, type(case.wire)()]
    assert column.nulls == b"\x02"
    assert page.rows == []


@pytest.mark.parametrize(
    "case", [case for case in CASES if case.type != "BINARY"], ids=lambda case: case.sql
)
def test_row_form(session, case):
    with session.client.open_session(protocol=Protocol.HIVE_CLI_SERVICE_PROTOCOL_V5) as old:
        page = old.execute(with_a_null(case)).fetch()
    fields = {member(row.colVals[0])[0] for row in page.rows}
    assert fields == {COLUMN_FIELDS.get(case.type, "stringVal")}
    assert decode(page) == [(case.wire,), (None,)]


def test_binary_is_a_string_in_rows(session):
    with session.client.open_session(protocol=Protocol.HIVE_CLI_SERVICE_PROTOCOL_V5) as old:
        assert old.query("SELECT unhex('4142')") == [("AB",)]


@every_case
def test_arrow_form(session, case):
    with session.client.open_session(ARROW_FORMAT) as arrow:
        rows = arrow_rows(arrow.execute(with_a_null(case)))
    assert rows == [(case.wire if case.arrow is None else case.arrow,), (None,)]


def test_nan_is_native(session):
    (row,) = session.query("SELECT CAST('nan' AS FLOAT), CAST('nan' AS DOUBLE)")
    assert [math.isnan(value) for value in row] == [True, True]


def test_a_year_of_five_digits_has_a_sign(session):
    assert session.query("SELECT DATE '12024-01-02'") == [("+12024-01-02",)]


def test_a_bare_null_is_null(session):
    assert session.query("SELECT NULL FROM range(9)") == [(None,)] * 9


def test_a_decimal_has_its_precision_and_scale(session):
    entry = type_entry(session.execute("SELECT CAST(1 AS DECIMAL(12,3))"))
    qualifiers = {key: value.i32Value for key, value in entry.typeQualifiers.qualifiers.items()}
    assert qualifiers == {"precision": 12, "scale": 3}


def test_columns_keep_their_names_and_order(session):
    operation = session.execute("SELECT 1 AS `a b`, 2 AS `é``x`, 3 AS `a b`")
    assert operation.names() == ["a b", "é`x", "a b"]
    assert operation.rows() == [(1, 2, 3)]


@pytest.mark.parametrize(
    ("null_rows", "bitmap"),
    [("0, 9", b"\x01\x02"), ("-1", b""), ("19", b"\0\0\x08"), ("7, 8", b"\x80\x01")],
)
def test_null_bitmap(session, null_rows, bitmap):
    sql = f"SELECT CASE WHEN range NOT IN ({null_rows}) THEN range END FROM range(20)"
    nulls = session.execute(sql).fetch().columns[0].i64Val.nulls
    assert nulls.rstrip(b"\0") == bitmap


@pytest.mark.parametrize("page_size", [1, 3, 8, 13, 2049])
def test_nulls_line_up_in_pages_that_start_anywhere(session, page_size):
    count = page_size * 5 + 2
    operation = session.execute(
        f"SELECT nullif(range % 3, 0), CAST(nullif(range % 5, 0) AS STRING) FROM range({count})"
    )
    rows = []
    while len(rows) < count:
        page = operation.fetch(page_size)
        for _, column in map(member, page.columns):
            assert column.values
            assert int.from_bytes(column.nulls, "little") >> len(column.values) == 0, "padding"
        rows += decode(page)
    assert rows == [(i % 3 or None, str(i % 5) if i % 5 else None) for i in range(count)]
