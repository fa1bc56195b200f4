"""Each metric moves as clients work."""

import resource
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.gateway.scenarios import (
    ENDLESS,
    ENDLESS_ROWS,
    SHARE_LEVEL,
    engine_process,
    held_engine,
)
from tests.monitoring.scraping import QUICK, Growth, Scrape, get, settles
from tests.support.gateway import FOXTAIL
from tests.support.rest import RestError
from tests.support.thrift_client import HiveError

ON_DUCKDB = {"engine_type": "DUCKDB"}


def test_sessions_by_frontend(gateway):
    grown = Growth(gateway)
    rest = gateway.rest()
    with gateway.connect(), gateway.connect():
        session = rest.open_session()
        scrape = Scrape(gateway)
        assert scrape("foxtail_sessions", frontend="thrift") == 2
        assert scrape("foxtail_sessions", frontend="rest") == 1
    rest.call("DELETE", f"sessions/{session}")
    assert Scrape(gateway)("foxtail_sessions") == 0
    assert grown("foxtail_sessions_opened_total", frontend="thrift") == 2
    assert grown("foxtail_sessions_opened_total", frontend="rest") == 1
    settles(gateway, 0, "foxtail_operations_running")
    assert grown("foxtail_operations_total", kind="launch") == 3


def test_operations_by_kind_and_outcome(gateway, session):
    grown = Growth(gateway)
    session.query("SELECT * FROM range(7)")
    with pytest.raises(HiveError):
        session.query("SELECT nonsense")
    with session.execute(ENDLESS, runAsync=True) as running:
        running.cancel()
    session.start("GetSchemas").rows()

    for outcome, count in {"failed": 1, "cancelled": 1, "timed_out": 0}.items():
        assert grown("foxtail_operations_total", kind="statement", outcome=outcome) == count
    assert (
        grown("foxtail_operations_total", kind="statement", outcome="succeeded", **ON_DUCKDB) == 1
    )
    assert grown("foxtail_operations_total", kind="listing", outcome="succeeded") == 1
    assert grown("foxtail_result_rows_total") == 7
    assert grown.refusals() == {}


def test_latency_is_in_seconds(gateway, session):
    grown = Growth(gateway)
    session.execute(ENDLESS, runAsync=True, queryTimeout=1).wait()
    labels = {"kind": "statement"} | ON_DUCKDB
    assert grown("foxtail_operations_total", outcome="timed_out", **labels) == 1
    assert grown("foxtail_operation_duration_seconds_bucket", le="0.5", **labels) == 0
    assert grown("foxtail_operation_duration_seconds_bucket", le="300", **labels) == 1
    assert 1 <= grown("foxtail_operation_duration_seconds_sum", **labels) < 300


def test_an_operation_runs_until_its_rows_end_and_is_open_until_closed(gateway, session):
    grown = Growth(gateway)
    with session.execute("SELECT 1") as done, session.execute(ENDLESS_ROWS) as streaming:
        done.rows()
        streaming.fetch(10)
        scrape = Scrape(gateway)
        assert scrape("foxtail_operations_open") == 2
        assert scrape("foxtail_operations_running", kind="statement") == 1
        assert grown("foxtail_operations_total", kind="statement") == 1
        age = "foxtail_operations_oldest_age_seconds"
        assert 0 < scrape(age) < Scrape(gateway)(age)
    assert grown("foxtail_operations_total", kind="statement") == 2
    for gauge in ("open", "running", "oldest_age_seconds"):
        assert Scrape(gateway)(f"foxtail_operations_{gauge}") == 0


def test_a_statement_that_is_moved(gateway, session):
    grown = Growth(gateway)
    session.query("SELECT 1 FROM range(1)")
    assert grown("foxtail_statements_moved_total") == 0
    session.query("SELECT 2 FROM range(1)", confOverlay={"foxtail.isolation.big.query": "true"})
    assert grown("foxtail_statements_moved_total") == 1
    assert grown("foxtail_engine_launches_total", outcome="started") == 1


def test_users_add_no_series_and_no_text(gateway):
    def series():
        return {(each.name, *sorted(each.labels.items())) for each in Scrape(gateway).samples}

    before = series()
    with gateway.thrift('sec"ret/') as client:
        session = client.open_session({"foxtail.engine.share.level.subdomain": "secret"})
        with pytest.raises(HiveError):
            session.query("SELECT secret")
        session.close()
        with pytest.raises(HiveError):
            client.open_session({"foxtail.engine.type": "SECRET"})
    assert series() == before


def test_the_process_and_its_version(gateway):
    process = psutil.Process(gateway.process.pid)
    least_cpu = sum(process.cpu_times()[:2])
    scrape = Scrape(gateway)
    assert least_cpu <= scrape("process_cpu_seconds_total") <= sum(process.cpu_times()[:2]) + 0.05
    resident = process.memory_info().rss
    assert scrape("process_resident_memory_bytes") == pytest.approx(resident, rel=0.2)
    assert scrape("process_threads") == pytest.approx(process.num_threads(), rel=0.3)
    assert scrape("process_open_fds") == pytest.approx(process.num_fds(), abs=5)
    assert scrape("process_max_fds") == process.rlimit(resource.RLIMIT_NOFILE)[0]
    assert scrape("process_start_time_seconds") == pytest.approx(process.create_time(), abs=120)
    version = subprocess.check_output([FOXTAIL, "--version"], text=True).split()[1]
    assert scrape("foxtail_build_info", version=version) == 1
    content_type = get(gateway, "/metrics").headers["Content-Type"]
    assert content_type == "text/plain; version=0.0.4; charset=utf-8"


def test_engines_from_launch_to_death(start_gateway, tmp_path):
    conf, release = held_engine(tmp_path)
    gateway = start_gateway(QUICK | conf)
    with gateway.thrift() as client, ThreadPoolExecutor() as threads:
        opening = threads.submit(client.open_session)
        settles(gateway, 1, "foxtail_engines", state="starting", **ON_DUCKDB)
        assert Scrape(gateway)("foxtail_operations_running", kind="launch") == 1
        release.touch()
        engine = engine_process(opening.result())
        scrape = Scrape(gateway)
        assert scrape("foxtail_engines") == scrape("foxtail_engines", state="running") == 1
        assert scrape("foxtail_engine_launches_total", outcome="started", **ON_DUCKDB) == 1
        assert scrape("foxtail_engine_launch_duration_seconds_sum", **ON_DUCKDB) > 0

        client.open_session(
            {SHARE_LEVEL: "CONNECTION", "foxtail.engine.connection.linger": "0"}
        ).close()
        settles(gateway, 1, "foxtail_engines")
        assert Scrape(gateway)("foxtail_engine_deaths_total") == 0
        engine.kill()
        settles(gateway, 0, "foxtail_engines")
        assert Scrape(gateway)("foxtail_engine_deaths_total", **ON_DUCKDB) == 1

        conf["foxtail.engine.duckdb.program"].write_text("#!/bin/sh\nexit 3\n")
        with pytest.raises(HiveError, match="failed to start"):
            client.open_session()
        scrape = Scrape(gateway)
        assert scrape("foxtail_engine_launches_total", outcome="failed", **ON_DUCKDB) == 1
        assert scrape("foxtail_engine_launches_total") == 3
        assert scrape("foxtail_engine_launch_duration_seconds_count") == 2
        assert scrape("foxtail_engine_deaths_total") == 1


def test_a_borrowed_engine_dies_once(fleet):
    owner, borrower = fleet.add(), fleet.add()
    with owner.thrift() as first, borrower.thrift() as second:
        engine = engine_process(first.open_session())
        second.open_session().query("SELECT 1")
        assert Scrape(borrower)("foxtail_engines", state="borrowed") == 1
        assert Scrape(borrower)("foxtail_engine_launches_total", outcome="borrowed") == 1
        engine.kill()
        for gateway, deaths in ((owner, 1), (borrower, 0)):
            settles(gateway, 0, "foxtail_engines")
            assert Scrape(gateway)("foxtail_engine_deaths_total") == deaths


def test_batches_through_the_queue(fleet, wait_until):
    limits = {"foxtail.batch.queue.limit": 2, "foxtail.batch.local.limit": 2}
    gateway = fleet.add(QUICK | limits)
    rest, jobs = gateway.rest(), fleet.jobs
    grown = Growth(gateway)
    running = rest.wait_for(rest.submit(jobs.held("a")), "RUNNING")
    starting = rest.submit(jobs.held("b", started=False))
    settles(gateway, 1, "foxtail_batches", state="starting")
    assert Scrape(gateway)("foxtail_batches", state="running") == 1

    repeated = jobs.request(conf={"kyuubi.batch.id": str(uuid.uuid4())})
    first, _ = rest.submit(repeated), rest.submit(repeated)
    second = rest.submit(jobs.request())
    with pytest.raises(RestError, match="queue is full"):
        rest.submit(jobs.request())
    assert grown.refusals() == {("batch", "queue_full"): 1}
    assert grown("foxtail_batches_accepted_total") == 4
    settles(gateway, 2, "foxtail_batch_queue_depth")
    age = "foxtail_batch_queue_oldest_age_seconds"
    wait_until(lambda: 0.5 < Scrape(gateway)(age) < 300, "the oldest to age")

    rest.call("DELETE", f"batches/{second['id']}")
    rest.call("DELETE", f"batches/{running['id']}")
    jobs.release("b", 3)
    rest.wait_for(starting)
    rest.wait_for(first)
    for gauge in ("foxtail_batches", "foxtail_batch_queue_depth", age):
        settles(gateway, 0, gauge)
    for state, count in {"finished": 1, "error": 1, "canceled": 2}.items():
        assert grown("foxtail_batches_ended_total", state=state) == count
    assert grown("foxtail_batch_queue_wait_seconds_count") == 3
    assert 0.5 < grown("foxtail_batch_queue_wait_seconds_sum") < 300
