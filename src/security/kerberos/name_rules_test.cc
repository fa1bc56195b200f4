#include "security/kerberos/name_rules.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <utility>

#include "base/error.h"

namespace foxtail::security::kerberos {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// The last two have nothing between them, as when lines of a settings file are continued.
constexpr std::string_view kRules =
    R"(
  RULE:[2:$1/$2@$0](etl/.*\.bank@\QCORP.BANK\E)s/.*/loader/
  RULE:[2:$2-$1](admin-.*)s/(.*)-(.*)/$2_$1\$/)"
    "\r\n\t"
    R"(RULE:[1:$1@$0](.*@AD\.BANK)s/@.*///L
  RULE:[1:$1;$0](.*;DOTS)s/\.|;.*//g
  RULE:[1:$1@$0](.*@KEPT)
  RULE:[1:$1@$0](.*@EMPTY)s/.*//DEFAULT )";

TEST(NameRules, TheFirstRuleThatAppliesGivesTheUser) {
  const std::pair<std::string, std::string> cases[] = {
      {"etl/a.bank@CORP.BANK", "loader"},
      {"ann/admin@HOME", "ann_admin$"},
      {"Ann.Lee@AD.BANK", "ann.lee"},
      {"a.b.c@DOTS", "abc"},
      {"Zoë@HOME", "Zoë"},
      {"hive/host@HOME", "hive"},
  };
  const NameRules rules = NameRules::Parse(kRules);
  for (const auto& [principal, user] : cases) EXPECT_EQ(rules.UserOf(principal, "HOME"), user);
}

TEST(NameRules, OtherPrincipalsAreRefused) {
  const std::pair<std::string, std::string> cases[] = {
      {"ann@ELSEWHERE", "no rule"},
      {"ann@home", "no rule"},
      {"ann@AD.BANK.EVIL", "no rule"},
      {"etl/a.bank@CORPxBANK", "no rule"},
      {"ann@KEPT", "gives 'ann@KEPT'"},
      {"ann@EMPTY", "gives ''"},
      {"ann", "NAME@REALM"},
      {"a/b/c@HOME", "NAME@REALM"},
      {R"(root\@x@AD.BANK)", "NAME@REALM"},
      {"ann\r@HOME", "NAME@REALM"},
      {"\xff@HOME", "NAME@REALM"},
      {std::string(600, 'a') + "@HOME", "NAME@REALM"},
  };
  const NameRules rules = NameRules::Parse(kRules);
  for (const auto& each : cases) {
    EXPECT_THAT([&] { return rules.UserOf(each.first, "HOME"); },
                ThrowsMessage<Error>(HasSubstr(each.second)))
        << each.first;
  }
}

TEST(NameRules, AMalformedRuleIsNamed) {
  const std::pair<std::string, std::string> cases[] = {
      {"DEFAULT default", "rule 2: expected DEFAULT"},
      {"RULE:[3:$1]", "expected DEFAULT"},
      {"RULE:[1:$2]", "$0 to $1"},
      {"RULE:[1:$]", "$0 to $1"},
      {"RULE:[1:$1](*)", "repetition"},
      {"RULE:[1:$1] (ann)", "no space"},
      {"RULE:[1:$1]((a|b)c)", "missing )"},
      {"RULE:[1:$1]s/a/b", "rule 1: expected (REGEX)"},
      {"RULE:[1:$1]s/a/$1/", "group"},
      {"RULE:[1:$1]s/a/$/", "digit"},
      {"DEFAULT,DEFAULT", "rule 2"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT([&] { return NameRules::Parse(each.first); },
                ThrowsMessage<Error>(HasSubstr(each.second)))
        << each.first;
  }
}

}  // namespace
}  // namespace foxtail::security::kerberos
