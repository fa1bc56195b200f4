#include "base/settings/properties.h"

#include <rapidcheck.h>

#include "base/error_testing.h"

namespace foxtail {
namespace {

using Entries = std::vector<std::pair<std::string, std::string>>;
using std::string_literals::operator""s;

Entries Parse(std::string_view text) {
  Entries entries;
  for (const Property& property : ParseProperties(text)) {
    entries.emplace_back(property.key, property.value);
  }
  return entries;
}

TEST(Properties, EveryWayOfSavingReadsAlike) {
  for (const std::string& text : {"a=1\nb=é"s, "a = 1 \r\n\r\nb: é\r\n"s, "a\t1\r  b   é\r"s,
                                  "\xEF\xBB\xBF"
                                  "a=1\nb=é\n"s,
                                  "# note \\\n! note\na=1\nb=\\u00e9"s, "a=\\\n   1\nb=é"s,
                                  "\xFF\xFE"
                                  "a\0=\0"
                                  "1\0\n\0b\0=\0\xE9\0"s,
                                  "\xFE\xFF\0a\0=\0"
                                  "1\0\n\0b\0=\0\xE9"s}) {
    EXPECT_EQ(Parse(text), (Entries{{"a", "1"}, {"b", "é"}})) << text;
  }
}

TEST(Properties, ValuesKeepTheirSeparators) {
  EXPECT_EQ(Parse("url=jdbc:x://h?a=b#c\nempty=\npair=\\ud83e\\udd8a"),
            (Entries{{"url", "jdbc:x://h?a=b#c"}, {"empty", ""}, {"pair", "🦊"}}));
}

TEST(Properties, ErrorsNameTheLine) {
  EXPECT_THAT([] { Parse("a=1\\\n2\n[section]"); }, FailsWith("line 3: '[section]' has no value"));
  EXPECT_THAT([] { Parse("a=C:\\users"); }, FailsWith("line 1: \\u needs four"));
  EXPECT_THAT([] { Parse("# caf\xE9\na=caf\xE9"); }, FailsWith("line 2: this is not UTF-8"));
}

TEST(Properties, ReadsBackWhateverWasEscaped) {
  EXPECT_TRUE(rc::check([] {
    const auto some_text = [] {
      return "<" + *rc::gen::container<std::string>(rc::gen::elementOf("a=: \\#!\n\tu"s)) + ">";
    };
    const auto escaped = [](const std::string& text) {
      std::string result;
      for (const char c : text) result += c == '\n' ? "\\n"s : c == 'u' ? "u"s : "\\"s + c;
      return result;
    };
    const std::string key = some_text();
    const std::string value = some_text();
    RC_ASSERT(Parse(escaped(key) + "=" + escaped(value) + "\n") == (Entries{{key, value}}));
  }));
}

}  // namespace
}  // namespace foxtail
