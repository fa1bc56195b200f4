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
