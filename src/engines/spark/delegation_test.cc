#include "engines/spark/delegation.h"

#include "base/error_testing.h"

namespace foxtail::engines::spark {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

struct Recipient final : Engine {
  [[nodiscard]] const EngineInfo& info() const override { return about; }
  std::unique_ptr<EngineSession> OpenSession(const SessionSpec& /*spec*/, Call& /*call*/) override {
    return nullptr;
  }
  std::optional<std::string> Ending() override { return std::nullopt; }
  void Stop() override {}
  void GiveTokens(const std::string& file) override { files.push_back(file); }

  EngineInfo about;
  std::vector<std::string> files;
};

class DelegationTest : public ::testing::Test {
 protected:
  std::shared_ptr<Recipient> EngineOf(const std::string& user) {
    auto engine = std::make_shared<Recipient>();
    delegation_.Follow(user, engine);
    return engine;
  }

  void After(Duration time) {
    clock_.Advance(time);
    delegation_.Renew({});
  }

  ManualClock clock_;
  int fetches_ = 0;
  std::string refused_ = "nobody";
  Delegation delegation_{{}, clock_, [this](const std::set<std::string>& users, const auto&) {
                           ++fetches_;
                           std::map<std::string, FetchedTokens> tokens;
                           for (const std::string& user : users) {
                             tokens[user] = {user + std::to_string(fetches_),
                                             user == refused_ ? "not allowed" : ""};
                           }
                           return tokens;
                         }};
};

TEST_F(DelegationTest, LaunchesShareTokensForAnHour) {
  EXPECT_EQ(delegation_.TokensOf("ann", {}), "ann1");
  clock_.Advance(59min);
  EXPECT_EQ(delegation_.TokensOf("ann", {}), "ann1");
  clock_.Advance(1min);
  EXPECT_EQ(delegation_.TokensOf("ann", {}), "ann2");
  EXPECT_THAT([&] { return delegation_.TokensOf("nobody", {}); }, FailsWith("nobody: not allowed"));
}

TEST_F(DelegationTest, EnginesGetTheirOwnUsersTokensUntilTheyEnd) {
  auto ann = EngineOf("ann");
  auto bob = EngineOf("bob");
  After(0s);
  refused_ = "bob";
  After(59min);
  After(1min);
  refused_.clear();
  After(59s);
  EXPECT_THAT(bob->files, ElementsAre("bob1"));
  After(1s);
  EXPECT_THAT(ann->files, ElementsAre("ann1", "ann2"));
  EXPECT_THAT(bob->files, ElementsAre("bob1", "bob3"));
  ann = bob = nullptr;
  After(2h);
  EXPECT_EQ(fetches_, 3);
}

}  // namespace
}  // namespace foxtail::engines::spark
