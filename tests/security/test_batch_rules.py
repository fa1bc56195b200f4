"""Batches of users who must not run code."""

import pytest

from tests.support.rest import RestError

POLICY = """
version: 1
exempt: [etl, sharer]
rules:
  - {allow: select, groups: analysts, databases: default, tables: orders}
  - {filter: id = 2, users: ann, databases: default, tables: orders}
"""


@pytest.fixture
def gateway(start_gateway, tmp_path, jobs):
    (tmp_path / "policy.yaml").write_text(POLICY)
    conf = {
        "foxtail.access.policy.file": tmp_path / "policy.yaml",
        "foxtail.session.local.dir.allow.list": tmp_path,
        "hadoop.user.group.static.mapping.overrides": "ann=analysts",
        "___sharer___.foxtail.engine.share.level": "SERVER",
    }
    return start_gateway(conf | jobs.conf)


def test_a_script_runs_under_its_users_rules(gateway):
    gateway.query("CREATE TABLE orders AS SELECT * FROM range(5) t(id)", user="etl")
    ann = gateway.rest("ann")
    script = b"SELECT 'sum ' || sum(id) FROM orders; DROP TABLE orders"
    batch = ann.wait_for(ann.submit({"batchType": "SQL"}, [("resourceFile", "a.sql", script)]))
    assert batch["state"] == "ERROR"
    assert "sum 2\n" in ann.log(batch)
    assert gateway.audit(text="DROP TABLE orders")[0]["outcome"] == "refused"


def test_code_and_other_files_are_refused(gateway, jobs, tmp_path):
    for user, complaint in [("ann", "is under access rules"), ("sharer", "shares an engine")]:
        with pytest.raises(RestError, match=f"403: {user} {complaint}"):
            gateway.rest(user).submit(jobs.request(conf={"kyuubi.engine.share.level": "USER"}))
    with pytest.raises(RestError, match=r"403: .*must be uploaded"):
        gateway.rest("ann").submit({"batchType": "SQL", "resource": str(tmp_path / "policy.yaml")})
    etl = gateway.rest("etl")
    batch = etl.wait_for(etl.submit(jobs.request()))
    assert jobs.runs == [batch["id"]]


def test_an_engines_first_statements_are_not_for_such_a_user_to_choose(gateway):
    own = {"kyuubi.engine.initialize.sql": "CREATE TABLE copy AS SELECT * FROM orders"}
    with pytest.raises(Exception, match="would run outside the access rules"):
        gateway.connect("ann", configuration=own)
