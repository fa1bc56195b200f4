"""Access rules in the embedded engine: the shared cases, and the ways round that DuckDB offers."""

from contextlib import contextmanager

import pyarrow as pa
import pytest

from tests.security import access_cases
from tests.security.access_cases import ANNS_ORDERS, EXEMPT, SECRET, Case, refused
from tests.support.gateway import Gateway
from tests.support.store import client_of
from tests.support.thrift_client import HiveError

FILES = {
    "files.db/notes.csv": "id,region,word,pin\n1,EU,10,1\n2,US,s3cret,2\n",
    "files.db/parts/day=1/a.csv": "id\n1\n",
    "files.db/parts/day=2/a.csv": "id\n2\n",
    "files.db/open.csv": "id\n7\n",
    "files.db/broken.csv": "id,region\n1,EU\ns3cret,US,more\n2,EU\n",
    "closed.csv": "word\ns3cret\n",
    "_drop/a.txt": "id\n8\n",
    "_drop/private/a.txt": "word\ns3cret\n",
    "_raw/a.txt": "word\ns3cret\n",
}

MORE_RULES = """\
  - {allow: select, users: ann, databases: [files, mem]}
  - {filter: region = 'EU', users: ann, databases: [files, mem], tables: [notes, broken]}
  - {deny: select, users: ann, databases: [files, mem], tables: notes, columns: pin}
  - {filter: day = 1, users: ann, databases: files, tables: parts}
  - {allow: select, users: ann, paths: DATA}
  - {deny: select, users: ann, paths: DATA/_drop/private}
  - {allow: create, users: cy, databases: files, tables: new_*}
  - {allow: select, users: cy, paths: DATA/_drop}
  - {filter: id = 1, users: ann, databases: sales, tables: nested}
  - filter: CAST(word AS INT) IN (1, 3, 5, 7, 10, 12, 14)
    users: ann
    databases: sales
    tables: words
  - mask_with: regexp_replace(name, '[a-z]', 'x')
    users: cy
    databases: sales
    tables: words
    columns: name
  - mask_with: CAST(word AS INT) - CAST(word AS INT) % 4
    users: cy
    databases: sales
    tables: words
    columns: word
  - {allow: select, users: cy, databases: sales, tables: words}
"""

MORE_SETUP = [
    "CREATE MACRO sales.top_pay() AS (SELECT max(amount) FROM hr.pay)",
    "CREATE MACRO sales.every_order() AS TABLE SELECT id FROM sales.orders",
    "CREATE MACRO hr.bonus() AS 's3cret'",
    "CREATE VIEW sales.by_path AS SELECT * FROM read_csv('closed.csv')",
    (
        "CREATE TABLE sales.nested AS SELECT * FROM (VALUES (1, ['10'], {'a': '10'}),"
        " (2, ['s3cret'], {'a': 's3cret'})) t(id, list, fields)"
    ),
    (
        "CREATE TABLE sales.words AS"
        " SELECT if(i % 2 = 0, '10', 's3cret') AS word, 'Eve' AS name FROM range(5000) t(i)"
    ),
    "CREATE TABLE home_ann.own AS SELECT 1 AS id",
]


def ann(sql, expected):
    return Case("ann", sql, expected)


INDIRECT_READS = [
    ann("SELECT sales.top_pay()", refused("hr.pay")),
    ann("FROM sales.every_order()", ANNS_ORDERS),
    ann("SELECT hr.bonus()", refused("hr")),
    ann("FROM query('FROM hr' || '.pay')", refused("hr.pay")),
    ann("SELECT id FROM query_table('sales.orders')", ANNS_ORDERS),
    ann("FROM query_table('sales.hidden_view')", refused("sales.hidden_view")),
    ann("SET VARIABLE v = (SELECT max(tax_id) FROM sales.people)", refused("tax_id")),
    ann("PREPARE p AS FROM hr.pay", refused("hr.pay")),
    ann(["PREPARE p AS SELECT id FROM sales.orders WHERE id > ?", "EXECUTE p(0)"], ANNS_ORDERS),
    ann(["PREPARE p AS FROM range(?), sales.hidden_view", "EXECUTE p(1)"], refused("hidden_view")),
    ann(["PREPARE p AS FROM range(?), sales.people", "EXECUTE p(1)"], refused("tax_id")),
    ann(["BEGIN", "SELECT 1", "SELECT id FROM sales.orders"], ANNS_ORDERS),
    ann("PIVOT (SELECT code FROM sales.orders) ON code USING count(*)", [(1, 1)]),
    ann("PIVOT sales.people ON tax_id USING count(*) GROUP BY id", refused("tax_id")),
    ann("SELECT max FROM (SUMMARIZE SELECT id FROM sales.orders)", [("2",)]),
    ann("SUMMARIZE sales.people", refused("tax_id")),
    ann("SELECT p FROM sales.people p", refused("tax_id")),
    ann("SELECT #3 FROM sales.people", refused("tax_id")),
    ann("SELECT c FROM sales.people t(a, b, c)", refused("tax_id")),
    ann("SELECT count(*) FROM (SELECT * EXCLUDE (tax_id) FROM sales.people)", [(2,)]),
    ann(
        "SELECT 1 FROM sales.people p JOIN LATERAL (SELECT p.id a) ON tax_id > 'a'", refused("tax")
    ),
    ann(
        "SELECT (SELECT (SELECT max(o.id) FROM sales.orders o WHERE o.id > a) + b) "
        "FROM (VALUES (0, 0)) t(a, b)",
        [(2,)],
    ),
    ann("SELECT count(*) OVER (PARTITION BY id) FROM sales.orders", [(1,), (1,)]),
    ann("SELECT rowid FROM sales.orders", refused("sales.orders")),
    ann("FROM hr.nothing", refused("hr.nothing")),
    ann("FROM ducklake_snapshots('spark_catalog')", refused()),
    ann("FROM __ducklake_metadata_spark_catalog.ducklake_file_column_stats", refused()),
    ann("PRAGMA table_info('hr.pay')", refused()),
]

LEAKS = [
    ann("SELECT id FROM sales.orders WHERE if(id > 2, error(code), true)", ANNS_ORDERS),
    ann("SELECT id FROM sales.nested WHERE CAST(list AS INT[]) = [10]", [(1,)]),
    ann("SELECT CAST(fields.a AS INT) FROM sales.nested", [(10,)]),
    ann("SELECT sum(CAST(word AS INT)) > 0 FROM sales.words", [(True,)]),
    ann("SELECT DISTINCT stats(code) LIKE '%s3cret%' FROM sales.orders", [(False,)]),
    ann("SELECT DISTINCT stats(card) LIKE '%s3cret%' FROM sales.people", [(False,)]),
    ann("EXPLAIN ANALYZE SELECT id FROM sales.orders", refused("explain")),
    ann("EXPLAIN SELECT pay FROM sales.people", refused("explain")),
    ann(["PREPARE p AS FROM sales.orders", "EXPLAIN EXECUTE p"], refused("explain")),
    ann("SELECT * FROM (DESCRIBE sales.people)", refused("describe")),
    ann("DESCRIBE QUERY SELECT * FROM sales.hidden_view", refused("hidden_view")),
    ann("SHOW CREATE TABLE sales.people", refused("sales.people")),
    ann("SHOW PARTITIONS files.parts", refused("files.parts")),
    ann("CREATE TEMPORARY MACRO sha256(x) AS x", refused("macro")),
    ann("CREATE MACRO home_ann.f() AS TABLE SELECT 1", refused("macro")),
    ann(
        ["CREATE TEMP TABLE t AS SELECT 1", "ALTER TABLE t ADD COLUMN b STRING DEFAULT hr.bonus()"],
        refused("hr"),
    ),
    ann("CREATE TEMP TABLE t AS FROM sales.hidden_view", refused("hidden_view")),
    Case("cy", "SELECT DISTINCT word FROM sales.words", [("8",), (None,)]),
    Case(
        "cy",
        "WITH w AS NOT MATERIALIZED (SELECT word FROM sales.words) FROM w INTERSECT FROM w",
        [("8",), (None,)],
    ),
    ann("DROP MACRO sales.top_pay", refused()),
    Case("cy", "SELECT DISTINCT name FROM sales.words", [("Exx",)]),
]

FILE_READS = [
    ann("SELECT id FROM files.notes WHERE CAST(word AS INT) > 0", [(1,)]),
    ann("SELECT files.notes.id FROM files.notes", [(1,)]),
    ann("SELECT d FROM files.notes t(a, b, c, d)", refused("files.notes.pin")),
    ann("SELECT id FROM files.parts", [(1,)]),
    ann("SHOW COLUMNS IN files.notes", [("id",), ("region",), ("word",)]),
    ann("FROM closed", refused("default.closed")),
    ann("FROM foxtail_data_table('files', 'notes')", refused("files.notes.pin")),
    ann("FROM 'files.db/open.csv'", [(7,)]),
    ann("FROM read_csv('_drop/a.txt')", [(8,)]),
    ann("FROM 'closed.csv'", refused("select", "closed.csv")),
    ann("FROM sales.by_path", refused("closed.csv")),
    ann("FROM read_csv('files.db/notes.csv')", refused("notes.csv")),
    ann("FROM read_csv(['files.db/open.csv', 'files.db//./notes.csv'])", refused("notes.csv")),
    ann("FROM read_csv('files.db/*.csv')", refused("*.csv")),
    ann("FROM read_csv('files.db/parts')", refused("parts")),
    ann("FROM read_csv('_drop/**')", refused("_drop")),
    ann("FROM read_csv('_drop/to_private.txt')", refused("to_private.txt")),
    ann("FROM read_csv('_drop/to_closed.txt')", refused("to_closed.txt")),
    ann("FROM read_csv('linked.csv')", refused("linked.csv")),
    Case("cy", "FROM read_csv('_drop/a.txt')", [(8,)]),
    Case("cy", "FROM read_csv('_raw/a.txt')", refused("select", "_raw/a.txt")),
    ann("SELECT id FROM mem.notes WHERE CAST(word AS INT) > 0", [(1,)]),
    ann("FROM mem.notes", refused("mem.notes.pin")),
    ann("FROM foxtail_store_table('notes')", refused()),
]

CHANGES = [
    ann("UPDATE sales.orders SET region = 'EU'", refused("select", "sales.orders")),
    ann("DELETE FROM sales.people WHERE false", refused("select", "sales.people")),
    ann(
        "MERGE INTO sales.orders o USING home_ann.own ON true WHEN MATCHED THEN DELETE",
        refused("sales.orders"),
    ),
    ann("INSERT INTO sales.people (id) VALUES (3) RETURNING tax_id", refused("sales.people")),
    ann("UPDATE home_ann.own SET id = length(amount) FROM hr.pay", refused("hr.pay")),
    ann("DELETE FROM home_ann.own USING sales.people WHERE tax_id > 'a'", refused("tax_id")),
    ann("EXPLAIN ANALYZE INSERT INTO sales.inbox VALUES (1, 'a')", refused("insert")),
    ann("INSERT INTO hr.nothing VALUES (1)", refused("insert", "hr.nothing")),
    ann(
        [
            "EXPLAIN INSERT INTO sales.people PARTITION (pay = 1) SELECT 3, 1, 1, 1, 1, 1, 1, 1",
            "SELECT 1",
        ],
        [(1,)],
    ),
    ann("COMMENT ON TABLE sales.inbox IS 'a'", refused("sales.inbox")),
    ann(["USE sales", "DROP TABLE IF EXISTS inbox"], refused("drop", "sales.inbox")),
    Case("cy", "CREATE OR REPLACE TABLE sales.new_b (a INT)", refused("drop", "sales.new_b")),
    Case("cy", ["CREATE TABLE files.new_c AS SELECT 1", "FROM files.new_c"], refused("select")),
    Case("bob", ["UPDATE sales.orders SET id = 0 WHERE id = 9", "SELECT 1"], [(1,)]),
    ann(
        [
            "UPDATE home_ann.own SET id = (SELECT max(id) FROM sales.orders)",
            (
                "MERGE INTO home_ann.own t USING sales.orders s ON t.id = s.id"
                " WHEN NOT MATCHED THEN INSERT *"
            ),
            "FROM home_ann.own",
        ],
        ANNS_ORDERS,
    ),
    Case(
        "dan",
        [
            "DROP TABLE IF EXISTS t",
            "CREATE TEMPORARY TABLE t (a INT)",
            "INSERT OVERWRITE t VALUES (1)",
            "ALTER TABLE t RENAME TO u",
            "FROM u",
        ],
        [(1,)],
    ),
]

LISTINGS = [
    Case(
        "cy",
        "SHOW TABLES IN sales LIKE '*o*'",
        [("all_orders",), ("inbox",), ("people",), ("words",)],
    ),
    ann("SHOW TABLES", []),
    ann("SHOW TABLES IN hr", refused("hr")),
    ann("USE nothing", refused("nothing")),
    ann("SELECT schema_name FROM duckdb_schemas() WHERE schema_name LIKE 'h%'", [("home_ann",)]),
    ann("FROM information_schema.tables WHERE table_name SIMILAR TO 'hidden.*|pay'", []),
    ann(
        "SELECT column_name FROM information_schema.columns "
        "WHERE table_name IN ('people', 'pay') AND column_name IN ('id', 'tax_id', 'amount')",
        [("id",)],
    ),
    ann("FROM pg_catalog.pg_class WHERE relname = 'pay'", []),
    ann("FROM duckdb_tables() WHERE if(schema_name = 'hr', error(table_name), false)", []),
    ann("SELECT sql FROM duckdb_tables() WHERE table_name = 'people'", [(None,)]),
    ann("FROM duckdb_views() WHERE sql LIKE '%s3cret%'", []),
    ann("FROM duckdb_functions() WHERE function_name = 'bonus'", []),
]


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    data = tmp_path_factory.mktemp("data").resolve()
    for name, text in FILES.items():
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        (data / name).write_text(text)
    (data / "_drop/to_private.txt").symlink_to(data / "_drop/private/a.txt")
    (data / "_drop/to_closed.txt").symlink_to(data / "closed.csv")
    (data / "linked.csv").symlink_to(data / "_raw/a.txt")
    policy = access_cases.POLICY + MORE_RULES.replace("DATA", str(data))
    conf = access_cases.conf(tmp_path_factory.mktemp("conf"), policy)
    conf["foxtail.engine.share.level"] = "SERVER"
    with Gateway(tmp_path_factory.mktemp("home"), data, conf) as gateway:
        gateway.query(*access_cases.SETUP, user=EXEMPT)
        own_engine = {"foxtail.engine.share.level": "USER"}
        with session_of(gateway, EXEMPT, own_engine) as session:
            for statement in MORE_SETUP:
                session.query(statement)
        notes = {"id": [1, 2], "region": ["EU", "US"], "word": ["10", SECRET], "pin": [1, 2]}
        client_of(gateway, "ann").write("notes", pa.table(notes))
        yield gateway


@contextmanager
def session_of(gateway, user, configuration=None):
    with gateway.thrift(user) as client, client.open_session(configuration) as session:
        yield session


def error_of(session, sql):
    with pytest.raises(HiveError) as caught:
        session.query(sql)
    return caught.value


@pytest.mark.parametrize(
    "case", access_cases.CASES + INDIRECT_READS + LEAKS + FILE_READS + CHANGES + LISTINGS, ids=str
)
def test_case(gateway, case):
    with session_of(gateway, case.user) as session:
        case.check(session)


@pytest.mark.parametrize(
    ("sql", "hidden"),
    [
        ("SELECT tax_i FROM sales.people", "tax_id"),
        ("SELECT p.tax_i FROM sales.people p", "tax_id"),
        ("SELECT COLUMNS('tax_ix') FROM sales.people", "tax_id"),
        ("INSERT INTO sales.people (tax_i) VALUES (1)", "tax_id"),
        ("FROM sales.hiden_plans", "hidden_plans"),
        ("DESCRIBE sales.hidden_plan", "hidden_plans"),
        ("FROM files.broken", "line"),
    ],
)
def test_errors_give_no_hint_of_what_is_hidden(gateway, sql, hidden):
    with session_of(gateway, "ann") as session:
        assert hidden not in str(error_of(session, sql))


def test_a_view_does_not_describe_a_hidden_table(gateway):
    assert "amount" not in str(gateway.query("DESCRIBE sales.pay_view", user="ann"))


def test_a_sessions_options_do_not_change_a_filter(gateway):
    gateway.query("INSERT INTO sales.orders VALUES (0, 'eu', 'bob', '0')", user=EXEMPT)
    try:
        with session_of(gateway, "ann") as session:
            session.query("SET default_collation=nocase")
            assert session.query("SELECT 'a' = 'A', min(id) FROM sales.orders") == [(True, 1)]
    finally:
        gateway.query("DELETE FROM sales.orders WHERE id = 0", user=EXEMPT)


def test_an_older_name_is_no_way_round(gateway):
    gateway.query("CREATE TABLE sales.draft AS SELECT 's3cret' AS word", user=EXEMPT)
    [(then,)] = gateway.query("SELECT now()::STRING", user=EXEMPT)
    old = f"FROM sales.draft AT (TIMESTAMP => '{then}'::TIMESTAMPTZ)"
    assert gateway.query(old, user="ann") == [(SECRET,)]
    gateway.query("ALTER TABLE sales.draft RENAME TO sales.hidden_draft", user=EXEMPT)
    assert gateway.query(old, user=EXEMPT) == [(SECRET,)]
    with session_of(gateway, "ann") as session:
        assert error_of(session, old).sql_state == "42501"


def test_the_files_of_sparks_tables_are_not_read_by_path(gateway):
    file = gateway.home.resolve() / "spark/warehouse/t/a.csv"
    file.parent.mkdir(parents=True)
    file.write_text("id\n1\n")
    assert gateway.query(f"FROM '{file}'", user=EXEMPT) == [(1,)]
    with session_of(gateway, "ann") as session:
        assert error_of(session, f"FROM '{file}'").sql_state == "42501"


def test_metadata_calls_hide_what_is_denied(gateway):
    def column(method, index, **fields):
        with session.start(method, **fields) as operation:
            return [row[index] for row in operation.rows()]

    with session_of(gateway, "cy") as session:
        assert column("GetSchemas", 0) == ["files", "sales"]
        assert column("GetTables", 2, tableName="%p%") == ["people"]
        assert column("GetColumns", 3, tableName="people") == ["id", "name"]


def test_sessions_on_one_engine_are_kept_apart(gateway):
    with session_of(gateway, EXEMPT) as first, session_of(gateway, "dan") as second:
        first.query("CREATE TEMPORARY TABLE copied AS FROM hr.pay")
        first.query("SET VARIABLE kept = 's3cret'")
        assert second.query("FROM duckdb_tables()") == []
        assert second.query("FROM duckdb_variables()") == []
        for sql in ("FROM copied", "FROM duckdb_prepared_statements()", "FROM duckdb_logs()"):
            assert error_of(second, sql).sql_state == "42501"
        assert "shared engine" in str(error_of(first, "CREATE MACRO f() AS 1"))
