#include "engines/spark/parameters.h"

#include <arrow/array.h>
#include <arrow/json/from_string.h>
#include <arrow/record_batch.h>
#include <gmock/gmock.h>

#include "base/error_testing.h"
#include "engines/spark/result_batch.h"

namespace foxtail::engines::spark {
namespace {

using TypePtr = std::shared_ptr<arrow::DataType>;

std::shared_ptr<arrow::Array> Values(const TypePtr& type, const char* json) {
  return Unwrap(arrow::json::ArrayFromJSONString(type, json));
}

std::shared_ptr<arrow::Array> Sent(const std::shared_ptr<arrow::Array>& values) {
  const auto schema = arrow::schema({arrow::field("any name", values->type())});
  return ReadResultBatch(
             EncodeParameters(*arrow::RecordBatch::Make(schema, values->length(), {values})))
      ->column(0);
}

TEST(Parameters, EachBecomesTheNearestOfSparksTypes) {
  using arrow::TimeUnit;
  struct Case {
    TypePtr given;
    const char* value;
    TypePtr sent;
    const char* sent_value = nullptr;  // If it is another.
  };
  const auto any = arrow::dense_union(
      {arrow::field("text", arrow::utf8()), arrow::field("number", arrow::uint8())});
  const std::vector<Case> cases = {
      {arrow::null(), "[null]", arrow::null()},
      {arrow::uint32(), "[4294967295]", arrow::int64()},
      {arrow::uint64(), "[18446744073709551615]", arrow::decimal128(20, 0),
       R"(["18446744073709551615"])"},
      {arrow::decimal256(60, 2), R"(["1.25"])", arrow::decimal128(38, 2)},
      {arrow::decimal32(5, 2), R"(["1.25"])", arrow::decimal128(5, 2)},
      {arrow::utf8_view(), R"(["it's"])", arrow::utf8()},
      {arrow::fixed_size_binary(2), R"(["ab"])", arrow::binary()},
      {arrow::date64(), "[86400000]", arrow::date32(), "[1]"},
      {arrow::timestamp(TimeUnit::NANO), "[1999]", arrow::timestamp(TimeUnit::MICRO), "[1]"},
      {arrow::timestamp(TimeUnit::SECOND, "Asia/Tokyo"), "[1]",
       arrow::timestamp(TimeUnit::MICRO, "Asia/Tokyo"), "[1000000]"},
      {arrow::large_list(arrow::uint8()), "[[255, null]]", arrow::list(arrow::int16())},
      {arrow::dictionary(arrow::int8(), arrow::utf8()), R"(["a"])", arrow::utf8()},
      {any, "[[1, 200]]", arrow::int16(), "[200]"},
  };
  for (const Case& each : cases) {
    const auto sent = Sent(Values(each.given, each.value));
    const auto expected =
        Values(each.sent, each.sent_value != nullptr ? each.sent_value : each.value);
    EXPECT_TRUE(sent->Equals(expected)) << each.given->ToString() << sent->Diff(*expected);
  }
}

TEST(Parameters, WhatSparkCannotHoldIsRefused) {
  EXPECT_THAT([] { Sent(Values(arrow::day_time_interval(), "[[1, 2]]")); },
              FailsWith("Parameter 1 cannot be used: Spark has no type for day_time_interval"));
  const std::string huge = "[\"" + std::string(50, '9') + "\"]";
  EXPECT_THAT([&] { Sent(Values(arrow::decimal256(50, 0), huge.c_str())); },
              FailsWith("Parameter 1 cannot be used"));
  EXPECT_THAT([] { Sent(Values(arrow::int8(), "[1, 2]")); }, FailsWith("one row"));
}

}  // namespace
}  // namespace foxtail::engines::spark
