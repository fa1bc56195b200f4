"""Whatever DuckDB makes of a query, filters and masks give what a copy made with them gives."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.security import access_cases
from tests.support.gateway import Gateway

POLICY = """\
version: 1
exempt: etl
rules:
  - {allow: select, users: ann, databases: default}
  - {filter: id % 3 <> 0, users: ann, databases: default, tables: [stored, files]}
  - {filter: id < 4000, users: ann, databases: default, tables: [stored, files]}
  - {mask_with: v - v % 10, users: ann, databases: default, tables: '*', columns: v}
  - {mask: last4, users: ann, databases: default, tables: '*', columns: s}
"""
MASKED = "SELECT * REPLACE (v - v % 10 AS v, '****' || right(s, 4) AS s) FROM files"
FILTERED = f"{MASKED} WHERE id % 3 <> 0 AND id < 4000"

QUERIES = [
    "FROM {t} ORDER BY id DESC LIMIT 3",
    "FROM {t} LIMIT 3 OFFSET 2500",
    "SELECT g, sum(v), max(s) FROM {t} GROUP BY ROLLUP (g) ORDER BY ALL",
    "SELECT count(*) FROM {t} a JOIN {t} b ON a.id = b.v WHERE a.g = 0",
    "SELECT count(*) FROM {t} a FULL JOIN {t} b ON a.id = b.id + 1",
    "SELECT count(*) FROM {t} a WHERE v > (SELECT avg(v) FROM {t} b WHERE b.g = a.g)",
    "SELECT count(*) FROM {t} a WHERE NOT EXISTS (FROM {t} b WHERE b.id = a.id + 1)",
    "SELECT count(*) FROM {t} WHERE id IN (1, 2, 3, 4, 5, 6, 7) OR s = '****1000'",
    "SELECT id, s FROM {t} QUALIFY row_number() OVER (PARTITION BY g ORDER BY id) = 1 ORDER BY 1",
    "SELECT count(*) FROM (SELECT id FROM {t} QUALIFY count(*) OVER (PARTITION BY v) > 6)",
    "SELECT (SELECT sum(v) FROM {t}), (SELECT sum(v) FROM {t})",
    "SELECT sum(x), sum(fields.a) FROM {t}, unnest(list) u(x)",
    "FROM range(3) r(i), LATERAL (SELECT min(id) FROM {t} WHERE g = i) ORDER BY 1",
    "WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT id * 2 FROM r JOIN {t} ON id = n) FROM r",
]


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    rows = [
        {"id": i, "g": i % 5, "v": i, "s": f"name{i}", "list": [i, 1], "fields": {"a": i}}
        for i in range(5000)
    ]
    pq.write_table(pa.Table.from_pylist(rows), data / "files.parquet")
    conf = access_cases.conf(tmp_path_factory.mktemp("conf"), POLICY)
    with Gateway(tmp_path_factory.mktemp("home"), data, conf) as gateway:
        gateway.query(*(f"CREATE TABLE {t} AS FROM files" for t in ("stored", "whole")), user="etl")
        yield gateway


@pytest.mark.parametrize(
    ("table", "copy"), [("stored", FILTERED), ("files", FILTERED), ("whole", MASKED)]
)
def test_queries_agree_with_a_copy(gateway, table, copy):
    with (
        gateway.thrift("etl") as first,
        first.open_session() as exempt,
        gateway.thrift("ann") as second,
        second.open_session() as ann,
    ):
        exempt.query(f"CREATE TEMPORARY TABLE seen AS {copy}")
        for sql in QUERIES:
            assert ann.query(sql.format(t=table)) == exempt.query(sql.format(t="seen")), sql
