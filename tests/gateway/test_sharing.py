"""Which sessions share an engine, and what they do not share."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.gateway.scenarios import ENDLESS_ROWS, SHARE_LEVEL, engine_id
from tests.support.thrift_client import HiveError


def engine_of(gateway, user, settings=None):
    with gateway.thrift(user) as client, client.open_session(settings) as session:
        return engine_id(session)


def test_no_engine_runs_until_a_client_comes_and_fifty_at_once_start_one(start_gateway):
    gateway = start_gateway()
    assert gateway.engines() == []
    with ThreadPoolExecutor(50) as pool:
        engines = set(pool.map(lambda _: engine_of(gateway, "ann"), range(50)))
    assert len(engines) == 1
    assert gateway.log.count("is starting") == 1


@pytest.mark.parametrize(
    ("level", "expected"),
    [
        ("CONNECTION", [0, 1, 2, 3]),
        ("USER", [0, 0, 2, 3]),
        ("GROUP", [0, 0, 0, 3]),
        ("SERVER", [0, 0, 0, 0]),
    ],
)
def test_share_levels(start_gateway, level, expected):
    groups = {"hadoop.user.group.static.mapping.overrides": "ann=sales;bob=sales,hr;cy=hr"}
    gateway = start_gateway({SHARE_LEVEL: level} | groups)
    engines = [engine_of(gateway, user) for user in ("ann", "ann", "bob", "cy")]
    assert [engines.index(engine) for engine in engines] == expected


def test_a_subdomain_is_an_engine_of_its_own(gateway):
    etl = {"kyuubi.engine.share.level.subdomain": "etl"}
    assert engine_of(gateway, "ann", etl) == engine_of(gateway, "ann", etl)
    assert engine_of(gateway, "ann", etl) != engine_of(gateway, "ann")


def test_a_pool_sends_new_sessions_away_from_its_busy_member(start_gateway):
    gateway = start_gateway({"foxtail.engine.pool.size": 2})
    with gateway.thrift() as client:
        first, second = client.open_session(), client.open_session()
        assert engine_id(first) != engine_id(second)
        first.execute(ENDLESS_ROWS)
        assert {engine_id(client.open_session()) for _ in range(4)} == {engine_id(second)}
    assert len(gateway.engines()) == 2


def test_a_hundred_successive_connections_reuse_a_lingering_engine(gateway):
    settings = {SHARE_LEVEL: "CONNECTION", "foxtail.engine.connection.linger": "PT5M"}
    assert len({engine_of(gateway, "dbt", settings) for _ in range(100)}) == 1


def test_sessions_on_one_engine_share_nothing_of_their_own(gateway):
    shared = {SHARE_LEVEL: "SERVER"}
    with gateway.thrift("ann") as ann, gateway.thrift("bob") as bob:
        first = ann.open_session(shared | {"set:hivevar:v": "ann's"})
        for statement in (
            "CREATE DATABASE private",
            "USE private",
            "CREATE TEMPORARY TABLE scratch AS SELECT 1 AS n",
            "SET a.b=ann's",
            "SET TIME ZONE 'Asia/Tokyo'",
        ):
            first.query(statement)
        probe = (
            "SELECT current_database(), current_user, '${v} ${a.b}', current_setting('TimeZone')"
        )
        assert first.query(probe) == [("private", "ann", "ann's ann's", "Asia/Tokyo")]

        def check(client):
            other = client.open_session(shared)
            assert engine_id(other) == engine_id(first)
            assert other.query(probe) == [("default", client.user, "${v} ${a.b}", "UTC")]
            with pytest.raises(HiveError, match="TABLE_OR_VIEW_NOT_FOUND"):
                other.query("SELECT * FROM scratch")

        check(bob)
        check(ann)


def test_a_proxy_user_gets_that_users_engine(gateway):
    as_ann = {"hive.server2.proxy.user": "ann"}
    with gateway.thrift("superset") as client, client.open_session(as_ann) as session:
        assert session.query("SELECT current_user") == [("ann",)]
        assert engine_id(session) == engine_of(gateway, "ann")
