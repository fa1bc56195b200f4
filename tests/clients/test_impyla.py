"""impyla, which is written for Impala and probes for calls that Hive servers lack."""

from contextlib import closing
from datetime import date, datetime
from decimal import Decimal

import pytest
from impala import dbapi, error

from tests.clients.samples import AWKWARD_TEXTS, ENDLESS_QUERY

pytestmark = pytest.mark.usefixtures("shop")


@pytest.fixture(params=["NOSASL", "PLAIN"])
def cursor(request, gateway):
    connection = dbapi.connect(
        gateway.host, gateway.port, "shop", auth_mechanism=request.param, user="alice", password="x"
    )
    with closing(connection), closing(connection.cursor(user="alice")) as cursor:
        yield cursor


def test_values(cursor):
    cursor.execute(
        "SELECT id, name, price, DATE '2024-01-02', TIMESTAMP '2024-01-02 03:04:05.12',"
        " INTERVAL 3 DAY, [id] FROM items ORDER BY id"
    )
    constants = (date(2024, 1, 2), datetime(2024, 1, 2, 3, 4, 5, 120000), "3 days")
    assert cursor.fetchall() == [
        (1, "tea", Decimal("3.50"), *constants, b"[1]"),
        (2, "jam", None, *constants, b"[2]"),
    ]
    assert cursor.description[2][:6] == ("price", "DECIMAL", None, None, 10, 2)


def test_fetching_across_pages(cursor):
    cursor.execute("SELECT nullif(range % 7, 0) FROM range(25003)")
    assert cursor.fetchall() == [(i % 7 or None,) for i in range(25003)]


def test_parameters_stay_data(cursor):
    for text in AWKWARD_TEXTS:
        cursor.execute("SELECT %(text)s, 'next'", {"text": text})
        assert cursor.fetchall() == [(text, "next")]


def test_statements_without_results(cursor):
    cursor.execute("CREATE TEMPORARY TABLE scratch (n INT)")
    cursor.execute("INSERT INTO scratch VALUES (1), (2)")
    cursor.execute("SELECT sum(n) FROM scratch")
    assert cursor.fetchall() == [(3,)]


def test_catalog_calls(cursor):
    cursor.get_databases()
    assert [row[0] for row in cursor.fetchall()] == ["default", "shop"]
    cursor.get_tables("shop")
    assert [row[2] for row in cursor.fetchall()] == ["items", "priced"]
    assert cursor.database_exists("shop")
    assert not cursor.database_exists("nowhere")
    assert cursor.table_exists("items")
    assert not cursor.table_exists("items", "default")
    assert cursor.get_table_schema("items", "shop") == [
        ("id", "INT"),
        ("name", "STRING"),
        ("price", "DECIMAL(10,2)"),
    ]


def test_ping_and_log(cursor):
    assert cursor.ping()
    cursor.execute("SELECT 1")
    assert cursor.get_log()


def test_cancel(cursor):
    cursor.execute_async(ENDLESS_QUERY)
    assert cursor.is_executing()
    cursor.cancel_operation(reset_state=False)
    assert cursor.status() == "CANCELED_STATE"


def test_an_error_names_its_cause(cursor):
    with pytest.raises(error.Error, match=r"TABLE_OR_VIEW_NOT_FOUND.*missing"):
        cursor.execute("SELECT * FROM missing")
