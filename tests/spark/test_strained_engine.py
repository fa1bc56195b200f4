"""An engine with little memory and with access rules, which is ended in the last test."""

import pytest
from adbc_driver_manager import Error

from tests.security import access_cases
from tests.security.access_cases import EXEMPT
from tests.security.spark_access import run_as_exempt
from tests.spark.scenarios import ENDLESS, latest_operation, prepare
from tests.support import flight
from tests.support.spark import IN_MEMORY, SparkGateway
from tests.support.thrift_client import HiveError


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    conf = IN_MEMORY | {"foxtail.engine.share.level": "SERVER", "spark.memory.fraction": 0.05}
    conf |= access_cases.conf(tmp_path_factory.mktemp("policy"))
    with SparkGateway(tmp_path_factory.mktemp("home"), None, conf) as gateway:
        run_as_exempt(
            gateway,
            "CREATE DATABASE sales",
            "CREATE TABLE sales.hidden_plans (plan STRING) USING parquet",
            "CREATE TABLE sales.orders USING parquet AS"
            " FROM VALUES (1, 'EU', 'bob'), (3, 'US', 'bob') t(id, region, owner)",
        )
        yield gateway


def test_parameters_and_preparing_are_under_access_rules(gateway):
    (file,) = {each.parent for each in gateway.home.rglob("orders/*.parquet")}
    sql = "SELECT id FROM IDENTIFIER(?) WHERE id > ?"
    with flight.connect(gateway, "ann") as connection, connection.cursor() as cursor:
        cursor.execute(sql, ["sales.orders", 0])
        assert cursor.fetchall() == [(1,)]
        for name in ("sales.hidden_plans", f"parquet.`{file}`"):
            with pytest.raises(Error, match="42501"):
                cursor.execute(sql.replace("id", "1"), [name, 0]).fetchall()
        with pytest.raises(Error, match="42501"):
            cursor.execute(
                "SELECT IDENTIFIER(?)('java.lang.Math', 'random')", ["reflect"]
            ).fetchall()
        for hidden in ("SELECT * FROM sales.hidden_plans WHERE 1 = ?", "DESC sales.hidden_plans"):
            with pytest.raises(Error, match="42501"):
                prepare(connection, hidden)


def test_a_user_under_rules_gets_usage_but_no_plan(gateway):
    sql = "SELECT max(id) FROM sales.orders"
    for user, has_plan in (("ann", False), (EXEMPT, True)):
        with gateway.thrift(user) as client, client.open_session() as session:
            session.query(sql)
        operation = latest_operation(gateway, sql, user)
        assert operation["bytesRead"] > 0
        assert (operation["plan"] is not None) == has_plan


def test_a_task_that_runs_out_of_memory_says_so(gateway):
    sql = (
        "SELECT /*+ SHUFFLE_HASH(b) */ count(*) FROM range(0, 9, 1, 1) a"
        " JOIN range(0, 9000000, 1, 1) b ON a.id = b.id * 7"
    )
    settings = {"spark.foxtail.enabled": "false", "spark.sql.shuffle.partitions": "1"}
    with gateway.thrift(EXEMPT) as client, client.open_session(settings) as session:
        with pytest.raises(HiveError, match="memory"):
            session.query(sql)
        operation = latest_operation(gateway, sql, EXEMPT)
        assert (operation["outOfMemory"], operation["engineDied"]) == (True, False)


def test_an_engine_that_shuts_down_under_a_statement_has_died(gateway, wait_until):
    with gateway.thrift(EXEMPT) as client:
        running = client.open_session().execute(ENDLESS, runAsync=True)
        wait_until(lambda: latest_operation(gateway, ENDLESS, EXEMPT)["plan"], interval=0.1)
        (driver,) = gateway.spark_engines()
        driver.terminate()  # Spark fails its jobs first, and exits afterwards.
        with pytest.raises(HiveError, match="The Spark engine"):
            running.finish()
    operation = latest_operation(gateway, ENDLESS, EXEMPT)
    assert (operation["outOfMemory"], operation["engineDied"]) == (False, True)
