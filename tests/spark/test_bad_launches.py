"""A launch that cannot work names the cause, and leaves nothing behind."""

import socket

import pytest

from tests.spark.scenarios import first_answer, latest_operation
from tests.support.spark import IN_MEMORY
from tests.support.thrift_client import HiveError


def check_failure(gateway, cause, configuration=None, sql="SELECT 1"):
    with pytest.raises(HiveError, match=cause):
        first_answer(gateway, configuration, sql)
    assert gateway.spark_processes() == []


def test_a_missing_or_unsupported_spark(start_spark_gateway, tmp_path):
    gateway = start_spark_gateway(env={"SPARK_HOME": str(tmp_path)})
    check_failure(gateway, f"no Spark in {tmp_path}: it has no bin/spark-submit. Set SPARK_HOME")
    for name in ("bin/spark-submit", "jars/spark-core_2.12-3.5.1.jar"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch(0o755)
    check_failure(gateway, r"Spark 3\.5\.1 in .* is not supported")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"spark.master": "nonsense"}, "Master must either be yarn or start with spark"),
        ({"spark.master": "local[0]"}, "Asked to run locally with 0 threads"),
        ({"spark.driver.memory": "10m"}, r"OutOfMemoryError|INVALID_DRIVER_MEMORY"),
        ({"spark.driver.extraJavaOptions": "-Xssbig"}, "Invalid thread stack size"),
        ({"spark.task.cpus": "few"}, r"few.*spark.task.cpus"),
        ({"foxtail.engine.initialize.sql": "SELEC 1"}, r"initialize.sql: `SELEC 1` failed: .PARSE"),
    ],
    ids=lambda value: "".join(value) if isinstance(value, dict) else "",
)
def test_a_bad_setting(start_spark_gateway, settings, cause):
    check_failure(start_spark_gateway(IN_MEMORY | settings), cause)


def test_a_master_that_is_not_there(start_spark_gateway):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        master = f"spark://127.0.0.1:{silent.getsockname()[1]}"
        gateway = start_spark_gateway(IN_MEMORY)
        check_failure(gateway, f"{master} cannot be reached: .*refused", {"spark.master": master})


def test_a_driver_that_runs_out_of_memory(start_spark_gateway):
    gateway = start_spark_gateway(IN_MEMORY)
    check_failure(
        gateway,
        r"driver ran out of memory \(spark.driver.memory\): java.lang.OutOfMemoryError",
        {"SPARK.DRIVER.MEMORY": "480m"},
        "SELECT length(repeat('x', 600000000))",
    )
    operation = latest_operation(gateway, "SELECT length(")
    assert (operation["outOfMemory"], operation["engineDied"]) == (True, True)
    assert first_answer(gateway) == [(1,)]


def test_a_client_cannot_steer_the_launcher(start_spark_gateway, tmp_path):
    allowed, outside = tmp_path / "allowed", tmp_path / "outside.txt"
    allowed.mkdir()
    outside.write_text("marker")
    (allowed / "link.txt").symlink_to(outside)
    gateway = start_spark_gateway(IN_MEMORY | {"kyuubi.session.local.dir.allow.list": allowed})
    for key, value in {
        "spark.driver.extraJavaOptions": f"-javaagent:{outside}",
        "set:hiveconf:Spark.Driver.ExtraJavaOptions": f"-javaagent:{outside}",
        "set:hivevar:driver.extraLibraryPath": str(allowed),
        "spark.driver.memory": "1g -Dx=y",
        "spark.files": f"{allowed}/../outside.txt",
        "files": f"{allowed}/link.txt",
        "foxtail.engine.spark.home": str(allowed),
    }.items():
        check_failure(gateway, key.rpartition(":")[2], {key: value})
    assert gateway.engine_logs == ""
