#include "worker/dialect/translate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <utility>

#include "base/error.h"

namespace foxtail::worker {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using Cases = std::vector<std::pair<std::string_view, std::string_view>>;

// The database d holds a table t (a, p, q) and a view v.
std::optional<TableFacts> FindTable(const TableName& table) {
  if (!table.database.empty() && table.database != "d") return std::nullopt;
  if (table.name != "t" && table.name != "v") return std::nullopt;
  return TableFacts{"d", table.name == "v", {"a", "p", "q"}};
}

std::string Show(const TableName& table) { return table.database + "/" + table.name; }

struct Printer {
  // Names lose their quotes here, which the tests of Render cover.
  std::string operator()(const RunSql& c) const {
    std::string text = fmt::to_string(fmt::join(c.steps, "; "));
    constexpr std::string_view kStaging = "temp.main.\"foxtail staging\"";
    for (auto at = text.find(kStaging); at != std::string::npos; at = text.find(kStaging)) {
      text.replace(at, kStaging.size(), "STAGE");
    }
    std::erase(text, '"');
    return text;
  }
  std::string operator()(const UseDatabase& c) const { return "use " + c.database; }
  std::string operator()(const ShowCatalogs& c) const { return "catalogs " + c.pattern; }
  std::string operator()(const ShowDatabases& c) const { return "databases " + c.pattern; }
  std::string operator()(const ShowTables& c) const {
    constexpr const char* kForms[] = {"tables", "views", "extended"};
    return fmt::format("{} {}/{}", kForms[static_cast<int>(c.form)], c.database, c.pattern);
  }
  std::string operator()(const ShowColumns& c) const { return "columns " + Show(c.table); }
  std::string operator()(const ShowCreateTable& c) const { return "create " + Show(c.table); }
  std::string operator()(const ShowPartitions& c) const { return "partitions " + Show(c.table); }
  std::string operator()(const ShowTableProperties& c) const { return "props " + Show(c.table); }
  std::string operator()(const ShowFunctions& c) const { return "functions " + c.pattern; }
  std::string operator()(const DescribeTable& c) const {
    return fmt::format("describe{} {}/{}", c.extended ? "+" : "", Show(c.table), c.column);
  }
  std::string operator()(const DescribeDatabase& c) const { return "database " + c.database; }
  std::string operator()(const DescribeQuery& c) const { return "query " + c.sql; }
};

void ExpectTranslated(const Cases& cases) {
  for (const auto& [hive, expected] : cases) {
    EXPECT_EQ(std::visit(Printer(), Translate(hive, FindTable)), expected) << hive;
  }
}

Error FailureOf(std::string_view statement) {
  try {
    static_cast<void>(Translate(statement, FindTable));
  } catch (const Error& error) {
    return error;
  }
  return {ErrorKind::kInternal, "it was accepted"};
}

void ExpectRefused(std::string_view sql_state, const Cases& cases) {
  for (const auto& [hive, message] : cases) {
    const Error error = FailureOf(hive);
    EXPECT_EQ(error.sql_state(), sql_state) << hive;
    EXPECT_THAT(error.what(), HasSubstr(message)) << hive;
  }
}

std::vector<std::string> WarningsOf(std::string_view statement) {
  return std::get<RunSql>(Translate(statement)).warnings;
}

TEST(Translate, PassesDuckDbStatementsOn) {
  for (const std::string_view sql : {
           "WITH a AS (SELECT 1), b AS (SELECT 2) SELECT * FROM a, b",
           "INSERT INTO t (a) VALUES (1) RETURNING a",
           "INSERT OR REPLACE INTO t BY NAME FROM u",
           "CREATE TABLE n (a INT NOT NULL DEFAULT 1, b STRUCT(c INT, d INT), CHECK (a > 0))",
           "CREATE TEMPORARY TABLE n (a INT, PRIMARY KEY (a)) ON COMMIT PRESERVE ROWS",
           "CREATE OR REPLACE VIEW n (x, y) AS FROM t",
           "CREATE MACRO m(a) AS a + 1",
           "CREATE UNIQUE INDEX i ON t (a)",
           "ALTER TABLE t RENAME COLUMN a TO b",
           "ALTER TABLE t ALTER COLUMN a SET NOT NULL",
           "ALTER TABLE t SET PARTITIONED BY (year(p))",
           "ALTER TABLE t ADD COLUMN s.f INT",
           "DROP VIEW IF EXISTS v",
           "TRUNCATE TABLE t",
           "SHOW ALL TABLES",
           "SET VARIABLE a = 1",
           "EXPLAIN (FORMAT json) SELECT 1",
           "EXPLAIN (SELECT 1)",
       }) {
    ExpectTranslated({{sql, sql}});
  }
}

TEST(Translate, TakesExactlyOneStatement) {
  ExpectTranslated({{";SELECT ';' ; ; -- done", "SELECT ';'"}});
  ExpectRefused("42601", {
                             {" ; -- nothing", "empty"},
                             {"SELECT 1; SELECT 2", "more than one"},
                             {"SELECT\n'C:\\'", "string that starts on line 2"},
                             {"SELECT 1; /*", "comment"},
                             {"SELECT `a", "quoted name"},
                         });
  ExpectRefused("22021", {{"SELECT 'caf\xE9'", "byte 12 is 0xE9"}});
}

TEST(Translate, ReadsUseAndShow) {
  ExpectTranslated({
      {"USE `default`", "use default"},
      {"use default;", "use default"},
      {"USE DATABASE spark_catalog.d", "use d"},
      {"USE schema", "use schema"},
      {"SHOW SCHEMAS", "databases "},
      {"show databases like 'a*|b'", "databases a*|b"},
      {"SHOW TABLES", "tables /"},
      {"SHOW TABLES IN `s`", "tables s/"},
      {"SHOW TABLES FROM default 'x*'", "tables default/x*"},
      {"SHOW VIEWS IN s LIKE v", "views s/v"},
      {"/* dbt */ show table extended in s like '*'", "extended s/*"},
      {"SHOW COLUMNS IN t FROM d", "columns d/t"},
      {"SHOW CREATE TABLE `d`.`a.b`", "create d/a.b"},
      {"SHOW PARTITIONS d.t", "partitions d/t"},
      {"SHOW TBLPROPERTIES t", "props /t"},
      {"SHOW ALL FUNCTIONS LIKE 'to*'", "functions to*"},
  });
  ExpectRefused("42601", {{"USE", "Expected a name"},
                          {"USE a b", "near: b"},
                          {"SHOW TABLES LIKE", "Expected a string"},
                          {"SHOW COLUMNS IN a.t IN b", "two different"}});
  ExpectRefused("0A000", {{"SHOW PARTITIONS t PARTITION (p = 1)", "cannot be limited"}});
}

TEST(Translate, ReadsDescribe) {
  ExpectTranslated({
      {"DESCRIBE default.t", "describe default/t/"},
      {"DESC TABLE EXTENDED t", "describe+ /t/"},
      {"DESCRIBE FORMATTED t PARTITION (p = 1) a", "describe+ /t/a"},
      {"DESCRIBE d.2024_sales-v2", "describe d/2024_sales-v2/"},
      {"DESCRIBE query", "describe /query/"},
      {"DESCRIBE schema.extended", "describe schema/extended/"},
      {"DESCRIBE DATABASE EXTENDED default", "database default"},
      {"DESCRIBE QUERY SELECT `a`;", "query SELECT \"a\""},
  });
  EXPECT_EQ(std::get<DescribeTable>(Translate("DESCRIBE `d`.T ")).table.as_written, "`d`.T");
}

TEST(Translate, CallsADescribedQueryAMissingTable) {
  for (const std::string query : {"SELECT a", "select * from t;", " FROM t ", "(VALUES (1))",
                                  "WITH c AS (SELECT 1) FROM c", "a.b.c", "SHOW TABLES"}) {
    const Error error = FailureOf("DESCRIBE " + query);
    EXPECT_EQ(error.sql_state(), "42P01");
    EXPECT_THAT(error.what(), testing::StartsWith("[TABLE_OR_VIEW_NOT_FOUND]"));
    EXPECT_THAT(error.what(), HasSubstr("DESCRIBE QUERY"));
    EXPECT_THAT(error.notes(), ElementsAre("SemanticException: Table not found " + query));
  }
}

TEST(Translate, CreatesTables) {
  ExpectTranslated({
      {"CREATE TABLE n (m MAP<STRING, INT> NOT NULL, comment BYTE) STORED AS PARQUET",
       "CREATE TABLE n (m MAP(STRING, INT) NOT NULL, comment TINYINT)"},
      {"CREATE TABLE n (a INT COMMENT 'it\\'s' NOT NULL) COMMENT 'n' PARTITIONED BY (p DATE)",
       "CREATE TABLE n (a INT NOT NULL, p DATE); ALTER TABLE n SET PARTITIONED BY (p); "
       "COMMENT ON TABLE n IS 'n'; COMMENT ON COLUMN n.a IS 'it''s'"},
      {"CREATE TABLE n (a INT, p DATE) USING delta PARTITIONED BY (months(p), bucket(4, a))",
       "CREATE TABLE n (a INT, p DATE); "
       "ALTER TABLE n SET PARTITIONED BY (year(p), month(p), bucket(4, a))"},
      {"CREATE TABLE n TBLPROPERTIES ('comment' = 'c') AS SELECT 1",
       "CREATE TABLE n AS SELECT 1; COMMENT ON TABLE n IS 'c'"},
      {"CREATE TABLE n PARTITIONED BY (p) AS FROM t",
       "CREATE TABLE n AS FROM t WITH NO DATA; ALTER TABLE n SET PARTITIONED BY (p); "
       "INSERT INTO n FROM t"},
      {"CREATE OR REPLACE TABLE t PARTITIONED BY (p) AS FROM t",
       "CREATE TEMPORARY TABLE STAGE AS FROM t; "
       "CREATE OR REPLACE TABLE t AS SELECT * FROM STAGE WITH NO DATA; "
       "ALTER TABLE t SET PARTITIONED BY (p); INSERT INTO t SELECT * FROM STAGE; DROP TABLE STAGE"},
      {"CREATE TEMP TABLE n (a INT) PARTITIONED BY (p INT)",
       "CREATE TEMPORARY TABLE n (a INT, p INT)"},
      {"CREATE TABLE IF NOT EXISTS n LIKE d.t",
       "CREATE TABLE IF NOT EXISTS n AS SELECT * FROM d.t LIMIT 0"},
      {"CREATE VIEW n (a COMMENT 'x') COMMENT 'c' AS SELECT 1",
       "CREATE VIEW n (a) AS SELECT 1; COMMENT ON VIEW n IS 'c'"},
  });
  ExpectRefused("42601",
                {{"CREATE TABLE n PARTITIONED BY (p INT) AS FROM t", "without their types"},
                 {"CREATE TABLE n (a INT", "Expected ')'"},
                 {"CREATE TABLE n AS", "Expected a query"}});
}

TEST(Translate, NeverAltersATableThatAlreadyExists) {
  ExpectTranslated({
      {"CREATE TABLE IF NOT EXISTS t PARTITIONED BY (p) COMMENT 'c' AS FROM u", ""},
      {"CREATE TABLE IF NOT EXISTS n (a INT) COMMENT 'c'",
       "CREATE TABLE n (a INT); COMMENT ON TABLE n IS 'c'"},
  });
}

TEST(Translate, WarnsOfWhatItIgnores) {
  EXPECT_THAT(WarningsOf("CREATE TABLE n (a INT) USING PARQUET"), ElementsAre());
  EXPECT_THAT(
      WarningsOf("CREATE EXTERNAL TABLE n (a INT) CLUSTERED BY (a) SORTED BY (a) INTO 4 BUCKETS "
                 "ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' STORED AS TEXTFILE "
                 "TBLPROPERTIES ('k' = 'v', 'l' 'w') OPTIONS (a.b true)"),
      ElementsAre(HasSubstr("CLUSTERED BY"), HasSubstr("ROW FORMAT"), HasSubstr("textfile"),
                  HasSubstr("ignored: k, l."), HasSubstr("ignored: a.b."), HasSubstr("EXTERNAL")));
  EXPECT_THAT(WarningsOf("CREATE INDEX i ON t (a)"), ElementsAre(HasSubstr("index is ignored")));
  EXPECT_THAT(WarningsOf("CREATE DATABASE d COMMENT 'c'"), ElementsAre(HasSubstr("comment")));
  ExpectTranslated({{"CREATE INDEX i ON t (a)", ""},
                    {"DROP INDEX i", ""},
                    {"REFRESH TABLE t", ""},
                    {"ANALYZE TABLE t COMPUTE STATISTICS", ""},
                    {"MSCK REPAIR TABLE t", ""},
                    {"ALTER TABLE t ADD IF NOT EXISTS PARTITION (p = 1)", ""}});
}

TEST(Translate, RefusesPaths) {
  ExpectRefused("0A000", {
                             {"CREATE TABLE n (a INT) LOCATION '/x'", "LOCATION"},
                             {"CREATE TEMP VIEW n USING csv OPTIONS (PATH '/x')", "'PATH' in"},
                             {"CREATE TABLE n USING jdbc OPTIONS (url 'x')", "other systems"},
                             {"CREATE DATABASE n LOCATION '/x'", "LOCATION"},
                             {"ALTER TABLE t ADD PARTITION (p = 1) LOCATION '/x'", "LOCATION"},
                             {"INSERT OVERWRITE DIRECTORY '/x' SELECT 1", "DIRECTORY"},
                             {"LOAD DATA INPATH '/x' INTO TABLE t", "data folder"},
                         });
}

TEST(Translate, AltersAndDrops) {
  ExpectTranslated({
      {"CREATE DATABASE IF NOT EXISTS default", "CREATE SCHEMA IF NOT EXISTS default"},
      {"DROP DATABASE IF EXISTS d CASCADE", "DROP SCHEMA IF EXISTS d CASCADE"},
      {"DROP TABLE IF EXISTS d.t PURGE", "DROP TABLE IF EXISTS d.t"},
      {"ALTER TABLE d.t RENAME TO D.u", "ALTER TABLE d.t RENAME TO u"},
      {"ALTER TABLE v RENAME TO d.w", "ALTER VIEW v RENAME TO w"},
      {"ALTER TABLE t ADD COLUMNS (b ARRAY<INT> COMMENT 'c', c STRING) CASCADE",
       "ALTER TABLE t ADD COLUMN b INT[]; COMMENT ON COLUMN t.b IS 'c'; "
       "ALTER TABLE t ADD COLUMN c STRING"},
      {"ALTER TABLE t ADD COLUMN IF NOT EXISTS b BYTE",
       "ALTER TABLE t ADD COLUMN IF NOT EXISTS b TINYINT"},
      {"ALTER TABLE t DROP COLUMNS (a, p)",
       "ALTER TABLE t DROP COLUMN a; ALTER TABLE t DROP COLUMN p"},
      {"ALTER TABLE t CHANGE COLUMN a COMMENT 'c'", "COMMENT ON COLUMN t.a IS 'c'"},
      {"ALTER TABLE t ALTER a TYPE BYTE", "ALTER TABLE t ALTER COLUMN a TYPE TINYINT"},
      {"ALTER VIEW v SET TBLPROPERTIES ('comment' = 'c')", "COMMENT ON VIEW v IS 'c'"},
      {"ALTER TABLE t DROP IF EXISTS PARTITION (p = 1)",
       "DELETE FROM t WHERE p IS NOT DISTINCT FROM '1'"},
      {"TRUNCATE TABLE t PARTITION (p = 'x', q = NULL)",
       "DELETE FROM t WHERE p IS NOT DISTINCT FROM ('x') AND q IS NOT DISTINCT FROM (NULL)"},
  });
  ExpectRefused("0A000", {{"ALTER TABLE t RENAME TO other.t", "another database"}});
  ExpectRefused("42601", {{"TRUNCATE TABLE t PARTITION (p)", "needs a value for p"},
                          {"ALTER TABLE t DROP PARTITION (p < 1)", "near: < 1"}});
}

TEST(Translate, Inserts) {
  ExpectTranslated({
      {"INSERT INTO TABLE d.t VALUES (1)", "INSERT INTO d.t VALUES (1)"},
      {"INSERT INTO t PARTITION (P = -1, q) SELECT 1, 2",
       "INSERT INTO t (a, q, P) SELECT *, '-1' FROM (SELECT 1, 2)"},
      {"INSERT INTO t PARTITION (q) (a) (SELECT 1, 2)", "INSERT INTO t (a, q) (SELECT 1, 2)"},
      {"WITH c AS (FROM t) INSERT OVERWRITE TABLE t FROM c",
       "CREATE TEMPORARY TABLE STAGE AS SELECT * FROM t LIMIT 0; "
       "WITH c AS (FROM t) INSERT INTO STAGE FROM c; DELETE FROM t; "
       "INSERT INTO t SELECT * FROM STAGE; DROP TABLE STAGE"},
      {"INSERT OVERWRITE t BY NAME SELECT 1 AS p",
       "CREATE TEMPORARY TABLE STAGE AS SELECT * FROM (SELECT 1 AS p); DELETE FROM t; "
       "INSERT INTO t BY NAME SELECT * FROM STAGE; DROP TABLE STAGE"},
      {"INSERT OVERWRITE t PARTITION (p = 1, q) FROM u",
       "CREATE TEMPORARY TABLE STAGE AS SELECT a, q, p FROM t LIMIT 0; "
       "INSERT INTO STAGE SELECT *, '1' FROM (FROM u); "
       "DELETE FROM t AS kept WHERE p IS NOT DISTINCT FROM '1' AND EXISTS "
       "(SELECT 1 FROM STAGE AS staged WHERE staged.q IS NOT DISTINCT FROM kept.q); "
       "INSERT INTO t (a, q, p) SELECT * FROM STAGE; DROP TABLE STAGE"},
  });
  ExpectRefused("42P01", {{"INSERT INTO n PARTITION (p = 1) SELECT 1", "not found: n"}});
  ExpectRefused("42703", {{"INSERT INTO t PARTITION (z = 1) SELECT 1", "no column z"}});
  ExpectRefused("0A000",
                {{"INSERT OVERWRITE t PARTITION (p = 1) IF NOT EXISTS SELECT 1", "IF NOT EXISTS"}});
}

TEST(Translate, Explains) {
  ExpectTranslated({
      {"EXPLAIN FORMATTED SELECT `a`", "EXPLAIN SELECT a"},
      {"explain analyze INSERT INTO TABLE t FROM u", "explain analyze INSERT INTO t FROM u"},
  });
  ExpectRefused("0A000", {{"EXPLAIN INSERT OVERWRITE t FROM u", "several steps"},
                          {"EXPLAIN REFRESH TABLE t", "does nothing"}});
}

}  // namespace
}  // namespace foxtail::worker
