"""The statements that dbt-spark and Superset send, and what they look for in the answers."""

import re

import pytest

from tests.support.thrift_client import UNFINISHED, HiveError, State

pytestmark = pytest.mark.usefixtures("shop")

DBT_COMMENT = '/* {"app": "dbt", "node_id": "model.shop.it\'s"} */\n'


@pytest.fixture
def dbt(gateway):
    """Runs a statement as dbt does: commented, asynchronous, and failed by any error message."""
    with gateway.connect() as connection:
        cursor = connection.cursor()

        def run(sql):
            cursor.execute(DBT_COMMENT + sql, async_=True)
            while (status := cursor.poll()).operationState in UNFINISHED:
                assert not status.errorMessage
            if status.errorMessage:
                raise HiveError(status.errorMessage, status.sqlState)
            assert status.operationState == State.FINISHED_STATE
            return cursor.fetchall() if cursor.description else []

        yield run


def test_dbt_lists_relations(dbt):
    assert ("shop",) in dbt("show databases")
    relations = dbt("show table extended in shop like '*'")
    assert [(schema, name, "Type: VIEW" in text) for schema, name, _, text in relations] == [
        ("shop", "items", False),
        ("shop", "priced", True),
    ]
    assert "Provider: " in relations[0][3]
    columns = re.findall(r"^ \|-- (.*): (.*) \(nullable = (.*)\b", relations[0][3], re.MULTILINE)
    assert [name for name, _, _ in columns] == ["id", "name", "price"]


def test_dbt_reads_columns(dbt):
    rows = dbt("describe extended shop.items")
    end = next(i for i, row in enumerate(rows) if not row[0] or row[0].startswith("#"))
    assert [row[:2] for row in rows[:end]] == [
        ("id", "int"),
        ("name", "string"),
        ("price", "decimal(10,2)"),
    ]


def test_dbt_recognises_a_missing_table(dbt):
    with pytest.raises(HiveError, match=r"\[TABLE_OR_VIEW_NOT_FOUND\]"):
        dbt("describe extended shop.missing")


def test_dbt_builds_and_rebuilds_models(dbt):
    for _ in range(2):
        dbt("create schema if not exists marts")
        dbt("drop table if exists marts.stock")
        dbt("create table marts.stock__dbt_tmp using parquet as select id, name from shop.items")
        dbt("alter table marts.stock__dbt_tmp rename to marts.stock")
        dbt("create or replace view marts.names as select name from marts.stock")
    assert sorted(dbt("select * from marts.names")) == [("jam",), ("tea",)]

    dbt("create or replace temporary view stock__dbt_tmp as select 3 as id, 'oil' as name")
    dbt("insert into table marts.stock select `id`, `name` from stock__dbt_tmp")
    assert dbt("select count(*) from marts.names") == [(3,)]
    dbt("insert overwrite table marts.stock select `id`, `name` from stock__dbt_tmp")
    assert dbt("select * from marts.stock") == [(3, "oil")]

    dbt("drop view if exists marts.names")
    dbt("drop schema if exists marts cascade")
    assert ("marts",) not in dbt("show databases")


def test_dbt_loads_a_seed(dbt):
    dbt("create table default.seed (`id` bigint, `day` date, `label` string) using parquet")
    dbt(
        "insert into default.seed values"
        " (cast(1 as bigint), cast('2024-01-02' as date), cast('it\\'s' as string))"
    )
    assert dbt("select * from default.seed") == [(1, "2024-01-02", "it's")]


def test_superset_lists_tables_views_and_functions(session):
    tables = session.execute("SHOW TABLES IN `shop`")
    assert tables.names() == ["tab_name"]
    assert tables.rows() == [("items",), ("priced",)]
    assert [row[0] for row in session.query("SHOW VIEWS IN `shop`")] == ["priced"]
    assert ("lower",) in session.query("SHOW FUNCTIONS")


def test_superset_finds_the_latest_partition(session):
    partitions = session.execute("SHOW PARTITIONS default.visits")
    assert partitions.names() == ["partition"]
    assert partitions.rows() == [("day=2024-01-01",), ("day=2024-01-02",)]
    preview = "SELECT `page` AS `page` FROM `default`.`visits` WHERE `day` = '2024-01-02' LIMIT 100"
    assert session.query(preview) == [("cart",)]


def test_superset_never_sees_a_statement_pending(start_gateway):
    """It stops polling in any state but these, even while the engine is still starting."""
    with start_gateway().thrift() as client, client.open_session() as session:
        operation = session.execute("SELECT 1", runAsync=True)
        while (state := operation.status().operationState) != State.FINISHED_STATE:
            assert state in (State.INITIALIZED_STATE, State.RUNNING_STATE)


def test_show_create_table_makes_the_same_table_again(session):
    operation = session.execute("SHOW CREATE TABLE shop.items")
    assert operation.names() == ["createtab_stmt"]
    ((statement,),) = operation.rows()
    session.execute(statement.replace("shop", "default"))
    assert session.query("DESCRIBE default.items") == session.query("DESCRIBE shop.items")
