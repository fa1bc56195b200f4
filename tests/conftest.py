"""Fixtures for the tests that drive a running gateway. `./dev test` sets the environment."""

import os
from contextlib import ExitStack

import pytest

from tests.support import waiting
from tests.support.fleet import Fleet
from tests.support.gateway import Gateway
from tests.support.postgres import Postgres
from tests.support.shell_jobs import ShellJobs


@pytest.fixture(scope="module", autouse=True)
def _forget_spark_connect():
    """Its client leaves a variable that would turn later Sparks, jobs' too, into clients."""
    yield
    os.environ.pop("SPARK_CONNECT_MODE_ENABLED", None)


@pytest.fixture
def start_gateway(tmp_path_factory):
    """Returns a function that starts a Gateway, which is stopped after the test.

    It takes the settings, then Gateway's other arguments by name. The home is new unless given,
    and there is no data folder unless given.
    """
    with ExitStack() as gateways:

        def start(conf=None, *, home=None, data=None, **options):
            home = home or tmp_path_factory.mktemp("home")
            return gateways.enter_context(Gateway(home, data, conf, **options))

        yield start


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    """A gateway that one module's tests share. Its `data` folder starts empty."""
    with Gateway(tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("data")) as gateway:
        yield gateway


@pytest.fixture
def session(gateway):
    """A new raw Thrift session on the shared gateway."""
    with gateway.thrift() as client, client.open_session() as session:
        yield session


@pytest.fixture
def jobs(tmp_path):
    """Shell jobs. Give a gateway their `conf`."""
    jobs = ShellJobs(tmp_path / "jobs")
    yield jobs
    jobs.end_all()


@pytest.fixture(scope="session")
def postgres():
    """A PostgreSQL server that all tests share. One that stops it must start it again."""
    with Postgres(fsync=False) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def fleet(request, tmp_path):
    """No gateways yet, on a new database of each kind."""
    on_postgres = request.param == "postgres"
    database = request.getfixturevalue("postgres").new_database() if on_postgres else None
    with Fleet(tmp_path, database) as fleet:
        yield fleet


@pytest.fixture(scope="session")
def wait_until():
    """`wait_until(condition, what)` returns the condition's first true value, or fails."""
    return waiting.wait_until
