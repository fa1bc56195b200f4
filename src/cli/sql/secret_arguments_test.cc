#include "cli/sql/secret_arguments.h"

#include <gtest/gtest.h>

#include <array>

namespace foxtail::cli {
namespace {

TEST(SecretArguments, OverwritesSecretsAndNothingElse) {
  const std::array<std::string, 3> cases[] = {
      {"-p", "abc", "***"},
      {"--password", "a=c", "***"},
      {"sql", "-pabc", "-p***"},
      {"ctl", "--password=abc", "--password=***"},
      {"-u", "jdbc:hive2://h/;user=a@b;Password=a;b", "jdbc:hive2://h/;user=a@b;Password=***"},
      {"-u", "jdbc:hive2://h/;auth=jwt;jwt=abc", "jdbc:hive2://h/;auth=jwt;jwt=***"},
      {"serve", "--conf=a.secret=abc", "--conf=a.secret=***"},
      {"--conf", "options=-Dapikey=abc", "options=-Dapikey=***"},
      {"--conf", "url=postgresql://a:b@h", "url=postgresql://*****"},
      {"-e", "SET a.token = b", "SET a.token =**"},
      {"--principal", "a@B", "a@B"},
      {"-u", "jdbc:hive2://h/;principal=a/b@C", "jdbc:hive2://h/;principal=a/b@C"},
      {"--home", "/secret/a=b", "/secret/a=b"},
  };
  for (const auto& [first, second, seen] : cases) {
    std::string words[] = {"foxtail", first, second};
    char* argv[] = {words[0].data(), words[1].data(), words[2].data()};
    const SecretArguments arguments(3, argv);
    EXPECT_EQ(words[1], first);
    EXPECT_EQ(words[2], seen);
    EXPECT_EQ(arguments.words(), (std::vector{first, second}));
    EXPECT_EQ(arguments.Redact("Got " + second), "Got " + seen);
  }
}

}  // namespace
}  // namespace foxtail::cli
