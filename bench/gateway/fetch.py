"""How fast a large result reaches a JDBC client, and what that costs the server."""

from pathlib import Path
from statistics import median

import duckdb

from bench.gateway.jdbc import jdbc_timer
from bench.gateway.servers import Server
from bench.gateway.workload import Figures, Workload, expect

# For each column: its value in row i, and what JdbcTimer.checksum makes of a value v.
COLUMNS = {
    "id": ("i", "v"),
    "quantity": ("CAST(nullif(hash(i) % 1000, 0) AS INT)", "v"),
    "ratio": ("CAST(hash(i, 1) % 1000000 AS DOUBLE) / 8", "v * 8"),
    "price": ("CAST(hash(i, 2) % 10000000 * 0.01 AS DECIMAL(12, 2))", "v * 100"),
    "label": (
        "CASE WHEN i % 10 > 0 THEN 'customer-' || hash(i, 3) % 100000000 END",
        "length(v) + ascii(v[-1])",
    ),
    "paid": ("hash(i, 4) % 2 = 0", "v"),
    "due": ("DATE '2020-01-01' + CAST(i % 2000 AS INT)", "epoch_ms(v)"),
    "created": ("TIMESTAMP '2020-01-01' + to_milliseconds(i * 1237)", "epoch_ms(v)"),
}
QUERY = "SELECT * FROM mixed"


def prepare(workload: Workload) -> None:
    write_rows(_file(workload), workload.sizes.fetch_rows)


def write_rows(file: Path, count: int) -> None:
    columns = ", ".join(f"{value} AS {name}" for name, (value, _) in COLUMNS.items())
    duckdb.sql(f"SELECT {columns} FROM range({count}) t(i)").write_parquet(str(file))


def without_row_polls(server: Server, workload: Workload) -> Figures:
    rate, cpu = _measure(server, workload, "query-unpolled", workload.sizes.runs)
    return {"fetch_rate": rate, "fetch_cpu": cpu}


def with_row_polls(server: Server, workload: Workload) -> Figures:
    rate, cpu = _measure(server, workload, "query", runs=1)
    return {"polling_rate": rate, "polling_cpu": cpu}


def _measure(server: Server, workload: Workload, command: str, runs: int) -> tuple[float, float]:
    """Returns the median rows per second and server CPU seconds, after a run to warm up."""
    totals = _expected_totals(workload)
    seconds, cpu = [], []
    with jdbc_timer(server) as timer:
        timer(f"query-unpolled {QUERY}")
        for _ in range(runs):
            before = server.cpu_seconds()
            timing = timer(f"{command} {QUERY}")
            cpu.append(server.cpu_seconds() - before)
            seconds.append(timing.seconds)
            expect("the fetched rows' checksums", timing.totals, totals)
    return workload.sizes.fetch_rows / median(seconds), median(cpu)


def _expected_totals(workload: Workload) -> list[int]:
    table = duckdb.read_parquet(str(_file(workload)))
    totals = [workload.sizes.fetch_rows]
    for name, (_, checksum) in COLUMNS.items():
        total = f"sum(coalesce(CAST({checksum} AS BIGINT), -1))"
        totals += table.select(f"{name} AS v").aggregate(total).fetchall()[0]
    return totals


def _file(workload: Workload) -> Path:
    return workload.data / "mixed.parquet"
