"""Which statements of a Spark session move to an engine of their own, and what goes with them."""

import pytest

from tests.spark.scenarios import latest_operation

BIG = "SET foxtail.isolation.big.query=true"


def log_of(session, sql):
    with session.execute(sql, runAsync=True) as operation:  # It may wait for a launch.
        return operation.finish().rows(), "\n".join(operation.log())


def test_what_only_its_engine_has_keeps_a_statement_there(spark_session, tmp_path):
    for sql in (
        "CREATE TEMPORARY VIEW Seen AS SELECT 1",
        "CREATE GLOBAL TEMPORARY VIEW for_all AS SELECT 1",
        "CREATE TEMPORARY FUNCTION one() RETURNS INT RETURN 1",
        "CREATE TEMPORARY FUNCTION ones() RETURNS TABLE (n INT) RETURN SELECT 1",
        "DECLARE unit = 1",
        "CREATE TABLE held USING parquet AS SELECT 1 n",
        "CACHE LAZY TABLE held",
        BIG,
    ):
        spark_session.query(sql)
    for sql, name in (
        ("FROM SEEN", "seen"),
        ("FROM global_temp.for_all", "global_temp"),
        ("SELECT one()", "one"),
        ("FROM ones()", "ones"),
        ("SELECT unit", "unit"),
        ("FROM held", "held"),
    ):
        rows, log = log_of(spark_session, sql)
        assert rows == [(1,)]
        assert f"it depends on {name}," in log
    spark_session.query("DROP TABLE held")
    spark_session.query("DROP VIEW global_temp.for_all")
    (tmp_path / "lookup.txt").touch()
    spark_session.query(f"ADD FILE {tmp_path}/lookup.txt")
    assert "it depends on jars or files" in log_of(spark_session, "SELECT 1")[1]


@pytest.mark.cluster
def test_a_big_query_moves_with_its_settings_and_database(start_spark_gateway):
    # With these, a session would miss what another engine writes.
    caches = {
        "spark.sql.filesourceTableRelationCacheSize": 100,
        "spark.sql.hive.filesourcePartitionFileCacheSize": 1 << 20,
    }
    gateway = start_spark_gateway(caches)
    with gateway.thrift() as client, client.open_session() as session:
        for sql in (
            "CREATE DATABASE shop",
            "USE shop",
            "CREATE TABLE items USING parquet AS SELECT 1 n",
            "SELECT * FROM items",
            "CREATE TEMPORARY VIEW mine AS SELECT 7",
            "SET spark.sql.ansi.enabled=false",
            "SET TIME ZONE 'Asia/Tokyo'",
            "EXECUTE IMMEDIATE 'SET spark.sql.timestampType=TIMESTAMP_NTZ'",
            BIG,
        ):
            log_of(session, sql)
        sql = (
            "SELECT n / 0, current_database(), current_timezone(), current_user(),"
            " typeof(TIMESTAMP '2024-01-01') FROM items"
        )
        rows, log = log_of(session, sql)
        assert rows == [(None, "shop", "Asia/Tokyo", "alice", "timestamp_ntz")]
        assert "Moving to an engine of its own" in log

        rows, log = log_of(session, "SELECT * FROM mine")
        assert rows == [(7,)]
        assert "Staying on the shared engine" in log
        engines = {latest_operation(gateway, each)["engineId"] for each in (sql, "FROM mine")}
        assert len(engines) == len(gateway.spark_engines()) == 2

        assert "Moving" in log_of(session, "INSERT INTO items VALUES (2)")[1]
        session.query("SET foxtail.isolation.big.query=false")
        assert session.query("SELECT sum(n) FROM items") == [(3,)]
