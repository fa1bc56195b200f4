"""What the embedded engine reports of a statement: its memory, the bytes it read, and its plan."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.security import access_cases

MB = 1 << 20
ROWS = 1_000_000
NO_DRAIN = {"foxtail.server.shutdown.timeout": "1ms"}  # The results are left unread.
ENDLESS = "range(1000000000000)"
# Each holds 4 million pairs of 8-byte numbers at once, which is 61 MiB before any overhead.
PAIRS = "(SELECT hash(range) AS a, hash(range + 1) AS b FROM range(4000000))"
HEAVY = {
    "aggregate": f"SELECT count(*), max(m) FROM (SELECT a, max(b) AS m FROM {PAIRS} GROUP BY a)",
    "join": f"SELECT max(x.b), max(y.b) FROM {PAIRS} x JOIN {PAIRS} y USING (a)",
    "sort": f"SELECT a, b FROM {PAIRS} ORDER BY a OFFSET 3999999",
}


class Client:
    """A REST session, and what the console knows of its statements."""

    def __init__(self, gateway, user="alice"):
        self.rest = gateway.rest(user)
        self.session = self.rest.open_session()

    def start(self, sql):
        return self.rest.execute(self.session, sql, runAsync=True)

    def report(self, operation):
        return self.rest.get(f"console/operations/{operation}")

    def run(self, sql):
        """Returns the report, once the first rows are ready."""
        return self.report(self.rest.execute(self.session, sql))

    def act(self, operation, action):
        self.rest.call("PUT", f"operations/{operation}", {"action": action})

    def nodes(self, sql):
        return self.run(sql)["plan"]["nodes"]


@pytest.fixture(scope="module")
def client(gateway):
    numbers = pa.array(range(ROWS))
    pq.write_table(
        pa.table({"id": numbers, "twin": numbers}),
        gateway.data / "facts.parquet",
        compression="none",
        use_dictionary=False,
        row_group_size=ROWS // 20,
    )
    (gateway.data / "notes.csv").write_text("id,note\n" + "1,some words\n" * 50_000)
    client = Client(gateway)
    client.run("CREATE TABLE kinds AS SELECT range AS id, 'k' || range AS kind FROM range(100)")
    return client


def details(nodes, name):
    return "\n".join(node["detail"] for node in nodes if node["name"] == name)


@pytest.mark.parametrize("kind", HEAVY)
def test_a_heavy_statement_shows_its_size(client, kind):
    report = client.run(HEAVY[kind])
    assert 60 * MB < report["peakMemoryBytes"] < 400 * MB
    assert report["bytesRead"] == 0
    assert not report["outOfMemory"]


def test_memory_that_is_used_again_counts_once(client):
    report = client.run("SELECT max(length(repeat('x', 500) || range)) FROM range(1000000)")
    assert report["peakMemoryBytes"] < 20 * MB


def test_a_running_statement_has_figures_and_its_neighbour_is_not_charged(client, wait_until):
    heavy = client.start(
        f"SELECT max(b) FROM {ENDLESS} JOIN {PAIRS} ON a = hash(range) CROSS JOIN"
        " (SELECT sum(id) AS total FROM facts) WHERE b <> total"
    )
    wait_until(lambda: client.report(heavy)["peakMemoryBytes"] > 60 * MB, "its hash table")
    tiny = client.run("SELECT kind, count(*) FROM kinds GROUP BY kind")
    assert tiny["engineId"] == client.report(heavy)["engineId"]
    assert tiny["peakMemoryBytes"] < 20 * MB
    assert 0 < tiny["bytesRead"] < 0.1 * MB

    client.act(heavy, "cancel")
    report = client.report(heavy)
    assert report["peakMemoryBytes"] > 60 * MB
    assert details(report["plan"]["nodes"], "HASH_JOIN")


def test_bytes_read_are_those_of_the_columns_and_row_groups_used(gateway, client):
    def read(sql):
        return client.run(sql)["bytesRead"]

    assert read("SELECT sum(id + twin) FROM facts") == pytest.approx(16 * ROWS, rel=0.1)
    assert read("SELECT sum(id) FROM facts") == pytest.approx(8 * ROWS, rel=0.1)
    assert read("SELECT sum(id) FROM facts WHERE id < 10") < ROWS
    assert read("SELECT max(note) FROM notes") >= (gateway.data / "notes.csv").stat().st_size


def test_a_streamed_result_counts_as_it_is_read(client):
    operation = client.rest.execute(client.session, "SELECT * FROM facts")
    at_first = client.report(operation)["bytesRead"]
    for _ in range(5):
        assert len(client.rest.rows(operation, maxrows=50_000)) == 50_000
    client.act(operation, "close")
    assert 0 < at_first < client.report(operation)["bytesRead"] < 16 * ROWS


def test_a_failure_keeps_its_figures_and_plan(start_gateway, wait_until):
    client = Client(start_gateway({"foxtail.engine.duckdb.memory.limit": "100MB"} | NO_DRAIN))

    def fail(sql):
        operation = client.start(sql)
        wait_until(lambda: client.report(operation)["error"], "the failure")
        return client.report(operation)

    report = fail("SELECT len(list(range)) FROM range(100000000)")
    assert report["outOfMemory"]
    assert 40 * MB < report["peakMemoryBytes"] < 120 * MB
    assert "Aggregates: list(" in str(report["plan"])
    assert not fail("SELECT error('no')")["outOfMemory"]

    spilled = client.run(HEAVY["sort"].replace("4000000", "8000000").replace("3999999", "7999999"))
    assert 40 * MB < spilled["peakMemoryBytes"] < 150 * MB
    assert spilled["bytesRead"] == 0


def test_a_plan_tells_tables_conditions_and_estimates(gateway, client):
    nodes = client.nodes(
        "SELECT kind, sum(twin) FROM facts f JOIN kinds k ON f.id = k.id"
        " WHERE twin <> 7 GROUP BY kind ORDER BY 2 LIMIT 3"
    )
    assert nodes[0]["parent"] is None
    assert all(node["parent"] < at for at, node in enumerate(nodes) if at > 0)
    assert {node["mode"].lower() for node in nodes} == {"native"}
    assert "Table: default.facts\nFilters: " in details(nodes, "READ_PARQUET")
    assert "twin!=7" in details(nodes, "READ_PARQUET")
    assert "Table: kinds" in details(nodes, "DUCKLAKE_SCAN")
    assert "Estimated rows: 100" in details(nodes, "DUCKLAKE_SCAN")
    assert "Join type: INNER\nCondition: id = id" in details(nodes, "HASH_JOIN")


def test_a_write_has_the_plan_of_its_query_and_no_paths(gateway, client):
    for sql in (
        "CREATE TABLE copied AS SELECT id FROM notes",
        "INSERT OVERWRITE copied SELECT n.id FROM notes n JOIN kinds k ON n.id = k.id",
        "DELETE FROM copied WHERE id IN (SELECT id FROM notes)",
    ):
        nodes = client.nodes(sql)
        assert "Table: default.notes" in details(nodes, "READ_CSV")
        assert str(gateway.home.parent) not in str(nodes)


def test_a_plan_keeps_within_its_limits(client):
    plan = client.run(" UNION ALL ".join(f"SELECT {n}" for n in range(300)))["plan"]
    assert (len(plan["nodes"]), plan["cutShort"]) == (500, True)

    for padding in ("", "x", "xx"):
        nodes = client.nodes(f"SELECT id FROM kinds WHERE md5(kind) > '{padding}{'€' * 1000}'")
        assert "€..." in str(nodes)
        assert all(len(node["detail"].encode()) <= 500 for node in nodes)


def test_a_user_under_access_rules_gets_figures_but_no_plan(start_gateway, tmp_path):
    gateway = start_gateway(access_cases.conf(tmp_path) | NO_DRAIN)
    exempt = Client(gateway, access_cases.EXEMPT)
    exempt.run("CREATE DATABASE sales")
    exempt.run("CREATE TABLE sales.orders AS SELECT 1 AS id, 'EU' AS region, 'bob' AS owner")
    assert exempt.nodes("FROM sales.orders")
    report = Client(gateway, "ann").run("FROM sales.orders")
    assert report["bytesRead"] > 0
    assert report["plan"] is None
