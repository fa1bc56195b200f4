"""A suite in one executor of 3 GB in all, whose resident memory is compared with that."""

import os
import re
import tempfile
import time
from pathlib import Path

from bench.accelerator.contenders import session
from bench.accelerator.suites import Suite
from tests.support.parquet_views import parquet_views
from tests.support.standalone import Standalone

TOTAL_MIB = 3072
# The heap and the off-heap memory. The rest is overhead.
DIVISIONS = [(1024, 1024), (1024, 0), (2048, 0), (2688, 0)]


def run(suite: Suite, heap: int, off_heap: int) -> tuple[float, int]:
    """Returns the seconds of one pass, and the executor's peak in MiB."""
    with tempfile.TemporaryDirectory() as folder, Standalone(Path(folder)) as cluster:
        settings = {
            "spark.master": cluster.url,
            "spark.driver.host": "127.0.0.1",
            "spark.jars": str(Path(os.environ["FOXTAIL_DIST"], "jars/foxtail-accelerator.jar")),
            "spark.plugins": "foxtail.spark.FoxtailPlugin",
            "spark.cores.max": "2",
            "spark.task.maxFailures": "1",
            "spark.executor.memory": f"{heap}m",
            "spark.executor.memoryOverhead": f"{TOTAL_MIB - heap - off_heap}m",
            "spark.memory.offHeap.enabled": str(off_heap > 0),
            "spark.memory.offHeap.size": f"{off_heap}m",
        }
        with session(settings) as spark, parquet_views(spark, suite.folder):
            (executor,) = cluster.jvms()
            start = time.perf_counter()
            for name, sql in suite.queries.items():
                suite.check("Foxtail", name, spark.sql(sql).collect())
            seconds = time.perf_counter() - start
            status = Path(f"/proc/{executor.pid}/status").read_text()
    (peak_kib,) = re.findall(r"VmHWM:\s+(\d+)", status)
    return seconds, int(peak_kib) // 1024


def report(suite: Suite) -> None:
    print("| Heap | Off-heap | Overhead | One cold pass | Peak resident | Of the total |")
    print("|---|---|---|---|---|---|")
    for heap, off_heap in DIVISIONS:
        seconds, peak = run(suite, heap, off_heap)
        sizes = " | ".join(f"{size} MiB" for size in (heap, off_heap, TOTAL_MIB - heap - off_heap))
        print(f"| {sizes} | {seconds:.0f} s | {peak} MiB | {peak / TOTAL_MIB:.2f}x |", flush=True)
    suite.exit_if_wrong()
