#include "gateway/session_settings.h"

#include "base/error_testing.h"
#include "engines/settings.h"
#include "gateway/settings.h"

namespace foxtail::gateway {
namespace {

class SessionSettingsTest : public ::testing::Test {
 protected:
  SessionSettings Given(const ClientSettings& administrators) {
    engines::DeclareSettings(registry_);
    DeclareSettings(registry_);
    for (const auto& [key, value] : administrators) configuration_.Set(key, value, "test");
    return {configuration_, "ann"};
  }

  SettingRegistry registry_;
  Configuration configuration_{registry_};
};

TEST_F(SessionSettingsTest, EachPlaceOverridesTheOneBeforeAndResetGoesBackToTheConnections) {
  SessionSettings settings = Given({{"a", "gateway"}, {"b", "gateway"}, {"___ann___.b", "user"}});
  settings.Set("set:hiveconf:c", "connection", Scope::kConnection);
  settings.MarkInitial();
  EXPECT_EQ(settings.Lookup("a"), "gateway");
  EXPECT_EQ(settings.Lookup("b"), "user");
  settings.Set("c", "session", Scope::kSession);
  EXPECT_EQ(settings.Lookup("hiveconf:c"), "session");
  EXPECT_THAT(settings.ChangedKeys(), ::testing::ElementsAre("c"));
  settings.Set("c", std::nullopt, Scope::kSession);
  EXPECT_EQ(settings.Lookup("c"), "connection");
}

TEST_F(SessionSettingsTest, EverySpellingOfARestrictedKeyIsRefused) {
  SessionSettings settings =
      Given({{kRestrictList.key(), "kyuubi.engine.share.level,spark.sql.*"}});
  for (const char* key :
       {"foxtail.engine.share.level", "KYUUBI.Engine.Share.Level", " kyuubi.engine.share.level",
        "set:hivevar:kyuubi.engine.share.level", "set:system:foxtail.engine.share.level",
        "kyuubi.session.engine.share.level", "spark.sql.anything", "TimeZone",
        "foxtail.session.time.zone"}) {
    EXPECT_THAT([&] { settings.Set(key, "UTC", Scope::kConnection); }, FailsWith("is restricted"))
        << key;
  }
  EXPECT_EQ(settings.Set("spark.sqlx", "1", Scope::kSession).key, "spark.sqlx");
}

TEST_F(SessionSettingsTest, AnIgnoredKeyWarnsAndKeepsItsValue) {
  SessionSettings settings = Given({{kIgnoreList.key(), "a.*"}, {"a.b", "kept"}});
  EXPECT_TRUE(settings.Set("a.b", "lost", Scope::kSession).warning);
  EXPECT_EQ(settings.Lookup("a.b"), "kept");
}

TEST_F(SessionSettingsTest, AClientCannotReachBeyondItsScope) {
  SessionSettings settings = Given({});
  EXPECT_THAT([&] { settings.Set(kRestrictList.key(), "", Scope::kConnection); },
              FailsWith("only in the gateway's settings"));
  EXPECT_THAT([&] { settings.Set("kyuubi.engine.share.level", "SERVER", Scope::kSession); },
              FailsWith("or when connecting"));
  EXPECT_THAT([&] { settings.Set("set:env:PATH", "x", Scope::kConnection); },
              FailsWith("Environment variables"));
}

TEST_F(SessionSettingsTest, TheAdministratorsSecretsStayHidden) {
  SessionSettings settings = Given({{"fs.s3a.secret.key", "hush"},
                                    {"db.url", "jdbc:x?password=hush"},
                                    {"kyuubi.authentication.ldap.bindpw", "hush"},
                                    {kDeniedUsers.key(), "hush"},
                                    {"sort_column", "o_orderkey"}});
  settings.Set("my.password", "mine", Scope::kSession);
  for (const auto& [key, value] : settings.Visible()) {
    EXPECT_EQ(value.find("hush"), std::string::npos) << key;
  }
  EXPECT_THAT(*settings.Lookup("fs.s3a.secret.key"), ::testing::HasSubstr("redacted"));
  EXPECT_EQ(settings.Lookup("env:PATH"), std::nullopt);
  EXPECT_EQ(settings.Lookup("my.password"), "mine");
  EXPECT_EQ(settings.Lookup("sort_column"), "o_orderkey");
}

TEST_F(SessionSettingsTest, AVariableIsNoOptionOfTheEngines) {
  SessionSettings settings = Given({});
  EXPECT_FALSE(settings.Set("hivevar:threads", "9", Scope::kSession).key);
  EXPECT_EQ(settings.Lookup("threads"), "9");
  EXPECT_FALSE(settings.ForEngine().contains("threads"));
  EXPECT_THAT([&] { settings.Set("hivevar:big", std::string(5 << 20, 'x'), Scope::kSession); },
              FailsWith("4194304 bytes"));
}

}  // namespace
}  // namespace foxtail::gateway
