"""Reads a gateway's /metrics and probes, as Prometheus and Kubernetes do."""

import http.client

from prometheus_client.parser import text_string_to_metric_families

from tests.support.rest import Reply
from tests.support.waiting import wait_until

QUICK = {"foxtail.metrics.sample.interval": "200ms", "foxtail.store.enabled": False}


def get(gateway, path, headers=None, method="GET"):
    connection = http.client.HTTPConnection(gateway.endpoints["rest"], timeout=60)
    try:
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        return Reply(response.status, response.headers, response.read())
    finally:
        connection.close()


def unready(gateway):
    """Returns the reasons that /readyz gives."""
    reply = get(gateway, "/readyz")
    reasons = reply.json.get("reasons", [])
    assert reply.status == (503 if reasons else 200)
    return reasons


class Scrape:
    """The metrics at one moment. Call it for the sum of the series that have some labels."""

    def __init__(self, gateway):
        reply = get(gateway, "/metrics")
        assert reply.status == 200
        self.text = reply.body.decode()
        self.families = list(text_string_to_metric_families(self.text))
        self.samples = [sample for family in self.families for sample in family.samples]

    def __call__(self, name, **labels):
        values = [
            each.value
            for each in self.samples
            if each.name == name and labels.items() <= each.labels.items()
        ]
        assert values, f"there is no series {name} {labels}"
        return sum(values)

    def __contains__(self, name):
        return any(each.name == name for each in self.samples)


class Growth:
    """Call it for how far some series have moved since it was made. They must have existed then."""

    def __init__(self, gateway):
        self._gateway = gateway
        self._before = Scrape(gateway)

    def __call__(self, name, **labels):
        return Scrape(self._gateway)(name, **labels) - self._before(name, **labels)

    def refusals(self):
        """Returns those that have moved, by request and reason."""
        name = "foxtail_refusals_total"
        now = [each for each in Scrape(self._gateway).samples if each.name == name]
        moved = {
            (each.labels["request"], each.labels["reason"]): each.value
            - self._before(name, **each.labels)
            for each in now
        }
        return {key: count for key, count in moved.items() if count}


def settles(gateway, value, name, **labels):
    wait_until(lambda: Scrape(gateway)(name, **labels) == value, f"{name} {labels} to be {value}")
