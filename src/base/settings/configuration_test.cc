#include "base/settings/configuration.h"

#include "base/error_testing.h"
#include "base/files.h"
#include "base/settings/value_types.h"

namespace foxtail {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

const Setting kSize{"foxtail.pool.size", value_types::Integer(1), "1", Scope::kConnection, "Size."};
const Setting kDenied{"foxtail.user.deny.list", value_types::List(), "", Scope::kGateway, "Who."};

class ConfigurationTest : public ::testing::Test {
 protected:
  ConfigurationTest() { registry_.Add("Test", kSize, kDenied); }

  auto Giving(const std::string& key, const std::string& value) {
    return [=, this] { configuration_.Set(key, value, "here"); };
  }

  SettingRegistry registry_;
  Configuration configuration_{registry_};
};

TEST_F(ConfigurationTest, UsersDefaultsLieOverTheGatewaysInEitherSpelling) {
  configuration_.Set("___a.b___.foxtail.pool.size", "3", "here");
  configuration_.Set("Kyuubi.Pool.Size", "2", "here");
  EXPECT_EQ(kSize.Get(*configuration_.ForUser("a.b")), 3);
  EXPECT_EQ(kSize.Get(*configuration_.ForUser("a")), 2);
  EXPECT_EQ(kSize.Get({}), 1);
}

TEST_F(ConfigurationTest, MistakesAreRefusedWithTheRemedy) {
  EXPECT_THAT(Giving("foxtail.poolsize", "2"), FailsWith("Did you mean foxtail.pool.size?"));
  EXPECT_THAT(Giving("kyuubi.pool.size", "x"), FailsWith("here: Bad value 'x' for kyuubi.pool"));
  EXPECT_THAT(Giving("__a__.foxtail.pool.size", "2"), FailsWith("three underscores"));
  EXPECT_THAT(Giving("___a___.foxtail.user.deny.list", "b"), FailsWith("for all users"));
  EXPECT_THAT(Giving("\"foxtail.pool.size\"", "2"), FailsWith("is not a setting's name"));
}

TEST_F(ConfigurationTest, WhatFoxtailLacksOnlyWarns) {
  configuration_.Set("kyuubi.ha.addresses", "zk", "here");
  configuration_.Set("hive.exec.parallel", "true", "here");
  configuration_.Set("kyuubi.pool.sise", "2", "here");
  configuration_.Set("spark.master", "yarn", "here");
  configuration_.Set("kyuubi.authentication", "NOSASL, none", "here");
  EXPECT_THAT(configuration_.warnings(),
              ElementsAre(HasSubstr("no setting kyuubi.ha.addresses"), HasSubstr("hive.exec"),
                          HasSubstr("Did you mean foxtail.pool.size?")));
  EXPECT_FALSE(configuration_.gateway().contains("foxtail.ha.addresses"));
}

TEST_F(ConfigurationTest, ASafeguardIsNeverIgnoredHoweverItIsSpelt) {
  const std::pair<const char*, const char*> cases[] = {
      {"kyuubi.authentication", "LDAP"},
      {"foxtail.authentication", "NONE,KERBEROS"},
      {"kyubi.authenticaton", "LDAP"},
      {"kyuubi.frontend.thrift.binary.ssl.enabled", "true"},
      {"hive.server2.use.ssl", "true"},
      {"___a___.spark.sql.extensions", "x.authz.ranger.RangerSparkExtension"}};
  for (const auto& [key, value] : cases) {
    EXPECT_THAT(Giving(key, value), FailsWith("would weaken security")) << key;
  }
  EXPECT_THAT(Giving("kyuubi.user.deny.lst", "a"),
              FailsWith("Did you mean foxtail.user.deny.list"));
}

TEST_F(ConfigurationTest, AFileNamesItsLines) {
  const TemporaryFolder folder;
  const auto file = folder.path() / "a.conf";
  WriteFileAtomically(file, "foxtail.pool.size=2\nkyuubi.pool.size=3\n\nfoxtail.pool.size=no\n");
  EXPECT_THAT([&] { configuration_.Load(file); }, FailsWith("a.conf, line 4: Bad value"));
  EXPECT_THAT(configuration_.warnings(), ElementsAre(HasSubstr("overrides the value on line 1")));
}

TEST_F(ConfigurationTest, AKeyIsDeclaredOnce) {
  EXPECT_THAT([&] { registry_.Add("Again", kSize); }, FailsWith("declared twice"));
}

}  // namespace
}  // namespace foxtail
