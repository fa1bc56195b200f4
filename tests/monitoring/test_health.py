"""The probes, and who may scrape."""

import pytest

from tests.gateway.scenarios import ENDLESS_ROWS
from tests.monitoring.scraping import QUICK, Growth, Scrape, get, unready
from tests.support.credentials import basic, password_file
from tests.support.rest import RestError
from tests.support.thrift_client import HiveError


@pytest.mark.parametrize("path", ["/healthz", "/readyz"])
def test_a_probe_as_kubernetes_and_load_balancers_send_it(gateway, path):
    reply = get(gateway, f"{path}?verbose", {"Host": "10.42.0.7:10099"})
    assert (reply.status, reply.json) == (200, {"status": "ok"})
    assert reply.headers["Cache-Control"] == "no-store"
    assert get(gateway, path, method="HEAD").status == 200
    assert get(gateway, path, method="POST").status == 405


def test_a_draining_gateway_is_alive_but_not_ready(start_gateway, wait_until):
    gateway = start_gateway(QUICK)
    with gateway.thrift() as client:
        session = client.open_session()
        grown = Growth(gateway)
        with session.execute(ENDLESS_ROWS):
            gateway.process.terminate()
            assert wait_until(lambda: unready(gateway), "the drain") == ["draining"]
            assert get(gateway, "/healthz").status == 200
            for attempt in (client.open_session, lambda: session.execute("SELECT 1")):
                with pytest.raises(HiveError, match="shutting down"):
                    attempt()
            assert grown.refusals() == {("session", "draining"): 1, ("operation", "draining"): 1}
            assert Scrape(gateway)("foxtail_unready", reason="draining") == 1
    gateway.process.wait(60)


def test_readiness_returns_with_the_audit_log_although_no_client_comes(start_gateway):
    gateway = start_gateway(QUICK | {"foxtail.audit.enabled": True})
    grown = Growth(gateway)
    file = gateway.home / "logs/audit.jsonl"
    file.unlink()
    file.mkdir()
    with pytest.raises(RestError, match="cannot write its audit log"):
        gateway.rest().open_session()
    assert unready(gateway) == ["audit_log"]
    assert grown.refusals() == {("session", "audit_log"): 1}
    file.rmdir()
    assert unready(gateway) == []


def test_an_outage_of_the_database(start_gateway, postgres, wait_until):
    patience = {"foxtail.metadata.store.timeout": "1s", "foxtail.metadata.lease": "2s"}
    gateway = start_gateway(QUICK | postgres.new_database() | patience)
    grown = Growth(gateway)
    postgres.pause()
    try:
        wait_until(lambda: unready(gateway) == ["database", "lease"], "the outage to be noticed")
        assert get(gateway, "/healthz").status == 200
        scrape = Scrape(gateway)
        assert scrape("foxtail_unready") == 2
        assert "foxtail_batch_queue_depth" not in scrape
        with pytest.raises(RestError, match="503"):
            gateway.rest().submit({"batchType": "SQL"}, [("resourceFile", "a.sql", b"SELECT 1")])
        assert grown.refusals() == {("batch", "unavailable"): 1}
    finally:
        postgres.resume()
    wait_until(lambda: not unready(gateway), "the recovery")
    assert Scrape(gateway)("foxtail_batch_queue_depth") == 0


def test_metrics_can_need_a_login(start_gateway, tmp_path):
    conf = {"foxtail.authentication": "FILE", "foxtail.metrics.login.required": True}
    gateway = start_gateway(QUICK | password_file(tmp_path, {"prometheus": "pw"}) | conf)
    assert get(gateway, "/metrics").status == 401
    assert get(gateway, "/metrics", {"Authorization": basic("prometheus", "no")}).status == 401
    assert get(gateway, "/metrics", {"Authorization": basic("prometheus", "pw")}).status == 200
    assert unready(gateway) == []


def test_metrics_can_be_turned_off(start_gateway):
    gateway = start_gateway(QUICK | {"kyuubi.metrics.enabled": False})
    reply = get(gateway, "/metrics")
    assert reply.status == 404
    assert "foxtail.metrics.enabled" in reply.json["message"]
    assert unready(gateway) == []


def test_kyuubis_settings_are_answered_with_where_to_scrape(start_gateway):
    conf = {"kyuubi.metrics.reporters": "JMX,PROMETHEUS", "kyuubi.metrics.prometheus.port": 10019}
    gateway = start_gateway(QUICK | conf)
    where = f"Prometheus can scrape /metrics on the REST port, {gateway.endpoints['rest']}"
    assert f"names JMX, which Foxtail lacks. {where}" in gateway.output
    assert f"metrics.prometheus.port is ignored. {where}" in gateway.output
    assert gateway.output.count("warning") == 2
