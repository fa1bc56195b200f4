"""The dashboard, the alerts and the manual name only what a gateway exposes."""

import json
import re
from collections import defaultdict

import pytest
import yaml

from tests.monitoring.scraping import Scrape
from tests.support.gateway import ROOT

EXAMPLES = ROOT / "examples/monitoring"
MANUAL = (ROOT / "docs/monitoring.md").read_text()
PROMETHEUS_OWN = {"job", "instance"}

GROUPING = re.compile(r"\b(?:by|without|on|ignoring) \(([^)]*)\)")
MATCHER = re.compile(r'(\w+)\s*(?:=~|!~|!=|=)\s*"([^"]*)"')
# A name that no bracket follows is a metric's, once groupings and ranges are out of the way.
SELECTOR = re.compile(r"\b([a-zA-Z_:][\w:]*)\b(?!\s*\()(?:\{([^}]*)\})?")


@pytest.fixture(scope="module")
def scrape(gateway):
    """Of a gateway that has done nothing, so that no series may wait for its first event."""
    return Scrape(gateway)


@pytest.fixture(scope="module")
def exposed(scrape):
    """The values of each label of each series' name."""
    found = {"up": {}}
    for sample in scrape.samples:
        labels = found.setdefault(sample.name, defaultdict(set))
        for label, value in sample.labels.items():
            labels[label].add(value)
    return found


def metrics_of(query):
    return SELECTOR.findall(re.sub(r"\[[^]]*\]", "", GROUPING.sub("", query)))


def unknown_names(exposed, query, shown=()):
    """Returns the metrics, labels and values that are not exposed. `shown` label the result."""
    unknown = set()
    selectors = metrics_of(query)
    assert selectors, query
    groupings = [set(re.findall(r"\w+", labels)) for labels in GROUPING.findall(query)]
    for name, matchers in selectors:
        if name not in exposed:
            unknown.add(name)
            continue
        labels = exposed[name]
        matched = MATCHER.findall(matchers)
        used = set(shown).union(*groupings, (label for label, _ in matched))
        unknown |= used - labels.keys() - PROMETHEUS_OWN
        for label, values in matched:
            if label in labels:
                unknown |= set(values.split("|")) - labels[label]
    return unknown.union(*(set(shown) - kept for kept in groupings))


def dashboard():
    return json.loads((EXAMPLES / "grafana-dashboard.json").read_text())


def targets():
    return [target for panel in dashboard()["panels"] for target in panel.get("targets", [])]


@pytest.mark.parametrize(
    ("query", "shown", "mistake"),
    [
        ("sum(rate(foxtial_operations_total[5m]))", [], "foxtial_operations_total"),
        ("foxtail_sessions / foxtail_operations", [], "foxtail_operations"),
        ('foxtail_sessions{job="x", user="ann"}', [], "user"),
        ('foxtail_operations_total{outcome=~"failed|lost"}', [], "lost"),
        ("sum by (kind) (foxtail_sessions)", [], "kind"),
        ("sum by (state) (foxtail_engines)", ["engine_type"], "engine_type"),
    ],
)
def test_the_check_finds_mistakes(exposed, query, shown, mistake):
    assert unknown_names(exposed, query, shown) == {mistake}


def test_the_dashboards_queries(exposed):
    for target in targets():
        shown = re.findall(r"\{\{(\w+)\}\}", target.get("legendFormat", ""))
        assert not unknown_names(exposed, target["expr"], shown), target["expr"]
    for variable in dashboard()["templating"]["list"]:
        if variable["type"] == "query":
            query, label = re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]).groups()
            assert not unknown_names(exposed, query, [label])


def test_the_dashboard_charts_every_counter_and_histogram(scrape):
    charted = {name for target in targets() for name, _ in metrics_of(target["expr"])}
    for family in scrape.families:
        if family.type != "gauge":
            assert charted & {sample.name for sample in family.samples}, family.name


def test_the_alerts(exposed):
    (file,) = yaml.safe_load((EXAMPLES / "prometheus.yml").read_text())["rule_files"]
    (group,) = yaml.safe_load((EXAMPLES / file).read_text())["groups"]
    assert group["rules"]
    for rule in group["rules"]:
        shown = re.findall(r"\$labels\.(\w+)", rule["annotations"]["summary"])
        assert not unknown_names(exposed, rule["expr"], shown), rule["alert"]


def test_the_manual_lists_exactly_the_metrics_with_their_types_and_labels(scrape):
    rows = re.findall(r"^\| `(\w+)` \| (gauge|counter|histogram) \|([^|]*)\|", MANUAL, re.M)
    listed = {name: (kind, set(re.findall(r"\w+", labels))) for name, kind, labels in rows}
    assert listed == {
        family.name + ("_total" if family.type == "counter" else ""): (
            family.type,
            family.samples[0].labels.keys() - {"le"},
        )
        for family in scrape.families
    }


def test_the_manual_explains_every_value_of_a_label(scrape):
    values = {
        value
        for sample in scrape.samples
        for label, value in sample.labels.items()
        if label not in ("le", "version")
    }
    assert values - set(re.findall(r"`(\w+)`", MANUAL)) == set()
