#include "worker/dialect/placeholders.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.h"
#include "worker/dialect/translate.h"

namespace foxtail::worker {
namespace {

using testing::Contains;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Placeholders, AreNumberedInTheOrderWritten) {
  EXPECT_THAT(NumberPlaceholders("SELECT ?, f(?) WHERE a=?"),
              FieldsAre("SELECT $1, f($2) WHERE a=$3", 3));
  EXPECT_THAT(NumberPlaceholders("SELECT?AS a LIMIT?"), FieldsAre("SELECT $1 AS a LIMIT $2", 2));
  EXPECT_THAT(NumberPlaceholders("SELECT ?1, ??"), FieldsAre("SELECT $1 1, $2 $3", 3));
  EXPECT_THAT(NumberPlaceholders("DESC QUERY SELECT ?"), FieldsAre("DESC QUERY SELECT $1", 1));
}

TEST(Placeholders, MayBeNumberedAlready) {
  EXPECT_THAT(NumberPlaceholders("SELECT $2, $1, $2"), FieldsAre("SELECT $2, $1, $2", 2));
}

TEST(Placeholders, AreNotFoundWhereTheyAreText) {
  for (const char* sql : {R"(SELECT '?', 'it\'s?', `?`, "?", $$?$$, '$1', a$1 /* ? */ -- ?)",
                          "; PREPARE p AS SELECT ?", "DESCRIBE why?", ""}) {
    EXPECT_THAT(NumberPlaceholders(sql), FieldsAre(sql, 0));
  }
}

TEST(Placeholders, AreOfOneStyleAndBounded) {
  const auto fails = [](const std::string& sql, const std::string& part) {
    EXPECT_THAT([&] { (void)NumberPlaceholders(sql); }, ThrowsMessage<Error>(HasSubstr(part)));
  };
  fails("SELECT ?, $1", "not both");
  fails("SELECT $65536", "65535 parameters at most");
  fails("SELECT $99999999999999999999999", "65535 parameters at most");
  fails(std::string(kMaxParameters + 1, '?'), "65535 parameters at most");
}

TEST(Placeholders, KeepTheirNumbersWhenTranslationMovesThem) {
  const Command command =
      Translate(NumberPlaceholders("INSERT OVERWRITE t PARTITION (p = ?) SELECT ?").sql,
                [](const TableName&) { return TableFacts{"d", false, {"a", "p"}}; });
  const auto& steps = std::get<RunSql>(command).steps;
  EXPECT_THAT(steps, Contains(HasSubstr("SELECT *, ($1) FROM (SELECT $2)")));
  EXPECT_THAT(steps, Contains(HasSubstr("IS NOT DISTINCT FROM ($1)")));
}

}  // namespace
}  // namespace foxtail::worker
