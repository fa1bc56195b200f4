"""A policy, its tables, and what users get under it from either engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import pytest

from tests.support.thrift_client import HiveError, Session

EXEMPT = "etl"
GROUPS = "ann=analysts;bob=analysts,support"

# In cells that ann may not see. No answer or error of hers may hold it.
SECRET = "s3cret"

POLICY = """\
version: 1
exempt: [etl]
rules:
  - {allow: all, everyone: true, databases: home_$user}
  - {allow: select, groups: analysts, databases: sales}
  - {deny: all, everyone: true, databases: sales, tables: hidden*}
  - {deny: select, users: ann, databases: sales, tables: people, columns: tax_*}
  - {allow: insert, groups: analysts, databases: sales, tables: [orders, people]}
  - filter: region = 'EU' OR owner = current_user()
    groups: analysts
    except_groups: support
    databases: sales
    tables: orders
  - {filter: id < 5, users: ann, databases: sales, tables: orders}
  - {mask: hash, users: ann, databases: sales, tables: people, columns: email}
  - {mask: last4, users: ann, databases: sales, tables: people, columns: card}
  - {mask: redact, users: ann, databases: sales, tables: people, columns: [email, city, age]}
  - {mask: nullify, users: ann, databases: sales, tables: people, columns: phone}
  - {mask_with: pay - pay % 1000, users: ann, databases: sales, tables: people, columns: pay}
  - {filter: missing = 1, users: ann, databases: sales, tables: misruled}
  - {allow: select, users: cy, databases: sales, tables: people, columns: [id, name]}
  - {allow: insert, users: cy, databases: sales, tables: inbox, columns: id}
  - {allow: select, users: cy, databases: sales, tables: all_orders}
  - {allow: create, users: cy, databases: sales, tables: new_*}
"""

# To be run by EXEMPT.
SETUP = [
    "CREATE DATABASE sales",
    "CREATE DATABASE hr",
    "CREATE DATABASE home_ann",
    "CREATE DATABASE home_bob",
    "CREATE TABLE sales.orders (id INT, region STRING, owner STRING, code STRING) USING parquet",
    (
        "INSERT INTO sales.orders VALUES (1, 'EU', 'bob', '10'), (2, 'US', 'ann', '20'),"
        " (3, 'US', 'bob', 's3cret'), (4, NULL, NULL, 's3cret'), (5, 'EU', 'ann', 's3cret')"
    ),
    (
        "CREATE TABLE sales.people (id INT, name STRING, tax_id STRING, email STRING, card STRING,"
        " city STRING, age INT, phone STRING, pay INT) USING parquet"
    ),
    (
        "INSERT INTO sales.people VALUES"
        " (1, 'Eve', 's3cret', 's3cret@x', 's3cret-6789', 's3cret', 31, 's3cret', 52345),"
        " (2, 'Max', NULL, NULL, '123', NULL, NULL, NULL, NULL)"
    ),
    "CREATE TABLE sales.inbox (id INT, note STRING) USING parquet",
    "CREATE TABLE sales.misruled (id INT) USING parquet",
    "CREATE TABLE sales.hidden_plans (plan STRING) USING parquet",
    "CREATE TABLE hr.pay USING parquet AS SELECT 1 AS id, 's3cret' AS amount",
    "CREATE VIEW sales.all_orders AS SELECT id, code FROM sales.orders",
    "CREATE VIEW sales.contacts AS SELECT id, card FROM sales.people",
    "CREATE VIEW sales.taxes AS SELECT id, tax_id FROM sales.people",
    "CREATE VIEW sales.pay_view AS SELECT * FROM hr.pay",
    "CREATE VIEW sales.hidden_view AS SELECT 's3cret' AS word",
]


def conf(folder: Path, policy: str = POLICY) -> dict[str, str]:
    """Writes the policy into `folder`, and returns the gateway's settings."""
    file = folder / "policy.yaml"
    file.write_text(policy)
    return {
        "foxtail.access.policy.file": str(file),
        "hadoop.user.group.static.mapping.overrides": GROUPS,
    }


@dataclass(frozen=True)
class Refused:
    """SQLSTATE 42501, with a message that holds `words` in any case."""

    words: Sequence[str] = ()


def refused(*words: str) -> Refused:
    return Refused(words)


@dataclass(frozen=True)
class Case:
    """Statements for one session. The last gives the rows, in any order, or the refusal."""

    user: str
    sql: str | Sequence[str]
    expected: list[tuple[object, ...]] | Refused

    @property
    def statements(self) -> list[str]:
        return [self.sql] if isinstance(self.sql, str) else list(self.sql)

    def __str__(self) -> str:
        return f"{self.user}: {self.statements[-1][:70]}"

    def check(self, session: Session) -> None:
        *before, last = self.statements
        for statement in before:
            session.query(statement)
        if not isinstance(self.expected, Refused):
            assert sorted(session.query(last), key=repr) == sorted(self.expected, key=repr)
            return
        with pytest.raises(HiveError) as caught:
            session.query(last)
        message = str(caught.value).lower()
        assert caught.value.sql_state == "42501", message
        assert all(word in message for word in self.expected.words), message
        assert SECRET not in message


ANNS_ORDERS: list[tuple[object, ...]] = [(1,), (2,)]
HASHED = sha256(b"s3cret@x").hexdigest()

READS = [
    Case("etl", "SELECT amount FROM hr.pay", [(SECRET,)]),
    Case("bob", "SELECT count(*) FROM sales.orders", [(5,)]),
    Case("bob", "SELECT tax_id, age FROM sales.people WHERE id = 1", [(SECRET, 31)]),
    Case("dan", "SELECT 1", [(1,)]),
    Case("dan", "SELECT count(*) FROM sales.orders", refused("select", "sales.orders")),
    Case("ann", "SELECT * FROM hr.pay", refused("select", "hr.pay")),
    Case("ann", "SELECT * FROM HR.Pay WHERE false", refused("select", "hr.pay")),
    Case("ann", "SELECT * FROM spark_catalog.hr.pay", refused("select", "hr.pay")),
    Case("ann", "SELECT * FROM sales.hidden_plans", refused("select", "sales.hidden_plans")),
    Case("ann", "SELECT (SELECT max(amount) FROM hr.pay)", refused("hr.pay")),
    Case("ann", "SELECT 1 WHERE EXISTS (SELECT 1 FROM hr.pay)", refused("hr.pay")),
    Case("ann", "WITH p AS (SELECT * FROM hr.pay) SELECT id FROM p", refused("hr.pay")),
    Case("ann", "EXPLAIN SELECT * FROM hr.pay", refused("hr.pay")),
]

COLUMNS = [
    Case("ann", "SELECT name FROM sales.people", [("Eve",), ("Max",)]),
    Case("ann", "SELECT tax_id FROM sales.people", refused("select", "sales.people.tax_id")),
    Case("ann", "SELECT * FROM sales.people", refused("select", "sales.people")),
    Case("ann", "SELECT id FROM sales.people WHERE tax_id IS NULL", refused("tax_id")),
    Case("ann", "SELECT id FROM sales.people ORDER BY TAX_ID", refused("tax_id")),
    Case("ann", "SELECT count(*) FROM sales.people GROUP BY tax_id", refused("tax_id")),
    Case("ann", "SELECT rank() OVER (ORDER BY tax_id) FROM sales.people", refused("tax_id")),
    Case("ann", "SELECT 1 FROM sales.people JOIN sales.orders ON tax_id = code", refused("tax_id")),
    Case(
        "ann",
        "SELECT 1 FROM sales.people WHERE EXISTS (SELECT 1 FROM sales.orders WHERE code = tax_id)",
        refused("tax_id"),
    ),
    Case("cy", "SELECT id, name FROM sales.people", [(1, "Eve"), (2, "Max")]),
    Case("cy", "SELECT count(*) FROM sales.people", [(2,)]),
    Case("cy", "SELECT email FROM sales.people", refused("select", "sales.people.email")),
    Case("cy", "SELECT count(*) FROM sales.inbox", refused("select", "sales.inbox")),
]

FILTERS = [
    Case("ann", "SELECT id FROM sales.orders", ANNS_ORDERS),
    Case("ann", "SELECT count(*), max(id) FROM sales.orders", [(2, 2)]),
    Case("ann", "SELECT id FROM sales.orders WHERE id = 3 OR true", ANNS_ORDERS),
    Case("ann", "SELECT id FROM sales.orders ORDER BY id DESC LIMIT 1", [(2,)]),
    Case("ann", "SELECT a.id FROM sales.orders a JOIN sales.orders b USING (code)", ANNS_ORDERS),
    Case("ann", "SELECT id FROM sales.orders UNION SELECT id FROM sales.orders", ANNS_ORDERS),
    Case(
        "ann",
        "WITH o AS (SELECT id FROM sales.orders) SELECT a.id FROM o a, o b WHERE a.id = b.id",
        ANNS_ORDERS,
    ),
    Case(
        "ann",
        "SELECT (SELECT count(*) FROM sales.orders o WHERE o.id > p.id) FROM sales.people p",
        [(1,), (0,)],
    ),
    # The casts would fail on the rows that are hidden, and show their values.
    Case("ann", "SELECT id FROM sales.orders WHERE CAST(code AS INT) > 0", ANNS_ORDERS),
    Case(
        "ann",
        "SELECT o.id FROM sales.orders o JOIN sales.people p ON CAST(code AS INT) = 10 * p.id",
        ANNS_ORDERS,
    ),
    Case("ann", "SELECT * FROM sales.misruled", refused("sales.misruled")),
]

MASKS = [
    Case(
        "ann",
        "SELECT email, card, city, age, phone, pay FROM sales.people",
        [(HASHED, "****6789", "****", None, None, 52000), (None, "****", None, None, None, None)],
    ),
    Case("ann", "SELECT id FROM sales.people WHERE city = 's3cret' OR pay = 52345", []),
    Case("ann", "SELECT id FROM sales.people WHERE card = '****6789'", [(1,)]),
    Case("ann", "SELECT max(pay), count(phone) FROM sales.people", [(52000, 0)]),
    Case("ann", "SELECT id FROM sales.people WHERE CAST(phone AS INT) > 0", []),
]

VIEWS = [
    Case("ann", "SELECT id FROM sales.all_orders", ANNS_ORDERS),
    Case("ann", "SELECT card FROM sales.contacts", [("****6789",), ("****",)]),
    Case("ann", "SELECT tax_id FROM sales.taxes", refused("sales.people.tax_id")),
    Case("ann", "SELECT * FROM sales.pay_view", refused("hr.pay")),
    Case("ann", "SELECT * FROM sales.hidden_view", refused("select", "sales.hidden_view")),
    Case("cy", "SELECT * FROM sales.all_orders", refused("sales.orders")),
    Case("ann", "CREATE VIEW home_ann.stolen AS SELECT * FROM hr.pay", refused("hr.pay")),
    Case(
        "ann",
        ["CREATE TEMPORARY VIEW mine AS SELECT id FROM sales.orders", "SELECT * FROM mine"],
        ANNS_ORDERS,
    ),
]

WRITES = [
    Case(
        "ann",
        [
            "CREATE TABLE home_ann.kept USING parquet AS SELECT id FROM sales.orders",
            "INSERT INTO home_ann.kept SELECT pay FROM sales.people WHERE id = 1",
            "SELECT * FROM home_ann.kept",
        ],
        [(1,), (2,), (52000,)],
    ),
    Case(
        "dan",
        [
            "CREATE DATABASE home_dan",
            "CREATE TABLE home_dan.a (id INT) USING parquet",
            "ALTER TABLE home_dan.a ADD COLUMNS (b INT)",
            "ALTER TABLE home_dan.a RENAME TO home_dan.b",
            "INSERT OVERWRITE home_dan.b VALUES (1, 2)",
            "DROP DATABASE home_dan CASCADE",
            "SHOW DATABASES LIKE 'home*'",
        ],
        [],
    ),
    Case(
        "cy", ["CREATE TABLE sales.new_a (id INT) USING parquet COMMENT 'Mine'", "SELECT 1"], [(1,)]
    ),
    Case("cy", ["INSERT INTO sales.inbox (id) VALUES (1)", "SELECT 1"], [(1,)]),
    Case("cy", "INSERT INTO sales.inbox VALUES (1, 'a')", refused("insert", "sales.inbox")),
    Case("ann", "INSERT INTO sales.inbox VALUES (1, 'a')", refused("insert", "sales.inbox")),
    Case("ann", "INSERT INTO hr.pay VALUES (1, 'a')", refused("insert", "hr.pay")),
    Case("ann", "INSERT OVERWRITE sales.orders VALUES (1, 'a', 'b', 'c')", refused("sales.orders")),
    Case("ann", "TRUNCATE TABLE sales.orders", refused("sales.orders")),
    Case("ann", "CREATE TABLE home_ann.t USING parquet AS SELECT * FROM hr.pay", refused("hr.pay")),
    Case("ann", "CREATE TABLE home_bob.t (a INT) USING parquet", refused("create", "home_bob.t")),
    Case("ann", "CREATE TABLE sales.t (a INT) USING parquet", refused("create", "sales.t")),
    Case("ann", "CREATE DATABASE other", refused("create", "other")),
    Case("ann", "DROP TABLE sales.orders", refused("drop", "sales.orders")),
    Case("ann", "DROP VIEW sales.contacts", refused("drop", "sales.contacts")),
    Case("ann", "DROP DATABASE sales CASCADE", refused("drop", "sales")),
    Case("ann", "ALTER TABLE sales.orders RENAME TO sales.free", refused("sales.orders")),
    Case("bob", "ALTER TABLE sales.inbox ADD COLUMNS (a INT)", refused("create", "sales.inbox")),
]

LISTINGS = [
    Case("ann", "SHOW DATABASES LIKE 'h*|s*'", [("home_ann",), ("sales",)]),
    Case("cy", "SHOW DATABASES LIKE 'h*|s*'", [("sales",)]),
    Case("cy", "SHOW COLUMNS IN sales.people", [("id",), ("name",)]),
]

CASES = READS + COLUMNS + FILTERS + MASKS + VIEWS + WRITES + LISTINGS
