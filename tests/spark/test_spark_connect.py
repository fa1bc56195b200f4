"""Stock PySpark, through the gateway's Spark Connect port."""

import hashlib
import random
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import grpc
import pandas as pd
import psutil
import pytest
from pyspark.errors import (
    AnalysisException,
    ArithmeticException,
    IllegalArgumentException,
    ParseException,
    PySparkException,
    PythonException,
)
from pyspark.sql import Observation
from pyspark.sql import functions as f
from pyspark.sql.connect import proto
from pyspark.sql.connect.session import SparkSession

from tests.spark.scenarios import ENDLESS
from tests.support.gateway import FOXTAIL
from tests.support.spark import IN_MEMORY, SparkGateway, SparkUi
from tests.support.tcp_proxy import TcpProxy
from tests.support.thrift_client import DEFAULT_USER

SERVICE = "/spark.connect.SparkConnectService/"
RESTRICTED = "spark.sql.ansi.enabled"
IGNORED = "spark.sql.caseSensitive"
SECRET = "spark.hadoop.lake.password"
REDACTED = "*********(redacted)"
SPARK = {"foxtail.engine.type": "SPARK_SQL"}


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """Its default engine is the embedded one, and all its users share one Spark engine."""
    conf = IN_MEMORY | {
        "foxtail.engine.type": "DUCKDB",
        "foxtail.engine.share.level": "SERVER",
        "foxtail.session.conf.restrict.list": f"{RESTRICTED},spark.sql.files.*",
        "foxtail.session.conf.ignore.list": IGNORED,
        "foxtail.server.limit.connections.per.user": 2,
        "foxtail.server.limit.connections.user.deny.list": "mallory",
        "foxtail.frontend.spark.connect.max.message.size": "1MB",
        "___zoned___.foxtail.session.conf.restrict.list": "TimeZone",
        "___ann___.spark.sql.shuffle.partitions": 3,
        SECRET: "open-sesame",
    }
    with SparkGateway(tmp_path_factory.mktemp("home"), None, conf) as gateway:
        yield gateway


@pytest.fixture
def connect(connect_mode):
    """Returns a function that makes a session from a URL and options. It stops after the test."""
    with ExitStack() as sessions:

        def create(url, options=None):
            session = SparkSession.builder.remote(url).config(map=options or {}).create()
            sessions.callback(session.stop)
            return session

        yield create


@pytest.fixture
def spark(spark_gateway, connect):
    return connect(spark_gateway.spark_connect_url(DEFAULT_USER))


@pytest.fixture
def ui(spark_session):
    return SparkUi(spark_session)


def value(spark, expression):
    return spark.sql(f"SELECT {expression}").first()[0]


def call(gateway, path, request):
    with grpc.insecure_channel(gateway.endpoints["spark_connect"]) as channel:
        return channel.unary_unary(path)(request, timeout=60)


def test_dataframes(spark):
    people = spark.createDataFrame([("ann", 1), ("bob", 2), ("ann", 4)], "name string, n int")
    totals = people.groupBy("name").agg(f.sum("n").alias("total")).orderBy("name")
    assert totals.columns == ["name", "total"]
    assert [tuple(row) for row in totals.collect()] == [("ann", 5), ("bob", 2)]

    # This one is large enough to travel as cached artifacts.
    frame = pd.DataFrame({"n": range(300_000)})
    assert spark.createDataFrame(frame).agg(f.sum("n")).first()[0] == frame["n"].sum()


def test_a_plan_deeper_than_protobuf_parses(spark):
    frame = spark.range(0, 1000, 1, 1)
    for limit in range(150, 2, -1):
        frame = frame.limit(limit)
    assert [row.id for row in frame.collect()] == [0, 1, 2]


def test_observations(spark):
    seen = Observation()
    assert len(spark.range(10).observe(seen, f.max("id").alias("top")).collect()) == 10
    assert seen.get == {"top": 9}


def test_udfs_and_artifacts(spark, tmp_path):
    module, blob = tmp_path / "shipped.py", tmp_path / "blob.bin"
    module.write_text("def triple(n):\n    return 3 * n\n")
    blob.write_bytes(random.Random(1).randbytes(20 << 20))
    spark.addArtifacts(str(module), pyfile=True)
    spark.addArtifacts(str(blob), file=True)

    @f.udf("long")
    def triple(n):
        return __import__("shipped").triple(n)

    @f.udf("string")
    def digest():
        folder = __import__("pyspark").SparkFiles.getRootDirectory()
        return hashlib.sha256(Path(folder, "blob.bin").read_bytes()).hexdigest()

    @f.pandas_udf("long")
    def negate(numbers: pd.Series) -> pd.Series:
        return -numbers

    numbers = spark.range(7, 8, 1, 1)
    row = numbers.select(triple("id"), negate("id"), digest()).collect()[0]
    assert tuple(row) == (21, -7, hashlib.sha256(blob.read_bytes()).hexdigest())
    with pytest.raises(PythonException, match="ZeroDivisionError"):
        numbers.select(f.udf(lambda n: n // 0, "long")("id")).collect()


@pytest.mark.parametrize(
    ("sql", "exception", "condition"),
    [
        ("SELEC 1", ParseException, "PARSE_SYNTAX_ERROR"),
        ("SELECT nothing", AnalysisException, "UNRESOLVED_COLUMN.WITHOUT_SUGGESTION"),
        ("SELECT 1 / id FROM range(1)", ArithmeticException, "DIVIDE_BY_ZERO"),
    ],
)
def test_errors_are_pysparks_own(spark, sql, exception, condition):
    with pytest.raises(exception) as raised:
        spark.sql(sql).collect()
    assert raised.value.getCondition() == condition


@pytest.mark.parametrize("by_tag", [True, False])
def test_interrupt(spark, ui, wait_until, by_tag):
    endless = spark.sql(ENDLESS)

    def run():
        spark.addTag("slow")
        endless.collect()

    with ThreadPoolExecutor() as threads:
        running = threads.submit(run)
        try:
            wait_until(ui.running_jobs, "the job to start")
            assert spark.interruptTag("other") == []
            assert len(spark.interruptTag("slow") if by_tag else spark.interruptAll()) == 1
            wait_until(running.done, "the query to end")
        except BaseException:
            spark.stop()
            raise
        with pytest.raises(PySparkException, match="OPERATION_CANCELED"):
            running.result()
    wait_until(lambda: not ui.running_jobs(), "the job to stop")
    assert value(spark, "1") == 1


def test_the_query_timeout_stops_the_job(spark, ui, wait_until):
    endless = spark.sql(ENDLESS)
    spark.conf.set("kyuubi.operation.query.timeout", "1s")
    assert spark.conf.get("foxtail.operation.query.timeout") == "1s"
    with pytest.raises(PySparkException, match="timed out after 1 s"):
        endless.collect()
    spark.conf.unset("foxtail.operation.query.timeout")
    wait_until(lambda: not ui.running_jobs(), "the job to stop")
    assert spark.range(5).count() == 5


def test_a_result_survives_dropped_connections(spark_gateway, connect):
    with TcpProxy(spark_gateway.endpoints["spark_connect"]) as proxy:
        spark = connect(f"sc://{proxy.address}/;user_id={DEFAULT_USER}")
        rows = spark.range(60_000).selectExpr("id", "repeat('x', 1000)").toLocalIterator()
        ids = []
        for row in rows:
            ids.append(row.id)
            if row.id in (0, 30_000):
                proxy.cut()
        spark.stop()
    assert ids == list(range(60_000))
    assert proxy.accepted == 3


def test_a_result_does_not_gather_in_the_gateway(spark_gateway, spark):
    process = psutil.Process(spark_gateway.process.pid)
    wide = spark.range(3000).selectExpr("repeat('x', 100000)")
    before, peak = process.memory_info().rss, 0
    for _ in wide.toLocalIterator():
        peak = max(peak, process.memory_info().rss)
    assert peak - before < 150 << 20


def test_jdbc_and_pyspark_share_the_users_engine(spark_gateway, spark):
    spark.range(3).createOrReplaceGlobalTempView("from_pyspark")
    assert spark_gateway.query("SELECT count(*) FROM global_temp.from_pyspark") == [(3,)]
    assert spark.catalog.dropGlobalTempView("from_pyspark")
    assert value(spark, "current_user()") == DEFAULT_USER


def test_a_session_id_reaches_only_its_own_users_session(guarded, connect):
    ann = connect(guarded.spark_connect_url("ann"))
    ann.range(1).createTempView("private")
    bob = connect(guarded.spark_connect_url("bob", session_id=ann.session_id))
    assert (value(ann, "current_user()"), value(bob, "current_user()")) == ("ann", "bob")
    with pytest.raises(AnalysisException, match="TABLE_OR_VIEW_NOT_FOUND"):
        bob.table("private").count()
    bob.stop()
    assert ann.table("private").count() == 1


def test_a_released_session_is_not_opened_again(guarded, connect):
    first = connect(guarded.spark_connect_url("ann"))
    assert value(first, "1") == 1
    first.stop()
    second = connect(guarded.spark_connect_url("ann", session_id=first.session_id))
    with pytest.raises(PySparkException) as raised:
        value(second, "1")
    assert raised.value.getCondition() == "INVALID_HANDLE.SESSION_CLOSED"


def test_parameters_are_connection_settings(guarded, connect):
    settings = {"hive.server2.proxy.user": "etl", "spark.sql.shuffle.partitions": 5, "other": 1}
    spark = connect(guarded.spark_connect_url("ann", **settings))
    assert value(spark, "current_user()") == "etl"
    assert spark.conf.get("spark.sql.shuffle.partitions") == "5"
    assert spark.conf.get("other", None) is None


def test_settings_change_and_come_back(guarded, connect):
    spark = connect(guarded.spark_connect_url("ann"))
    spark.conf.set("spark.sql.shuffle.partitions", 9)
    spark.conf.set("spark.sql.session.timeZone", "+05:30")
    assert spark.conf.get("spark.sql.shuffle.partitions") == "9"
    assert value(spark, "current_timezone()") == spark.conf.get("TimeZone") == "+05:30"
    spark.conf.unset("spark.sql.shuffle.partitions")
    spark.conf.unset("spark.sql.session.timeZone")
    assert spark.conf.get("spark.sql.shuffle.partitions") == "3"
    assert value(spark, "current_timezone()") == "UTC"

    with pytest.raises(AnalysisException, match="CANNOT_MODIFY"):
        spark.conf.set("spark.sql.warehouse.dir", "elsewhere")
    with pytest.raises(IllegalArgumentException, match="Did you mean"):
        spark.conf.set("foxtail.operation.query.timeot", "1s")
    with pytest.raises(PySparkException, match="when connecting"):
        spark.conf.set("foxtail.engine.share.level", "USER")


def test_restricted_settings_stay_restricted(guarded, connect):
    with pytest.warns(UserWarning, match="is restricted"):
        spark = connect(guarded.spark_connect_url("ann"), {RESTRICTED: "false", "mine": "kept"})
    routes = [
        lambda: spark.conf.set(RESTRICTED, "false"),
        lambda: spark.conf.set(f"hiveconf:{RESTRICTED.upper()}", "false"),
        lambda: spark.conf.set("spark.sql.files.maxPartitionBytes", "1"),
        lambda: spark.conf.unset(RESTRICTED),
        lambda: spark.sql(f"SET {RESTRICTED}=false").collect(),
        lambda: spark.sql(f"EXECUTE IMMEDIATE 'SET {RESTRICTED}=false'").collect(),
        lambda: spark.sql("RESET").collect(),
        lambda: connect(guarded.spark_connect_url("bob", **{RESTRICTED: "false"})).version,
        lambda: connect(guarded.spark_connect_url("zoned")).conf.set(
            "spark.sql.session.timeZone", "PST"
        ),
    ]
    for route in routes:
        with pytest.raises(PySparkException, match="restricted"):
            route()
    with pytest.warns(UserWarning, match="is ignored"):
        spark.conf.set(IGNORED, "true")
    assert [spark.conf.get(key) for key in (RESTRICTED, IGNORED, "mine")] == [
        "true",
        "false",
        "kept",
    ]
    assert not spark.conf.isModifiable(RESTRICTED)


def test_the_administrators_secrets_are_redacted(guarded, connect):
    spark = connect(guarded.spark_connect_url("ann"))
    spark.conf.set("my.token", "my own")
    assert spark.conf.get(SECRET) == spark.conf.get(SECRET, "none") == REDACTED
    assert spark.conf.getAll[SECRET] == REDACTED
    assert spark.conf.get("my.token") == "my own"
    assert spark.conf.get("no.such.token", "none") == "none"
    get_all = proto.ConfigRequest.GetAll(prefix=SECRET)
    found = spark.client.config(proto.ConfigRequest.Operation(get_all=get_all))
    assert found.pairs == [("", REDACTED)]


def test_limits_are_shared_with_thrift(guarded, connect):
    first = connect(guarded.spark_connect_url("cat"))
    assert value(first, "1") == 1
    with guarded.connect("cat", configuration=SPARK):
        third = connect(guarded.spark_connect_url("cat"))
        with pytest.raises(PySparkException, match="limit of 2 open sessions"):
            value(third, "1")
        with pytest.raises(Exception, match="limit of 2 open sessions"):
            guarded.connect("cat")
        first.stop()
        assert value(third, "1") == 1


@pytest.mark.parametrize(
    ("user", "settings", "cause"),
    [
        ("mallory", {}, "User mallory may not connect"),
        ("ann", {"foxtail.engine.share.level": "all"}, "Bad value 'all'"),
        ("ann", {"foxtail.engine.type": "trino"}, "needs a SPARK_SQL engine"),
    ],
)
def test_refusals_name_their_cause(guarded, connect, user, settings, cause):
    with pytest.raises(PySparkException, match=cause):
        connect(guarded.spark_connect_url(user, **settings)).range(1).count()


def test_a_failed_launch_names_its_cause(start_gateway, connect, tmp_path):
    gateway = start_gateway(env={"SPARK_HOME": str(tmp_path / "no-spark")})
    with pytest.raises(PySparkException, match="no-spark"):
        connect(gateway.spark_connect_url("ann")).range(1).count()


def test_an_interrupt_starts_no_engine(start_gateway, connect):
    gateway = start_gateway()
    with pytest.raises(PySparkException, match="SESSION_NOT_FOUND"):
        connect(gateway.spark_connect_url("ann")).interruptAll()
    assert "opened by" not in gateway.log


def test_a_session_cannot_be_cloned(spark):
    with pytest.raises(grpc.RpcError, match="cannot clone"):
        spark.cloneSession()


def test_bad_calls_are_refused(guarded):
    named = proto.ConfigRequest(session_id=str(uuid.uuid4())).SerializeToString()
    code = grpc.StatusCode
    for path, request, expected, cause in [
        (f"{SERVICE}Config", b"\xff" * 20, code.INVALID_ARGUMENT, "Malformed"),
        (f"{SERVICE}Config", named[:-1], code.INVALID_ARGUMENT, "Malformed"),
        (f"{SERVICE}Config", named + b"\x1a\x01\xff", code.INVALID_ARGUMENT, "Malformed"),
        (f"{SERVICE}Config", b"\x0a\x01\xff", code.INVALID_ARGUMENT, "not a UUID"),
        (f"{SERVICE}Config", b"", code.INVALID_ARGUMENT, "not a UUID"),
        (f"{SERVICE}Config", bytes(2 << 20), code.RESOURCE_EXHAUSTED, "larger than max"),
        (f"{SERVICE}Unheard", named, code.UNIMPLEMENTED, "does not serve"),
        ("/foxtail.Engine/OpenSession", named, code.UNIMPLEMENTED, "does not serve"),
    ]:
        with pytest.raises(grpc.RpcError, match=cause) as raised:
            call(guarded, path, request)
        assert raised.value.code() == expected


def test_the_port_is_announced_and_can_be_turned_off(guarded, start_gateway):
    assert f'remote("sc://{guarded.endpoints["spark_connect"]}")' in guarded.output
    gateway = start_gateway({"foxtail.frontend.spark.connect.enabled": False})
    assert list(gateway.endpoints) == ["flight_sql", "rest", "store", "thrift", "thrift_http"]
    assert "sc://" not in gateway.output


def test_a_port_in_use_names_its_setting(guarded, tmp_path):
    setting = "foxtail.frontend.spark.connect.bind.port"
    port = guarded.endpoints["spark_connect"].rsplit(":", 1)[1]
    command = [FOXTAIL, "serve", "--home", tmp_path, "--conf", f"{setting}={port}"]
    command += ["--conf", "foxtail.frontend.thrift.binary.bind.port=0"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert result.returncode != 0
    assert "in use" in result.stderr
    assert setting in result.stderr


def test_pyspark_jdbc_and_duckdb_meet_in_the_gateways_store(spark_gateway, spark, spark_session):
    people = spark.range(4).selectExpr("string(id) AS name", "id * 20 AS age")
    people.write.format("inmemory").option("tableName", "met").mode("append").save()
    spark_session.query("INSERT INTO mem.met VALUES ('jdbc', 31)")
    loaded = spark.read.format("inmemory").option("tableName", "met").load()
    expected = [("2", 40), ("3", 60), ("jdbc", 31)]
    assert sorted(map(tuple, loaded.where("age > 30").select("name", "age").collect())) == expected
    with (
        spark_gateway.connect(configuration={"foxtail.engine.type": "DUCKDB"}) as connection,
        closing(connection.cursor()) as cursor,
    ):
        cursor.execute("FROM mem.met WHERE age > 30")
        assert cursor.fetchall() == expected


def test_users_of_one_engine_have_their_own_tables_in_the_store(guarded, connect):
    cy, di = (connect(guarded.spark_connect_url(user, **SPARK)) for user in ("cy", "di"))
    cy.sql("CREATE TABLE mem.mine AS SELECT 1 AS id")
    with pytest.raises(PySparkException, match="not shared with di"):
        di.table("mem.mine").collect()
    cy.sql("ALTER TABLE mem.mine SET TBLPROPERTIES ('readers' = 'di')")
    assert di.table("mem.mine").count() == 1
