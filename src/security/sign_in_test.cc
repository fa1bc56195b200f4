#include <future>

#include "base/error_testing.h"
#include "security/cookies.h"
#include "security/failure_limiter.h"
#include "security/remembered_check.h"
#include "security/settings.h"

namespace foxtail::security {
namespace {

using namespace std::chrono_literals;
using Attempt = FailureLimiter::Attempt;

TEST(Mechanisms, NoneStandsAlone) {
  EXPECT_THAT(ParseMechanisms("ldap, Kerberos,LDAP"), ::testing::ElementsAre("LDAP", "KERBEROS"));
  EXPECT_TRUE(ParseMechanisms("NOSASL,none").empty());
  EXPECT_THAT([] { return ParseMechanisms("KERBEROS,NONE"); }, FailsWith("let anyone in"));
  EXPECT_THAT([] { return ParseMechanisms("CUSTOM"); }, FailsWith("not CUSTOM"));
  EXPECT_THROW(std::ignore = ParseMechanisms(","), Error);
}

class LimiterTest : public ::testing::Test {
 protected:
  auto Failing(const std::string& address, const std::string& name) {
    return [=, this] { const Attempt attempt(limiter_, address, name); };
  }

  ManualClock clock_;
  FailureLimiter limiter_{{{kFailuresPerUser.key(), "2"}, {kFailuresPerAddress.key(), "4"}},
                          clock_};
};

TEST_F(LimiterTest, ANameWaitsOutTheWindowAtThatAddressAlone) {
  Failing("a", "ann")();
  clock_.Advance(20s);
  Failing("a", " ANN")();
  EXPECT_THAT(Failing("a", "ann"), FailsWith("try again in 40 s"));
  EXPECT_NO_THROW(Failing("b", "ann")());
  EXPECT_NO_THROW(Failing("a", "bob")());
  clock_.Advance(40s);
  EXPECT_NO_THROW(Failing("a", "ann")());
}

TEST_F(LimiterTest, AnAddressCannotGoOnWithNewNames) {
  for (const char* name : {"a", "b", "c", ""}) Failing("a", name)();
  EXPECT_THAT(Failing("a", "e"), FailsWith("Too many failed logins from a"));
}

TEST_F(LimiterTest, SuccessNeitherCountsNorClearsFailures) {
  Failing("a", "ann")();
  for (int i = 0; i < 10; ++i) Attempt(limiter_, "a", "ann").Forgive();
  Failing("a", "ann")();
  EXPECT_THAT(Failing("a", "ann"), FailsWith("Too many"));
}

TEST_F(LimiterTest, GuessesAtOnceAreNoMoreThanGuessesInTurn) {
  std::future<void> third;
  {
    const Attempt first(limiter_, "a", "ann");
    const Attempt second(limiter_, "a", "ann");
    third = std::async(std::launch::async, Failing("a", "ann"));
  }
  EXPECT_THROW(third.get(), Error);
}

struct FakeDirectory final : PasswordCheck {
  std::string Check(std::string_view user, std::string_view given) override {
    ++asked;
    if (down) throw Error(ErrorKind::kUnavailable, "down");
    if (given != password) throw Error(ErrorKind::kDenied, "wrong");
    return ToLower(user);
  }

  std::string password = "right";
  bool down = false;
  int asked = 0;
};

class RememberedTest : public ::testing::Test {
 protected:
  auto Offering(const char* user, const char* password) {
    return [=, this] { return check_.Check(user, password); };
  }

  ManualClock clock_;
  FakeDirectory directory_;
  RememberedCheck check_{directory_, {}, clock_};
};

TEST_F(RememberedTest, AChangedPasswordPassesForAMinute) {
  EXPECT_EQ(Offering("Ann", "right")(), "ann");
  directory_.password = "new";
  clock_.Advance(59s);
  EXPECT_EQ(Offering("Ann", "right")(), "ann");
  EXPECT_EQ(directory_.asked, 1);
  EXPECT_THAT(Offering("Annr", "ight"), FailsWith("wrong"));
  clock_.Advance(1s);
  EXPECT_THAT(Offering("Ann", "right"), FailsWith("wrong"));
  directory_.down = true;
  EXPECT_THAT(Offering("Ann", "right"), FailsWith("down"));
}

TEST_F(RememberedTest, AnOutageIsBridgedForAnHour) {
  Offering("ann", "right")();
  directory_.down = true;
  clock_.Advance(59min + 30s);
  EXPECT_EQ(Offering("ann", "right")(), "ann");
  EXPECT_EQ(Offering("ann", "right")(), "ann");
  EXPECT_EQ(directory_.asked, 2);
  EXPECT_THAT(Offering("ann", "other"), FailsWith("down"));
  clock_.Advance(30s);
  EXPECT_THAT(Offering("ann", "right"), FailsWith("down"));
}

TEST(Cookies, HoldForOneUserAddressClusterAndTime) {
  const Cookies cookies("secret", 60s);
  const Cookies::Time now(1000s);
  const std::string cookie = cookies.Issue("a;n.n é", "::1", now);
  EXPECT_EQ(Cookies("secret", 60s).Check(cookie, "::1", now + 59s), "a;n.n é");
  EXPECT_THAT([&] { return cookies.Check(cookie, "::1", now + 60s); }, FailsWith("expired"));
  const auto forged = FailsWith("No gateway gave");
  EXPECT_THAT([&] { return cookies.Check(cookie, "::2", now); }, forged);
  EXPECT_THAT([&] { return Cookies("other", 60s).Check(cookie, "::1", now); }, forged);
  for (std::size_t at = 0; at < cookie.size(); ++at) {
    std::string changed = cookie;
    changed[at] ^= 1;
    EXPECT_THAT([&] { return cookies.Check(changed, "::1", now); }, forged);
    EXPECT_THAT([&] { return cookies.Check(cookie.substr(0, at), "::1", now); }, forged);
  }
}

TEST(Recent, ForgetsTheLeastRecentlyUsed) {
  Recent<int> recent;
  for (std::size_t i = 0; i < Recent<int>::kMaxEntries; ++i) recent[std::to_string(i)] = 1;
  ASSERT_NE(recent.Find("0"), nullptr);
  recent["new"] = 2;
  EXPECT_NE(recent.Find("0"), nullptr);
  EXPECT_EQ(recent.Find("1"), nullptr);
}

}  // namespace
}  // namespace foxtail::security
