"""One browser and one gateway for all of the console's tests."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.console.support import ADMIN, ALICE, PASSWORDS, Visit, launch_chromium, rest_as
from tests.support.credentials import password_file
from tests.support.gateway import ROOT, Gateway
from tests.support.shell_jobs import ShellJobs


# Not for the whole session: while Playwright runs, its thread can start no other event loop.
@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright, launch_chromium(playwright) as browser:
        yield browser


@pytest.fixture(scope="package")
def accounts(tmp_path_factory):
    """The settings of a gateway that two users and an administrator can sign in to."""
    file = password_file(tmp_path_factory.mktemp("accounts"), PASSWORDS)
    return {"foxtail.authentication": "FILE", "foxtail.server.administrators": ADMIN, **file}


@pytest.fixture(scope="package")
def jobs(tmp_path_factory):
    """What the shared gateway runs in place of Spark."""
    jobs = ShellJobs(tmp_path_factory.mktemp("jobs"))
    yield jobs
    jobs.end_all()


@pytest.fixture(scope="package")
def gateway(tmp_path_factory, accounts, jobs):
    """Its data folder starts as a copy of the examples'."""
    data = shutil.copytree(ROOT / "examples/data", tmp_path_factory.mktemp("console") / "data")
    conf = {"foxtail.engine.run.as.gateway": True, "foxtail.metrics.sample.interval": "1s"}
    with Gateway(tmp_path_factory.mktemp("home"), data, accounts | jobs.conf | conf) as gateway:
        yield gateway


@pytest.fixture
def connect(gateway):
    """Returns a function that opens a user's REST session, which is closed after the test."""
    opened = []

    def connect(user, configs=None):
        rest = rest_as(gateway, user)
        opened.append((rest, rest.open_session(configs)))
        return opened[-1][1]

    yield connect
    for rest, session in opened:
        rest.send("DELETE", f"sessions/{session}")


@pytest.fixture
def open_console(browser, gateway):
    """Returns a function that opens a path below /ui as a user, or as None, and gives the page.

    It also takes another `gateway`, and the options of a Playwright context. The test fails if a
    page throws, logs an error, breaks its content security policy or asks another origin.
    """
    visits = []

    def open_console(path="/", user=ALICE, *, gateway=gateway, **options):
        visit = Visit(browser, gateway, **options)
        visits.append(visit)
        if user is not None:
            visit.sign_in(user)
        visit.page.goto(f"/ui{path}")
        return visit.page

    yield open_console
    for visit in visits:
        visit.context.close()
    assert [fault for visit in visits for fault in visit.faults] == []
