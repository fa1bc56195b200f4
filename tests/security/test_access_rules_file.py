"""The policy file's life, and the tables that the embedded engine names in the audit log."""

from contextlib import suppress

import pytest

from tests.security import access_cases
from tests.support.gateway import GatewayError
from tests.support.thrift_client import HiveError

OPEN = "version: 1\nrules:\n  - {allow: all, users: ann, databases: default}\n"
FILTERED = OPEN + "  - {filter: id = 1, users: ann, databases: default, tables: t}\n"


def test_a_bad_file_stops_the_start(start_gateway, tmp_path):
    with pytest.raises(GatewayError, match=r"policy\.yaml, line 3: user is not a key"):
        start_gateway(access_cases.conf(tmp_path, OPEN.replace("users", "user")))


def test_a_change_applies_to_the_next_statement(start_gateway, tmp_path):
    gateway = start_gateway(access_cases.conf(tmp_path, OPEN))
    with gateway.thrift("ann") as client, client.open_session() as session:
        session.query("CREATE TABLE t AS FROM (VALUES (1), (2)) v(id)")
        session.query("BEGIN")
        session.query("PREPARE p AS FROM t")
        assert session.query("EXECUTE p") == [(1,), (2,)]

        access_cases.conf(tmp_path, FILTERED)
        assert session.query("EXECUTE p") == [(1,)]

        access_cases.conf(tmp_path, OPEN + "  - oops\n")
        assert session.query("FROM t") == [(1,)]
        assert "The access rules stay as they were" in gateway.log

        access_cases.conf(tmp_path, "version: 1\nrules: []")
        with pytest.raises(HiveError, match="ann lacks the privilege select on the table default"):
            session.query("EXECUTE p")
        session.query("ROLLBACK")
    changes = gateway.audit(event="policy")
    assert [change["outcome"] == "ok" for change in changes] == [True, False, True]
    assert "line 4" in changes[1]["reason"]
    assert "the access rules bind nobody" in gateway.log


def test_a_macro_from_before_the_rules_cannot_stand_in_for_a_mask(start_gateway, tmp_path):
    gateway = start_gateway(access_cases.conf(tmp_path, OPEN + "exempt: ann\n"))
    with gateway.thrift("ann") as client, client.open_session() as session:
        session.query("CREATE TABLE t AS SELECT 'a' AS c")
        session.query("CREATE TEMPORARY MACRO sha256(x) AS x")
        mask = "  - {mask: hash, users: ann, databases: default, tables: t, columns: c}\n"
        access_cases.conf(tmp_path, OPEN + mask)
        with pytest.raises(HiveError, match="a mask of the access rules cannot be computed"):
            session.query("FROM t")


@pytest.mark.parametrize("with_policy", [False, True])
def test_the_audit_log_names_tables_and_paths(start_gateway, wait_until, tmp_path, with_policy):
    data = tmp_path.resolve() / "data"
    data.mkdir()
    (data / "f.csv").write_text("id\n1\n")
    policy = OPEN + f"  - {{allow: select, users: ann, paths: '{data}'}}\n"
    conf = access_cases.conf(tmp_path, policy) if with_policy else {"foxtail.audit.enabled": True}
    gateway = start_gateway(conf, data=data)
    expected = {
        "CREATE TABLE t AS FROM f": ["default.f", "default.t"],
        "INSERT OVERWRITE t FROM 'f.csv'": [f"{data}/f.csv", "default.t"],
        "SELECT (SELECT 1 FROM t)": ["default.t"],
        "SELECT missing FROM t": ["default.t"],
        "SELECT error('stop') FROM t": ["default.t"],
        "INSERT INTO other.u VALUES (1)": ["other.u"],
        "FROM read_csv('/elsewhere.csv')": ["/elsewhere.csv"],
        "DROP TABLE t": ["default.t"],
    }
    with gateway.thrift("ann") as client, client.open_session() as session:
        for sql in expected:
            with suppress(HiveError):
                session.query(sql)

    def noted():
        lines = [line for line in gateway.audit() if line.get("text") in expected]
        return {line["text"]: sorted(line.get("tables", [])) for line in lines}

    wait_until(lambda: len(noted()) == len(expected), "a line for each statement")
    assert noted() == expected
