"""foxtail.log.format=JSON."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.monitoring.scraping import QUICK
from tests.support.gateway import Gateway
from tests.support.thrift_client import HiveError

JSON = QUICK | {"foxtail.log.format": "json"}


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    conf = JSON | {"foxtail.log.stderr.level": "info"}
    with Gateway(tmp_path_factory.mktemp("home"), None, conf, env={"TZ": "Asia/Tokyo"}) as gateway:
        yield gateway


def lines(gateway, **wanted):
    """Fails unless every whole line of the log is an object in ASCII."""
    whole = (gateway.home / "logs/foxtail.log").read_bytes().split(b"\n")[:-1]
    every = [json.loads(line.decode("ascii")) for line in whole]
    return [line for line in every if wanted.items() <= line.items()]


def test_a_line_has_the_time_in_utc_a_level_and_a_message(gateway, wait_until):
    line = wait_until(lambda: [x for x in lines(gateway) if "is listening" in x["message"]])[0]
    assert line.keys() == {"time", "level", "message"}
    assert line["level"] == "info"
    assert abs(datetime.now(UTC) - datetime.fromisoformat(line["time"])) < timedelta(hours=1)


def test_lines_carry_the_ids_that_the_client_has(gateway, wait_until):
    rest = gateway.rest()
    session, other = rest.open_session(), rest.open_session()
    operation = rest.execute(session, "SELECT 'private'")
    rest.rows(operation)
    rest.query(other, "SELECT 2")
    rest.call("DELETE", f"sessions/{session}")

    ended = wait_until(lambda: lines(gateway, operation=operation), "the statement's line")
    assert {line["session"] for line in ended} == {session}
    opened, *_, closed = lines(gateway, session=session)
    assert "opened by alice" in opened["message"]
    assert "closed" in closed["message"]
    assert "operation" not in opened.keys() | closed.keys()
    assert "private" not in gateway.log


def test_a_batchs_lines_carry_its_id(gateway, wait_until):
    rest = gateway.rest()
    batch = rest.submit({"batchType": "SQL"}, [("resourceFile", "a.sql", b"SELECT 1")])
    wait_until(lambda: len(lines(gateway, batch=batch["id"])) == 2, "the batch's end")
    started, ended = lines(gateway, batch=batch["id"])
    assert "is starting for alice" in started["message"]
    assert "has ended" in ended["message"]


def test_what_a_user_sends_stays_inside_the_message(gateway):
    name = 'a\\","level":"error\u2028é'
    with gateway.thrift(name) as client, pytest.raises(HiveError):
        client.open_session().query('SELECT \'\n{"level":"error"}\n')
    assert any(name in line["message"] for line in lines(gateway, level="info"))
    assert not lines(gateway, level="error")


def test_standard_error_can_have_every_line(gateway):
    gateway.query("SELECT 1")
    logged = gateway.log.split("\n")[:-1]
    assert len(logged) > 3
    assert set(logged) <= set(gateway.output.split("\n"))


def test_by_default_it_has_only_warnings_and_errors(start_gateway):
    gateway = start_gateway(JSON | {"kyuubi.no.such.thing": 1})
    gateway.query("SELECT 1")
    (echoed,) = [json.loads(line) for line in gateway.output.split("\n") if line.startswith("{")]
    assert echoed["level"] == "warning"
    assert echoed in lines(gateway)
    assert lines(gateway, level="info")
