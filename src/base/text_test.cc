#include "base/text.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <regex>

#include "base/name_pattern.h"

namespace foxtail {
namespace {

TEST(Text, NearestGivesUpBeyondItsLimit) {
  const std::vector<std::string> names = {"share.level", "pool.size"};
  EXPECT_EQ(Nearest("Share.Levl", names, 1), "share.level");
  EXPECT_EQ(Nearest("pool.szie", names, 2), "pool.size");
  EXPECT_EQ(Nearest("pool.szie", names, 1), std::nullopt);
}

TEST(Text, PrintableStaysOnOneLineAndCutsBetweenCharacters) {
  EXPECT_EQ(Printable("a\nb\x1b[0m"), "a\\nb\\x1b[0m");
  EXPECT_EQ(Printable("aé", 2), "a...");
  EXPECT_EQ(Printable("aé", 3), "aé");
}

TEST(NamePattern, ReadsEachClientsWildcards) {
  for (const char* everything : {"", "%", "*", ".*"}) {
    EXPECT_TRUE(NamePattern::Jdbc(everything).Matches("orders")) << everything;
  }
  EXPECT_TRUE(NamePattern::Jdbc("CAF_").Matches("café"));
  EXPECT_TRUE(NamePattern::Jdbc("a\\_b").Matches("a_b"));
  EXPECT_FALSE(NamePattern::Jdbc("a\\_b").Matches("axb"));
  EXPECT_FALSE(NamePattern::Show("a_b").Matches("axb"));
  EXPECT_TRUE(NamePattern::Show("x|ord*").Matches("orders"));
  EXPECT_FALSE(NamePattern::Jdbc("x|ord*").Matches("orders"));
}

TEST(NamePattern, AgreesWithARegularExpression) {
  EXPECT_TRUE(rc::check([] {
    const auto text_of = [](const std::string& letters) {
      return *rc::gen::resize(7, rc::gen::container<std::string>(rc::gen::elementOf(letters)));
    };
    const std::string pattern = "a" + text_of("ab%_");
    const std::string name = "a" + text_of("ab");
    std::string expression;
    for (const char c : pattern) expression += c == '%' ? ".*" : c == '_' ? "." : std::string(1, c);
    RC_ASSERT(NamePattern::Jdbc(pattern).Matches(name) ==
              std::regex_match(name, std::regex(expression)));
  }));
}

}  // namespace
}  // namespace foxtail
