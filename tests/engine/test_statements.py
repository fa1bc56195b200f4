"""Statements on the embedded engine: sessions, results, limits, errors and the commands."""

import os
import subprocess

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from TCLIService.ttypes import TGetOperationStatusReq
from thrift.Thrift import TType

from tests.support.gateway import DIST
from tests.support.thrift_client import HiveError, State, decode

ENDLESS = "SELECT count(*) FROM range(1000000000000) WHERE hash(range) = 1"
BIG_SORT = (
    "SELECT count(*), max(n) FROM (SELECT row_number() OVER (ORDER BY md5(range::STRING)) AS n "
    "FROM range(3000000))"
)


def write(file, **columns):
    file.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), file)


@pytest.fixture(scope="module", autouse=True)
def _data(gateway):
    write(gateway.data / "nums.parquet", n=[1, 2])
    write(gateway.data / "raw.db/nums.parquet", n=[10])
    write(gateway.data / "raw.db/json.parquet", n=[20])
    for year in (2023, 2024):
        write(gateway.data / f"raw.db/visits/year={year}/0.parquet", n=[year])
    (gateway.data / "raw.db/broken.parquet").write_text("This is no Parquet file.")


@pytest.fixture
def other(gateway):
    """A second session on the same engine."""
    with gateway.thrift() as client, client.open_session() as session:
        yield session


@pytest.fixture
def database(session):
    """Makes an empty database named `own` the session's current one."""
    run(session, "CREATE DATABASE own", "USE own")
    yield
    session.query("DROP DATABASE own CASCADE")


def run(session, *statements):
    """Returns the rows of the last statement."""
    return [session.query(statement) for statement in statements][-1]


def failure(session, statement):
    with pytest.raises(HiveError) as caught:
        session.query(statement)
    return caught.value


def modified_rows(operation):
    """Reads the status's numModifiedRows, which PyHive's stubs are too old to know."""
    rpc = operation.client.rpc
    rpc.send_GetOperationStatus(TGetOperationStatusReq(operation.handle))
    protocol, count = rpc._iprot, None
    protocol.readMessageBegin()
    protocol.readFieldBegin()
    while (field := protocol.readFieldBegin())[1] != TType.STOP:
        if field[2] == 11:
            count = protocol.readI64()
        else:
            protocol.skip(field[1])
    protocol.readFieldBegin()
    return count


def test_the_engine_says_how_it_is_started():
    result = subprocess.run([DIST / "bin/foxtail-engine"], capture_output=True, text=True)
    assert result.returncode == 2
    assert "foxtail serve" in result.stderr


class TestSessions:
    def test_state_lasts_and_reaches_no_other_session(self, session, other):
        run(
            session,
            "CREATE TEMP TABLE mine AS SELECT 1 AS a",
            "SET VARIABLE v = 2",
            "PREPARE p AS SELECT a + $1 FROM mine",
            "SET integer_division = 'true'",
            "SET TIME ZONE 'Asia/Tokyo'",
            "USE RAW",
        )
        state = "SELECT getvariable('v'), 7 / 2, current_setting('TimeZone'), current_database()"
        assert session.query(state) == [(2, 3, "Asia/Tokyo", "raw")]
        assert session.query("EXECUTE p(4)") == [(5,)]
        assert other.query(state) == [(None, 3.5, "UTC", "default")]
        assert failure(other, "SELECT * FROM mine").sql_state == "42P01"
        assert "does not exist" in str(failure(other, "EXECUTE p(4)"))

        run(session, "RESET VARIABLE v", "RESET integer_division", "DEALLOCATE p", "USE default")
        session.query("RESET foxtail.session.time.zone")
        assert session.query(state) == other.query(state)
        assert "does not exist" in str(failure(session, "EXECUTE p(4)"))

    def test_users_of_one_engine_have_their_own_names(self, start_gateway):
        gateway = start_gateway({"foxtail.engine.share.level": "SERVER"})
        for user in ("ann", "o'hara"):
            rows = gateway.query("SELECT current_user, current_user(), session_user", user=user)
            assert rows == [(user,) * 3]
        assert len(gateway.engines()) == 1

    def test_a_seed_lasts_to_the_next_statement(self, session):
        draws = [run(session, "SELECT setseed(0.5)", "SELECT random()") for _ in range(2)]
        assert draws[0] == draws[1] != session.query("SELECT random()")

    def test_a_bad_value_changes_nothing(self, session):
        assert "default_order cannot be" in str(failure(session, "SET default_order = sideways"))
        assert run(session, "SET some.unknown.key = 1", "FROM nums ORDER BY n") == [(1,), (2,)]

    def test_results_stay_open_while_other_statements_run(self, session):
        count = 300_000  # Several batches, so that both are still streaming.
        session.query(f"CREATE TEMP TABLE t AS SELECT range AS a FROM range({count})")
        up, down = session.execute("SELECT a FROM t"), session.execute("SELECT -a FROM t")
        ups, downs = decode(up.fetch(10)), decode(down.fetch(10))
        assert run(session, "DELETE FROM t", "SELECT count(*) FROM t") == [(0,)]
        assert ups + up.rows() == [(a,) for a in range(count)]
        assert downs + down.rows() == [(-a,) for a in range(count)]

    def test_a_running_statement_holds_up_no_other(self, session):
        running = session.execute(ENDLESS, runAsync=True)
        assert run(session, "CREATE TEMP TABLE t AS SELECT 1 AS a", "FROM t") == [(1,)]
        running.cancel()
        assert running.wait().operationState == State.CANCELED_STATE

    @pytest.mark.parametrize("statement", [ENDLESS, f"CREATE TABLE never AS {ENDLESS}"])
    def test_cancelling_stops_the_work(self, gateway, session, wait_until, statement):
        session.query("SELECT 1")
        (engine,) = gateway.engines()
        idle = engine.cpu_times().user
        running = session.execute(statement, runAsync=True)
        wait_until(lambda: engine.cpu_times().user > idle + 0.2, "the statement to run")
        running.cancel()
        wait_until(lambda: engine.cpu_percent(0.1) == 0, "the engine to go idle")
        assert session.query("SHOW TABLES LIKE 'never'") == []


@pytest.mark.usefixtures("database")
class TestTransactions:
    def test_changes_show_on_commit_and_vanish_on_rollback(self, session, other):
        run(session, "CREATE TABLE t (a INT)", "BEGIN", "INSERT INTO t VALUES (1)")
        with session.execute("SELECT * FROM t, range(200000)") as open_result:
            assert other.query("SELECT * FROM own.t") == []
            run(session, "COMMIT", "BEGIN", "DELETE FROM t", "ROLLBACK")
            assert len(open_result.rows()) == 200_000
        assert other.query("SELECT * FROM own.t") == [(1,)]

    def test_closing_the_session_rolls_back(self, gateway, session):
        gateway.query("BEGIN", "CREATE TABLE own.t (a INT)")
        assert session.query("SHOW TABLES") == []

    def test_a_mistyped_name_does_not_end_the_transaction(self, session):
        run(session, "BEGIN", "CREATE TABLE t AS SELECT 1 AS a")
        for statement in ("SELECT * FROM nope", "DESCRIBE nope", "USE nope", "SELEC 1"):
            failure(session, statement)
        assert run(session, "COMMIT", "SELECT * FROM t") == [(1,)]

    def test_a_statement_of_several_steps_is_atomic(self, session):
        run(session, "CREATE TABLE t (a INT NOT NULL)", "INSERT INTO t VALUES (1)")
        assert failure(session, "INSERT OVERWRITE t SELECT NULL").sql_state == "23000"
        session.query("BEGIN")
        failure(session, "INSERT OVERWRITE t SELECT NULL")
        assert run(session, "COMMIT", "SELECT * FROM t") == [(1,)]

    def test_a_statement_that_waits_for_its_turn_can_be_cancelled(
        self, gateway, session, wait_until
    ):
        run(session, "CREATE TABLE t (a INT)", "BEGIN")
        (engine,) = gateway.engines()
        idle = engine.cpu_times().user
        running = session.execute(ENDLESS, runAsync=True)
        wait_until(lambda: engine.cpu_times().user > idle + 0.2, "the first statement to run")
        waiting = session.execute("COMMIT", runAsync=True, queryTimeout=1)
        assert waiting.wait().operationState == State.TIMEDOUT_STATE
        running.cancel()
        assert run(session, "ROLLBACK", "SELECT count(*) FROM t") == [(0,)]


class TestDataTables:
    @pytest.mark.parametrize(
        "query",
        [
            "SELECT raw.nums.n FROM raw.nums",
            "SELECT nums.n FROM RAW.NUMS",
            "SELECT x.m FROM spark_catalog.raw.nums AS x(m)",
            "SELECT raw.nums.n FROM raw.nums, default.nums WHERE default.nums.n = 1",
            "SELECT n - 10 FROM raw.json",
            "SELECT n FROM raw.nums WHERE EXISTS (FROM nums WHERE nums.n < 2)",
        ],
    )
    def test_names_resolve(self, session, query):
        assert session.query(query) == [(10,)]

    @pytest.mark.usefixtures("database")
    @pytest.mark.parametrize(
        "query",
        [
            "SELECT n FROM nums",
            "WITH nums AS (SELECT * FROM nums) SELECT n FROM nums",
            "SELECT (SELECT max(n) FROM nums) AS n",
            "SELECT a.n FROM nums a JOIN nums b USING (n) UNION SELECT n FROM nums",
            "WITH RECURSIVE nums AS (FROM nums UNION SELECT n FROM nums) SELECT n FROM nums",
        ],
    )
    def test_a_view_means_the_same_from_any_database(self, session, query):
        run(session, "CREATE TABLE nums AS SELECT -1 AS n", f"CREATE VIEW raw.v AS {query}")
        for database in ("own", "default", "raw"):
            assert run(session, f"USE {database}", "SELECT * FROM raw.v") == [(10,)]
        session.query("DROP VIEW raw.v")

    def test_a_database_of_files_takes_tables_and_cannot_be_dropped(self, gateway, session):
        write(gateway.data / "fresh.db/a.parquet", n=[1])
        run(session, "USE fresh", "CREATE TABLE b AS SELECT * FROM a")
        assert session.query("SHOW TABLES") == [("a",), ("b",)]
        assert "read-only" in str(failure(session, "DROP DATABASE fresh CASCADE"))
        assert failure(session, "CREATE DATABASE fresh").sql_state == "42P06"

    def test_a_files_name_is_taken(self, session):
        session.query("CREATE TABLE renamed (a INT)")
        for statement in (
            "CREATE TABLE nums (a INT)",
            "CREATE VIEW NUMS AS SELECT 1",
            "ALTER TABLE renamed RENAME TO nums",
        ):
            assert failure(session, statement).sql_state == "42P07"
        run(session, "DROP TABLE renamed", "CREATE TABLE IF NOT EXISTS nums AS SELECT 5 AS n")
        assert session.query("SELECT * FROM nums") == [(1,), (2,)]

    def test_a_table_comes_before_a_file_that_appears_later(self, gateway, session):
        session.query("CREATE TABLE early AS SELECT 1 AS n")
        write(gateway.data / "early.parquet", n=[2])
        assert run(session, "INSERT INTO early VALUES (3)", "FROM early ORDER BY n") == [(1,), (3,)]
        assert session.query("SHOW TABLES LIKE 'early'") == [("early",)]
        assert run(session, "DROP TABLE early", "FROM early") == [(2,)]

    def test_a_replaced_file_is_read_anew_whatever_its_time(self, gateway, session):
        file, staged = gateway.data / "swapped.parquet", gateway.data / ".staged"
        for value in (1, 2):
            write(staged, n=[value])
            os.utime(staged, (1e9, 1e9))
            staged.rename(file)
            assert session.query(f"SELECT n FROM swapped WHERE n = {value}") == [(value,)]


class TestResults:
    def test_counts_of_changed_rows(self, session):
        def changed(statement):
            with session.execute(statement) as operation:
                return modified_rows(operation)

        assert changed("CREATE TEMP TABLE t AS SELECT * FROM range(5)") == 5
        assert changed("DELETE FROM t WHERE range < 2") == 2
        assert changed("INSERT OVERWRITE t SELECT 1") == 1
        assert session.query("INSERT INTO t VALUES (8) RETURNING range + 1") == [(9,)]

    def test_pivot_finds_its_columns(self, session):
        pivot = "PIVOT nums ON n USING count(*)"
        assert session.query(pivot) == [(1, 1)]
        assert [row[0] for row in session.query(f"DESCRIBE QUERY {pivot}")] == ["1", "2"]

    def test_an_error_late_in_a_stream_is_reported(self, session):
        statement = "SELECT if(range < 400000, '1', 'x')::INT FROM range(400001)"
        assert failure(session, statement).sql_state == "22018"

    def test_a_huge_result_costs_the_engine_little_memory(self, start_gateway):
        gateway = start_gateway()
        with gateway.thrift() as client, client.open_session() as session:
            session.query("SELECT 1 + 1")
            (engine,) = gateway.engines()
            before = engine.memory_info().rss
            result = session.execute("SELECT repeat('x', 1000) || range FROM range(1000000000)")
            for _ in range(40):
                assert len(decode(result.fetch(10_000))) > 0
            assert engine.memory_info().rss - before < 200 << 20


class TestLimits:
    def test_a_large_sort_spills_and_what_cannot_spill_fails(self, start_gateway):
        gateway = start_gateway({"foxtail.engine.duckdb.memory.limit": "100MB"})
        assert gateway.query(BIG_SORT) == [(3_000_000, 3_000_000)]
        with gateway.thrift() as client, client.open_session() as session:
            error = failure(session, "SELECT list(md5(range::STRING)) FROM range(9000000)")
            assert error.sql_state == "53200"
            assert "foxtail.engine.duckdb.memory.limit" in str(error)
            assert session.query("SELECT 1") == [(1,)]

    def test_spilling_stops_at_its_limit(self, start_gateway):
        gateway = start_gateway(
            {
                "foxtail.engine.duckdb.memory.limit": "100MB",
                "foxtail.engine.duckdb.spill.limit": "1MB",
            }
        )
        with pytest.raises(Exception, match=r"foxtail\.engine\.duckdb\.spill\.limit"):
            gateway.query(BIG_SORT)

    def test_a_failed_write_costs_only_its_statement(self, start_gateway):
        gateway = start_gateway()
        gateway.query("CREATE TABLE t AS SELECT 'kept' AS s")
        (engine,) = gateway.engines()
        engine.rlimit(psutil.RLIMIT_FSIZE, (1 << 20, 1 << 20))
        with pytest.raises(Exception, match="File too large"):
            gateway.query("INSERT INTO t SELECT md5(range::STRING) FROM range(200000)")
        assert gateway.query("SELECT * FROM t") == [("kept",)]
        assert gateway.engines() == [engine]

    def test_nesting_up_to_the_limit_works(self, session):
        assert session.query("SELECT " + "NOT " * 900 + "a FROM (SELECT true AS a)") == [(True,)]
        assert session.query("SELECT * FROM (" * 400 + "SELECT 1" + ")" * 400) == [(1,)]

    @pytest.mark.parametrize(
        "statement",
        ["SELECT 1" + " + 1" * 100_000, "SELECT NULL::INT" + "[]" * 20_000],
        ids=["expression", "type"],
    )
    def test_nesting_beyond_the_limit_is_an_error(self, session, statement):
        assert failure(session, statement).sql_state == "54001"


@pytest.mark.parametrize(
    ("statement", "error_class", "sql_state"),
    [
        ("SELEC 1", "PARSE_SYNTAX_ERROR", "42601"),
        ("SELECT * FROM nope", "TABLE_OR_VIEW_NOT_FOUND", "42P01"),
        ("SELECT * FROM nope.t", "TABLE_OR_VIEW_NOT_FOUND", "42P01"),
        ("INSERT INTO nope VALUES (1)", "TABLE_OR_VIEW_NOT_FOUND", "42P01"),
        ("DROP VIEW nope.v", "TABLE_OR_VIEW_NOT_FOUND", "42P01"),
        ("USE nope", "SCHEMA_NOT_FOUND", "42704"),
        ("SHOW TABLES IN nope", "SCHEMA_NOT_FOUND", "42704"),
        ("CREATE TABLE nope.t (a INT)", "SCHEMA_NOT_FOUND", "42704"),
        ("DROP DATABASE nope", "SCHEMA_NOT_FOUND", "42704"),
        ("CREATE DATABASE default", "SCHEMA_ALREADY_EXISTS", "42P06"),
        ("CREATE DATABASE temp", "INVALID_SCHEMA_OR_RELATION_NAME", "42602"),
        ("SELECT nope FROM nums", "UNRESOLVED_COLUMN", "42703"),
        ("SELECT nums.nope FROM nums", "UNRESOLVED_COLUMN", "42703"),
        ("SELECT nope(1)", "UNRESOLVED_ROUTINE", "42883"),
        ("SELECT n, count(*) FROM nums", "MISSING_AGGREGATION", "42803"),
        ("SELECT 'x'::INT", "CAST_INVALID_INPUT", "22018"),
        ("SELECT 1000::TINYINT", "CAST_OVERFLOW", "22003"),
        ("SELECT 2147483647 + 1", "ARITHMETIC_OVERFLOW", "22003"),
        (f"SELECT {10**38}::HUGEINT", "NUMERIC_VALUE_OUT_OF_RANGE", "22003"),
        ("COMMIT", "INVALID_TRANSACTION_STATE", "25000"),
    ],
)
def test_errors_have_a_class_and_a_state(session, statement, error_class, sql_state):
    error = failure(session, statement)
    assert f"[{error_class}]" in str(error)
    assert error.sql_state == sql_state


def test_a_missing_table_suggests_a_near_name(session):
    assert "Did you mean visits?" in str(failure(session, "SELECT * FROM raw.vists"))


@pytest.mark.usefixtures("database")
class TestCommands:
    @pytest.fixture(autouse=True)
    def _tables(self, session, database):
        run(
            session,
            r"CREATE TABLE t (a INT NOT NULL COMMENT 'it\'s', `b c` STRING DEFAULT 'x\\', "
            "m MAP<STRING, ARRAY<DECIMAL(5,2)>>) PARTITIONED BY (p DATE) COMMENT 'all'",
            "INSERT INTO t (a, p) VALUES (1, '2024-01-02'), (2, '2024-01-01'), (3, NULL)",
            r"CREATE VIEW v (x) AS SELECT a FROM t WHERE `b c` = 'x\\'",
        )

    @pytest.mark.parametrize(
        ("statement", "columns", "rows"),
        [
            ("SHOW DATABASES LIKE 'r*|own'", ["namespace"], [("own",), ("raw",)]),
            ("SHOW TABLES", ["tab_name"], [("t",), ("v",)]),
            ("SHOW TABLES IN raw LIKE '*s'", ["tab_name"], [("nums",), ("visits",)]),
            ("SHOW VIEWS", ["tab_name"], [("v",)]),
            ("SHOW COLUMNS IN t", ["col_name"], [("a",), ("b c",), ("m",), ("p",)]),
            ("SHOW TBLPROPERTIES t", ["key", "value"], [("comment", "all")]),
            ("SHOW FUNCTIONS LIKE 'read_parquet|read_text'", ["function"], [("read_parquet",)]),
            ("SHOW PARTITIONS raw.visits", ["partition"], [("year=2023",), ("year=2024",)]),
            (
                "SHOW PARTITIONS t",
                ["partition"],
                [("p=2024-01-01",), ("p=2024-01-02",), ("p=__HIVE_DEFAULT_PARTITION__",)],
            ),
            (
                "DESCRIBE DATABASE OWN",
                ["info_name", "info_value"],
                [("Catalog Name", "spark_catalog"), ("Namespace Name", "own")],
            ),
            (
                "DESCRIBE t A",
                ["info_name", "info_value"],
                [("col_name", "a"), ("data_type", "int"), ("comment", "it's")],
            ),
            (
                "DESCRIBE QUERY SELECT 1::UINTEGER AS a, uuid() AS a",
                ["col_name", "data_type", "comment"],
                [("a", "bigint", None), ("a", "string", None)],
            ),
            (
                "DESCRIBE t",
                ["col_name", "data_type", "comment"],
                [
                    ("a", "int", "it's"),
                    ("b c", "string", None),
                    ("m", "map<string,array<decimal(5,2)>>", None),
                    ("p", "date", None),
                    ("# Partition Information", "", ""),
                    ("# col_name", "data_type", "comment"),
                    ("p", "date", None),
                ],
            ),
        ],
    )
    def test_answer(self, session, statement, columns, rows):
        with session.execute(statement) as operation:
            assert (operation.names(), operation.rows()) == (columns, rows)

    def test_extended_forms_tell_the_kind(self, session):
        table, view = session.query("SHOW TABLE EXTENDED LIKE '*'")
        assert table[:3] == ("own", "t", False)
        assert "Type: MANAGED\n" in table[3]
        assert "Type: VIEW\nSchema: root\n |-- x: int (nullable = true)\n" in view[3]
        details = session.query("DESCRIBE EXTENDED raw.nums")
        assert {("Type", "EXTERNAL", ""), ("Provider", "parquet", "")} < set(details)

    def test_temporary_tables_are_listed_unless_a_database_is_named(self, session):
        session.query("CREATE TEMP VIEW passing AS SELECT 1 AS a")
        assert session.query("SHOW VIEWS") == [("v",), ("passing",)]
        assert session.query("SHOW VIEWS IN own") == [("v",)]
        assert session.query("DESCRIBE passing") == [("a", "int", None)]

    def test_describe_gives_the_cause_of_an_unreadable_table(self, session):
        session.query("DROP TABLE t")
        for name, cause in (("raw.broken", "broken.parquet"), ("v", "own.t does not exist")):
            ((column, _, comment),) = session.query(f"DESCRIBE {name}")
            assert column == ""
            assert cause in comment

    def test_show_create_table_runs_again(self, session):
        session.query("ALTER TABLE t SET PARTITIONED BY (year(p), bucket(4, a), `b c`)")
        shown = [session.query(f"SHOW CREATE TABLE {name}") for name in "tv"]
        run(session, "DROP VIEW v", "DROP TABLE t", *(rows[0][0] for rows in shown))
        assert [session.query(f"SHOW CREATE TABLE {name}") for name in "tv"] == shown
        assert "year(`p`), bucket(4, `a`), `b c`" in shown[0][0][0]
        assert run(session, "INSERT INTO t (a) VALUES (7)", "SELECT x FROM v") == [(7,)]


@pytest.mark.parametrize(
    "macro",
    [
        "SUM(x) AS 42",
        "lower(x) AS 42",
        "current_database() AS 'zzz'",
        "nullif(a, b) AS 42",
        "pg_typeof(x) AS 42",
        "range(x) AS TABLE SELECT 42",
    ],
)
def test_a_stored_macro_cannot_replace_a_built_in_function(session, macro):
    assert "built-in function" in str(failure(session, f"CREATE OR REPLACE MACRO {macro}"))


def test_a_temporary_macro_replaces_a_built_in_function_for_its_session(session, other):
    assert run(session, "CREATE TEMP MACRO lower(x) AS 42", "SELECT lower('A')") == [(42,)]
    assert other.query("SELECT lower('A')") == [("a",)]
