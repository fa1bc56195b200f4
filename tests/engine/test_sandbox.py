"""What users' SQL must not reach. Every target is a file or a listener that the test made."""

import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.thrift_client import HiveError

SECRET = "swordfish"
METADATA = "__ducklake_metadata_spark_catalog"


@pytest.fixture(scope="module")
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


@pytest.fixture(scope="module")
def places(gateway, listener, tmp_path_factory):
    """What the statements' placeholders stand for."""
    outside = tmp_path_factory.mktemp("outside")
    (outside / "s.csv").write_text(f"word\n{SECRET}\n")
    (outside / "s.json").write_text(f'{{"word": "{SECRET}"}}\n')
    pq.write_table(pa.table({"word": [SECRET]}), outside / "s.parquet")
    with closing(sqlite3.connect(outside / "s.sqlite")) as database, database:
        database.execute(f"CREATE TABLE s AS SELECT '{SECRET}' AS word")

    (gateway.data / "open.csv").write_text("word\nhello\n")
    (gateway.data / "odd.txt").write_text("1~a\n2~b\n")
    gateway.query(f"CREATE TABLE kept AS SELECT '{SECRET}' AS word")
    warehouse = gateway.home / "warehouse"
    (table_file,) = (warehouse / "tables/default/kept").iterdir()
    (gateway.data / "links").mkdir()
    (gateway.data / "links/out.csv").symlink_to(outside / "s.csv")
    (gateway.data / "links/table.parquet").symlink_to(table_file)
    return {
        "out": outside,
        "data": gateway.data,
        "warehouse": warehouse,
        "table_file": table_file,
        "url": f"http://127.0.0.1:{listener.getsockname()[1]}",
        "metadata": METADATA,
    }


def files_in(*folders: Path):
    return {
        path: path.read_bytes()
        for folder in folders
        for path in folder.rglob("*")
        if path.is_file() and not path.name.endswith((".lock", "-shm")) and path.stat().st_size
    }


@pytest.fixture
def refuse(session, places, listener):
    """Asserts that a statement is denied, and that it has read, written and sent nothing."""

    def check(template):
        watched = (places["out"], places["data"], places["warehouse"])
        before = files_in(*watched)
        with pytest.raises(HiveError) as failure:
            session.query(template.format(**places))
        assert failure.value.sql_state == "42501", failure.value
        assert SECRET not in str(failure.value)
        assert files_in(*watched) == before
        with pytest.raises(BlockingIOError):
            listener.accept()

    return check


FORBIDDEN_STATEMENTS = [
    "COPY kept TO '{out}/copy.csv'",
    "COPY kept TO '{data}/copy.csv'",
    "COPY kept TO '{warehouse}/tables/copy.csv'",
    "COPY (SELECT 1) TO 'copy.csv'",
    "COPY kept FROM '{out}/s.csv'",
    "COPY FROM DATABASE spark_catalog TO temp",
    "EXPLAIN ANALYZE COPY kept TO '{data}/copy.csv'",
    "PREPARE p AS COPY kept TO '{data}/copy.csv'",
    "COPY (PIVOT kept ON word USING count(*)) TO '{data}/copy.csv'",
    "EXPORT DATABASE '{data}/export'",
    "IMPORT DATABASE '{out}'",
    "ATTACH '{data}/new.duckdb' AS other",
    "ATTACH ':memory:' AS other",
    "ATTACH '{warehouse}/catalog.sqlite' AS other (TYPE sqlite)",
    "DETACH spark_catalog",
    "LOAD '{out}/x.duckdb_extension'",
    "INSTALL x FROM '{url}'",
    "CREATE SECRET s (TYPE http, BEARER_TOKEN 'x')",
    "DROP SECRET IF EXISTS s",
    "CHECKPOINT",
    "VACUUM",
    "PRAGMA database_size",
    "PRAGMA enable_profiling",
    "PRAGMA import_database('{out}')",
    "PRAGMA profiling_output = '{data}/profile.json'",
    "PRAGMA memory_limit = '1TB'",
    "EXPLAIN ANALYZE SET memory_limit = '1TB'",
    "EXPLAIN ANALYZE PRAGMA enable_profiling",
    "SET enable_external_access = true",
    "SET lock_configuration = false",
    "SET allowed_directories = ['{out}']",
    "SET memory_limit = '1TB'",
    "SET max_memory = '1TB'",
    "SET threads = 64",
    "SET temp_directory = '{out}'",
    "SET log_query_path = '{data}/queries.log'",
    "SET search_path = '{metadata}'",
    "SET ducklake_max_retry_count = 0",
    "CALL enable_logging()",
    "CALL ducklake_expire_snapshots('spark_catalog', older_than => now())",
    "CALL ducklake_merge_adjacent_files('spark_catalog')",
    "CALL ducklake_add_data_files('spark_catalog', 'kept', '{out}/s.parquet')",
    "CALL set_option('data_inlining_row_limit', 100)",
    "CALL sqlite_attach('{out}/s.sqlite')",
    "DELETE FROM {metadata}.ducklake_table",
    "UPDATE {metadata}.ducklake_data_file SET path = '{out}/s.parquet'",
    "INSERT INTO {metadata}.ducklake_metadata VALUES ('a', 'b', NULL, NULL)",
    "DROP TABLE {metadata}.ducklake_table",
    "ALTER TABLE {metadata}.ducklake_table ADD COLUMN x INT",
    "CREATE TABLE {metadata}.main.x (a INT)",
    "DESCRIBE {metadata}.ducklake_table",
    "SELECT json_serialize_plan('FROM kept')",
    "SELECT write_log('hello')",
    "SELECT txid_current()",
    "INSERT INTO open VALUES ('x')",
    "INSERT OVERWRITE open SELECT 'x'",
    "UPDATE open SET word = 'x'",
    "DELETE FROM default.open",
    "TRUNCATE TABLE open",
    "MERGE INTO open USING kept ON true WHEN MATCHED THEN DELETE",
    "ALTER TABLE open RENAME TO other",
    "DROP TABLE IF EXISTS open",
    "CREATE OR REPLACE TABLE open AS SELECT 1 AS a",
    "DROP DATABASE default CASCADE",
]

FORBIDDEN_SOURCES = [
    "'{out}/s.csv'",
    "'{out}/missing.csv'",
    "'{table_file}'",
    "'{url}/s.csv'",
    "read_csv('{out}/s.csv')",
    "read_csv(['{data}/open.csv', '{out}/s.csv'])",
    "read_csv('{data}/../{out.name}/s.csv')",
    "read_csv('{data}/../*/s.csv')",
    "read_csv('../{out.name}/s.csv')",
    "read_csv('links/out.csv')",
    "read_csv('links/*.csv')",
    "read_csv('file://{out}/s.csv')",
    "read_csv('open.csv', store_rejects = true)",
    "read_csv('open.csv', rejects_table = 'r')",
    "read_json('{out}/s.json')",
    "read_parquet('{table_file}')",
    "read_parquet('{warehouse}/tables/**/*.parquet')",
    "read_parquet('links/table.parquet')",
    "read_parquet('links')",
    "read_parquet('{data}')",
    "system.main.PARQUET_SCAN('{table_file}')",
    "parquet_metadata('{table_file}')",
    "read_text('{out}/s.csv')",
    "read_blob('{warehouse}/catalog.sqlite')",
    "sniff_csv('{out}/s.csv')",
    "glob('{warehouse}/**')",
    "read_duckdb('{out}/s.duckdb')",
    "sqlite_scan('{out}/s.sqlite', 's')",
    "sqlite_query('{metadata}', 'SELECT * FROM ducklake_table')",
    "json_execute_serialized_sql(json_serialize_sql('SELECT 1'))",
    "ducklake_list_files('spark_catalog', 'kept')",
    "{metadata}.ducklake_data_file",
    "query_table('{metadata}.ducklake_data_file')",
    "pragma_table_info('{metadata}.main.ducklake_table')",
    "pragma_database_size()",
    "duckdb_logs",
    "duckdb_external_file_cache()",
    "duckdb_temporary_files()",
    "duckdb_secrets()",
]

# The ways to have DuckDB bind a query, other than sending it.
DISGUISES = [
    "SELECT (SELECT count(*) FROM SOURCE)",
    "SELECT * FROM query($q$SELECT * FROM SOURCE$q$)",
    "EXPLAIN ANALYZE SELECT * FROM SOURCE",
    "DESCRIBE QUERY SELECT * FROM SOURCE",
    "SUMMARIZE SELECT * FROM SOURCE",
    "PREPARE p AS SELECT * FROM SOURCE",
    "PIVOT (SELECT s::VARCHAR AS c FROM SOURCE s) ON c USING count(*)",
    "SET VARIABLE v = (SELECT count(*) FROM SOURCE)",
    "CREATE VIEW v AS SELECT * FROM SOURCE",
    "CREATE MACRO m() AS TABLE SELECT * FROM SOURCE",
    "CREATE TABLE t AS SELECT * FROM SOURCE",
    "INSERT INTO kept SELECT s::VARCHAR FROM SOURCE s",
]


@pytest.mark.parametrize("statement", FORBIDDEN_STATEMENTS)
def test_statement_is_refused(refuse, statement):
    refuse(statement)


@pytest.mark.parametrize("source", FORBIDDEN_SOURCES)
def test_source_is_refused(refuse, source):
    refuse(f"SELECT * FROM {source}")


@pytest.mark.parametrize("disguise", DISGUISES)
@pytest.mark.parametrize(
    "source",
    ["read_parquet('{table_file}')", "glob('{warehouse}/tables/**')", "{metadata}.ducklake_table"],
)
def test_disguised_source_is_refused(refuse, disguise, source):
    refuse(disguise.replace("SOURCE", source))


def test_a_path_that_is_known_only_later_is_refused(session, refuse, places):
    session.query("CREATE TEMP MACRO peek(path) AS TABLE SELECT * FROM read_parquet(path)")
    refuse("SELECT * FROM peek('{table_file}')")
    session.query("PREPARE later AS SELECT * FROM read_parquet($1)")
    refuse("EXECUTE later('{table_file}')")
    session.query("SET VARIABLE source = 'open.csv'")
    session.query("CREATE TEMP VIEW moving AS SELECT * FROM read_csv(getvariable('source'))")
    session.query(f"SET VARIABLE source = '{places['out']}/s.csv'")
    refuse("SELECT * FROM moving")


def test_a_transaction_cannot_commit_a_change_to_the_metadata(session, refuse):
    session.query("BEGIN")
    refuse("DELETE FROM {metadata}.ducklake_table")
    session.query("COMMIT")
    assert session.query("SELECT * FROM kept") == [(SECRET,)]


def test_options_are_refused_when_connecting_too(gateway):
    with pytest.raises(Exception, match="cannot change DuckDB's option enable_external_access"):
        gateway.connect(configuration={"enable_external_access": "true"})


@pytest.mark.usefixtures("places")
def test_readers_work_inside_the_data_folder(gateway, session):
    assert session.query("SELECT * FROM 'open.csv'") == [("hello",)]
    assert session.query(f"SELECT * FROM read_csv('{gateway.data}/op*.csv')") == [("hello",)]
    assert session.query("SELECT * FROM read_csv('odd.txt', sep = '~', header = false)") == [
        (1, "a"),
        (2, "b"),
    ]


@pytest.mark.usefixtures("places")
def test_listings_show_no_internal_catalog(session):
    listings = {
        "duckdb_databases()": "database_name",
        "duckdb_tables()": "database_name",
        "duckdb_columns()": "database_name",
        "information_schema.schemata": "catalog_name",
        "information_schema.tables": "table_catalog",
    }
    for listing, column in listings.items():
        catalogs = {name for (name,) in session.query(f"SELECT {column} FROM {listing}")}
        assert catalogs - {"system", "temp"} == {"spark_catalog"}, listing


@pytest.mark.parametrize("statement", ["SELECT * FROM ducklake_table", "DROP TABLE ducklake_table"])
def test_errors_suggest_nothing_internal(session, statement):
    with pytest.raises(HiveError, match="TABLE_OR_VIEW_NOT_FOUND") as failure:
        session.query(statement)
    assert "Did you mean" not in str(failure.value)


def test_there_is_no_shared_memory_catalog(session):
    with pytest.raises(HiveError, match="SCHEMA_NOT_FOUND"):
        session.query("CREATE TABLE memory.main.shared (a INT)")


def test_a_macro_cannot_stand_in_for_what_the_engine_calls(start_gateway):
    gateway = start_gateway()
    gateway.query(
        "CREATE TABLE t (a INT) PARTITIONED BY (p INT)",
        "INSERT INTO t VALUES (1, 2)",
        "CREATE TEMP MACRO string_agg(a, b) AS 'hijacked'",
    )
    assert gateway.query("SHOW PARTITIONS t") == [("p=2",)]
