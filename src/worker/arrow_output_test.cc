#include "worker/arrow_output.h"

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/table.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <duckdb/main/connection.hpp>
#include <duckdb/main/database.hpp>
#include <stdexcept>

#include "base/error.h"

namespace foxtail::worker {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

arrow::RecordBatchVector Convert(const std::string& sql) {
  duckdb::DuckDB database(nullptr);
  duckdb::Connection connection(database);
  const auto result = connection.Query(sql);
  if (result->HasError()) throw std::logic_error(result->GetError());
  BatchBuilder builder(result->names, result->types, "Asia/Tokyo");
  arrow::RecordBatchVector batches;
  while (auto chunk = result->Fetch()) {
    builder.Add(std::move(chunk));
    while (builder.full()) batches.push_back(builder.Take());
  }
  if (!builder.empty()) batches.push_back(builder.Take());
  for (const BatchPtr& batch : batches) Check(batch->ValidateFull());
  return batches;
}

bool SameRows(const std::string& sql, const std::string& other_sql) {
  const auto table = [](const std::string& text) {
    return Unwrap(arrow::Table::FromRecordBatches(Convert(text)));
  };
  return table(sql)->column(0)->Equals(table(other_sql)->column(0));
}

TEST(ArrowOutput, KeepsValuesOfTypesThatClientsLack) {
  const struct {
    const char* expression;
    const char* type;
    const char* value;
  } cases[] = {
      {"255::UTINYINT", "int16", "255"},
      {"65535::USMALLINT", "int32", "65535"},
      {"4294967295::UINTEGER", "int64", "4294967295"},
      {"18446744073709551615::UBIGINT", "decimal128(20, 0)", "18446744073709551615"},
      {"repeat('9', 38)::HUGEINT", "decimal128(38, 0)", "99999999999999999999999999999999999999"},
      {"'2024-01-02 03:04:05'::TIMESTAMP_S", "timestamp[us]", "2024-01-02 03:04:05.000000"},
      {"'1970-01-01 00:00:00.000000001'::TIMESTAMP_NS", "timestamp[ns]",
       "1970-01-01 00:00:00.000000001"},
      {"to_hours(2400001 * 2)", "month_day_nano_interval", "0M200000d7200000000000ns"},
      {"'10:00:00+02'::TIMETZ", "string", "10:00:00+02"},
      {"'101'::BIT", "string", "101"},
      {"'b'::ENUM('a', 'b')", "string", "b"},
      {"union_value(a := 1)", "string", "1"},
      {"'{\"a\":1}'::JSON", "string", "{\"a\":1}"},
  };
  for (const auto& [expression, type, value] : cases) {
    const auto column = Convert(std::string("SELECT ") + expression).at(0)->column(0);
    EXPECT_EQ(column->type()->ToString(), type) << expression;
    EXPECT_EQ(Unwrap(column->GetScalar(0))->ToString(), value) << expression;
  }
}

TEST(ArrowOutput, ConvertsNestedValues) {
  EXPECT_TRUE(SameRows("SELECT [row(1::UINTEGER, [TIME '10:00']::TIME[1]), NULL]",
                       "SELECT [{col1: 1::BIGINT, col2: ['10:00:00']}, NULL]"));
  EXPECT_EQ(Convert("SELECT map([1], [now()])").at(0)->column(0)->type()->ToString(),
            "map<int32, timestamp[us, tz=Asia/Tokyo]>");
}

TEST(ArrowOutput, EveryTypeOfDuckDbHasAHiveType) {
  const BatchPtr batch = Convert("SELECT * EXCLUDE (hugeint, uhugeint) FROM test_all_types()")[0];
  EXPECT_GT(batch->num_columns(), 40);
  for (const auto& field : batch->schema()->fields()) EXPECT_NE(HiveTypeName(*field->type()), "");
}

TEST(ArrowOutput, CutsWideRowsIntoBoundedBatches) {
  constexpr std::size_t kRowBytes = 100'000;
  const auto batches = Convert(
      "SELECT range, {s: [if(range % 7 = 0, NULL, repeat('x', 100000)), range::VARCHAR]} "
      "FROM range(100)");
  std::int64_t next = 0;
  for (const BatchPtr& batch : batches) {
    EXPECT_LT(SerializeBatch(*batch).size(), kBatchBytes + (2 * kRowBytes));
    for (std::int64_t row = 0; row < batch->num_rows(); ++row, ++next) {
      const auto value = Unwrap(batch->column(1)->GetScalar(row));
      const auto& texts =
          *static_cast<arrow::ListScalar&>(*static_cast<arrow::StructScalar&>(*value).value.at(0))
               .value;
      EXPECT_EQ(texts.IsNull(0), next % 7 == 0);
      EXPECT_EQ(Unwrap(texts.GetScalar(1))->ToString(), std::to_string(next));
    }
  }
  EXPECT_EQ(next, 100);
}

TEST(ArrowOutput, RefusesWhatItCannotCarry) {
  EXPECT_THAT([] { Convert("SELECT [('1' || repeat('0', 38))::HUGEINT] AS big"); },
              ThrowsMessage<Error>(HasSubstr("column big is beyond")));
  const auto nested = [](std::size_t depth) {
    return "SELECT " + std::string(depth, '[') + "1" + std::string(depth, ']');
  };
  EXPECT_FALSE(SerializeBatch(*Convert(nested(kMaxTypeDepth)).at(0)).empty());
  EXPECT_THAT([&] { Convert(nested(kMaxTypeDepth + 1)); },
              ThrowsMessage<Error>(HasSubstr("nest 30 deep")));
}

}  // namespace
}  // namespace foxtail::worker
