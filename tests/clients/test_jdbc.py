"""Runs JdbcChecks.java once on each Hive JDBC driver, and reports each check as a test."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.clients.samples import ENDLESS_QUERY
from tests.support.java import SHORT_LIVED, hive_jdbc_classpath, java_command

SOURCE = Path(__file__).with_name("JdbcChecks.java")
CHECKS = re.findall(r"@Check\s+void (\w+)", SOURCE.read_text())


@pytest.fixture(scope="module", params=[2, 4], ids=["hive2.3", "hive4"])
def outcomes(request, gateway, shop, tmp_path_factory):
    folder = tmp_path_factory.mktemp("jdbc")
    command = java_command(SOURCE, hive_jdbc_classpath(request.param), *SHORT_LIVED)
    subprocess.run([*command, gateway.jdbc_url, ENDLESS_QUERY, folder], check=True)
    return folder


@pytest.mark.parametrize("check", CHECKS)
def test_check(outcomes, check):
    if failure := (outcomes / check).read_text():
        pytest.fail(failure, pytrace=False)
