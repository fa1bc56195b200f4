"""Heavy statements are moved to engines of their own, by their users' word or by their history."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Event

import psutil
import pytest

from tests.support.thrift_client import HiveError, decode
from tests.support.waiting import wait_until

BIG = {"foxtail.isolation.big.query": "true"}
SERVER = {"foxtail.engine.share.level": "SERVER"}
MOVING = "Moving to an engine of its own: "


def greedy(rows):
    return f"SELECT count(DISTINCT repeat('x', 200) || range) FROM range({rows})"


def run(session, sql, **fields):
    """Returns the rows, and the operation's log as one text."""
    with session.execute(sql, **fields) as operation:
        return operation.finish().rows(), "\n".join(operation.log())


def is_moved(gateway, sql, user="alice"):
    with gateway.thrift(user) as client, client.open_session() as session:
        return MOVING in run(session, sql)[1]


@contextmanager
def memory_killer(gateway, limit=400 << 20):
    """Does to the gateway's engines what the kernel does to one that outgrows its container."""
    done = Event()

    def patrol():
        for engine in gateway.engines():
            with suppress(psutil.NoSuchProcess):
                if engine.memory_info().rss > limit:
                    engine.kill()
        return done.is_set()

    with ThreadPoolExecutor(1) as pool:
        patrolling = pool.submit(wait_until, patrol, "the test to end", timeout=600)
        try:
            yield
        finally:
            done.set()
        patrolling.result()


def run_fatally(gateway, user, rows):
    with (
        gateway.thrift(user) as client,
        client.open_session() as session,
        session.execute(greedy(rows), runAsync=True) as operation,
    ):
        assert "killed" in operation.wait().errorMessage
        return "\n".join(operation.log())


def test_a_recurring_query_kills_a_shared_engine_once(start_gateway):
    gateway = start_gateway(SERVER)
    with memory_killer(gateway), gateway.thrift("bob") as bob:
        with bob.open_session() as neighbour:
            assert MOVING not in run_fatally(gateway, "alice", 10**9)
            with pytest.raises(HiveError, match="Connect again"):
                neighbour.query("SELECT 1")

        with bob.open_session() as neighbour:
            neighbour.query("CREATE TEMPORARY VIEW mine AS SELECT * FROM range(500000)")
            half_read = neighbour.execute("SELECT * FROM mine").finish()
            seen = len(decode(half_read.fetch()))
            for user, rows in [("alice", 2 * 10**9), ("carol", 3 * 10**9)]:
                log = run_fatally(gateway, user, rows)
                assert MOVING + "it was running when an engine died" in log
                assert f"DUCKDB/CONNECTION/{user}/big-query" in log
            assert seen + len(half_read.rows()) == 500_000
            assert neighbour.query("SELECT count(*) FROM mine") == [(500_000,)]


def test_gateways_share_what_they_learn_and_remember_it(fleet):
    owner, borrower = fleet.add(), fleet.add()
    owner.query("SELECT 1")
    with memory_killer(owner), pytest.raises(Exception, match="engine"):
        borrower.query(greedy(10**9))
    wait_until(lambda: is_moved(owner, greedy(1)), "the other gateway to learn", interval=0.5)
    assert is_moved(owner.restart(), greedy(1))
    assert not is_moved(owner, greedy(1), user="bob")


def test_a_statement_moves_for_its_memory_until_it_has_been_light_for_long_enough(start_gateway):
    conf = {"foxtail.history.heavy.memory": "50MB", "foxtail.history.light.runs": 2}
    gateway = start_gateway(conf | {"___bob___.foxtail.isolation.by.history": False} | SERVER)
    assert not is_moved(gateway, greedy(10))
    assert not is_moved(gateway, greedy(1_000_000))
    assert not is_moved(gateway, greedy(1_000_000), user="bob")
    with gateway.thrift() as client, client.open_session() as session:
        rows, log = run(session, greedy(20).lower() + " -- again")
    assert rows == [(20,)]
    assert "of memory (foxtail.history.heavy.memory)" in log
    assert [is_moved(gateway, greedy(30)) for _ in range(2)] == [True, False]


def test_running_out_of_memory_is_heavy_unless_there_is_no_history(start_gateway):
    for enabled in (True, False):
        gateway = start_gateway(
            {"foxtail.engine.duckdb.memory.limit": "64MB", "foxtail.history.enabled": enabled}
        )
        hoard = "SELECT len(list(range)) FROM range({})"
        with pytest.raises(Exception, match=r"(?i)memory"):
            gateway.query(hoard.format(10**8))
        assert is_moved(gateway, hoard.format(1)) == enabled


def test_a_moved_statement_has_its_sessions_settings_and_database(gateway):
    with gateway.thrift() as client, client.open_session() as session:
        for sql in (
            "CREATE DATABASE sales",
            "USE sales",
            "SET TIME ZONE 'Asia/Tokyo'",
            "SET default_null_order=NULLS_LAST",
            "SET hivevar:rows=3",
            "SET foxtail.isolation.big.query=true",
        ):
            session.query(sql)
        _, log = run(session, "CREATE TABLE made AS SELECT * FROM range(${rows})")
        assert MOVING + "it is marked as a big query" in log
        question = (
            "SELECT count(*), hour(TIMESTAMPTZ '2026-01-01 00:00:00+00'), "
            "current_setting('default_null_order') FROM made"
        )
        moved, log = run(session, question)
        assert MOVING in log
        session.query("RESET foxtail.isolation.big.query")
        at_home, log = run(session, question)
        assert MOVING not in log
        assert moved == at_home == [(3, 9, "NULLS_LAST")]
    assert gateway.query("SELECT count(*) FROM sales.made") == [(3,)]


def test_what_depends_on_its_session_stays_and_says_why(session):
    def staying(sql):
        rows, log = run(session, sql, confOverlay=BIG)
        assert MOVING not in log
        return rows, log

    _, log = staying("CREATE TEMPORARY VIEW scratch AS SELECT 7 AS n")
    assert "only queries and writes to tables are moved" in log
    rows, log = staying("SELECT n FROM Scratch")
    assert rows == [(7,)]
    assert "it depends on scratch" in log
    assert MOVING in run(session, "SELECT 1", confOverlay=BIG)[1]

    for sql in ("CREATE TABLE ledger (n INT)", "BEGIN", "INSERT INTO ledger VALUES (1)"):
        session.query(sql)
    rows, log = staying("SELECT count(*) FROM ledger")
    assert rows == [(1,)]
    assert "it depends on an open transaction" in log
    session.query("ROLLBACK")
    rows, log = run(session, "SELECT count(*) FROM ledger", confOverlay=BIG)
    assert (rows, MOVING in log) == ([(0,)], True)


def test_set_when_connecting_it_gives_the_whole_session_an_engine(gateway):
    with gateway.thrift() as client, client.open_session(BIG) as session:
        assert session.query("KYUUBI DESC ENGINE")[0][1].startswith("DUCKDB/CONNECTION/")
        session.query("CREATE TEMPORARY VIEW scratch AS SELECT 7")
        rows, log = run(session, "SELECT * FROM scratch")
    assert rows == [(7,)]
    assert "engine" not in log


def test_a_moved_statement_can_be_cancelled_and_leaves_no_engine(start_gateway):
    gateway = start_gateway({"foxtail.isolation.engine.linger": 0})
    with gateway.thrift() as client, client.open_session() as session:
        endless = "SELECT count(*) FROM range(1e15::BIGINT)"
        operation = session.execute(endless, runAsync=True, confOverlay=BIG)
        wait_until(lambda: "Running on engine" in "".join(operation.log()), "its engine")
        assert len(gateway.engines()) == 2
        operation.cancel()
        wait_until(lambda: len(gateway.engines()) == 1, "its engine to stop")
        assert session.query("SELECT 1") == [(1,)]
