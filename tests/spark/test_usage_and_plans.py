"""What the console learns of a statement that ran in Spark."""

import pytest
from pyspark.sql import functions as f

from tests.security.spark_access import pyspark
from tests.spark.scenarios import ENDLESS, latest_operation
from tests.support.spark import SparkUi
from tests.support.thrift_client import DEFAULT_USER, HiveError

MB = 1 << 20
GROUPED = "SELECT count(*) FROM (SELECT id FROM measured GROUP BY id)"


@pytest.fixture(scope="module", autouse=True)
def table_bytes(spark_gateway):
    spark_gateway.query(
        "CREATE TABLE measured USING parquet AS SELECT xxhash64(id) id FROM range(400000)"
    )
    yield sum(file.stat().st_size for file in spark_gateway.home.rglob("measured/*.parquet"))
    spark_gateway.query("DROP TABLE measured")


@pytest.fixture
def run(spark_gateway, spark_session):
    def run(sql):
        spark_session.query(sql)
        return latest_operation(spark_gateway, sql)

    return run


def node(operation, name):
    return next(each for each in operation["plan"]["nodes"] if each["name"].startswith(name))


def ancestors(operation, name):
    names, current = [], node(operation, name)
    while current["parent"] is not None:
        current = operation["plan"]["nodes"][current["parent"]]
        names.append(current["name"])
    return names


@pytest.mark.parametrize("accelerated", [True, False])
def test_a_statement_reports_its_own_memory_and_bytes(run, table_bytes, accelerated):
    run(f"SET spark.foxtail.enabled={accelerated}")
    run(f"SET parquet.hadoop.vectored.io.enabled={accelerated}")  # Spark does not count such reads.
    heavy, light = run(GROUPED), run("SELECT 'light'")
    assert 4 * MB < heavy["peakMemoryBytes"] < 500 * MB
    assert 0.9 * table_bytes < heavy["bytesRead"] < 1.5 * table_bytes
    assert (light["peakMemoryBytes"], light["bytesRead"], heavy["outOfMemory"]) == (0, 0, False)
    modes = {each["mode"] for each in heavy["plan"]["nodes"]}
    assert modes == ({"native", "plain"} if accelerated else {"plain"})


def test_a_failure_has_its_usage_and_plan(spark_gateway, spark_session, table_bytes):
    sql = f"SELECT raise_error(string(({GROUPED})))"
    with pytest.raises(HiveError, match="400000"):
        spark_session.query(sql)
    failed = latest_operation(spark_gateway, sql)
    assert failed["bytesRead"] > 0.9 * table_bytes
    assert not failed["outOfMemory"]
    assert "Subquery" in ancestors(failed, "FoxtailScan")


def test_nodes_have_the_verdicts_and_reasons_of_explain(run, spark_session):
    sql = (
        "SELECT percentile(n, 0.5) FROM"
        " (SELECT length(soundex(string(id))) n FROM measured WHERE id % 1000 = 0)"
    )
    operation = run(sql)
    nodes = operation["plan"]["nodes"]
    assert [each["parent"] for each in nodes].count(None) == 1
    assert not any("Stage" in each["name"] or "Adaptive" in each["name"] for each in nodes)
    assert node(operation, "FoxtailScan")["mode"] == "native"
    assert "% 1000" in node(operation, "FoxtailFilter")["detail"]
    project = node(operation, "FoxtailProject")
    assert project["mode"] == "dispatched"
    assert "soundex" in project["reasons"][0].lower()
    aggregate = node(operation, "ObjectHashAggregate")
    assert aggregate["mode"] == "fallen_back"
    assert aggregate["reasons"][0] in spark_session.query(f"EXPLAIN {sql}")[0][0]


def test_the_plan_of_a_write_holds_its_query(run):
    operation = run("CREATE TABLE copied USING parquet AS SELECT * FROM measured WHERE id % 9 = 0")
    run("DROP TABLE copied")
    assert "CreateDataSourceTableAsSelect" in ancestors(operation, "FoxtailScan")[-1]
    assert operation["bytesRead"] > 0


def test_a_plan_is_redacted_and_bounded(run):
    run("SET spark.sql.redaction.string.regex=hunter[0-9]")
    redacted = run(f"SELECT concat(id, 'hunter2', '{'🦊' * 600}') AS c FROM range(1)")
    detail = node(redacted, "Project")["detail"]
    assert "(redacted)" in detail
    assert "hunter2" not in str(redacted["plan"])
    assert len(detail.encode()) <= 500


def test_the_plan_is_known_before_the_end(spark_gateway, spark_session, wait_until):
    with spark_session.execute(ENDLESS, runAsync=True):
        plan = wait_until(lambda: latest_operation(spark_gateway, ENDLESS)["plan"], interval=0.1)
        assert plan["nodes"][-1]["name"] == "Range"
    sql = "SELECT id, repeat('x', 100) FROM range(3000000)"
    with spark_session.execute(sql) as unread:
        unread.fetch(1)
        assert node(latest_operation(spark_gateway, sql), "Range")


def test_a_dataframe_is_listed_with_its_engine_usage_and_plan(spark_gateway, run):
    engine = run("SELECT 'where'")["engineId"]
    with pyspark(spark_gateway, DEFAULT_USER) as spark:
        assert spark.table("measured").agg(f.count_distinct("id")).collect()[0][0] == 400000
    operation = latest_operation(spark_gateway, "Spark Connect: aggregate")
    assert (operation["kind"], operation["engineId"]) == ("relayed", engine)
    assert operation["bytesRead"] > 0
    assert node(operation, "FoxtailScan")


def test_the_link_leads_to_the_spark_ui_that_shows_the_statement(run, spark_session, wait_until):
    operation = run("SELECT count(*) AS linked FROM measured")
    ((_, _, url, *_),) = spark_session.query("KYUUBI DESCRIBE ENGINE")
    assert operation["engineUrl"] == url
    ui = SparkUi(spark_session)
    wait_until(lambda: "AS linked" in str(ui.get("jobs")), "the UI to show it")
