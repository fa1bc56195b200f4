"""How long a user waits for a trivial answer, from a cold server and from a warm one."""

import time
from statistics import median

from bench.gateway.jdbc import jdbc_timer
from bench.gateway.servers import Server
from bench.gateway.workload import Figures, Workload, expect


def start_to_first_answer(server: Server, workload: Workload) -> Figures:
    server.query("SELECT 1")  # No timed start has to create the metastore or the warehouse.
    seconds = []
    for _ in range(workload.sizes.runs):
        server.stop()
        start = time.perf_counter()
        rows = server.start().query("SELECT 1")
        seconds.append(time.perf_counter() - start)
        expect("SELECT 1", rows, [(1,)])
    return {"start": median(seconds)}


def warm_calls(server: Server, workload: Workload) -> Figures:
    calls = workload.sizes.calls
    with jdbc_timer(server) as timer:
        connects = [timer("connect") for _ in range(2 * calls)]
        selects = [timer("query SELECT 1") for _ in range(2 * calls)]
    for select in selects:
        expect("SELECT 1", select.totals, [1, 1])
    return {
        "connect": 1000 * median(timing.seconds for timing in connects[calls:]),
        "select": 1000 * median(timing.seconds for timing in selects[calls:]),
    }
