#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "base/error_testing.h"
#include "security/access/policy.h"

namespace foxtail::security::access {
namespace {

using ::testing::ElementsAre;

constexpr char kHead[] = "version: 1\nrules:\n";

Policy Parse(const std::string& text) { return Policy::Parse("p.yaml", text); }

TEST(PolicyReader, ReadsFilesAsEditorsSaveThem) {
  const std::string clean =
      "version: 1\nrules:\n  - deny: select\n    users: ann\n    databases: sales\n";
  const auto with_line_ends = [&](const std::string& end) {
    std::string text;
    for (const char c : clean) text += c == '\n' ? end : std::string(1, c);
    return text;
  };
  std::string utf16 = "\xFF\xFE";
  for (const char c : clean) utf16 += {c, '\0'};
  for (const std::string& text :
       {"\xEF\xBB\xBF" + clean, with_line_ends("\r\n"), with_line_ends("\r"),
        with_line_ends(" \t\n\n"), clean.substr(0, clean.size() - 1), utf16,
        std::string(kHead) + "- {deny: [SELECT], users: [ann], databases: ['sales']}"}) {
    EXPECT_EQ(Parse(text), Parse(clean)) << text;
  }
}

TEST(PolicyReader, GivesPathsOneSpelling) {
  const Policy policy = Parse(
      std::string(kHead) +
      "- {deny: all, users: a, paths: [/, /a/, 'file:///b', 'file:/c', 's3a://d/', 'hdfs:///e']}");
  EXPECT_THAT(policy.rules.at(0).target.paths,
              ElementsAre("/", "/a", "/b", "/c", "s3a://d", "hdfs:///e"));
}

TEST(PolicyReader, NamesWhatIsWrongWithAFile) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "p.yaml: it is empty"},
      {"rules: []", "`version: 1` is missing"},
      {"version: 2\nrules: []", "line 1: this Foxtail reads only"},
      {"version: 1", "`rules:` is missing"},
      {"version: 1\nrules:", "line 2: rules must be a list"},
      {"version: 1\nrule: []", "line 2: rule is not a key of the file. Did you mean rules?"},
      {"version: 1\nrules: []\nrules: []", "line 3: rules is given in line 2 too"},
      {"version: 1\nrules: []\n---\nrules: []", "line 4: a second document"},
      {"version: 1\nrules:\n\t- deny: all", "line 3: it is indented with a tab"},
      {"version: 1\nexempt: ann, bob\nrules: []", "line 2: ann, bob is read as one name"},
      {"version: 1\nrules:\n- allow: all\n  users: a\n  deny: all", "line 3: a rule starts with"},
      {"version: 1\nrules:\n- deny: all\n  users: a\n  users: b", "line 5: users is given in"},
      {"version: 1\nrules:\n- deny: all\n  users:\n  - a\n    - b", "line 5: a - b is read as one"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT([&] { Parse(text); }, FailsWith(message)) << text;
  }
}

TEST(PolicyReader, NamesWhatIsWrongWithARule) {
  const std::pair<const char*, const char*> cases[] = {
      {"deny: all, databases: d", "a rule needs either users or groups"},
      {"deny: all, everyone: true, users: a, databases: d", "a rule needs either users or groups"},
      {"deny: all, everyone: no, databases: d", "everyone can only be true"},
      {"deny: all, users: '*', databases: d", "users takes plain names"},
      {"deny: all, user: a, databases: d", "user is not a key of a rule. Did you mean users?"},
      {"deny: update, users: a, databases: d", "update is none of"},
      {"deny: all, users: a", "a rule needs either databases or paths"},
      {"allow: all, users: a, databases: d, tables: []", "tables is an empty list"},
      {"allow: all, users: a, databases: d, tables: ~", "tables is empty or null"},
      {"deny: all, users: a, databases: d, columns: c", "columns needs tables"},
      {"deny: all, users: a, databases: d.t", "databases, tables and columns have a key"},
      {"deny: all, users: a, databases: d, tables: 'D.t'", "write D.t without d"},
      {"deny: select, users: a, databases: d, tables: t, columns: 't.c'", "write t.c without t"},
      {"deny: all, groups: 'cn=staff,dc=x', databases: d", "groups takes short names"},
      {"deny: all, users: ann@EXAMPLE.COM, databases: d", "users takes short names"},
      {"deny: all, users: a, databases: d%", "databases, tables and columns have a key"},
      {"deny: all, users: a, databases: 'spark_catalog.d'", "leave out spark_catalog"},
      {"deny: all, users: a, databases: 'u_${user}'", "for the user's name, write $user"},
      {"deny: all, users: a, paths: data/raw", "data/raw is neither"},
      {"deny: all, users: a, paths: '/data/*'", "a path covers all"},
      {"deny: all, users: a, paths: /data/../x", "a path covers all"},
      {"deny: drop, users: a, paths: /data", "on paths there are only"},
      {"filter: a, users: a, databases: d", "a filter needs tables"},
      {"mask: hash, users: a, databases: d, tables: t", "a mask needs columns"},
      {"mask: null, users: a, databases: d, tables: t, columns: c", "mask is one of nullify"},
  };
  for (const auto& [rule, message] : cases) {
    EXPECT_THAT([&] { Parse(fmt::format("{}- {{{}}}", kHead, rule)); },
                FailsWith(fmt::format("p.yaml, line 3: {}", message)))
        << rule;
  }
}

TEST(PolicyReader, RefusesDoubtfulExpressions) {
  const std::pair<const char*, const char*> cases[] = {
      {"a = 1) OR (true", "its brackets do not match"},
      {"a = 'x #1'", "a quote or comment is never closed"},
      {"a = \"EU\"", "double quotes"},
      {"a IN (SELECT 1)", "it cannot have a subquery"},
      {"a IN (FROM t)", "it cannot have a subquery"},
      {"a = '$user'", "it cannot use $"},
      {"a = 1;", "it has a semicolon"},
      {"a = 1, b = 2", "it must be one expression"},
      {"WHERE a", "leave out the word WHERE"},
      {"/* a */", "it is empty"},
  };
  for (const auto& [sql, message] : cases) {
    EXPECT_THAT([&] { Parse(fmt::format("{}- users: a\n  filter: {}\n", kHead, sql)); },
                FailsWith(fmt::format("line 4: filter is no good: {}", message)))
        << sql;
  }
}

TEST(PolicyReader, LimitsWhatAliasesExpandTo) {
  std::string text =
      fmt::format("version: 1\nexempt: &long {}\nrules:\n", std::string(99'000, 'a'));
  for (int i = 0; i < 50; ++i) text += "- {deny: all, users: *long, databases: d}\n";
  EXPECT_THAT([&] { Parse(text); }, FailsWith("over 4 MiB"));
}

}  // namespace
}  // namespace foxtail::security::access
