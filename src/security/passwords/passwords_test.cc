#include <crypt.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <ctime>
#include <future>

#include "base/error_testing.h"
#include "base/files.h"
#include "security/passwords/hashes.h"
#include "security/passwords/lines.h"
#include "security/passwords/password_file.h"
#include "security/slots.h"

namespace foxtail::security::passwords {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Key;
using ::testing::Not;
using ::testing::Optional;

std::string HashWith(const std::string& setting, const std::string& password = "secret") {
  const auto work = std::make_unique<crypt_data>();
  return crypt_r(password.c_str(), setting.c_str(), work.get());
}

std::string Bcrypt(const std::string& password = "secret", const std::string& cost = "05") {
  return HashWith("$2y$" + cost + "$abcdefghijklmnopqrstuu", password);
}

TEST(HashesTest, StrongKindsMatchTheirPasswordAlone) {
  for (const std::string& hash :
       {Hash("secret"), Bcrypt(), HashWith("$6$saltsalt"), HashWith("$6$rounds=6000$saltsalt")}) {
    EXPECT_EQ(FaultOfHash(hash), std::nullopt) << hash;
    EXPECT_TRUE(Matches("secret", hash));
    EXPECT_FALSE(Matches("Secret", hash));
    EXPECT_FALSE(Matches(std::string("secret\0more", 11), hash));
    EXPECT_THAT(FaultOfHash(hash.substr(0, hash.size() - 1)), Optional(HasSubstr("cut short")));
    EXPECT_THAT(FaultOfHash(hash + " # ann"), Optional(HasSubstr("something added")));
  }
  EXPECT_NE(Hash("secret"), Hash("secret"));
  EXPECT_FALSE(Matches("", Bcrypt("")));
}

TEST(HashesTest, WeakAndRuinousOnesAreRefused) {
  for (const char* hash : {"", "secret", "{SHA}5en6G6MezRroT3XKqkdPOmY/BfQ=", "$apr1$salt$hash",
                           "$1$salt$hash", "$5$salt$hash", "$2x$05$hash", "abNANd1rDfiNc"}) {
    EXPECT_THAT(FaultOfHash(hash), Optional(HasSubstr("plain text or a weak hash")));
  }
  for (const char* hash : {"$2y$04$x", "$2y$31$x", "$2y$$x", "$y$j75$x$x", "$y$jFT$x$x",
                           "$6$rounds=1000$x$x", "$6$rounds=999999999$x$x", "$6$rounds=$x$x"}) {
    EXPECT_THAT(FaultOfHash(hash), Optional(HasSubstr("must be from"))) << hash;
  }
}

TEST(HashesTest, WhatBcryptWouldNotReadDoesNotPass) {
  const std::string longest(72, 'x');
  EXPECT_TRUE(Matches(longest, Bcrypt(longest)));
  EXPECT_FALSE(Matches(longest + "y", Bcrypt(longest)));
  const std::string hash = Hash(std::string(kMaxPasswordBytes, 'x'));
  EXPECT_TRUE(Matches(std::string(kMaxPasswordBytes, 'x'), hash));
  EXPECT_FALSE(Matches(std::string(kMaxPasswordBytes + 1, 'x'), hash));
}

TEST(LinesTest, ReadsFilesAsPeopleSaveThem) {
  const std::string hash = Bcrypt();
  const std::string clean = "ann:" + hash + "\nbob:" + hash + "\n";
  std::string utf16 = "\xFF\xFE";
  for (const char c : clean) utf16 += {c, '\0'};
  const std::string untidy = "\xEF\xBB\xBF# team\r\n\r\n\tann : " + hash + " \r\nbob:" + hash;
  const std::string joined = "ann:" + hash + "\r\xEF\xBB\xBF" + "bob:" + hash + "\r";
  for (const std::string& text : {clean, utf16, untidy, joined}) {
    const Accounts accounts = ParseAccounts(text);
    EXPECT_THAT(accounts.faults, IsEmpty());
    EXPECT_THAT(accounts.hashes, ElementsAre(std::pair("ann", hash), std::pair("bob", hash)));
  }
}

TEST(LinesTest, AFaultShutsOutItsUserAndQuotesNothing) {
  const std::string hash = ":" + Bcrypt() + "\n";
  const Accounts accounts = ParseAccounts("ann" + hash + "bob" + hash + "bob" + hash + "cy" + hash +
                                          "cy:hunter2\nhunter2\nzo\xEB" + hash + "cy" + hash);
  EXPECT_THAT(accounts.hashes, ElementsAre(Key("ann")));
  EXPECT_THAT(accounts.faults,
              ElementsAre("line 3: line 2 has the same user", HasSubstr("line 5: this is plain"),
                          "line 6: expected USER:HASH", HasSubstr("line 7: this is not UTF-8"),
                          "line 8: line 4 has the same user"));
  EXPECT_THAT(accounts.faults, ::testing::Each(Not(HasSubstr("hunter2"))));
}

TEST(LinesTest, AnEditLeavesTheOtherLinesAlone) {
  EXPECT_EQ(WithAccount("", "ann", "new"), "ann:new\n");
  EXPECT_EQ(WithAccount("# ann:x\r\nbob:x", "ann", "new"), "# ann:x\r\nbob:x\r\nann:new\r\n");
  EXPECT_EQ(WithAccount("ann:a\n\n bob:x \nann:b\n", "ann", "new"), "ann:new\n\n bob:x \n");
  EXPECT_EQ(WithAccount("ann:a\nanna:b\n", "ann", std::nullopt), "anna:b\n");
  EXPECT_THAT([] { (void)WithAccount("bob:x", "ann", std::nullopt); }, FailsWith("no user 'ann'"));
  for (const char* name : {"", "a:b", "a\nb", "#a", " a"}) {
    EXPECT_THAT([&] { (void)WithAccount("", name, "new"); }, FailsWith("cannot be a user's name"));
  }
}

class PasswordFileTest : public ::testing::Test {
 protected:
  void Write(const std::string& text) const { WriteFileAtomically(file(), text); }
  std::unique_ptr<PasswordCheck> Open() const { return MakeCheck({}, conf_.path()); }
  std::filesystem::path file() const { return conf_.path() / "passwords"; }

 private:
  TemporaryFolder conf_;
};

TEST_F(PasswordFileTest, MustBeSoundAtFirst) {
  EXPECT_THAT([&] { (void)Open(); }, FailsWith("add a user with `foxtail passwd USER`"));
  Write("# team\nann:secret\n");
  EXPECT_THAT([&] { (void)Open(); }, FailsWith("passwords, line 2: this is plain text"));
}

TEST_F(PasswordFileTest, ForgetsASuccessWhenTheFileChanges) {
  Write("ann:" + Bcrypt("old"));
  const auto check = Open();
  EXPECT_EQ(check->Check("ann", "old"), "ann");
  EXPECT_THAT([&] { (void)check->Check("ann", "new"); }, FailsWith("password is wrong"));
  // The one hash there is also serves as the decoy.
  EXPECT_THAT([&] { (void)check->Check("Ann", "old"); }, FailsWith("no such user"));

  Write("ann:" + Bcrypt("new"));
  EXPECT_THAT([&] { (void)check->Check("ann", "old"); }, FailsWith("password is wrong"));
  EXPECT_EQ(check->Check("ann", "new"), "ann");
  std::filesystem::remove(file());
  EXPECT_THAT([&] { (void)check->Check("ann", "new"); }, FailsWith("file is unavailable"));
  Write("");
  EXPECT_THAT([&] { (void)check->Check("ann", "new"); }, FailsWith("has no users"));
}

TEST_F(PasswordFileTest, OnlyARepeatedSuccessIsCheap) {
  Write("ann:" + Bcrypt("secret", "09"));
  const auto check = Open();
  const auto cpu_time = [&](const char* user, const char* password, bool passes) {
    const std::clock_t start = std::clock();
    if (passes) {
      EXPECT_EQ(check->Check(user, password), user);
    } else {
      EXPECT_THROW((void)check->Check(user, password), Error);
    }
    return std::clock() - start;
  };
  const std::clock_t first = cpu_time("ann", "secret", true);
  EXPECT_LT(cpu_time("ann", "secret", true), first / 4);
  EXPECT_GT(cpu_time("ann", "wrong", false), first / 4);
  EXPECT_GT(cpu_time("nobody", "secret", false), first / 4);
}

TEST(SlotsTest, OneWaitsUntilAnotherGivesBack) {
  Slots slots(1);
  Slots::Slot held = slots.Take({});
  ASSERT_NE(held, nullptr);
  EXPECT_EQ(slots.Take(Duration(1)), nullptr);
  auto waiter = std::async(std::launch::async, [&] { return slots.Take(Duration(60'000)); });
  held.reset();
  EXPECT_NE(waiter.get(), nullptr);
}

}  // namespace
}  // namespace foxtail::security::passwords
