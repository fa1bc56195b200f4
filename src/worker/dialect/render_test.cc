#include "worker/dialect/render.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <utility>
#include <vector>

#include "base/error.h"
#include "worker/dialect/quote.h"

namespace foxtail::worker {
namespace {

using namespace std::string_view_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

using Cases = std::vector<std::pair<std::string_view, std::string_view>>;

void ExpectRendered(const Cases& cases) {
  for (const auto& [hive, duckdb] : cases) EXPECT_EQ(Render(hive), duckdb) << hive;
}

void ExpectRefused(const Cases& cases) {
  for (const auto& [hive, message] : cases) {
    EXPECT_THAT([sql = hive] { return Render(sql); }, ThrowsMessage<Error>(HasSubstr(message)))
        << hive;
  }
}

TEST(Render, LeavesDuckDbSqlAlone) {
  for (const std::string_view sql : {
           "SELECT a.b, 1.5e3, $1, $name FROM t JOIN u USING (k)\n  WHERE x <> 'y'",
           "SELECT list_transform([1, 2], x -> x + 1), {'a': 1}, l[1:2], n: 1, MAP {1: 2}",
           "SELECT a::INT[], CAST(b AS STRUCT(c INT)), j->>'k', '\\xAB'::BLOB, ARRAY[1]",
           "SELECT map < array, struct<1, byte, 1 AS byte, CAST((SELECT 1 AS byte) AS INT)",
           "SELECT a LIKE 'x%', b LIKE 'x!%' ESCAPE '!', DATE '2024-01-01'",
           "INSERT INTO t VALUES (DEFAULT, 1)",
           "ALTER TABLE t ALTER a SET DEFAULT .5",
       }) {
    EXPECT_EQ(Render(sql), sql);
  }
}

TEST(Render, WritesStringsAndNamesAfresh) {
  ExpectRendered({
      {R"('it\'s', 'a\\', '\d+')", R"('it''s', 'a\', '\d+')"},
      {"`a\"b`.`c``d`", R"("a""b"."c`d")"},
      {R"($$'$$, r'\', e'\x41', N'n')", R"('''', '\', 'A', 'n')"},
      {"'a' /* */ 'b'\n'c'", "'abc'"},
      {R"('a\0b')", "concat('a', chr(0), 'b')"},
      {"X'abCD', x'F', x''", "from_hex('abCD'), from_hex('0F'), from_hex('')"},
      {"default.t, DEFAULT.`u`", R"("default".t, "default"."u")"},
  });
}

TEST(Render, KeepsTokensFromFusing) {
  ExpectRendered({
      {"`a`\"b\"", R"("a" "b")"},
      {"e/**/'a\\\\', U&'b', date'c'", R"(e 'a\', U& 'b', date 'c')"},
      {"1-/**/-1, 2//**/*3", "1- -1, 2/ *3"},
      {"a$b$, '\u00A0$b$'", "\"a$b$\", '\u00A0$b$'"},
      {"a\u00A0b", "a b"},
  });
}

TEST(Render, KeepsLineBreaks) {
  EXPECT_EQ(Render("-- one\r\na /* two\nthree */ b -- '\n  c"), "\na\nb\nc");
}

TEST(Render, EscapesLikePatternsAsHiveDoes) {
  ExpectRendered({
      {R"(a LIKE '50\%' AND b)", R"(a LIKE '50\%' ESCAPE '\' AND b)"},
      {R"(a NOT ILIKE 'C:\dir\_\\\\%\\')", R"(a NOT ILIKE 'C:\\dir\_\\%\\' ESCAPE '\')"},
      {R"(a LIKE '\_' ESCAPE '\\')", R"(a LIKE '\_' ESCAPE '\')"},
      {R"(a LIKE '\_' || b)", R"(a LIKE '\_' || b)"},
  });
}

TEST(Render, RespellsHiveTypes) {
  ExpectRendered({
      {"CAST(a < b AS byte)", "CAST(a < b AS TINYINT)"},
      {"try_cast(f(a) AS ARRAY<ARRAY<DECIMAL(10, 2)>>)", "try_cast(f(a) AS DECIMAL(10,2)[][])"},
      {"a::map<string,array<byte>> > b", "a::MAP(string, TINYINT[]) > b"},
      {"CAST(a AS STRUCT<`x y`:INT NOT NULL COMMENT '>', order DOUBLE PRECISION>)",
       R"(CAST(a AS STRUCT("x y" INT, "order" DOUBLE PRECISION)))"},
      {"TIMESTAMP_NTZ '2024-01-01', a::TIMESTAMP_LTZ", "TIMESTAMP '2024-01-01', a::TIMESTAMPTZ"},
  });
}

TEST(Render, RefusesWhatDuckDbWouldMisread) {
  ExpectRefused({
      {"a \0 b"sv, "NUL"},
      {"`a\0`"sv, "NUL"},
      {R"(e'\xFF')", "not UTF-8"},
      {"X'0G'", "hexadecimal"},
      {"a::ARRAY<INT", "Expected '>'"},
      {"a::ARRAY<>", "Expected a type"},
      {"a::UNIONTYPE<INT>", "UNIONTYPE"},
  });
}

TEST(Render, BoundsTheDepthOfTypes) {
  const auto nested = [](std::size_t depth) {
    std::string type = "a::";
    for (std::size_t i = 0; i < depth; ++i) type += "ARRAY<";
    return type + "INT" + std::string(depth, '>');
  };
  EXPECT_EQ(Render(nested(100)).size(), "a::INT"sv.size() + 200);
  ExpectRefused({{nested(101), "100 levels"}, {nested(100'000), "100 levels"}});
}

// Escaped as PyHive and impyla do it.
RC_GTEST_PROP(Render, AParameterStaysOneLiteral, ()) {
  const auto value =
      *rc::gen::container<std::string>(rc::gen::elementOf(std::string("'\"`\\$-/*;\n nu0\0"sv)));
  std::string pasted;
  for (const char c : value) {
    if (c == '\\' || c == '\'' || c == '\n') pasted += '\\';
    pasted += c == '\n' ? 'n' : c;
  }
  RC_ASSERT(Render("a = '" + pasted + "' AND b") == "a = " + QuoteString(value) + " AND b");
}

}  // namespace
}  // namespace foxtail::worker
