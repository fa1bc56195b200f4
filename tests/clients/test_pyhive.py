"""PyHive's DB-API."""

from datetime import datetime
from decimal import Decimal

import pytest
from pyhive import exc, hive

from tests.clients.samples import AWKWARD_TEXTS, ENDLESS_QUERY
from tests.support.thrift_client import UNFINISHED, State

pytestmark = pytest.mark.usefixtures("shop")


@pytest.fixture
def cursor(gateway):
    with gateway.connect() as connection:
        yield connection.cursor()


def wait(cursor):
    while (status := cursor.poll()).operationState in UNFINISHED:
        pass
    return status


def test_values_and_description(cursor):
    cursor.execute(
        "SELECT id, price, TIMESTAMP '2024-01-02 03:04:05.12' AS sold, unhex('00ff') AS code"
        " FROM shop.items ORDER BY id"
    )
    assert [column[:2] for column in cursor.description] == [
        ("id", "INT_TYPE"),
        ("price", "DECIMAL_TYPE"),
        ("sold", "TIMESTAMP_TYPE"),
        ("code", "BINARY_TYPE"),
    ]
    sold = datetime(2024, 1, 2, 3, 4, 5, 120000)
    assert cursor.fetchall() == [(1, Decimal("3.50"), sold, b"\0\xff"), (2, None, sold, b"\0\xff")]


def test_fetching_across_pages(cursor):
    cursor.execute("SELECT nullif(range % 7, 0) FROM range(2503)")
    rows = [cursor.fetchone(), *cursor.fetchmany(1500), *cursor.fetchall()]
    assert rows == [(i % 7 or None,) for i in range(2503)]


def test_without_sasl(gateway):
    with hive.connect(gateway.host, gateway.port, username="alice", auth="NOSASL") as connection:
        cursor = connection.cursor()
        cursor.execute("SELECT count(*) FROM shop.items")
        assert cursor.fetchall() == [(2,)]


def test_database_and_configuration(gateway):
    with gateway.connect(database="shop", configuration={"wanted": "jam"}) as connection:
        cursor = connection.cursor()
        cursor.execute("SELECT current_database(), id FROM items WHERE name = '${wanted}'")
        assert cursor.fetchall() == [("shop", 2)]


def test_a_missing_database_fails_the_connection(gateway):
    with pytest.raises(exc.OperationalError, match=r"SCHEMA_NOT_FOUND.*nowhere"):
        gateway.connect(database="nowhere")


@pytest.mark.parametrize("text", AWKWARD_TEXTS)
def test_a_parameter_stays_data(cursor, text):
    cursor.execute("SELECT %s, %s", (text, "next"))
    assert cursor.fetchall() == [(text, "next")]


def test_named_parameters_of_each_type(cursor):
    cursor.execute(
        "SELECT name, %(none)s, 1 - %(negative)s, CAST(%(time)s AS TIMESTAMP) FROM shop.items"
        " WHERE id IN %(ids)s",
        {"none": None, "negative": -2, "time": datetime(2024, 1, 2, 3), "ids": [2, 9]},
    )
    assert cursor.fetchall() == [("jam", None, 3, datetime(2024, 1, 2, 3))]


def test_executemany(cursor):
    cursor.execute("CREATE TABLE notes (id INT, body STRING)")
    cursor.executemany("INSERT INTO notes VALUES (%s, %s)", list(enumerate(AWKWARD_TEXTS)))
    cursor.execute("SELECT id, body FROM notes ORDER BY id")
    assert cursor.fetchall() == list(enumerate(AWKWARD_TEXTS))


def test_asynchronous_statement_and_its_log(cursor):
    cursor.execute("SELECT count(*) FROM range(1000)", async_=True)
    assert wait(cursor).operationState == State.FINISHED_STATE
    assert cursor.fetch_logs()
    assert cursor.fetch_logs() == []
    assert cursor.fetchall() == [(1000,)]


def test_cancel(cursor):
    cursor.execute(ENDLESS_QUERY, async_=True)
    cursor.cancel()
    assert wait(cursor).operationState == State.CANCELED_STATE
    cursor.execute("SELECT 1")
    assert cursor.fetchall() == [(1,)]


def test_an_error_names_its_cause_and_spares_the_connection(cursor):
    with pytest.raises(exc.OperationalError, match="colour"):
        cursor.execute("SELECT colour FROM shop.items")
    cursor.execute("SELECT 1")
    assert cursor.fetchall() == [(1,)]
