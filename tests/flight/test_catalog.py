"""Catalog calls, through ADBC and one by one."""

import pyarrow as pa
import pytest

from tests.flight.raw_client import RawClient, field
from tests.support import flight


@pytest.fixture(scope="module")
def connection(gateway):
    with flight.connect(gateway) as connection:
        for sql in (
            "CREATE DATABASE shop",
            "CREATE TABLE shop.orders"
            " (id BIGINT, price DECIMAL(9, 2) COMMENT 'net', tags ARRAY<INT>)",
            "CREATE VIEW shop.ids AS SELECT id FROM shop.orders",
            "CREATE TABLE other (n INT)",
        ):
            flight.query(connection, sql)
        yield connection


@pytest.fixture
def raw(gateway, connection):
    with RawClient(gateway.endpoints["flight_sql"]) as client:
        yield client.handshake()


def test_objects_come_as_a_tree(connection):
    (catalog,) = connection.adbc_get_objects(db_schema_filter="sh_p").read_all().to_pylist()
    (database,) = catalog["catalog_db_schemas"]
    ids, orders = database["db_schema_tables"]
    assert database["db_schema_name"] == "shop"
    assert (ids["table_name"], ids["table_type"]) == ("ids", "VIEW")
    assert (orders["table_name"], orders["table_type"]) == ("orders", "TABLE")
    columns = [(each["column_name"], each["xdbc_type_name"]) for each in orders["table_columns"]]
    assert columns == [("id", "BIGINT"), ("price", "DECIMAL(9,2)"), ("tags", "array<int>")]


def test_a_table_has_the_schema_of_its_rows(connection):
    schema = connection.adbc_get_table_schema("orders", db_schema_filter="shop")
    assert schema.types == [pa.int64(), pa.decimal128(9, 2), pa.list_(pa.int32())]
    assert schema.field("price").metadata[b"ARROW:FLIGHT:SQL:REMARKS"] == b"net"


def test_the_server_describes_itself(connection):
    assert connection.adbc_get_info()["vendor_name"] == "Foxtail"
    assert connection.adbc_get_table_types() == ["TABLE", "VIEW"]


def test_tables_are_filtered_and_ordered(raw):
    def names(*filters):
        return raw.listing("CommandGetTables", *filters)["table_name"].to_pylist()

    assert names() == ["other", "ids", "orders"]
    assert names(field(3, "o%")) == ["other", "orders"]
    assert names(field(4, "VIEW")) == ["ids"]
    assert names(field(2, "nowhere")) == []


def test_sql_info_leaves_out_what_it_does_not_know(raw):
    asked = raw.listing("CommandGetSqlInfo", field(1, 504), field(1, 99999))
    assert asked.to_pylist() == [{"info_name": 504, "value": "`"}]
    assert raw.listing("CommandGetSqlInfo", field(1, 99999)).num_rows == 0


def test_the_functions_that_sql_info_names_exist(raw):
    info = {row["info_name"]: row["value"] for row in raw.listing("CommandGetSqlInfo").to_pylist()}
    named = {name.lower() for key in (509, 510, 512) for name in info[key]}
    assert len(named) > 30
    assert named <= {name for (name,) in raw.query("SHOW FUNCTIONS")}


def test_types_are_listed_and_chosen_by_code(raw):
    assert raw.listing("CommandGetXdbcTypeInfo").num_rows > 10
    (decimal,) = raw.listing("CommandGetXdbcTypeInfo", field(1, 3)).to_pylist()
    wanted = {"type_name": "DECIMAL", "column_size": 38, "maximum_scale": 38, "sql_data_type": 3}
    assert wanted.items() <= decimal.items()
    assert raw.listing("CommandGetXdbcTypeInfo", field(1, 77)).num_rows == 0


@pytest.mark.parametrize("name", ["PrimaryKeys", "ImportedKeys", "ExportedKeys", "CrossReference"])
def test_tables_have_no_keys(raw, name):
    keys = raw.listing(f"CommandGet{name}", field(3, "orders"))
    assert (keys.num_rows, "key_sequence" in keys.schema.names) == (0, True)
