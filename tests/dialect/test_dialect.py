"""What translated statements do to real tables. The unit tests only see their text."""

import random
from itertools import count

import pytest
from pyhive.hive import HiveParamEscaper

from tests.support.thrift_client import HiveError

NUMBERS = count()
SALES = [(1, "a", 2023), (2, "a", 2024), (3, "b", 2024), (4, None, 2024)]


@pytest.fixture
def sql(session):
    """Runs statements in a new database that holds `sales`, and returns the last one's rows."""

    def run(*statements):
        return [session.query(statement) for statement in statements][-1]

    database = f"d{next(NUMBERS)}"
    run(
        f"CREATE DATABASE {database}",
        f"USE {database}",
        "CREATE TABLE sales (n INT COMMENT 'it\\'s') PARTITIONED BY (shop STRING, year INT)",
        "INSERT INTO TABLE sales VALUES (1,'a',2023), (2,'a',2024), (3,'b',2024), (4,NULL,2024)",
    )
    run.database = database
    return run


def test_a_parameter_stays_data(session):
    pieces = [*"'\"`\\$;\n\r\t\0\u00a0\u3000é%_{}", "--", "/*", "*/", "$$", "e'", "\\u0027"]
    choose = random.Random(1).choices
    values = ["".join(choose(pieces, k=n % 9)).replace("${", "$") for n in range(500)]
    literals = ", ".join(HiveParamEscaper().escape_item(value) for value in values)
    assert session.query(f"SELECT 1 AS a$b$, {literals}") == [(1, *values)]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        (r"'50%' LIKE '50\%' AND '500' NOT LIKE '50\%'", True),
        (r"'C:\\dir' LIKE 'C:\d%'", True),
        (r"regexp_extract('a12', '\d+')", "12"),
        ("X'00ff'", b"\0\xff"),
        (
            "typeof(CAST(NULL AS MAP<BYTE, ARRAY<STRUCT<a:LONG>>>))",
            "MAP(TINYINT, STRUCT(a BIGINT)[])",
        ),
    ],
)
def test_expressions(session, expression, value):
    assert session.query(f"SELECT {expression}") == [(value,)]


@pytest.mark.parametrize(
    ("statement", "kept", "added"),
    [
        (
            "INSERT OVERWRITE TABLE sales SELECT n * 5, shop, year FROM sales WHERE n = 1",
            [],
            [(5, "a", 2023)],
        ),
        ("INSERT OVERWRITE sales BY NAME SELECT 1 AS year, 5 AS n", [], [(5, None, 1)]),
        (
            "INSERT INTO sales PARTITION (year = 1, shop = 'c') VALUES (5)",
            [1, 2, 3, 4],
            [(5, "c", 1)],
        ),
        (
            "INSERT OVERWRITE sales PARTITION (shop = 'a', year = 2024) SELECT 5",
            [1, 3, 4],
            [(5, "a", 2024)],
        ),
        (
            "INSERT OVERWRITE sales PARTITION (shop = 'a', year = 2024) SELECT 5 LIMIT 0",
            [1, 3, 4],
            [],
        ),
        (
            "INSERT OVERWRITE sales PARTITION (shop = 'a', year) SELECT 5, '2023'",
            [2, 3, 4],
            [(5, "a", 2023)],
        ),
        (
            "WITH c AS (SELECT 5, NULL, 2024) INSERT OVERWRITE sales PARTITION (shop, year) FROM c",
            [1, 2, 3],
            [(5, None, 2024)],
        ),
        ("TRUNCATE TABLE sales PARTITION (year = 2024)", [1], []),
        ("ALTER TABLE sales DROP PARTITION (shop = 'a'), PARTITION (shop = NULL)", [3], []),
        (
            "CREATE OR REPLACE TABLE sales PARTITIONED BY (year) AS FROM sales WHERE n > 2",
            [3, 4],
            [],
        ),
        ("CREATE TABLE IF NOT EXISTS sales PARTITIONED BY (year) AS FROM sales", [1, 2, 3, 4], []),
    ],
)
def test_writes_touch_only_their_rows(sql, statement, kept, added):
    assert sql(statement, "FROM sales ORDER BY n") == [SALES[n - 1] for n in kept] + added


def test_a_failed_overwrite_changes_nothing(sql):
    sql("ALTER TABLE sales ALTER COLUMN n SET NOT NULL")
    with pytest.raises(HiveError, match="NOT NULL"):
        sql("INSERT OVERWRITE sales VALUES (NULL, 'a', 1)")
    assert sql("FROM sales ORDER BY n") == SALES
    assert sql("INSERT OVERWRITE sales VALUES (5, 'a', 1)", "FROM sales") == [(5, "a", 1)]


def test_a_table_from_a_query_is_partitioned(sql):
    sql("CREATE TABLE copy USING parquet PARTITIONED BY (year) COMMENT 'c' AS SELECT * FROM sales")
    assert sql("FROM copy ORDER BY n") == SALES
    assert sql("SHOW PARTITIONS copy") == [("year=2023",), ("year=2024",)]


def test_a_shown_definition_makes_the_same_table(sql):
    sql("ALTER TABLE sales ADD COLUMNS (m MAP<STRING, ARRAY<INT>> COMMENT '\\\\', b BYTE)")
    before = sql("DESCRIBE sales")
    assert before[0] == ("n", "int", "it's")
    assert ("m", "map<string,array<int>>", "\\") in before
    ((definition,),) = sql("SHOW CREATE TABLE sales")
    assert sql("DROP TABLE sales PURGE", definition, "DESCRIBE sales") == before


def test_alter_table_renames_views_too(sql):
    sql("CREATE VIEW v COMMENT 'c' AS SELECT 1", "CREATE TABLE t LIKE sales")
    sql(f"ALTER TABLE v RENAME TO {sql.database}.w", f"ALTER TABLE t RENAME TO {sql.database}.u")
    assert sql("SELECT (FROM w), count(n) FROM u") == [(1, 0)]


SOURCE = "(SELECT * FROM (VALUES ('x', 9, 'z', 1), ('x', 8, 'y', 5)) v(extra, year, SHOP, n))"


@pytest.mark.parametrize(
    "head",
    [
        f"MERGE INTO sales d USING {SOURCE} AS s ON d.n = s.n",
        f"MERGE INTO sales USING {SOURCE} USING (n)",
        f"WITH s AS {SOURCE} MERGE INTO sales AS d USING s ON d.n = s.n",
        "MERGE INTO sales USING news ON sales.n = news.n",
    ],
)
def test_merge_matches_a_star_by_name(sql, head):
    sql(f"CREATE TEMP VIEW news AS {SOURCE}")
    sql(f"{head} WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *")
    assert sql("FROM sales ORDER BY n") == [(1, "z", 9), *SALES[1:], (5, "y", 8)]


def test_merge_with_a_star_needs_every_column(sql):
    with pytest.raises(HiveError, match="shop"):
        sql(
            "MERGE INTO sales d USING (SELECT 1 n, 'z' store, 9 AS year) s ON d.n = s.n "
            "WHEN MATCHED THEN UPDATE SET *"
        )


def test_a_column_that_is_written_may_be_qualified(sql):
    sql(
        f"MERGE INTO sales d USING {SOURCE} s ON d.n = s.n WHEN MATCHED THEN UPDATE SET "
        "d.shop = CASE WHEN d.n = 1 THEN s.shop END, `D`.year = d.year + s.year "
        "WHEN NOT MATCHED THEN INSERT (d.n, d.shop) VALUES (s.n, s.shop)",
        "UPDATE sales SET sales.year = 0 WHERE sales.n = 5",
    )
    assert sql("FROM sales ORDER BY n") == [(1, "z", 2032), *SALES[1:], (5, "y", 0)]


@pytest.mark.parametrize(
    ("literal", "text", "kind"),
    [
        ("2L", "2", "BIGINT"),
        ("-9223372036854775808L", "-9223372036854775808", "BIGINT"),
        ("1y", "1", "TINYINT"),
        ("-1S", "-1", "SMALLINT"),
        ("1.5D", "1.5", "DOUBLE"),
        (".5D", "0.5", "DOUBLE"),
        ("1.D", "1.0", "DOUBLE"),
        ("1e2D", "100.0", "DOUBLE"),
        ("1.5F", "1.5", "FLOAT"),
        ("1.5BD", "1.5", "DECIMAL(2,1)"),
        ("15BD", "15", "DECIMAL(2,0)"),
    ],
)
def test_a_suffix_gives_a_number_its_type(session, literal, text, kind):
    assert session.query(f"SELECT CAST({literal} AS STRING), typeof({literal})") == [(text, kind)]


@pytest.mark.parametrize("literal", ["0x1F", "0b11", "10k", "1.5L"])
def test_other_letters_on_a_number_are_no_alias(session, literal):
    with pytest.raises(HiveError, match=literal):
        session.query(f"SELECT {literal}")


def test_a_name_may_start_with_digits(session):
    assert session.query("SELECT 2024_sales FROM (SELECT 7 AS `2024_sales`)") == [(7,)]


def test_change_redefines_a_column(sql):
    sql("ALTER TABLE sales CHANGE n m bigint COMMENT 'x'")
    assert sql("DESCRIBE sales")[0] == ("m", "bigint", "x")
    sql("ALTER TABLE sales CHANGE COLUMN m k bigint", "ALTER TABLE sales CHANGE k k bigint")
    assert sql("DESCRIBE sales")[0] == ("k", "bigint", "x")
    assert sql("FROM sales ORDER BY k") == SALES


def test_alter_view_replaces_the_query_and_keeps_the_comment(sql):
    sql("CREATE VIEW v COMMENT 'c' AS SELECT 1", "CREATE TEMP VIEW w AS SELECT 1")
    sql("ALTER VIEW v AS SELECT 2", "ALTER VIEW w AS SELECT 3")
    assert sql("FROM v, w") == [(2, 3)]
    assert sql("SHOW TBLPROPERTIES v") == [("comment", "c")]
    with pytest.raises(HiveError, match="TABLE_OR_VIEW_NOT_FOUND"):
        sql("ALTER VIEW missing AS SELECT 1")
    with pytest.raises(HiveError, match="not a view"):
        sql("ALTER VIEW sales AS SELECT 1")


def test_properties_can_be_unset(sql):
    sql("ALTER TABLE sales SET TBLPROPERTIES ('comment' = 'c')")
    sql("ALTER TABLE sales UNSET TBLPROPERTIES ('k')")
    sql(f"ALTER DATABASE {sql.database} SET DBPROPERTIES ('k' = 'v')")
    assert sql("SHOW TBLPROPERTIES sales") == [("comment", "c")]
    sql("ALTER TABLE sales UNSET TBLPROPERTIES IF EXISTS ('k', 'comment')")
    assert sql("SHOW TBLPROPERTIES sales") == []


def test_show_tells_where_the_session_is_and_what_users_defined(sql):
    assert sql("SHOW CATALOGS") == [("spark_catalog",)]
    assert sql("SHOW CURRENT NAMESPACE") == [("spark_catalog", sql.database)]
    assert sql("CREATE MACRO twice(x) AS 2 * x", "SHOW USER FUNCTIONS") == [("twice",)]
    assert sql("SHOW SYSTEM FUNCTIONS LIKE 'twice|sum'") == [("sum",)]


def test_cache_table_only_names_a_query(sql):
    sql("CACHE TABLE sales", "CACHE LAZY TABLE few AS SELECT n FROM sales WHERE n < 2")
    assert sql("UNCACHE TABLE IF EXISTS few", "CLEAR CACHE", "FROM few") == [(1,)]
    with pytest.raises(HiveError, match="TABLE_OR_VIEW_NOT_FOUND"):
        sql("CACHE TABLE missing")


@pytest.mark.parametrize(
    ("unit", "count"), [("years", 2), ("months", 3), ("days", 4), ("hours", 5)]
)
def test_a_unit_of_time_makes_a_partition_for_each_period(sql, unit, count):
    times = ["2023-01-05 01", "2024-01-05 01", "2024-02-05 01", "2024-02-06 01", "2024-02-06 02"]
    values = ", ".join(f"('{time}:00:00')" for time in times)
    sql(f"CREATE TABLE t (ts TIMESTAMP) PARTITIONED BY ({unit}(ts))")
    assert len(sql(f"INSERT INTO t VALUES {values}", "SHOW PARTITIONS t")) == count
    assert [row[0] for row in sql("DESCRIBE t")].count("ts") == 2
    ((definition,),) = sql("SHOW CREATE TABLE t")
    assert sql("DROP TABLE t", definition, "SHOW CREATE TABLE t") == [(definition,)]


@pytest.mark.parametrize(
    "statement",
    [
        "INSERT OVERWRITE t PARTITION (ts) VALUES ('2024-01-05 02:00:00')",
        "TRUNCATE TABLE t PARTITION (ts = '2024-01-05')",
        "ALTER TABLE t DROP PARTITION (TS = '2024-01-05')",
    ],
)
def test_a_transformed_column_names_no_partition(sql, statement):
    sql("CREATE TABLE t (ts TIMESTAMP) PARTITIONED BY (days(ts))")
    with pytest.raises(HiveError, match="partitioned by a function"):
        sql(statement)
