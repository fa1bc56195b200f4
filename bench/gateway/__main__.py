"""Measures Spark Thrift Server, then Foxtail on each engine, and prints the ratios.

Every answer is checked, and a wrong one ends the run. Use an otherwise idle machine.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from bench.gateway import fetch, flight, latency, memory, report, spark_connect, tpch
from bench.gateway.servers import Foxtail, FoxtailWithSpark, Server, SparkThriftServer
from bench.gateway.workload import FULL, QUICK, Figures, Workload

# These run on both servers, in this order; the first leaves a newly started one for the second.
COMPARED: dict[str, Callable[[Server, Workload], Figures]] = {
    "start": latency.start_to_first_answer,
    "idle": memory.idle,
    "latency": latency.warm_calls,
    "fetch": fetch.without_row_polls,
    "fetch-polling": fetch.with_row_polls,
    "tpch": tpch.measure,
}
FOXTAIL_ONLY: dict[str, Callable[[Foxtail, Workload], Figures]] = {
    "sessions": memory.many_sessions,
    "stream": memory.long_stream,
    "flight": flight.measure,
}
WITH_SPARK: dict[str, Callable[[FoxtailWithSpark, Workload], Figures]] = {
    **{name: COMPARED[name] for name in ("start", "latency", "fetch")},
    "spark-connect": spark_connect.measure,
    "big": memory.beyond_the_heap,
    "warm": latency.from_warm_engine,
}
NAMES = list({**COMPARED, **FOXTAIL_ONLY, **WITH_SPARK})


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev bench gateway", description=__doc__)
    parser.add_argument(
        "--only",
        type=lambda text: text.split(","),
        default=NAMES,
        metavar="NAME,...",
        help=f"measures to take, of: {', '.join(NAMES)}",
    )
    parser.add_argument("--engine", choices=["duckdb", "spark"], help="leave out the other engine")
    parser.add_argument("--no-peer", action="store_true", help="leave out Spark Thrift Server")
    parser.add_argument("--quick", action="store_true", help="small sizes, to try the benchmark")
    arguments = parser.parse_args()
    if unknown := set(arguments.only) - set(NAMES):
        parser.error(f"there is no measure '{min(unknown)}'; there are {', '.join(NAMES)}")
    if arguments.engine == "spark":
        arguments.only = [name for name in arguments.only if name in WITH_SPARK]
    return arguments


def run[S: Server](
    server: S,
    measures: Mapping[str, Callable[[S, Workload], Figures]],
    names: list[str],
    workload: Workload,
) -> Figures:
    figures: Figures = {}
    if chosen := [name for name in measures if name in names]:
        with server:
            for name in chosen:
                print(f"bench: {server.name}: {name}", file=sys.stderr)
                figures |= measures[name](server, workload)
    return figures


def main() -> None:
    arguments = parse_arguments()
    with tempfile.TemporaryDirectory(prefix="foxtail-bench-") as folder:
        scratch = Path(folder)
        workload = Workload(QUICK if arguments.quick else FULL, scratch / "data")
        if {"fetch", "fetch-polling", "spark-connect"} & set(arguments.only):
            fetch.prepare(workload)
        if "tpch" in arguments.only:
            tpch.prepare(workload)

        peer: Figures = {}
        if not arguments.no_peer:
            spark = SparkThriftServer(scratch / "spark", workload.data)
            peer = run(spark, COMPARED, arguments.only, workload)
        if "start" in peer:
            peer["warm_start"] = peer["start"]
        tables = []
        if arguments.engine != "spark":
            foxtail = Foxtail(scratch / "home", workload.data)
            own = run(foxtail, {**COMPARED, **FOXTAIL_ONLY}, arguments.only, workload)
            tables.append(("The embedded engine", report.EMBEDDED_ROWS, own))
        if arguments.engine != "duckdb":
            with_spark = FoxtailWithSpark(scratch / "with-spark", workload.data)
            own = run(with_spark, WITH_SPARK, arguments.only, workload)
            tables.append(("Spark engines", report.SPARK_ROWS, own))

    print(f"{len(os.sched_getaffinity(0))} cores; {workload.sizes}")
    for title, rows, own in tables:
        if own:
            print(f"\n{title}\n\n{report.table(rows, own, peer, judge=not arguments.quick)}")


if __name__ == "__main__":
    main()
