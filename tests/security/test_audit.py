"""The audit log, and secrets in what the gateway shows."""

import json
from datetime import UTC, datetime, timedelta

import psutil
import pytest

from tests.security.frontends import rest_as
from tests.support.gateway import Gateway
from tests.support.rest import RestError
from tests.support.thrift_client import HiveError, ThriftClient

SECRET = "hunter2"
CONF = {
    "foxtail.session.conf.restrict.list": "locked",
    "foxtail.authentication.ldap.bindpw": SECRET,
    "foxtail.engine.run.as.gateway": True,
}


@pytest.fixture(scope="module")
def gateway(tmp_path_factory, with_passwords):
    with Gateway(tmp_path_factory.mktemp("home"), conf=with_passwords | CONF) as gateway:
        yield gateway


@pytest.fixture
def session(gateway):
    client = ThriftClient(gateway.host, gateway.port, "ann", password="ann-pw")
    with client, client.open_session() as session:
        yield session


def test_a_statement_has_who_where_what_and_which_tables(gateway, session):
    session.query("CREATE TABLE source AS SELECT 1 AS n")
    session.query("SET hivevar:name=source")
    session.query("CREATE TABLE copy AS SELECT * FROM ${name}")
    event = gateway.audit()[-1]
    assert datetime.now(UTC) - datetime.fromisoformat(event.pop("time")) < timedelta(minutes=5)
    assert event.pop("session") == gateway.audit(event="session")[-1]["session"]
    assert sorted(event.pop("tables")) == ["default.copy", "default.source"]
    assert event.pop("id")
    assert event == {
        **{"version": 1, "event": "statement", "outcome": "ok", "login": "ann", "user": "ann"},
        **{"address": "127.0.0.1", "frontend": "thrift"},
        "text": "CREATE TABLE copy AS SELECT * FROM source",
    }


def test_each_ending_is_one_line(gateway, session):
    before = len(gateway.audit())
    late_failure = "SELECT if(n < 3000000, n, error('late')) FROM range(4000000) t(n)"
    for sql in ("SELECT * FROM absent", "SET locked=1", late_failure):
        with pytest.raises(HiveError):
            session.query(sql)
    with pytest.raises(HiveError):
        session.query("SELECT 1", confOverlay={"locked": "1"})
    with session.execute(
        "SELECT max(hash(n)) FROM range(1000000000000) t(n)", runAsync=True
    ) as slow:
        slow.cancel()
    with session.execute("SELECT * FROM range(100000000)") as partly_read:
        partly_read.fetch()
    session.start("GetSchemas").close()
    assert [(each["event"], each["outcome"]) for each in gateway.audit()[before:]] == [
        *(("statement", each) for each in ("failed", "refused", "failed", "refused", "cancelled")),
        ("statement", "ok"),
        ("listing", "ok"),
    ]


def test_a_users_text_stays_in_its_field(gateway, session):
    sql = 'SELECT 1 /* "}\n{"event": "login", "login": "boss"}\r\u2028\x1b[2J é */'
    session.query(sql)
    assert gateway.audit()[-1]["text"] == sql
    assert (gateway.home / "logs/audit.jsonl").read_text().isascii()


def test_secrets_are_shown_nowhere(gateway, session):
    session.execute(f"SET fs.s3a.secret.key={SECRET}")
    session.execute(f"CREATE SECRET (TYPE s3, SECRET '{SECRET}')", runAsync=True).wait()
    boss = rest_as(gateway, "boss")
    shown = json.dumps([boss.get("admin/operations"), boss.get("admin/sessions"), gateway.audit()])
    assert "SET fs.s3a.secret.key=*********(redacted)" in shown
    family = [psutil.Process(gateway.process.pid), *gateway.engines()]
    arguments = " ".join(word for process in family for word in process.cmdline())
    assert SECRET not in shown + arguments + gateway.log + gateway.output + gateway.engine_logs
    assert session.query("SET foxtail.authentication.ldap.bindpw")[0][1] == "<undefined>"


def test_admin_actions(gateway):
    rest_as(gateway, "boss").call("POST", "admin/refresh/deny_users")
    with pytest.raises(RestError):
        rest_as(gateway, "bob").call("POST", "admin/refresh/deny_users")
    events = gateway.audit(event="admin", text="POST /api/v1/admin/refresh/deny_users")
    assert [(each["login"], each["outcome"]) for each in events] == [
        ("boss", "ok"),
        ("bob", "refused"),
    ]


def test_a_batch_and_its_statements(gateway, wait_until):
    bob = rest_as(gateway, "bob")
    script = [("resourceFile", "load.sql", b"CREATE TABLE loaded (n INT); SELECT nonsense")]
    batch = bob.wait_for(bob.submit({"batchType": "SQL", "args": [f"password={SECRET}"]}, script))
    (end,) = wait_until(lambda: gateway.audit(id=batch["id"], text="END"), "the end's line")
    assert (end["login"], end["outcome"]) == ("bob", "failed")
    submitted = gateway.audit(event="batch", id=batch["id"])[0]
    assert "SQL load.sql" in submitted["text"]
    assert SECRET not in submitted["text"]
    statements = gateway.audit(event="statement", frontend=f"batch {batch['id']}", login="bob")
    assert [each["outcome"] for each in statements] == ["ok", "failed"]
    assert statements[0]["tables"] == ["default.loaded"]


def test_no_work_is_taken_while_it_cannot_be_written(gateway, session):
    file = gateway.home / "logs/audit.jsonl"
    aside = file.rename(file.with_name("aside"))
    file.mkdir()
    try:
        session.query("SELECT 'unrecorded'")
        with pytest.raises(HiveError, match="cannot write its audit log"):
            session.query("SELECT 2")
    finally:
        file.rmdir()
        aside.rename(file)
    assert "SELECT 'unrecorded'" in gateway.log
    assert session.query("SELECT 3") == [(3,)]
    assert gateway.audit()[-1]["text"] == "SELECT 3"


def test_it_is_rotated_and_off_unless_needed(start_gateway):
    plain = start_gateway()
    plain.query("SELECT 1")
    assert not list(plain.home.glob("logs/audit*"))
    sizes = {"foxtail.audit.file.size": "1KB", "foxtail.audit.files.kept": 2}
    audited = start_gateway({"foxtail.audit.enabled": True} | sizes)
    audited.query(*(f"SELECT {n}" for n in range(30)))
    names = sorted(file.name for file in audited.home.glob("logs/audit*"))
    assert names == ["audit.jsonl", "audit.jsonl.1", "audit.jsonl.2"]
    assert audited.audit()[-1]["text"] == "SELECT 29"
