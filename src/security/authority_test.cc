#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <nlohmann/json.hpp>

#include "base/error_testing.h"
#include "base/files.h"
#include "security/audit.h"
#include "security/proxy_rules.h"
#include "security/redaction.h"
#include "security/settings.h"

namespace foxtail::security {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using ::testing::ElementsAre;

TEST(Redaction, HidesWhatIsLabelledAsASecret) {
  // The secret is between < and >.
  for (const std::string_view marked :
       {"SET fs.s3a.secret.key = <a b; c>", "OPTIONS (user 'u', password '<it''s \\' x>', n 1)",
        "TBLPROPERTIES ('jdbc.password'='<x>')", R"({"api_key": "<x>"})",
        "url 'jdbc:postgresql://h/d?user=u&password=<x>&ssl=true'", "'https://u:<p@ss>@h:1/a@b'",
        "CREATE USER u IDENTIFIED BY '<x>'", "f(token => '<x>')", "PASSWORD '<cut off>",
        "a.jar --db.pwd=<x> --n=1", "a.jar --password <x> --n 1"}) {
    const std::size_t begin = marked.find('<');
    const std::size_t end = marked.rfind('>');
    const std::string before(marked.substr(0, begin));
    const std::string_view after = marked.substr(end + 1);
    EXPECT_EQ(Redacted((before + std::string(marked.substr(begin + 1, end - begin - 1))) += after),
              (before + "*********(redacted)") += after);
  }
}

TEST(Redaction, LeavesTheRest) {
  for (const char* text : {"SELECT password, token FROM users WHERE o_order_key = 5",
                           "SET password", "SELECT 'password', 'b'", "hdfs://host:8020/a@b",
                           "The token: expired", "The token's end is past"}) {
    EXPECT_EQ(Redacted(text), text);
  }
}

std::vector<nlohmann::json> Lines(const fs::path& file) {
  std::vector<nlohmann::json> lines;
  for (const std::string& line : SplitList(ReadFile(file, 1 << 20), '\n')) {
    lines.push_back(nlohmann::json::parse(line));
  }
  return lines;
}

RC_GTEST_PROP(Audit, AnyTextStaysInItsField, (const std::string& text)) {
  const TemporaryFolder folder;
  AuditLog log(folder.path() / "audit", {});
  log.Record({.kind = "login", .login = text, .text = text, .tables = {text}, .reason = text});
  const auto lines = Lines(log.file());
  RC_ASSERT(lines.size() == 1U);
  RC_ASSERT(lines[0]["outcome"].get<std::string>() == "ok");
  const std::string content = ReadFile(log.file(), 1 << 20);
  for (const char c : Trim(content)) RC_ASSERT(c >= ' ');
}

TEST(Audit, TwoWritersLoseNothingAcrossRotations) {
  const TemporaryFolder folder;
  const fs::path file = folder.path() / "audit";
  const Settings settings{{kAuditFileSize.key(), "1024"}, {kAuditFiles.key(), "2"}};
  AuditLog first(file, settings);
  AuditLog second(file, settings);
  for (int i = 0; i < 100; ++i) {
    (i % 2 == 0 ? first : second).Record({.kind = "login", .id = std::to_string(i)});
  }
  EXPECT_FALSE(fs::exists(folder.path() / "audit.3"));
  std::vector<int> ids;
  for (const char* name : {"audit.2", "audit.1", "audit"}) {
    for (const auto& line : Lines(folder.path() / name)) {
      ids.push_back(std::stoi(line["id"].get<std::string>()));
    }
  }
  EXPECT_TRUE(std::ranges::is_sorted(ids));
  EXPECT_EQ(ids.back(), 99);
  EXPECT_EQ(ids.front() + std::ssize(ids), 100);
}

struct FakeDirectory final : GroupSource {
  explicit FakeDirectory(const std::string& answer) : answer(answer) {}
  std::vector<std::string> GroupsOf(const std::string& /*user*/) override {
    if (answer == "down") throw Error(ErrorKind::kUnavailable, "down");
    return SplitList(answer, ',');
  }
  const std::string& answer;
};

TEST(Groups, ComeFromSettingsThenTheDirectoryThenTheSystem) {
  ManualClock clock;
  std::string answer = "staff";
  Groups groups({{kGroupMapping.key(), "ann=sales,hr; none="}}, clock,
                std::make_unique<FakeDirectory>(answer));
  EXPECT_THAT(groups.Of("ann"), ElementsAre("sales", "hr"));
  EXPECT_THAT(groups.Of("none"), ElementsAre());
  EXPECT_THAT(groups.Of("bob"), ElementsAre("staff"));
  answer = "moved";
  EXPECT_THAT(groups.Of("bob"), ElementsAre("staff"));
  clock.Advance(5min);
  EXPECT_THAT(groups.Of("bob"), ElementsAre("moved"));
  answer = "down";
  clock.Advance(5min);
  EXPECT_THAT(groups.Of("bob"), ElementsAre("moved"));
  EXPECT_THAT([&] { return groups.Of("eve"); }, FailsWith("down"));
  answer = "";
  EXPECT_EQ(groups.Of("root").at(0), "root");
}

TEST(ProxyRules, NeedAHostAndAUserOrGroup) {
  const Settings settings{{"hadoop.proxyuser.hue.hosts", "10.1.0.0/17, fd00::/8, localhost"},
                          {"hadoop.proxyuser.hue.users", "ann"},
                          {"hadoop.proxyuser.hue.groups", "hr"},
                          {"hadoop.proxyuser.a.b.hosts", "*"},
                          {"hadoop.proxyuser.a.b.groups", "*"},
                          {"hadoop.proxyuser.nowhere.users", "*"},
                          {kGroupMapping.key(), "bob=sales,hr;eve=sales"}};
  const ManualClock clock;
  Groups groups(settings, clock, nullptr);
  const ProxyRules rules(settings);
  const auto acting = [&](const char* login, const char* user, const char* address) {
    return [&, login, user, address] { rules.Check(login, user, address, groups); };
  };
  EXPECT_NO_THROW(acting("hue", "ann", "10.1.127.255")());
  EXPECT_NO_THROW(acting("hue", "ann", "::ffff:10.1.0.1")());
  EXPECT_NO_THROW(acting("hue", "bob", "fd12::1")());
  EXPECT_NO_THROW(acting("hue", "bob", "127.0.0.1")());
  EXPECT_NO_THROW(acting("a.b", "anyone", "192.0.2.1")());
  EXPECT_NO_THROW(acting("eve", "eve", "192.0.2.1")());
  EXPECT_THAT(acting("hue", "ann", "10.1.128.0"), FailsWith("hadoop.proxyuser.hue.hosts"));
  EXPECT_THAT(acting("hue", "eve", "10.1.0.1"), FailsWith("hue is not allowed to impersonate eve"));
  EXPECT_THAT(acting("HUE", "ann", "10.1.0.1"), FailsWith("not allowed"));
  EXPECT_THAT(acting("nowhere", "ann", "10.1.0.1"), FailsWith(".hosts"));
}

TEST(ProxyRules, AMalformedRuleIsNamed) {
  const auto reading = [](const char* key, const char* value) {
    return [=] { return ProxyRules(Settings{{key, value}}); };
  };
  EXPECT_THAT(reading("hadoop.proxyuser.hue.host", "*"), FailsWith("NAME.hosts"));
  EXPECT_THAT(reading("hadoop.proxyuser.hosts", "*"), FailsWith("NAME.hosts"));
  EXPECT_THAT(reading("hadoop.proxyuser.hue.hosts", "10.0.0.0/33"), FailsWith("not a range"));
}

}  // namespace
}  // namespace foxtail::security
