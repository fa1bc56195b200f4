#include "security/access/policy.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <filesystem>
#include <regex>
#include <string>
#include <vector>

#include "base/error_testing.h"
#include "base/files.h"
#include "base/sql_lexer.h"
#include "security/access/policy_file.h"

namespace foxtail::security::access {
namespace {

using enum Privilege;
using ::testing::ElementsAre;

Rules RulesOf(const std::string& rules, const std::string& user = "ann",
              const std::vector<std::string>& groups = {}) {
  const Policy policy = Policy::Parse("p.yaml", "version: 1\nrules:\n" + rules);
  return Rules::FromJson(policy.For(user, groups).value().ToJson());
}

std::string TextOver(const std::string& alphabet) {
  return *rc::gen::resize(6, rc::gen::container<std::string>(rc::gen::elementOf(alphabet)));
}

TEST(Policy, PicksTheRulesOfAUser) {
  const std::string rules = R"(
- {allow: select, users: ann, groups: eu, except_groups: interns, databases: a}
- {allow: select, everyone: true, except_users: bob, databases: b})";
  EXPECT_TRUE(RulesOf(rules).Allows(kSelect, {"a"}));
  EXPECT_FALSE(RulesOf(rules, "Ann").Allows(kSelect, {"a"}));
  EXPECT_TRUE(RulesOf(rules, "bob", {"x", "eu"}).Allows(kSelect, {"a"}));
  EXPECT_FALSE(RulesOf(rules, "ann", {"interns"}).Allows(kSelect, {"a"}));
  EXPECT_TRUE(RulesOf(rules, "cy").Allows(kSelect, {"b"}));
  EXPECT_FALSE(RulesOf(rules, "bob").Allows(kSelect, {"b"}));
  EXPECT_FALSE(RulesOf(rules, "BOB").Allows(kSelect, {"b"}));
  EXPECT_EQ(RulesOf("- {deny: all, groups: EU, databases: a}", "cy", {"eu"}).deny.size(), 1);
}

TEST(Policy, DenialsWinAndHide) {
  const Rules rules = RulesOf(R"(
- {deny: select, users: ann, databases: d, tables: people, columns: tax_*}
- {allow: [select, insert], users: ann, databases: d}
- {allow: select, users: ann, databases: e, tables: t, columns: id}
- {deny: all, users: ann, databases: '*', tables: secret})");
  EXPECT_TRUE(rules.Allows(kSelect, {"D", "People", "name"}));
  EXPECT_FALSE(rules.Allows(kSelect, {"d", "people", "TAX_id"}));
  EXPECT_FALSE(rules.Allows(kDrop, {"d", "people"}));
  EXPECT_FALSE(rules.Allows(kSelect, {"e", "t"}));
  EXPECT_TRUE(rules.Shows({"e"}) && rules.Shows({"e", "t"}) && rules.Shows({"e", "t", "id"}));
  EXPECT_FALSE(rules.Shows({"f"}) || rules.Shows({"e", "u"}) || rules.Shows({"d", "secret"}));
  EXPECT_FALSE(rules.Shows({"d", "people", "tax_id"}));
  EXPECT_TRUE(rules.SeesAllOf("d", "orders"));
  EXPECT_FALSE(rules.SeesAllOf("d", "people"));
  EXPECT_TRUE(rules.SeesAllOf("d", "people", {"id"}));
  EXPECT_FALSE(rules.SeesAllOf("d", "people", {"id", "tax_id"}));
}

TEST(Policy, JoinsFiltersAndTakesTheFirstMask) {
  const Rules rules = RulesOf(R"(
- {allow: select, users: ann, databases: d}
- {filter: "a\u00A0>/* why */1", users: ann, databases: d, tables: t}
- {filter: b = CURRENT_USER, users: ann, databases: '*', tables: t*}
- {mask: last4, users: ann, databases: d, tables: u, columns: card}
- {mask: nullify, users: ann, databases: d, tables: '*', columns: c*})");
  EXPECT_THAT(rules.FiltersOn("d", "t"), ElementsAre("a > 1", "b = 'ann'"));
  EXPECT_EQ(rules.MaskOn({"d", "u", "card"})->kind, MaskKind::kLast4);
  EXPECT_EQ(rules.MaskOn({"d", "t", "card"})->kind, MaskKind::kNullify);
  EXPECT_EQ(rules.MaskOn({"d", "u", "id"}), nullptr);
  EXPECT_TRUE(rules.ReadsView("d", "v"));
  EXPECT_FALSE(rules.ReadsView("d", "U"));
}

TEST(Policy, APathCoversWhatIsBelowItsRealPlace) {
  const TemporaryFolder folder;
  const std::string top = std::filesystem::canonical(folder.path()).string();
  std::filesystem::create_directory(top + "/raw");
  std::filesystem::create_symlink(top + "/raw", top + "/link");
  const Rules rules = RulesOf("- {allow: select, users: ann, paths: '" + top + "'}\n" +
                              "- {deny: all, users: ann, paths: '" + top + "/link'}");
  EXPECT_TRUE(rules.AllowsPath(kSelect, top + "/raw.csv"));
  EXPECT_FALSE(rules.AllowsPath(kSelect, top + "/raw/a.csv"));
  EXPECT_FALSE(rules.AllowsPath(kSelect, top + "2/a.csv"));
  EXPECT_FALSE(rules.AllowsPath(kInsert, top + "/a.csv"));
}

TEST(Policy, NoNameReachesAnothersPlace) {
  const std::string own = R"(
- {allow: all, everyone: true, databases: home_$user}
- {allow: all, everyone: true, databases: shared, tables: $user}
- {allow: all, everyone: true, paths: /nowhere/$user})";
  const Rules bob = RulesOf(own, "bob");
  EXPECT_TRUE(bob.Allows(kCreate, {"home_bob"}) && bob.AllowsPath(kInsert, "/nowhere/bob/a"));
  EXPECT_TRUE(rc::check([&] {
    const Rules rules = RulesOf(own, TextOver("*./b"));
    RC_ASSERT(!rules.Shows({"home_bob"}) && !rules.Shows({"shared", "bob"}));
    RC_ASSERT(!rules.AllowsPath(kSelect, "/nowhere/bob/a"));
  }));
}

TEST(Policy, AnOddNameIsDeniedWidely) {
  const Rules rules = RulesOf(R"(
- {deny: all, everyone: true, databases: file_on_$user}
- {deny: all, everyone: true, paths: /nowhere/on_$user/a})",
                              "o'neil");
  EXPECT_THAT(rules.deny.at(0).target.databases, ElementsAre("file_on_*"));
  EXPECT_THAT(rules.deny.at(1).target.paths, ElementsAre("/nowhere"));
}

TEST(Policy, AnyNameIsOneLiteral) {
  EXPECT_TRUE(rc::check([] {
    const std::string user = TextOver("a'\\${}-\n");
    const std::string sql =
        RulesOf("- {filter: current_user(), everyone: true, databases: d, tables: t}", user)
            .FiltersOn("d", "t")
            .at(0);
    SqlLexer lexer(sql);
    RC_ASSERT(lexer.Next().value().Value() == user && lexer.rest().empty());
    RC_ASSERT(sql.find('$') == std::string::npos);
  }));
}

TEST(Policy, PatternsMatchAsRegularExpressionsDo) {
  EXPECT_TRUE(rc::check([] {
    const std::string pattern = TextOver("aB**");
    const std::string name = TextOver("abA");
    Rules rules;
    rules.allow.push_back({{kSelect}, {{pattern}, {}, {}, {}}});
    const std::regex oracle(std::regex_replace(pattern, std::regex("\\*"), ".*"),
                            std::regex::icase);
    RC_ASSERT(rules.Allows(kSelect, {name}) == std::regex_match(name, oracle));
  }));
}

TEST(Rules, RefusesJsonThatIsNotAsWritten) {
  std::string other_version = Rules().ToJson();
  std::ranges::replace(other_version, '1', '2');
  for (const std::string& text : {std::string(), std::string(R"({"version": 1})"), other_version}) {
    EXPECT_THAT([&] { (void)Rules::FromJson(text); }, FailsWith("cannot be read")) << text;
  }
}

TEST(PolicyFile, FollowsGoodChangesOnly) {
  const TemporaryFolder conf;
  const auto write = [&](const std::string& text) {
    WriteAll(CreateFile(conf.path() / "p.yaml"), text, "p.yaml");
  };
  const Settings settings = {{"foxtail.access.policy.file", "p.yaml"}};
  EXPECT_EQ(OpenPolicyFile({}, conf.path()), nullptr);
  EXPECT_THAT([&] { (void)OpenPolicyFile(settings, conf.path()); }, FailsWith("p.yaml"));
  write("version: 1");
  EXPECT_THAT([&] { (void)OpenPolicyFile(settings, conf.path()); }, FailsWith("is missing"));

  write("version: 1\nexempt: ann\nrules: []");
  const auto file = OpenPolicyFile(settings, conf.path());
  EXPECT_EQ(file->RulesFor("ann", {}), "");
  EXPECT_NE(file->RulesFor("bob", {}), "");
  write("version: 1\nexempt: bob\nrules: []");
  EXPECT_NE(file->RulesFor("ann", {}), "");
  write("version: 1\nexempt: ann\nrules: [");
  EXPECT_NE(file->RulesFor("ann", {}), "");
  std::filesystem::remove(conf.path() / "p.yaml");
  EXPECT_NE(file->RulesFor("ann", {}), "");
  EXPECT_EQ(file->RulesFor("bob", {}), "");
}

}  // namespace
}  // namespace foxtail::security::access
