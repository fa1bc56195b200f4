"""Access rules over Hive's tables, the data folder, the table store and Iceberg."""

import os

import pytest

from tests.security import access_cases
from tests.security.access_cases import SECRET, Case, refused
from tests.security.spark_access import check, pyspark, run_as_exempt
from tests.support.spark import SparkGateway
from tests.support.thrift_client import HiveError

pytestmark = pytest.mark.cluster

POLICY = """\
version: 1
exempt: [etl]
rules:
  - {allow: all, users: ann, databases: [shop, default, 'lake.*', mem]}
  - {allow: [select, insert], users: ann, paths: FILES}
  - {deny: all, users: ann, databases: '*', tables: hidden}
  - {filter: part <> 's3cret', users: ann, databases: '*', tables: items}
  - {mask: redact, users: ann, databases: '*', tables: items, columns: word}
  - {deny: select, users: ann, databases: '*', tables: items, columns: pin}
"""
ROWS = "VALUES (1, 's3cret', '1234', '7'), (2, 's3cret', '5678', 's3cret')"
COLUMNS = "(id INT, word STRING NOT NULL, pin CHAR(4), part STRING)"
ITEMS = ("shop.items", "default.items", "mem.items", "mem.default.items", "lake.shop.items")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files").resolve()
    (folder / "data").mkdir()
    (folder / "data/items.csv").write_text(f"id,word,pin,part\n1,{SECRET},1,7\n2,x,2,{SECRET}\n")
    (folder / "rows.txt").write_text("3\n")
    return folder


@pytest.fixture(scope="module")
def gateway(tmp_path_factory, files):
    conf = access_cases.conf(tmp_path_factory.mktemp("policy"), POLICY.replace("FILES", str(files)))
    conf |= {
        "foxtail.engine.share.level": "SERVER",
        "spark.jars": os.environ["FOXTAIL_ICEBERG_JAR"],
        "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.lake.type": "hadoop",
        "spark.sql.catalog.lake.warehouse": str(files / "lake"),
    }
    with SparkGateway(tmp_path_factory.mktemp("home"), files / "data", conf) as gateway:
        run_as_exempt(
            gateway,
            "SET hive.exec.dynamic.partition.mode=nonstrict",
            "CREATE DATABASE shop",
            f"CREATE TABLE shop.items {COLUMNS} STORED AS TEXTFILE PARTITIONED BY (part)",
            f"CREATE TABLE lake.shop.items {COLUMNS} USING iceberg PARTITIONED BY (part)",
            "CREATE TABLE lake.shop.hidden (id INT) USING iceberg",
            f"INSERT INTO shop.items {ROWS}",
            f"INSERT INTO lake.shop.items {ROWS}",
            "ALTER TABLE lake.shop.items CREATE BRANCH b",
            f"CREATE TABLE mem.items AS SELECT * FROM {ROWS} AS t (id, word, pin, part)",
            "ALTER TABLE mem.items SET TBLPROPERTIES (readers = '*')",
        )
        yield gateway


CASES = [
    *(
        Case("ann", f"SELECT id, word FROM {table} WHERE CAST(part AS INT) > 0", [(1, "****")])
        for table in ITEMS
    ),
    *(Case("ann", f"SELECT pin FROM {table}", refused("items.pin")) for table in ITEMS),
    Case("ann", "SELECT count(*), max(id) FROM lake.shop.items WHERE id > 0", [(1, 1)]),
    Case("ann", "SHOW PARTITIONS shop.items", refused("shop.items")),
    Case("ann", "SHOW TABLES IN lake.shop LIKE 'h*|i*'", [("shop", "items", False)]),
    Case("ann", "SHOW COLUMNS IN lake.shop.items", [("id",), ("word",), ("part",)]),
    Case("ann", "SELECT * FROM lake.shop.items.files", refused("lake.shop.items")),
    Case("ann", "SELECT id FROM lake.shop.items.branch_b", refused("lake.shop.items")),
    Case("ann", "SELECT id FROM lake.shop.items VERSION AS OF 'b'", refused("lake.shop.items")),
    Case("ann", "SELECT _partition FROM lake.shop.items", refused("lake.shop.items")),
    Case("ann", "SELECT * FROM lake.shop.`./items`", refused("name")),
    Case("ann", "SELECT * FROM lake.shop.``.items", refused("name")),
    Case("ann", "SELECT * FROM lake.shop.hidden.history", refused("lake.shop.hidden")),
    Case("ann", "DELETE FROM lake.shop.items WHERE id = 2", refused("lake.shop.items")),
    Case("ann", "UPDATE lake.shop.items SET part = word", refused("lake.shop.items")),
    Case("ann", "ALTER TABLE lake.shop.items RENAME COLUMN word TO w", refused("lake.shop.items")),
    Case("ann", "DROP NAMESPACE lake.shop CASCADE", refused("drop")),
    Case("ann", "CALL lake.system.create_changelog_view('shop.items')", refused("procedures")),
    Case("ann", "SELECT * FROM csv.`{files}/data/items.csv`", refused("files of tables")),
    Case("ann", "SELECT * FROM parquet.`{files}/lake/shop/items/data`", refused("files of tables")),
    Case("ann", "LOAD DATA LOCAL INPATH '{files}/../x' INTO TABLE shop.items", refused()),
    Case("ann", "INSERT OVERWRITE LOCAL DIRECTORY '{files}/../x' SELECT 1", refused("insert")),
    Case("ann", "CREATE TABLE shop.t (a INT) ROW FORMAT SERDE 'Mine'", refused("class mine")),
    Case(
        "ann",
        "CREATE TABLE lake.shop.t (a INT) USING iceberg TBLPROPERTIES ('write.data.path' = '/')",
        refused("write.data.path"),
    ),
    Case(
        "ann",
        [
            "CREATE TABLE shop.loaded STORED AS TEXTFILE AS SELECT id FROM shop.items",
            "LOAD DATA LOCAL INPATH '{files}/rows.txt' INTO TABLE shop.loaded",
            "SELECT * FROM shop.loaded",
        ],
        [(1,), (3,)],
    ),
    Case(
        "ann",
        [
            "CREATE TABLE lake.shop.mine USING iceberg AS SELECT id, word FROM lake.shop.items",
            "UPDATE lake.shop.mine SET id = 2",
            "MERGE INTO lake.shop.mine m USING shop.items i ON m.id = i.id"
            " WHEN NOT MATCHED THEN INSERT (id, word) VALUES (i.id, i.word)",
            "DELETE FROM lake.shop.mine WHERE id NOT IN (SELECT id FROM lake.shop.items)",
            "SELECT *, (SELECT count(*) > 0 FROM lake.shop.mine.snapshots) FROM lake.shop.mine",
        ],
        [(1, "****", True)],
    ),
    Case(
        "ann",
        ["CREATE TABLE mem.mine AS SELECT id, word FROM mem.items", "SELECT * FROM mem.mine"],
        [(1, "****")],
    ),
]


@pytest.mark.parametrize("case", CASES, ids=str)
def test_statement(gateway, files, case):
    check(gateway, case, files=files)


def test_the_connector_is_no_way_round_its_catalog(gateway):
    with pyspark(gateway, "ann") as spark, pytest.raises(Exception, match="data source inmemory"):
        spark.read.format("inmemory").option("tableName", "items").load().collect()


def test_a_user_with_an_engine_of_their_own_runs_code_only_while_exempt(
    tmp_path_factory, wait_until
):
    folder = tmp_path_factory.mktemp("policy")
    free = POLICY.replace("FILES", "/none")
    reflect = "SELECT reflect('java.lang.Math', 'abs', -1)"

    def is_refused(session):
        try:
            return session.query(reflect) != [("1",)]
        except HiveError as error:
            return error.sql_state == "42501"

    conf = access_cases.conf(folder, free) | {"spark.sql.catalogImplementation": "in-memory"}
    with (
        SparkGateway(tmp_path_factory.mktemp("home"), None, conf) as gateway,
        gateway.thrift("etl") as client,
        client.open_session() as session,
    ):
        assert session.query(reflect) == [("1",)]
        access_cases.conf(folder, free.replace("[etl]", "[nobody]"))
        wait_until(lambda: is_refused(session), "the rules to apply")
        Case("etl", "CALL system.anything()", refused("procedures")).check(session)
        access_cases.conf(folder, free)
        wait_until(lambda: not is_refused(session), "the rules to be lifted")
        assert session.query(reflect) == [("1",)]
