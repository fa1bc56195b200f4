"""What the tests of access rules in Spark share."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from pyspark.sql.connect.session import SparkSession

from tests.security.access_cases import EXEMPT, Case
from tests.support.gateway import Gateway


def run_as_exempt(gateway: Gateway, *statements: str) -> None:
    with gateway.thrift(EXEMPT) as client, client.open_session() as session:
        for statement in statements:
            session.query(statement)


def check(gateway: Gateway, case: Case, **placeholders: Path) -> None:
    """`{name}` in its statements stands for the placeholder of that name."""
    statements = case.statements
    for name, path in placeholders.items():
        statements = [sql.replace(f"{{{name}}}", str(path)) for sql in statements]
    with gateway.thrift(case.user) as client, client.open_session() as session:
        Case(case.user, statements, case.expected).check(session)


@contextmanager
def pyspark(gateway: Gateway, user: str) -> Iterator[SparkSession]:
    # PySpark's client deadlocks if an old session is collected while it starts a call.
    gc.disable()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_CONNECT_MODE_ENABLED", "1")
        session = SparkSession.builder.remote(gateway.spark_connect_url(user)).create()
        try:
            yield session
        finally:
            session.stop()
            gc.enable()
