"""How fast a large result reaches ADBC, beside bare DuckDB's own Arrow export of the same file."""

import time
from collections.abc import Callable
from statistics import median

import duckdb
import pyarrow as pa

from bench.gateway import fetch
from bench.gateway.servers import Foxtail
from bench.gateway.tpch import ENGINE_FACTS
from bench.gateway.workload import Figures, Workload, expect
from tests.support import flight


def measure(server: Foxtail, workload: Workload) -> Figures:
    """Each side ends with the whole result as an Arrow table in this process."""
    rows = workload.sizes.flight_rows
    # Written only now, or every Spark would be given it as a table.
    file = workload.data / "exported.parquet"
    fetch.write_rows(file, rows)
    with duckdb.connect() as bare, flight.connect(server) as served, served.cursor() as cursor:
        expect("the engine", flight.query(served, ENGINE_FACTS), bare.sql(ENGINE_FACTS).fetchall())
        sides: dict[str, Callable[[], pa.Table]] = {
            "": lambda: cursor.execute("SELECT * FROM exported").fetch_arrow_table(),
            "_duckdb": lambda: bare.execute(f"SELECT * FROM '{file}'").to_arrow_table(),
        }
        expected = _checksum(bare.read_parquet(str(file)))
        seconds: dict[str, list[float]] = {side: [] for side in sides}
        cpu: dict[str, list[float]] = {side: [] for side in sides}
        # They take turns, so that a slow spell of the machine hits both. The first run warms up.
        for _ in range(1 + 2 * workload.sizes.runs):
            for side, export in sides.items():
                cpu_before = server.cpu_seconds() + time.process_time()
                start = time.perf_counter()
                table = export()
                seconds[side].append(time.perf_counter() - start)
                cpu[side].append(server.cpu_seconds() + time.process_time() - cpu_before)
                expect("the exported rows", _checksum(bare.from_arrow(table)), expected)
                del table
    file.unlink()
    return {
        **{f"flight_rate{side}": rows / median(times[1:]) for side, times in seconds.items()},
        **{f"flight_cpu{side}": median(times[1:]) for side, times in cpu.items()},
    }


def _checksum(rows: duckdb.DuckDBPyRelation) -> object:
    return rows.aggregate(f"count(*), bit_xor(hash({', '.join(fetch.COLUMNS)}))").fetchall()
