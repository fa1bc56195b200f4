#include "worker/engine.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "base/files.h"
#include "security/access/rules.h"

namespace foxtail::worker {
namespace {

namespace fs = std::filesystem;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;
using testing::ThrowsMessage;

constexpr std::int64_t kSession = 1;

// One session, on an engine whose warehouse has the table t.
class EngineTest : public testing::Test {
 protected:
  EngineTest() {
    embedded::EngineOptions options;
    options.warehouse_folder = Folder("warehouse");
    options.scratch_folder = Folder("scratch");
    options.spark_folder = Folder("spark");
    options.memory_limit_bytes = options.spill_limit_bytes = std::int64_t{1} << 30;
    options.retention_millis = 3'600'000;
    engine_.Start(options);
    engine_.OpenSession(kSession, "ann", "", {{"foxtail.session.time.zone", "Asia/Tokyo"}}, {},
                        NewJob());
    Run("CREATE TABLE t (n INT, s STRING, d DECIMAL(10, 2), secret DATE)");
  }
  ~EngineTest() override { fs::current_path(first_folder_); }

  Outcome Run(const std::string& sql) { return engine_.Execute(kSession, 0, sql, NewJob()); }
  Signature Prepare(const std::string& sql) { return engine_.Prepare(kSession, sql, NewJob()); }
  embedded::SessionState State() { return engine_.GetState(kSession, NewJob()); }

  static std::string TypesOf(const SchemaPtr& schema) {
    if (!schema) return "unknown";
    std::string types;
    for (const auto& field : schema->fields()) {
      types += (types.empty() ? "" : ", ") + field->type()->ToString();
    }
    return types;
  }

  // From now on, only t may be read, and not its column `secret`.
  void Confine() {
    rules_ = std::make_shared<security::access::Rules>(security::access::Rules::FromJson(R"({
      "version": 1, "user": "ann", "filters": [], "masks": [],
      "allow": [{"privileges": ["select"], "databases": ["default"], "tables": ["t"],
                 "columns": [], "paths": []}],
      "deny": [{"privileges": ["select"], "databases": ["default"], "tables": ["t"],
                "columns": ["secret"], "paths": []}]})"));
  }

 private:
  std::string Folder(const std::string& name) {
    fs::create_directory(top_.path() / name);
    return fs::canonical(top_.path() / name);
  }

  Engine::JobPtr NewJob() {
    return std::make_shared<Job>(std::stop_token(), Job::Options(), Access{.rules = rules_});
  }

  const fs::path first_folder_ = fs::current_path();
  TemporaryFolder top_;
  Engine engine_;
  std::shared_ptr<const security::access::Rules> rules_;
};

TEST_F(EngineTest, PreparedColumnsAreThoseOfRunning) {
  Run("CREATE TEMP TABLE mine AS FROM t");
  for (const char* sql :
       {"SELECT * FROM t", "SELECT sum(n), NULL, now(), uuid(), 1::UBIGINT, [1]::INT[1] FROM t",
        "SELECT 1 AS a, 2 AS a", "SHOW TABLES", "DESCRIBE t", "DESC QUERY FROM t", "SUMMARIZE t",
        "EXPLAIN SELECT 1", "CALL range(3)", "DELETE FROM mine RETURNING d"}) {
    const SchemaPtr columns = Prepare(sql).columns;
    ASSERT_NE(columns, nullptr) << sql;
    EXPECT_EQ(columns->ToString(), Run(sql).rows->schema()->ToString()) << sql;
  }
}

TEST_F(EngineTest, PreparedColumnsAreKnownUnlessValuesDecideThem) {
  const std::pair<const char*, const char*> cases[] = {
      {"SELECT s FROM t WHERE n = ? LIMIT ?", "string"},
      {"SELECT d FROM t WHERE n > ? + ? AND s LIKE '%' || ?", "decimal128(10, 2)"},
      {"WITH c AS (SELECT n FROM t WHERE s = ?) SELECT c.n FROM c JOIN t ON t.n = ?", "int32"},
      {"SELECT CAST(? AS BIGINT), (SELECT max(n) FROM t WHERE s = ?)", "int64, int32"},
      {"SELECT ?", "unknown"},
      {"SELECT n + ? FROM t", "unknown"},
      {"SELECT round(d, ?::INT) FROM t", "unknown"},
      {"SELECT n FROM t UNION ALL SELECT ?", "unknown"},
      {"SELECT * FROM (VALUES (1), (?))", "unknown"},
      {"SELECT * FROM read_csv(?)", "unknown"},
      {"PIVOT t ON s USING sum(n)", "unknown"},
      {"UPDATE t SET n = ?", ""},
      {"INSERT OVERWRITE t SELECT * FROM t WHERE n = ?", ""},
      {"USE default", ""}};
  for (const auto& [sql, types] : cases) EXPECT_EQ(TypesOf(Prepare(sql).columns), types) << sql;
}

TEST_F(EngineTest, PreparedParametersHaveTheTypesThatCanBeTold) {
  EXPECT_EQ(TypesOf(Prepare("INSERT INTO t VALUES (?, ?, ?, ?)").parameters),
            "int32, string, decimal128(10, 2), date32[day]");
  EXPECT_EQ(TypesOf(Prepare("FROM t WHERE s = ? LIMIT ?").parameters), "string, int64");
  EXPECT_EQ(TypesOf(Prepare("SELECT ?, ?").parameters), "null, null");
  EXPECT_EQ(TypesOf(Prepare("SELECT '?'").parameters), "");
}

TEST_F(EngineTest, PreparingChangesNothing) {
  Run("CREATE DATABASE other");
  for (const char* sql : {"INSERT INTO t (n) VALUES (1)", "DROP TABLE t", "CREATE TABLE u (a INT)",
                          "CREATE TEMP VIEW v AS SELECT 1", "SET VARIABLE x = 1", "BEGIN",
                          "USE other", "PREPARE p AS SELECT ?", "SELECT setseed(0.5)"}) {
    EXPECT_EQ(Prepare(sql).parameters->num_fields(), 0) << sql;
  }
  EXPECT_EQ(State().database, "default");
  EXPECT_EQ(State().tie, "");
  EXPECT_THAT(State().temporary_names, IsEmpty());
  EXPECT_EQ(Run("SHOW TABLES").rows->Next().batch->num_rows(), 1);
  EXPECT_EQ(Run("FROM t").rows->Next().batch, nullptr);
}

TEST_F(EngineTest, PreparingFailsAsRunningWould) {
  const auto fails = [&](const std::string& sql, const std::string& part) {
    EXPECT_THAT([&] { Prepare(sql); }, ThrowsMessage<Error>(HasSubstr(part))) << sql;
  };
  fails("SELEC ?", "PARSE_SYNTAX_ERROR");
  fails("FROM missing WHERE a = ?", "TABLE_OR_VIEW_NOT_FOUND");
  fails("SELECT missing FROM t", "UNRESOLVED_COLUMN");
  fails("COPY t TO 'out.csv'", "INSUFFICIENT_PERMISSIONS");

  Run("CREATE VIEW hidden AS SELECT 1 AS a");
  Confine();
  for (const char* sql : {"SELECT secret FROM t", "SELECT n FROM t WHERE secret = ?",
                          "SELECT n FROM t WHERE secret = ? AND n > ? + ?",
                          "FROM hidden WHERE a = ?", "INSERT INTO t (n) VALUES (?)"}) {
    fails(sql, "INSUFFICIENT_PERMISSIONS");
  }
  EXPECT_EQ(TypesOf(Prepare("SELECT ? + ? FROM t WHERE secret = ?").parameters),
            "null, null, null");
}

TEST_F(EngineTest, StateHasTheDatabaseAndTheTransaction) {
  Run("CREATE DATABASE Shop");
  Run("USE shop");
  Run("PIVOT (SELECT 'a' AS k, 1 AS v) ON k USING sum(v)");
  EXPECT_EQ(State().database, "Shop");
  EXPECT_THAT(State().temporary_names, IsEmpty());
  Run("BEGIN");
  EXPECT_EQ(State().tie, "an open transaction");
  Run("ROLLBACK");
  EXPECT_EQ(State().tie, "");
}

TEST_F(EngineTest, StateNamesAllThatIsTemporaryUntilItIsDropped) {
  const std::pair<const char*, const char*> kinds[] = {
      {"CREATE TEMP TABLE Mine (a INT)", "DROP TABLE mine"},
      {"CREATE TEMP VIEW Mine AS SELECT 1", "DROP VIEW mine"},
      {"CREATE TEMP MACRO Mine(a) AS a", "DROP MACRO mine"},
      {"CREATE TEMP MACRO Mine() AS TABLE SELECT 1", "DROP MACRO TABLE mine"},
      {"CREATE TEMP SEQUENCE Mine", "DROP SEQUENCE mine"},
      {"CREATE TEMP TYPE Mine AS ENUM ('a')", "DROP TYPE mine"},
      {"SET VARIABLE Mine = 1", "RESET VARIABLE mine"},
      {"PREPARE Mine AS SELECT 1", "DEALLOCATE mine"}};
  for (const auto& [create, drop] : kinds) {
    Run(create);
    EXPECT_THAT(State().temporary_names, Contains("mine")) << create;
    Run(drop);
    EXPECT_THAT(State().temporary_names, IsEmpty()) << drop;
  }
}

TEST_F(EngineTest, StateNamesWhatReachesItIndirectly) {
  Run("CREATE VIEW chosen AS FROM t WHERE n = getvariable('wanted')");
  Run("CREATE VIEW above AS FROM chosen");
  Run("CREATE MACRO dice() AS random() * 6");
  Run("CREATE VIEW apart AS SELECT n AS unchosen FROM t");
  EXPECT_THAT(State().temporary_names, IsEmpty());

  Run("SET VARIABLE wanted = 1");
  EXPECT_THAT(State().temporary_names, IsSupersetOf({"getvariable", "chosen", "above"}));
  EXPECT_THAT(State().temporary_names, Not(Contains(testing::AnyOf("t", "apart", "dice"))));
  (void)Run("SELECT setseed(0.5)").rows->Next();
  EXPECT_THAT(State().temporary_names, IsSupersetOf({"random", "dice"}));

  Confine();
  EXPECT_THAT(State().temporary_names, Not(Contains("chosen")));
}

}  // namespace
}  // namespace foxtail::worker
