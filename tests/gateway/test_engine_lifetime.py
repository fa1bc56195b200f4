"""Launches that fail or hang, engines that die or stall, and clients and gateways that vanish."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from TCLIService import ttypes

from tests.gateway.scenarios import (
    ENDLESS,
    ENDLESS_ROWS,
    SHARE_LEVEL,
    children,
    engine_id,
    engine_process,
    engine_program,
    held_engine,
    is_gone,
    stalled,
)
from tests.support.thrift_client import HiveError, Protocol, State


def send_open_session(client):
    """Asks for a session without waiting for the answer."""
    client.rpc.send_OpenSession(ttypes.TOpenSessionReq(Protocol.HIVE_CLI_SERVICE_PROTOCOL_V10))


def connect_error(gateway):
    with gateway.thrift() as client, pytest.raises(HiveError) as caught:
        client.open_session()
    return str(caught.value)


def test_every_waiter_of_a_failed_launch_gets_the_cause_and_the_log(
    start_gateway, tmp_path, wait_until
):
    conf, release = held_engine(tmp_path, then="seq 5000; echo no licence for today >&2; exit 3")
    gateway = start_gateway(conf | {"foxtail.session.engine.launch.async": False})
    with ThreadPoolExecutor(20) as pool:
        waiters = [pool.submit(connect_error, gateway) for _ in range(20)]
        wait_until(lambda: gateway.log.count(" opened by ") == 20, "every client to wait")
        release.touch()
    (message,) = {waiter.result() for waiter in waiters}
    assert "exited with status 3" in message
    assert message.endswith("4999\n5000\nno licence for today")
    assert len(message) < 3000

    engine_program(tmp_path, "echo mended >&2")
    assert "mended" in connect_error(gateway)


def test_a_missing_program_is_named(start_gateway, tmp_path):
    gateway = start_gateway({"foxtail.engine.duckdb.program": tmp_path / "absent"})
    assert "absent: No such file or directory" in connect_error(gateway)


def test_a_launch_that_hangs_is_killed(start_gateway, tmp_path):
    conf, _ = held_engine(tmp_path)
    gateway = start_gateway(conf | {"kyuubi.session.engine.initialize.timeout": "PT1S"})
    message = connect_error(gateway)
    assert "not ready within 1000 ms" in message
    assert "held back" in message
    assert children(gateway) == []


def test_four_hundred_launches_stay_bounded_and_delay_nobody(start_gateway, tmp_path, wait_until):
    conf, release = held_engine(tmp_path)
    gateway = start_gateway(conf | {"foxtail.server.limit.engine.startup": 3})
    release.touch()
    assert gateway.query("SELECT 1") == [(1,)]
    release.unlink()

    with ExitStack() as clients:
        for number in range(400):
            send_open_session(clients.enter_context(gateway.thrift(f"user{number}")))
        wait_until(lambda: gateway.log.count(" opened by ") == 401, "every request")
        wait_until(lambda: len(children(gateway)) == 4, "three launches")
        assert gateway.query("SELECT 2") == [(2,)]
        assert gateway.log.count("is starting") == 4


def test_a_dead_engine_fails_its_operations_and_is_replaced(start_gateway):
    gateway = start_gateway()
    with gateway.thrift() as client:
        session = client.open_session()
        before = engine_id(session)
        streaming = session.execute(ENDLESS_ROWS)
        running = session.execute(ENDLESS, runAsync=True)
        engine_process(session).kill()

        assert engine_id(client.open_session()) != before
        for attempt in (running.finish, streaming.rows, lambda: session.query("SELECT 1")):
            with pytest.raises(HiveError, match="killed by signal 9") as caught:
                attempt()
            assert caught.value.sql_state == "08S01"
        with pytest.raises(HiveError, match="Connect again"):
            session.call("GetInfo", infoType=17)  # How JDBC's isValid() asks.
        session.close()


def test_a_cancelled_write_has_committed_only_if_it_says_finished(session):
    session.query("CREATE TABLE raced (attempt INT)")
    finished = []
    for attempt in range(40):
        insert = f"INSERT INTO raced SELECT {attempt} FROM range(100000)"
        brief_polls = {"foxtail.operation.status.polling.timeout": f"{attempt}ms"}
        write = session.execute(insert, runAsync=True, confOverlay=brief_polls)
        write.status()  # Each cancel comes a little later in its statement.
        write.cancel()
        state = write.status().operationState
        assert state in (State.FINISHED_STATE, State.CANCELED_STATE)
        finished += [(attempt,)] * (state == State.FINISHED_STATE)
    assert session.query("SELECT DISTINCT attempt FROM raced ORDER BY 1") == finished
    assert len(finished) < 40


def test_a_stalled_engine_under_a_thousand_sessions_holds_up_nobody_else(start_gateway):
    gateway = start_gateway()
    with gateway.thrift("ann") as client, ExitStack() as waiting:
        sessions = [client.open_session() for _ in range(1000)]
        with stalled(engine_process(sessions[0])):
            operations = [session.execute("SELECT 1", runAsync=True) for session in sessions]
            for session in sessions[:100]:
                request = ttypes.TExecuteStatementReq(session.handle, "SELECT 1")
                waiting.enter_context(gateway.thrift("ann")).rpc.send_ExecuteStatement(request)

            assert gateway.query("SELECT 2", user="bob") == [(2,)]
            operations[0].cancel()
            assert operations[0].status().operationState == State.CANCELED_STATE
            for session in sessions[:-1]:
                session.close()
        assert operations[-1].finish().rows() == [(1,)]


@pytest.mark.parametrize("step", ["launching", "open", "running", "streaming"])
def test_a_dropped_client_leaves_no_engine_of_its_own(start_gateway, tmp_path, wait_until, step):
    conf, release = held_engine(tmp_path)
    gateway = start_gateway(conf | {SHARE_LEVEL: "CONNECTION"})
    with gateway.thrift() as client:
        if step == "launching":
            send_open_session(client)
        else:
            release.touch()
            session = client.open_session()
        if step == "running":
            client.rpc.send_ExecuteStatement(ttypes.TExecuteStatementReq(session.handle, ENDLESS))
        if step == "streaming":
            session.execute(ENDLESS_ROWS).fetch()
        wait_until(lambda: children(gateway), "the engine")
    wait_until(lambda: "is gone" in gateway.log and not children(gateway), "the engine to end")
    wait_until(lambda: not list((gateway.home / "work").glob("*/*")), "its folder to go")


def test_a_dropped_client_stops_its_query_on_a_shared_engine(start_gateway, wait_until):
    gateway = start_gateway()

    def busy(engine):
        return engine.cpu_percent(0.2) > 10

    with gateway.thrift() as client:
        session = client.open_session()
        engine = engine_process(session)
        client.rpc.send_ExecuteStatement(ttypes.TExecuteStatementReq(session.handle, ENDLESS))
        wait_until(lambda: busy(engine), "the query to start")
    wait_until(lambda: not busy(engine), "the query to stop")
    assert gateway.engines() == [engine]


def test_engines_end_with_a_killed_gateway(start_gateway, wait_until):
    gateway = start_gateway()
    with gateway.thrift("idle") as idle, gateway.thrift("busy") as busy:
        idle.open_session()
        busy.open_session().execute(ENDLESS, runAsync=True).status()
        with gateway.thrift("stopped") as stopped, stalled(engine_process(stopped.open_session())):
            engines = gateway.engines()
            assert len(engines) == 3
            gateway.kill()
            wait_until(lambda: all(map(is_gone, engines)), "the engines to end")
    assert list((gateway.home / "work").glob("*/*"))
    gateway.start()
    assert list((gateway.home / "work").glob("*/*")) == []


def test_idle_operations_sessions_and_engines_expire(start_gateway, wait_until):
    gateway = start_gateway({"foxtail.session.engine.idle.timeout": "300ms"})
    with gateway.thrift() as client:
        session = client.open_session({"kyuubi.session.idle.timeout": "PT2S"})
        brief = {"kyuubi.operation.idle.timeout": "1"}
        operation = session.execute("SELECT 1", confOverlay=brief)
        wait_until(lambda: "idle for too long" in gateway.log, "the session to expire")
        with pytest.raises(HiveError, match="Invalid OperationHandle"):
            operation.status()
        with pytest.raises(HiveError, match="Invalid SessionHandle"):
            session.query("SELECT 1")
        wait_until(lambda: not gateway.engines(), "the engine to stop")
    assert gateway.query("SELECT 1") == [(1,)]


def test_an_engine_listens_nowhere_and_inherits_no_secret(start_gateway):
    gateway = start_gateway(env={"AWS_SECRET_ACCESS_KEY": "hush"})
    gateway.query("SELECT 1")
    (engine,) = gateway.engines()
    sockets = engine.net_connections("all")
    assert sockets
    assert {(socket.family.name, socket.laddr) for socket in sockets} == {("AF_UNIX", "")}
    assert "hush" not in engine.environ().values()
    assert os.getpgid(engine.pid) != os.getpgid(gateway.process.pid)


def test_sigterm_lets_work_finish_and_refuses_more(start_gateway, wait_until):
    gateway = start_gateway()
    with gateway.thrift() as client:
        session = client.open_session()
        engine = engine_process(session)
        unread = session.execute("SELECT n FROM range(300000) t(n)")
        with stalled(engine):
            running = session.execute("SELECT 42", runAsync=True)
            gateway.process.terminate()
            wait_until(lambda: "Draining" in gateway.log, "the drain")
            assert "shutting down" in connect_error(gateway)
            with pytest.raises(HiveError, match="shutting down"):
                session.query("SELECT 1")
        assert running.finish().rows() == [(42,)]
        assert len(unread.rows()) == 300_000
        assert gateway.process.wait(60) == 0
    assert is_gone(engine)
    assert not (gateway.home / "endpoints.json").exists()


@pytest.mark.parametrize("cut_short_by", ["the timeout", "a second signal"])
def test_a_drain_can_be_cut_short(start_gateway, wait_until, cut_short_by):
    timeout = "200ms" if cut_short_by == "the timeout" else "0"
    gateway = start_gateway({"foxtail.server.shutdown.timeout": timeout})
    with gateway.thrift() as client:
        session = client.open_session()
        engine = engine_process(session)
        session.execute(ENDLESS, runAsync=True)
        gateway.process.terminate()
        wait_until(lambda: "Draining" in gateway.log, "the drain")
        if cut_short_by == "a second signal":
            gateway.process.terminate()
        assert gateway.process.wait(60) == 0
    assert is_gone(engine)
