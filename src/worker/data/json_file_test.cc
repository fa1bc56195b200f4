#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <utility>

#include "worker/data/test_folder.h"

namespace foxtail::worker {
namespace {

using std::string_view_literals::operator""sv;
using testing::AllOf;
using testing::HasSubstr;
using Cases = std::initializer_list<std::pair<std::string_view, std::string_view>>;

std::string Show(std::string_view text) {
  TestFolder data;
  data.Write("t.json", text);
  const std::string failure = data.Failure("t");
  return failure.empty() ? data.Show("t") : failure;
}

TEST(Json, ReadsEveryLayoutAlike) {
  for (const std::string_view text : {
           "{\"a\":\"é\"}\n{\"a\":null}\n"sv,
           "\r\n{\"a\":\"é\"}\r\n \r\n{}"sv,
           "{\"a\":\"é\"}\r{}\r"sv,
           "{\"a\":\"é\"} {}"sv,
           "{\n \"a\": \"\\u00e9\"\n}\n{\n}\n"sv,
           "\xEF\xBB\xBF[{\"a\":\"é\"},\n{}]\n"sv,
           "[{\"a\":\"\xE9\"},{}]"sv,
           "\xFF\xFE{\0\"\0a\0\"\0:\0\"\0\xE9\0\"\0}\0\n\0{\0}\0"sv,
       }) {
    EXPECT_EQ(Show(text), "a VARCHAR / é / NULL") << text;
    EXPECT_EQ(Show(Gzip(text)), "a VARCHAR / é / NULL") << text;
  }
}

TEST(Json, TypesAColumnWithoutLosingAnything) {
  for (const auto& [values, table] : Cases{
           {"1 2.5", "DOUBLE / 1.0 / 2.5"},
           {"1 NaN", "DOUBLE / 1.0 / nan"},
           {"true null", "BOOLEAN / true / NULL"},
           {"123456789012345678901234567890 18446744073709551615",
            "DECIMAL(38,0) / 123456789012345678901234567890 / 18446744073709551615"},
           {"9007199254740993 0.5", "VARCHAR / 9007199254740993 / 0.5"},
           {R"(1 "x")", "VARCHAR / 1 / x"},
           {R"("007" "1-2-3")", "VARCHAR / 007 / 1-2-3"},
           {R"("01-02-2024" "03-04-2024")", "VARCHAR / 01-02-2024 / 03-04-2024"},
           {R"("2024-01-02" null)", "DATE / 2024-01-02 / NULL"},
           {R"("2024-01-02T10:00:00+02:00" null)",
            "TIMESTAMP WITH TIME ZONE / 2024-01-02 08:00:00+00 / NULL"},
           {"[] [1,null]", "BIGINT[] / [] / [1, NULL]"},
           {R"({"x":1} {"y'":[true]})",
            "STRUCT(x BIGINT, \"y'\" BOOLEAN[]) / "
            R"({'x': 1, 'y\'': NULL} / {'x': NULL, 'y\'': [true]})"},
           {R"({"x":1} {"X":2})", R"(JSON / {"x":1} / {"X":2})"},
           {R"("x" ["x","y"])", R"(VARCHAR / x / ["x","y"])"},
           {R"({"t":"x"} {"t":{"u":1}})", R"(STRUCT(t VARCHAR) / {'t': x} / {'t': '{"u":1}'})"},
           {R"({"x":1} 2)", R"(JSON / {"x":1} / 2)"},
       }) {
    const std::size_t space = values.find(' ');
    EXPECT_EQ(Show(fmt::format("{{\"v\":{}}}\n{{\"v\":{}}}\n", values.substr(0, space),
                               values.substr(space + 1))),
              fmt::format("v {}", table));
  }
}

TEST(Json, SeesLateKeysAndTypesInEveryFile) {
  std::string text;
  for (int i = 0; i < 100'000; ++i) text += "{\"a\":1}\n";
  TestFolder data;
  data.Write("t/1.jsonl", text + R"({"a":0.5,"b":2})");
  data.Write("t/2.json", R"([{"c":"x"}])");
  data.Write("t/3.ndjson", "");
  EXPECT_EQ(data.Query(fmt::format("SELECT sum(a), max(b), max(c) FROM ({})", data.Scan("t").sql)),
            (TestFolder::Rows{{"100000.5", "2", "x"}}));
  EXPECT_EQ(data.CountCachedFiles(), 0);
}

TEST(Json, KeepsAnObjectOfEndlessKeysAsJson) {
  std::string text;
  for (int i = 0; i < 1100; ++i) text += fmt::format("{{\"m\":{{\"k{}\":[1]}}}}\n", i);
  EXPECT_THAT(Show(text), testing::StartsWith(R"(m JSON / {"k0":[1]} / {"k1":[1]})"));
}

TEST(Json, ReadsARecordBeyondDuckDbsOwnLimit) {
  TestFolder data;
  data.Write("t.json", fmt::format(R"([{{"a":"{}"}}])", std::string(40U << 20, 'x')));
  EXPECT_EQ(data.Query(fmt::format("SELECT length(a) FROM ({})", data.Scan("t").sql)),
            (TestFolder::Rows{{"41943040"}}));
}

TEST(Json, FailsWithTheLineAndTheCause) {
  for (const auto& [text, cause] : Cases{
           {"", "it is empty"},
           {"[]", "it is empty"},
           {"{\"a\":1}\n{\"a\":", "ends within the JSON value that starts on line 2"},
           {"{\"a\":1\n{\"a\":2}\n", "The record on line 1 may be incomplete"},
           {"[\n{\"a\":1},\n]", "line 3 is not valid JSON"},
           {"{\"a\":1}\n7\n", "line 2 holds a value that is not a record: 7"},
           {"[{\"a\":1}]\n[{\"a\":2}]", "line 2 holds a value that is not a record"},
           {"[[1]]", "line 1 holds a value that is not a record"},
           {R"({"id":1} {"ID":2})", R"(the keys "id" and "ID" differ only in case)"},
       }) {
    EXPECT_THAT(Show(text), AllOf(HasSubstr("/t.json: "), HasSubstr(std::string(cause)))) << text;
  }
  EXPECT_THAT(Show("{\"a\":" + std::string(100'000, '[')), HasSubstr("more than 64 deep"));
  const std::string packed = Gzip("{\"a\":1}\n");
  EXPECT_THAT(Show(packed.substr(0, packed.size() - 1)), HasSubstr("cut short"));
}

}  // namespace
}  // namespace foxtail::worker
