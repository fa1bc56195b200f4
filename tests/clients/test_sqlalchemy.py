"""SQLAlchemy with PyHive's stock dialect, and pandas on top of it."""

from datetime import datetime
from decimal import Decimal

import pandas as pd
import pytest
import sqlalchemy as sa
from pandas.testing import assert_frame_equal

from tests.clients.samples import AWKWARD_TEXTS

pytestmark = pytest.mark.usefixtures("shop")


@pytest.fixture
def engine(gateway):
    engine = sa.create_engine(f"hive://alice@{gateway.host}:{gateway.port}/default")
    yield engine
    engine.dispose()


@pytest.fixture
def frame():
    return pd.DataFrame(
        {
            "id": [1, 2, 3],
            "first name": ["O'Brien", None, "back\\slash\n"],
            "score": [0.1, -2.5, None],
            "member": [True, False, True],
            "joined": [datetime(2024, 1, 2, 3, 4, 5, 678901), None, datetime(1969, 12, 31)],
        }
    )


def test_schemas(engine):
    assert sa.inspect(engine).get_schema_names() == ["default", "shop"]


def test_reflection_finds_tables_views_and_types(engine):
    metadata = sa.MetaData(schema="shop")
    metadata.reflect(engine, views=True)
    assert sorted(metadata.tables) == ["shop.items", "shop.priced"]
    items = metadata.tables["shop.items"]
    assert [(column.name, type(column.type).__name__) for column in items.columns] == [
        ("id", "Integer"),
        ("name", "String"),
        ("price", "HiveDecimal"),
    ]
    with engine.connect() as connection:
        rows = connection.execute(items.select().where(items.c.name == "tea").limit(5)).all()
    assert rows == [(1, "tea", Decimal("3.50"))]


def test_reflection_finds_files_and_their_partition_columns(engine):
    metadata = sa.MetaData()
    metadata.reflect(engine, only=["visits"])
    assert metadata.tables["visits"].columns.keys() == ["page", "hits", "day"]
    assert sa.inspect(engine).get_indexes("visits")[0]["column_names"] == ["day"]


@pytest.mark.filterwarnings("error::sqlalchemy.exc.SAWarning")
def test_the_dialect_knows_every_type_name(gateway, engine):
    gateway.query(
        "CREATE VIEW kinds AS SELECT true a, 1::TINYINT b, 1::SMALLINT c, 1::FLOAT d, 1::DOUBLE e,"
        " current_date f, now() g, unhex('00') h, [1] i, MAP {1: 2} j, {'x': 1} k, uuid() l,"
        " TIME '01:02:03' m, 1::HUGEINT n, 1::UINTEGER o, TIMESTAMP '2024-01-02' p"
    )
    columns = sa.inspect(engine).get_columns("kinds")
    assert "".join(column["name"] for column in columns) == "abcdefghijklmnop"


@pytest.mark.parametrize(
    ("table", "schema", "exists"),
    [
        ("visits", None, True),
        ("priced", "shop", True),
        ("items", None, False),
        ("Missing", "shop", False),
        ("items", "nowhere", False),
    ],
)
def test_has_table(engine, table, schema, exists):
    assert sa.inspect(engine).has_table(table, schema) == exists


def test_create_insert_select_and_drop(engine):
    notes = sa.Table("notes", sa.MetaData(), sa.Column("id", sa.Integer), sa.Column("x", sa.Text))
    rows = list(enumerate(AWKWARD_TEXTS))
    notes.create(engine, checkfirst=True)
    with engine.begin() as connection:
        connection.execute(notes.insert().values(rows))
        assert connection.execute(notes.select().order_by(notes.c.id)).all() == rows
    notes.drop(engine, checkfirst=True)
    assert not sa.inspect(engine).has_table("notes")


def test_to_sql_with_default_arguments(engine, frame):
    frame.to_sql("members", engine)
    read = pd.read_sql("members", engine, index_col="index").sort_index().rename_axis(None)
    assert_frame_equal(read, frame)
    with pytest.raises(ValueError, match="already exists"):
        frame.to_sql("members", engine)


def test_to_sql_keeps_all_of_a_double_when_told_the_type(engine):
    """The dialect declares float64 as FLOAT, which has 32 bits."""
    frame = pd.DataFrame({"x": [1 / 3, 1e300]})
    frame.to_sql("doubles", engine, index=False, dtype={"x": sa.Double})
    assert_frame_equal(pd.read_sql("SELECT x FROM doubles ORDER BY x", engine), frame)


@pytest.mark.parametrize("method", [None, "multi"])
def test_to_sql_replaces_and_appends(engine, frame, method):
    def write(rows, if_exists):
        rows.to_sql("scores", engine, if_exists=if_exists, index=False, method=method)

    write(frame[["id"]], "replace")
    write(frame[:2], "replace")
    write(frame[2:], "append")
    assert_frame_equal(pd.read_sql("SELECT * FROM scores ORDER BY id", engine), frame)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT name FROM shop.items WHERE id = 1",
        "select name\nfrom shop.items\nwhere name = 'tea' -- isn't jam",
        "WITH t AS (SELECT * FROM shop.items) SELECT name FROM t WHERE name > 'k'",
    ],
)
def test_read_sql_takes_a_query(engine, sql):
    assert pd.read_sql(sql, engine).to_dict("list") == {"name": ["tea"]}


def test_read_sql_with_parameters_and_chunks(engine):
    sql = sa.text("SELECT range AS n, :word AS word FROM range(5)")
    chunks = list(pd.read_sql(sql, engine, params={"word": "it's"}, chunksize=2))
    assert [len(chunk) for chunk in chunks] == [2, 2, 1]
    assert pd.concat(chunks).to_dict("list") == {"n": [0, 1, 2, 3, 4], "word": ["it's"] * 5}


@pytest.mark.parametrize("schema", [None, "files"])
def test_reflection_takes_any_file_name(start_gateway, tmp_path, schema):
    names = ["sales 2024", "sales (1)", "sales.2024", "Q1 sales", "good", "good copy", "bob's"]
    names += ["query results", "a--b", "a; b"]
    folder = tmp_path / (f"{schema}.db" if schema else "")
    folder.mkdir(exist_ok=True)
    for number, name in enumerate(names):
        (folder / f"{name}.csv").write_text(f"c{number}\n1\n")
    gateway = start_gateway(data=tmp_path)
    engine = sa.create_engine(f"hive://alice@{gateway.host}:{gateway.port}/default")
    metadata = sa.MetaData(schema=schema)
    metadata.reflect(engine)
    engine.dispose()
    assert {table.name.lower(): table.columns.keys() for table in metadata.tables.values()} == {
        name.lower(): [f"c{number}"] for number, name in enumerate(names)
    }


@pytest.mark.parametrize("schema", [None, "shop"])
@pytest.mark.parametrize(
    "name",
    [
        "no pe",
        "visits copy",
        "no (1)",
        "no.pe",
        "al's",
        "query log",
        "schema 2",
        "a; b",
        "x " * 300,
    ],
    ids=lambda name: name[:12],
)
def test_has_table_takes_any_missing_name(engine, name, schema):
    assert not sa.inspect(engine).has_table(name, schema)


def test_pandas_creates_and_reads_a_table_with_a_space_in_its_name(gateway, engine, frame):
    """The dialect itself cannot write an INSERT for such a name."""
    frame[["id"]][:0].to_sql("My Table", engine, index=False)
    gateway.query("INSERT INTO `My Table` VALUES (7)")
    assert pd.read_sql("My Table", engine).to_dict("list") == {"id": [7]}
