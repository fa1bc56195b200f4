"""Files under --data as tables, seen through a client. The unit tests cover each spelling."""

import gzip
import os
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.thrift_client import HiveError

EXAMPLES = Path(__file__).parents[2] / "examples/data"
CLEAN = "id,town,price,day\n1,Köln,1234.5,2024-01-31\n2,Zürich,0.25,2024-02-01\n"
SHEET = (
    "Prices;;;\r\n;;;\r\nid;town;price;day\r\n"
    "1;Köln;1.234,5;31.01.2024\r\n;;;\r\n2; Zürich ;0,25;01.02.2024\r\n"
)
ROWS = [(1, "Köln", 1234.5, "2024-01-31"), (2, "Zürich", 0.25, "2024-02-01")]


@pytest.fixture
def write(gateway):
    def write_file(name, content):
        file = gateway.data / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            pq.write_table(pa.table(content), file)
        else:
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    return write_file


def tables(gateway, database="default"):
    with gateway.thrift() as client, client.open_session() as session:
        return [row[2] for row in session.start("GetTables", schemaName=database).finish().rows()]


def test_the_examples_answer(start_gateway):
    gateway = start_gateway(data=EXAMPLES)
    sales = pd.read_csv(EXAMPLES / "orders.csv").merge(
        pd.read_json(EXAMPLES / "products.jsonl", lines=True)
    )
    revenue = (sales.quantity * sales.price).groupby(sales.category).sum()
    rows = gateway.query(
        "SELECT category, sum(quantity * price) AS revenue "
        "FROM orders JOIN products USING (product_id) GROUP BY category ORDER BY revenue DESC"
    )
    assert rows == list(revenue.sort_values(ascending=False).items())
    assert gateway.query("SHOW PARTITIONS weather.readings") == [("year=2024",), ("year=2025",)]
    assert gateway.query("SELECT count(*) FROM weather.readings WHERE year = 2025") == [(8,)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.csv", CLEAN),
        ("packed.CSV.GZ", gzip.compress(CLEAN.encode())),
        ("marked.csv", CLEAN.encode("utf-8-sig")),
        ("unicode.tsv", CLEAN.replace(",", "\t").encode("utf-16")),
        ("sheet.csv", SHEET.encode("cp1252")),
        ("it's [größe] *?.csv", CLEAN),
        (
            "records.json",
            pd.DataFrame(ROWS, columns=["id", "town", "price", "day"])
            .to_json(orient="records", indent=2, force_ascii=False)
            .encode("utf-16"),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_files_as_people_save_them_read_alike(session, write, name, content):
    write(name, content)
    assert session.query(f"SELECT id, town, price, day FROM `{name.split('.')[0]}`") == ROWS


def test_every_statement_is_told_what_was_assumed(session, write):
    write("western.csv", CLEAN.encode("cp1252"))
    for _ in range(2):
        with session.execute("SELECT * FROM western") as operation:
            assert any("read as Windows-1252" in line for line in operation.log())


def test_the_advice_for_an_ambiguous_file_works(session, write):
    write("it's days.csv", "id,day\n1,01/02/2024\n")
    with pytest.raises(HiveError, match='line 2 has "01/02/2024"') as failure:
        session.query("SELECT * FROM `it's days`")
    advice = str(failure.value).split("or query ")[1]
    assert session.query(f"SELECT * FROM {advice}") == [(1, "2024-02-01")]


@pytest.mark.parametrize("above", ["Sales, by region\n", "By,Ann\nOn,Monday\n\n"])
def test_the_advice_for_a_title_as_wide_as_the_table_works(session, write, above):
    write("titled.csv", above + "name,n\nann,1\nbob,2\n")
    with pytest.raises(HiveError, match="looks like a second header") as failure:
        session.query("SELECT * FROM titled")
    advice = str(failure.value).split("or query ")[1]
    assert session.query(f"SELECT name, n FROM {advice}") == [("ann", 1), ("bob", 2)]


def test_the_advice_for_a_folder_without_headers_works(session, write):
    write("parts/part-0.csv", "ann,rome\nbob,oslo\n")
    write("parts/part-1.csv", "cy,bern\ndi,riga\n")
    write("parts/_SUCCESS", "")
    with pytest.raises(HiveError, match="shares no name") as failure:
        session.query("SELECT * FROM parts")
    advice = str(failure.value).split("or query ")[1]
    rows = session.query(f"SELECT * FROM {advice} ORDER BY 1")
    assert rows == [("ann", "rome"), ("bob", "oslo"), ("cy", "bern"), ("di", "riga")]


@pytest.mark.parametrize(("digits", "scale"), [(39, 2), (40, 10), (50, 1), (60, 1), (74, 1)])
def test_parquet_decimals_that_would_be_misread_fail(session, write, digits, scale):
    kind = pa.decimal256(digits, scale)
    write("wide.parquet", {"id": [1], "d": pa.array([Decimal("1.5")], kind)})
    with pytest.raises(HiveError, match=f'column "d" has decimals of {digits} digits'):
        session.query("SELECT * FROM wide")

    write("nested/k=1/a.parquet", {"id": [1]})
    sums = pa.array([[Decimal("1.5")]], pa.list_(kind))
    write("nested/k=2/b[1].parquet", {"s": [{"x": [1]}], "sums": sums})
    with pytest.raises(HiveError, match=r'k=2/b\[1\].parquet: column "sums" has decimals'):
        session.query("SELECT * FROM nested")


@pytest.mark.parametrize(("digits", "scale"), [(56, 2), (76, 38)])
def test_other_wide_parquet_decimals_are_rounded_with_a_warning(session, write, digits, scale):
    values = [Decimal("1.5"), Decimal("-1234.5")]
    write("rounded.parquet", {"d": pa.array(values, pa.decimal256(digits, scale))})
    assert [d for (d,) in session.query("SELECT d FROM rounded")] == pytest.approx([1.5, -1234.5])
    with session.execute("SELECT d FROM rounded") as operation:
        assert any("rounded to DOUBLE" in line for line in operation.log())


def test_changes_show_in_the_next_statement(session, write):
    file = write("growing/1.csv", "a\n1\n")
    assert session.query("SELECT * FROM growing") == [(1,)]
    write("growing/1.csv", "a\nx\n")
    assert session.query("SELECT * FROM growing") == [("x",)]
    write("growing/2.csv", "b;a\r2;y\r")
    assert session.query("SELECT * FROM growing ORDER BY a") == [("x", None), ("y", 2)]
    file.unlink()
    assert session.query("SELECT * FROM growing") == [(2, "y")]


@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_a_file_rewritten_at_once_is_never_served_stale(session, write, kind):
    for value in range(100, 130):
        write(f"hot_{kind}.{kind}", {"a": [value]} if kind == "parquet" else f"a\n{value}\n")
        assert session.query(f"SELECT a FROM hot_{kind} WHERE a = {value}") == [(value,)]


def test_partitions_as_pyarrow_writes_them(start_gateway, tmp_path):
    data = tmp_path / "year=1999" / "data"
    rows = {"n": [1, 2, 3], "year": [2024, 2025, 2025], "town": ["a/b=c?", "Köln", None]}
    pq.write_to_dataset(pa.table(rows), data / "shop.db/sales", partition_cols=["year", "town"])
    (data / "shop.db/sales/_SUCCESS").touch()
    gateway = start_gateway(data=data)
    assert gateway.query("SELECT * FROM shop.sales ORDER BY n") == list(
        zip(*rows.values(), strict=True)
    )
    plan = gateway.query("EXPLAIN SELECT n FROM shop.sales WHERE year = 2024")
    assert "Scanning Files: 1/3" in str(plan)


def test_parquet_files_are_united_by_name(session, write):
    write("evolved/1.parquet", {"a": [1]})
    write("evolved/2.parquet", {"b": ["x"], "a": [2.5]})
    assert session.query("SELECT a, b FROM evolved ORDER BY a") == [(1.0, None), (2.5, "x")]


def test_a_bad_file_costs_only_its_own_table(gateway, session, write, tmp_path):
    folder = write("faults.db/good.csv", CLEAN).parent
    write("faults.db/cut.csv.gz", gzip.compress(CLEAN.encode())[:-9])
    write("faults.db/ragged.csv", CLEAN + "3,Bern\n")
    write("faults.db/torn.parquet", b"PAR1")
    write("faults.db/half.jsonl", '{"a": 1}\n{"a"')
    os.mkfifo(folder / "pipe.csv")
    (tmp_path / "private.csv").write_text(CLEAN)
    (folder / "outside.csv").symlink_to(tmp_path / "private.csv")
    causes = {
        "cut": "cut short",
        "half": "starts on line 2",
        "outside": "outside the data folder",
        "pipe": "not a regular file",
        "ragged": "line 4 has 2 values",
        "torn": "torn.parquet",
    }
    for table, cause in causes.items():
        with pytest.raises(HiveError, match=cause):
            session.query(f"SELECT * FROM faults.{table}")
    assert tables(gateway, "faults") == sorted([*causes, "good"])
    columns = session.start("GetColumns", schemaName="faults").finish().rows()
    assert [row[2:4] for row in columns] == [("good", n) for n in ("id", "town", "price", "day")]
    assert session.query("SELECT * FROM faults.good") == ROWS


def test_sessions_that_ask_at_once_all_get_the_whole_table(gateway, write):
    write("busy.csv", "Title\r\rn;half\r" + "".join(f"{n};0,5\r" for n in range(200_000)))
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(gateway.query, ["SELECT max(n), sum(half) FROM busy"] * 4))
    assert answers == [[(199_999, 100_000.0)]] * 4
