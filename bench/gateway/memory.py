"""Resident memory, in MB: when idle, under many sessions, and while a long result streams."""

import re
import resource
from contextlib import ExitStack
from pathlib import Path

from bench.gateway.servers import Foxtail, Server
from bench.gateway.workload import Figures, Workload, expect
from tests.support.thrift_client import decode

ROW_BYTES = 1000
PAGE_ROWS = 10_000


def idle(server: Server, _: Workload) -> Figures:
    expect("SELECT 1", server.query("SELECT 1"), [(1,)])
    own, total = _resident(server)
    return {"idle": own, "idle_total": total}


def many_sessions(server: Foxtail, workload: Workload) -> Figures:
    """Each session has its own connection and has run a query, so the engine holds it too."""
    server.restart()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with ExitStack() as clients:
        for number in range(workload.sizes.sessions):
            session = clients.enter_context(server.thrift()).open_session()
            expect("a session's query", session.query(f"SELECT {number}"), [(number,)])
        expect("a new query", server.query("SELECT count(*) FROM range(1000)"), [(1000,)])
        own, total = _resident(server)
    return {"sessions": own, "sessions_total": total}


def long_stream(server: Foxtail, workload: Workload) -> Figures:
    server.restart()
    count = workload.sizes.stream_bytes // ROW_BYTES
    sql = f"SELECT lpad(CAST(range AS STRING), {ROW_BYTES}, '0') FROM range({count})"
    fetched, early_peak = 0, 0.0
    with server.thrift() as client, client.open_session() as session:
        operation = session.execute(sql)
        while page := decode(operation.fetch(PAGE_ROWS)):
            if fetched < count / 5:
                early_peak = _peak(server)
            fetched += len(page)
            expect("a page's last row", page[-1], (str(fetched - 1).zfill(ROW_BYTES),))
    expect("the rows streamed", fetched, count)
    peak = _peak(server)
    return {"stream": peak, "stream_growth": peak - early_peak}


def _resident(server: Server) -> tuple[float, float]:
    """Returns the memory of the server's own process, and that with its engines."""
    sizes = [process.memory_info().rss / 1e6 for process in server.processes()]
    return sizes[0], sum(sizes)


def _peak(server: Server) -> float:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    (kibibytes,) = re.findall(r"VmHWM:\s+(\d+) kB", status)
    return int(kibibytes) * 1024 / 1e6
