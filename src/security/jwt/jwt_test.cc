// Signatures are in tests/security/test_jwt.py, where another program makes them.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <future>

#include "base/error_testing.h"
#include "base/eventually.h"
#include "base/files.h"
#include "security/jwt/base64url.h"
#include "security/jwt/key_cache.h"
#include "security/jwt/verifier.h"

namespace foxtail::security::jwt {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

std::string EdKey(std::string_view id, std::string_view more = "") {
  return fmt::format(R"({{"kid":"{}","kty":"OKP","crv":"Ed25519","x":"{}"{}}})", id,
                     EncodeBase64Url(std::string(32, 'x')), more);
}

std::string RsaKey(std::size_t bytes, std::string_view e, std::string_view more = "") {
  return fmt::format(R"({{"kty":"RSA","n":"{}","e":"{}"{}}})",
                     EncodeBase64Url(std::string(bytes, '\xFF')), e, more);
}

std::string Jwks(const std::string& keys) { return R"({"keys":[)" + keys + "]}"; }

TEST(Base64UrlTest, BytesHaveOneSpelling) {
  EXPECT_EQ(EncodeBase64Url("\xFB\xFF"), "-_8");
  EXPECT_EQ(DecodeBase64Url("-_8"), "\xFB\xFF");
  EXPECT_EQ(DecodeBase64Url(""), "");
  for (const char* text : {"+/8", "-_8=", "-_9", "A", " -_8", "-_8\n", "AA=A"}) {
    EXPECT_EQ(DecodeBase64Url(text), std::nullopt) << text;
  }
}

TEST(TokenTest, RefusesWhatItCannotCheck) {
  const auto with = [](const std::string& header) { return EncodeBase64Url(header) + ".e30.AA"; };
  EXPECT_EQ(ParseToken(with(R"({"alg":"ES256","kid":"one"})")).key_id, "one");
  const std::pair<std::string, std::string> cases[] = {
      {"", "not a signed JWT"},
      {"a.b.c.d.e", "not a signed JWT"},
      {"!.e30.AA", "not base64url"},
      {std::string(kMaxTokenBytes + 1, 'a'), "longer than"},
      {with("[]"), "header of the token is not a JSON object"},
      {with(std::string(12'000, '[') + std::string(12'000, ']')),
       "header of the token is not a JSON object"},
      {with("{}"), "alg of the token is not one of"},
      {with(R"({"alg":"none"})"), "alg of the token is not one of"},
      {with(R"({"alg":"HS256"})"), "alg of the token is not one of"},
      {with(R"({"alg":"es256"})"), "alg of the token is not one of"},
      {with(R"({"alg":"ES256","kid":1})"), "kid of the token is not text"},
      {with(R"({"alg":"ES256","crit":["b64"],"b64":false})"), "crit"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT([&] { (void)ParseToken(each.first); }, FailsWith(each.second));
  }
}

TEST(TokenTest, ClaimsMustAllHold) {
  const auto check = [](std::string_view overrides) {
    const ClaimRules rules{"idp", {"foxtail", "sql"}, "name", 60s};
    return CheckClaims(
        fmt::format(R"({{"iss":"idp","aud":"sql","name":"ann","sub":"1","exp":2000,{}}})",
                    overrides),
        rules, std::chrono::system_clock::time_point(1000s));
  };
  for (const char* sound : {R"("exp":940.5)", R"("nbf":1060)", R"("aud":["x",1,"foxtail"])"}) {
    EXPECT_EQ(check(sound), "ann");
  }
  const std::pair<std::string, std::string> cases[] = {
      {R"("exp":940)", "has expired"},
      {R"("exp":"2000")", "exp of the token is not a number"},
      {R"("exp":null)", "exp of the token is not a number"},
      {R"("exp":1e999)", "not a JSON object"},
      {R"("nbf":1061)", "not valid yet"},
      {R"("iss":"idp/")", "another issuer"},
      {R"("aud":"SQL")", "another audience"},
      {R"("aud":[])", "another audience"},
      {R"("aud":{"a":"sql"})", "another audience"},
      {R"("name":["ann"])", "name of the token is not text"},
      {R"("name":"")", "name of the token is not 1 to 256"},
      {R"("name":"ann ")", "name of the token is not 1 to 256"},
      {R"("name":"ann\u0000x")", "name of the token is not 1 to 256"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT([&] { (void)check(each.first); }, FailsWith(each.second)) << each.first;
  }
}

TEST(KeySetTest, LeavesOutWhatIsWeakOrNotForSigning) {
  const std::string zero = EncodeBase64Url(std::string(32, '\0'));
  const std::pair<std::string, std::string> cases[] = {
      {R"({"kty":"oct","k":"c2VjcmV0"})", "not a supported kind"},
      {"7", "not a supported kind"},
      {EdKey("a", R"(,"alg":"RS256")"), "not a supported kind"},
      {EdKey("a", R"(,"d":"AA")"), "private key"},
      {EdKey("a", R"(,"x":"AA")"), "OpenSSL refuses"},
      {EdKey("a", R"(,"x":"*")"), "x is not base64url"},
      {RsaKey(255, "AQAB"), "RSA needs 2048"},
      {RsaKey(1025, "AQAB"), "RSA needs 2048"},
      {RsaKey(256, "AQ"), "exponent"},
      {fmt::format(R"({{"kty":"EC","crv":"P-256","x":"{0}","y":"{0}"}})", zero), "OpenSSL refuses"},
  };
  for (const auto& [key, fault] : cases) {
    const KeySet set = ParseKeySet(Jwks(EdKey("sound") + "," + key));
    EXPECT_THAT(set.keys, SizeIs(1));
    EXPECT_THAT(set.faults, ElementsAre(AllOf(HasSubstr("key 2: "), HasSubstr(fault)))) << key;
  }
  const KeySet set = ParseKeySet(
      Jwks(EdKey("a", R"(,"use":"enc")") + "," + EdKey("b", R"(,"key_ops":["encrypt"])")));
  EXPECT_THAT(set.keys, IsEmpty());
  EXPECT_THAT(set.faults, IsEmpty());
}

TEST(KeySetTest, AKeyGoesOnlyWithItsOwnAlgorithms) {
  const KeySet set = ParseKeySet(
      Jwks(RsaKey(256, "AQAB") + "," + RsaKey(256, "AQAB", R"(,"alg":"RS256","kid":"one")")));
  ASSERT_THAT(set.keys, SizeIs(2));
  EXPECT_TRUE(set.keys[0].Fits("PS512", "any"));
  EXPECT_FALSE(set.keys[0].Fits("ES256", ""));
  EXPECT_TRUE(set.keys[1].Fits("RS256", ""));
  EXPECT_FALSE(set.keys[1].Fits("RS256", "two"));
  EXPECT_FALSE(set.keys[1].Fits("PS256", "one"));
}

class KeyCacheTest : public ::testing::Test {
 protected:
  bool Has(const std::string& id) {
    return !cache_.KeysFor({.algorithm = "EdDSA", .key_id = id}).empty();
  }

  ManualClock clock_;
  std::string published_ = Jwks(EdKey("one"));
  std::atomic<int> readings_ = 0;
  std::atomic<bool> stalled_ = false;
  KeyCache cache_{{.name = "the issuer",
                   .read =
                       [this] {
                         ++readings_;
                         stalled_.wait(true);
                         return published_;
                       }},
                  {.refresh = 5min, .retry = 10s, .max_age = 1h},
                  clock_};
};

TEST_F(KeyCacheTest, UnknownKeysAreSoughtAtABoundedRate) {
  EXPECT_TRUE(Has("one"));
  published_ = Jwks(EdKey("one") + "," + EdKey("two"));
  EXPECT_FALSE(Has("two"));
  clock_.Advance(10s);
  EXPECT_TRUE(Has("one"));
  EXPECT_EQ(readings_, 1);
  EXPECT_TRUE(Has("two"));
  EXPECT_FALSE(Has("three"));
  EXPECT_EQ(readings_, 2);
}

TEST_F(KeyCacheTest, AWithdrawnKeyEndsAtTheNextRefresh) {
  EXPECT_TRUE(Has("one"));
  published_ = Jwks("");
  clock_.Advance(5min);
  EXPECT_FALSE(Has("one"));
}

TEST_F(KeyCacheTest, KeysOutlastAnOutageUpToTheirAge) {
  EXPECT_TRUE(Has("one"));
  published_ = "<html>";
  clock_.Advance(59min);
  EXPECT_TRUE(Has("one"));
  EXPECT_THAT([&] { (void)Has("two"); }, FailsWith("unavailable"));
  EXPECT_EQ(readings_, 2);
  clock_.Advance(1min);
  EXPECT_THAT([&] { (void)Has("one"); }, FailsWith("unavailable"));
  published_ = Jwks(EdKey("one"));
  clock_.Advance(10s);
  EXPECT_TRUE(Has("one"));
}

TEST_F(KeyCacheTest, OnlyThoseWithoutAKeyWaitForAReading) {
  EXPECT_TRUE(Has("one"));
  published_ = Jwks(EdKey("one") + "," + EdKey("two"));
  clock_.Advance(5min);
  stalled_ = true;
  auto first = std::async(std::launch::async, [&] { return Has("two"); });
  EXPECT_TRUE(Eventually([&] { return readings_ == 2; }));
  auto second = std::async(std::launch::async, [&] { return Has("two"); });
  EXPECT_TRUE(Has("one"));
  stalled_ = false;
  stalled_.notify_all();
  EXPECT_TRUE(first.get() && second.get());
  EXPECT_EQ(readings_, 2);
}

TEST(VerifierTest, NamesTheSettingOrFileThatIsUnusable) {
  const TemporaryFolder conf;
  WriteFileAtomically(conf.path() / "sound", Jwks(EdKey("one")));
  WriteFileAtomically(conf.path() / "weak", Jwks(RsaKey(128, "AQAB")));
  WriteFileAtomically(conf.path() / "bare", EdKey("one"));
  WriteFileAtomically(conf.path() / "cut", "{");
  const ManualClock clock;
  const auto make = [&](const std::string& key, const std::string& value) {
    const std::string prefix = "foxtail.authentication.jwt.";
    Settings settings{
        {prefix + "jwks", "sound"}, {prefix + "issuer", "idp"}, {prefix + "audience", "sql"}};
    settings[prefix + key] = value;
    (void)MakeCheck(settings, conf.path(), clock);
  };
  make("jwks", "http://[::1]:8080");
  const std::array<std::string, 3> cases[] = {
      {"jwks", "", "needs foxtail.authentication.jwt.jwks"},
      {"issuer", "", "needs foxtail.authentication.jwt.issuer"},
      {"audience", "", "needs foxtail.authentication.jwt.audience"},
      {"jwks", "absent", "Cannot open"},
      {"jwks", "weak", "weak: it has no usable key; key 1: RSA needs"},
      {"jwks", "bare", "bare: expected a JWKS"},
      {"jwks", "cut", "cut: it is not JSON"},
      {"jwks", "http://login.invalid/keys", "must use https://"},
      {"jwks", "http://127.0.0.1.invalid/keys", "must use https://"},
      {"jwks", "http://localhost@login.invalid/", "must be a file, or https://"},
      {"jwks", "ftp://localhost/keys", "must be a file, or https://"},
      {"jwks.retry.interval", "0", "Expected 0 <"},
      {"jwks.max.age", "1m", "Expected 0 <"},
  };
  for (const auto& each : cases) EXPECT_THAT([&] { make(each[0], each[1]); }, FailsWith(each[2]));
}

}  // namespace
}  // namespace foxtail::security::jwt
