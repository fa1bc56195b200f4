"""Spark on an HDFS with Kerberos, with nothing but the tokens that the gateway gets for it."""

import time
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from tests.security.frontends import rest_as
from tests.support.credentials import connect, value_of
from tests.support.hdfs import Hdfs
from tests.support.kdc import Kdc
from tests.support.spark import IN_MEMORY, SparkGateway

pytestmark = [pytest.mark.cluster, pytest.mark.timeout(600)]

TOKEN_SECONDS = 60
WRITE = "INSERT OVERWRITE DIRECTORY '/user/{}/{}' USING parquet SELECT * FROM range(5)"


@contextmanager
def started(folder, with_passwords, token_seconds):
    with Kdc(folder / "kdc") as kdc, Hdfs(folder, kdc, ["ann", "bob"], token_seconds) as hdfs:
        conf = with_passwords | kdc.settings() | IN_MEMORY
        conf |= {
            "foxtail.engine.run.as.gateway": True,
            "kyuubi.credentials.renewal.interval": f"{token_seconds // 4}s",
            "kyuubi.credentials.renewal.retry.wait": "1s",
            "kyuubi.session.engine.launch.async": False,
            "spark.sql.warehouse.dir": f"file:{folder}/warehouse",
        }
        with SparkGateway(folder / "home", conf=conf, env=kdc.env | hdfs.env) as gateway:
            yield SimpleNamespace(gateway=gateway, kdc=kdc)


@pytest.fixture(scope="module")
def site(tmp_path_factory, with_passwords):
    with started(tmp_path_factory.mktemp("site"), with_passwords, token_seconds=3600) as site:
        yield site


def test_an_engine_is_its_user_and_outlasts_its_first_token(tmp_path, with_passwords, wait_until):
    with (
        started(tmp_path, with_passwords, TOKEN_SECONDS) as site,
        connect(site.gateway, "ann", "ann-pw") as ann,
    ):
        first_token_ends = time.time() + TOKEN_SECONDS
        ann.cursor().execute(WRITE.format("ann", "numbers"))
        with pytest.raises(Exception, match="Permission denied: user=ann"):
            ann.cursor().execute(WRITE.format("bob", "numbers"))
        (engine,) = site.gateway.spark_engines()
        assert "keytab" not in str([engine.environ(), engine.cmdline()])

        site.kdc.stop()
        wait_until(lambda: "keeps its old delegation tokens" in site.gateway.log, "a failure")
        site.kdc.start()
        wait_until(lambda: time.time() > first_token_ends, "the token to expire", timeout=120)
        assert value_of(ann, "SELECT sum(id) FROM parquet.`/user/ann/numbers`") == 10


def test_a_batch_is_its_user(site):
    bob = rest_as(site.gateway, "bob")
    script = f"{WRITE.format('bob', 'own')};\n{WRITE.format('ann', 'other')}".encode()
    batch = bob.submit({"batchType": "SQL"}, [("resourceFile", "write.sql", script)])
    bob.wait_for(batch, timeout=180)
    assert 'Permission denied: user=bob, access=EXECUTE, inode="/user/ann"' in bob.log(batch)
    assert "The statement at line 2 failed" in bob.log(batch)


def test_an_engine_for_everyone_is_the_gateway(site):
    shared = {"kyuubi.engine.share.level": "SERVER"}
    refused = pytest.raises(Exception, match="Permission denied: user=foxtail")
    with connect(site.gateway, "ann", "ann-pw", configuration=shared) as ann, refused:
        ann.cursor().execute(WRITE.format("ann", "shared"))


def test_a_user_whom_hadoop_refuses_is_told_so(site):
    with pytest.raises(Exception, match=r"tokens for hue.*not allowed to impersonate hue"):
        connect(site.gateway, "hue", "hue-pw")
