"""A Spark engine's results and catalog, through ADBC."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest
from adbc_driver_manager import dbapi

from tests.support import flight

# An expression, and its value in pandas.
SAMPLES = {
    "-128Y": -128,
    "CAST(0.00000001 AS DECIMAL(38, 10))": Decimal("0.0000000100"),
    "'naïve'": "naïve",
    "X'00ff'": b"\0\xff",
    "DATE '0001-01-01'": date(1, 1, 1),
    "TIMESTAMP '2024-01-02 05:45:00'": datetime(2024, 1, 2, tzinfo=UTC),
    "TIMESTAMP_NTZ '2024-01-02 03:04:05.12'": datetime(2024, 1, 2, 3, 4, 5, 120000),
    "INTERVAL '1 02:03:04.5' DAY TO SECOND": timedelta(1, 7384.5),
    "INTERVAL '1-2' YEAR TO MONTH": pd.DateOffset(months=14, days=0, microseconds=0, nanoseconds=0),
    "map('k', named_struct('a', INTERVAL '1' YEAR))": [
        ("k", {"a": pd.DateOffset(months=12, days=0, microseconds=0, nanoseconds=0)})
    ],
    "make_interval(0, 1, 0, 2)": pd.DateOffset(months=1, days=2, microseconds=0, nanoseconds=0),
    "array('one')": ["one"],
    "map('k', 1.5)": [("k", Decimal("1.5"))],
    "named_struct('a', 1, 'b', named_struct('c', 'x'))": {"a": 1, "b": {"c": "x"}},
    """parse_json('{"a": 1}')""": '{"a":1}',
}


@pytest.fixture(scope="module")
def connection(spark_gateway):
    conf = {"spark.sql.session.timeZone": "Asia/Kathmandu"}
    with flight.connect(spark_gateway, conf=conf) as connection:
        yield connection


def test_types_reach_pandas_with_their_values(connection):
    columns = ", ".join(f"if(id = 0, {sql}, NULL) AS c{n}" for n, sql in enumerate(SAMPLES))
    frame = pd.read_sql(f"SELECT {columns} FROM range(2) ORDER BY id", connection)
    assert list(frame.iloc[0]) == list(SAMPLES.values())
    assert frame.iloc[1].isna().all()


def test_a_large_result_comes_whole_or_fails(connection):
    with connection.cursor() as cursor:
        ids = cursor.execute("SELECT id FROM range(1000000)").fetch_df().id
        assert (len(ids), (ids == ids.index).all()) == (1_000_000, True)
        with pytest.raises((dbapi.Error, pa.ArrowException, OSError), match="half-way"):
            sql = "SELECT if(id < 900000, id, raise_error('half-way')) FROM range(0, 1000000, 1, 4)"
            cursor.execute(sql).fetch_arrow_table()


def test_the_catalog_and_the_current_database(connection):
    flight.query(connection, "CREATE DATABASE by_flight")
    connection.adbc_current_db_schema = "by_flight"
    flight.query(connection, "CREATE TABLE orders (id BIGINT, price DECIMAL(9, 2)) USING parquet")
    place = (connection.adbc_current_catalog, connection.adbc_current_db_schema)
    assert place == ("spark_catalog", "by_flight")
    objects = connection.adbc_get_objects(db_schema_filter="by_flight").read_all().to_pylist()
    found = [
        (database["db_schema_name"], table["table_name"])
        for catalog in objects
        for database in catalog["catalog_db_schemas"]
        for table in database["db_schema_tables"]
    ]
    assert found == [("by_flight", "orders")]
    schema = connection.adbc_get_table_schema("orders", db_schema_filter="by_flight")
    assert schema.types == [pa.int64(), pa.decimal128(9, 2)]
    connection.adbc_current_db_schema = "default"
    flight.query(connection, "DROP DATABASE by_flight CASCADE")
