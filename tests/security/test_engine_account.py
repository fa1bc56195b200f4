"""Spark under another account than the gateway's. These tests need root."""

import os
import shlex
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.security.frontends import rest_as
from tests.support.credentials import connect, password_file, value_of
from tests.support.gateway import DIST, Gateway, GatewayError
from tests.support.shell_jobs import ShellJobs
from tests.support.spark import SparkGateway
from tests.support.waiting import has_ended, wait_until

pytestmark = pytest.mark.cluster

ACCOUNT = {"foxtail.engine.account": "nobody"}


@pytest.fixture
def folder():
    """Unlike pytest's own, other accounts may enter it."""
    folder = Path(tempfile.mkdtemp(prefix="foxtail-", dir="/tmp"))
    folder.chmod(0o755)
    yield folder
    shutil.rmtree(folder)


def as_if_installed(folder):
    """Returns a prefix under which a gateway's programs are not below root's private folders.

    It mounts over those, for the gateway and its children alone.
    """
    roots = [Path(os.environ["FOXTAIL_CACHE"]), DIST]
    closed = {above for root in roots for above in root.parents if not above.stat().st_mode & 1}
    steps = []
    for number, root in enumerate(roots):
        (folder / f"mount-{number}").mkdir()
        steps.append(["mount", "--bind", root, folder / f"mount-{number}"])
    steps += [
        ["mount", "-t", "tmpfs", "-o", "mode=755", "tmpfs", each] for each in sorted(closed)[:1]
    ]
    for number, root in enumerate(roots):
        steps += [["mkdir", "-p", root], ["mount", "--bind", folder / f"mount-{number}", root]]
    script = " && ".join(shlex.join(map(str, step)) for step in steps)
    return ["unshare", "--mount", "sh", "-c", f'{script} && exec "$@"', "sh"]


def test_an_engine_keeps_tables_and_cannot_read_the_gateways_files(folder, with_passwords):
    conf = with_passwords | ACCOUNT | {"spark.ui.enabled": False}
    (folder / "data").mkdir()
    (folder / "data/people.csv").write_text("name\nann\n")
    gateway = SparkGateway(folder / "home", folder / "data", conf, prefix=as_if_installed(folder))
    with gateway, connect(gateway, "ann", "ann-pw") as ann:
        ann.cursor().execute("CREATE TABLE kept USING parquet AS SELECT * FROM people")
        assert value_of(ann, "SELECT name FROM kept") == "ann"
        assert {each.username() for each in gateway.descendants("java")} == {"nobody"}
        with pytest.raises(Exception, match=r"Permission denied|FAILED_READ_FILE"):
            value_of(ann, f"SELECT count(*) FROM text.`{gateway.home}/metadata.sqlite`")
        embedded = {"foxtail.engine.type": "DUCKDB"}
        with connect(gateway, "bob", "bob-pw", configuration=embedded) as bob:
            assert value_of(bob, "SELECT name FROM kept") == "ann"


def test_a_job_has_its_own_files_and_nothing_else(folder, with_passwords):
    jobs = ShellJobs(folder / "jobs")
    (jobs.folder / "runs").chmod(0o666)
    script = """
        id -un; grep -E 'CapEff|NoNewPrivs' /proc/self/status; grep -c app.name "$properties"
        home=${properties%/batches/*}
        stat -c 'mode %a' "$properties"; cd "$home"
        echo readable: $(for f in conf logs store metadata.sqlite "$properties"; do
            [ -r $f ] && basename $f; done)
        touch "${properties%/*}/ending" || echo not the keeper
        started
    """
    with Gateway(folder / "home", conf=with_passwords | ACCOUNT | jobs.conf) as gateway:
        ann = rest_as(gateway, "ann")
        batch = ann.wait_for(ann.submit(jobs.request(script)))
        lines = [" ".join(line.split()) for line in ann.log(batch).splitlines()]
    assert (batch["state"], bool(batch["appId"])) == ("FINISHED", True)
    expected = {
        "nobody",
        f"CapEff: {'0' * 16}",
        "NoNewPrivs: 1",
        "1",
        "mode 600",
        "readable: spark.properties",
        "not the keeper",
    }
    assert expected <= set(lines)


def test_a_users_own_account_must_be_a_persons(folder, with_passwords):
    jobs = ShellJobs(folder / "jobs")
    conf = with_passwords | jobs.conf | {"foxtail.engine.account": "$user"}
    with Gateway(folder / "home", conf=conf) as gateway:
        for user, complaint in [("root", "has the gateway's rights"), ("hue", "no account hue")]:
            rest = rest_as(gateway, user)
            assert complaint in rest.wait_for(rest.submit(jobs.request()))["appDiagnostic"]
    assert jobs.runs == []


def test_an_engine_runs_as_its_user_until_that_could_read_a_secret(folder):
    conf = password_file(folder, {"nobody": "pw"}) | {
        "foxtail.authentication": "FILE",
        "foxtail.engine.account": "$user",
        "foxtail.engine.stop.on.shutdown": False,
        "spark.sql.catalogImplementation": "in-memory",
        "spark.ui.enabled": False,
    }
    passwords = Path(conf["foxtail.authentication.file.path"])
    passwords.chmod(0o600)
    with SparkGateway(folder / "home", conf=conf, prefix=as_if_installed(folder)) as gateway:
        with connect(gateway, "nobody", "pw") as connection:
            assert value_of(connection, "SELECT count(*) FROM range(5)") == 5
        (engine,) = gateway.spark_engines()
        assert engine.username() == "nobody"
        passwords.chmod(0o644)
        gateway.restart()
        assert "is not taken over: The account nobody" in gateway.log
        wait_until(lambda: has_ended(engine), "the engine to end")


def test_a_secret_that_the_account_can_read_stops_the_start(folder):
    keytab = folder / "gateway.keytab"
    keytab.touch(0o644)
    with pytest.raises(GatewayError, match=f"nobody .* can read {keytab}"):
        Gateway(folder / "home", conf=ACCOUNT | {"kyuubi.kinit.keytab": keytab}).start()
