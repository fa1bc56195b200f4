#include "frontends/hive/inbound.h"

#include <rapidcheck.h>

#include "base/error_testing.h"
#include "protocols/big_endian.h"
#include "protocols/sasl.h"

namespace foxtail::frontends::hive {
namespace {

using protocols::FrameHeader;
using protocols::SaslMessage;
using protocols::SaslStatus;
using std::string_literals::operator""s;

std::string Framed(const std::string& bytes) { return FrameHeader(bytes.size()) + bytes; }
std::string Call(const std::string& fields) {
  return "\x80\x01\0\x01"s + Framed("Ping") + "\0\0\0\x07"s + fields + '\0';
}
std::string StringField(const std::string& text) { return "\x0B\0\x01"s + Framed(text); }
std::string Start() { return SaslMessage{SaslStatus::kStart, "PLAIN"}.Encode(); }
std::string SignIn() { return Start() + SaslMessage{SaslStatus::kOk, "\0ann\0pw"s}.Encode(); }

// The user and the calls, with the bytes arriving `piece` at a time.
std::vector<std::string> Decode(std::string_view bytes, std::size_t piece = 1 << 20,
                                const InboundDecoder::Unwrap& unwrap = nullptr) {
  InboundDecoder decoder(1 << 20);
  std::vector<std::string> events;
  std::string pending;
  for (std::size_t at = 0; at < bytes.size(); at += piece) {
    pending += bytes.substr(at, piece);
    for (auto step = decoder.Decode(pending); step.consumed > 0; step = decoder.Decode(pending)) {
      if (step.response) {
        events.push_back(protocols::PlainCredentials::Parse(*step.response).user);
        decoder.EndSasl(unwrap);
      }
      if (!step.call.empty()) events.emplace_back(step.call);
      pending.erase(0, step.consumed);
    }
  }
  return events;
}

TEST(Inbound, CallsComeOutWholeHoweverTheBytesArrive) {
  EXPECT_TRUE(rc::check([](bool sasl, const std::vector<std::string>& texts) {
    std::string bytes = sasl ? SignIn() : "";
    std::vector<std::string> expected(sasl ? 1 : 0, "ann");
    for (const std::string& text : texts) {
      expected.push_back(Call(StringField(text)));
      bytes += sasl ? Framed(expected.back()) : expected.back();
    }
    RC_ASSERT(Decode(bytes, *rc::gen::inRange<std::size_t>(1, 50)) == expected);
  }));
}

TEST(Inbound, AWrappedCallMayTakeSeveralFrames) {
  const std::string call = Call(StringField("text"));
  const std::string frames = Framed('!' + call.substr(0, 9)) + Framed('!' + call.substr(9));
  const auto unwrap = [](std::string_view frame) { return std::string(frame.substr(1)); };
  EXPECT_THAT(Decode(SignIn() + frames + frames, 7, unwrap),
              ::testing::ElementsAre("ann", call, call));
}

TEST(Inbound, EachFaultIsNamed) {
  std::string deep;
  for (int i = 0; i < 100; ++i) deep += "\x0C\0\x01"s;
  const std::pair<std::string, const char*> cases[] = {
      {"GET / HTTP/1.1\r\n", "speaks HTTP"},
      {"\x16\x03\x01", "speaks TLS"},
      {"\x01\x7F\xFF\xFF\xFF", "exceeds the limit of 65536 bytes"},
      {Start() + "\x09", "not a SASL status"},
      {Start() + Start(), "Expected the client's SASL credentials"},
      {Start() + SaslMessage{SaslStatus::kOk, "ann"}.Encode(), "Malformed SASL PLAIN"},
      {SignIn() + "\xFF\xFF\xFF\xFF", "exceeds the limit of 1048576 bytes"},
      {SignIn() + Framed(Call("\x0B\0\x01\0\0\0\x09"s)), "does not hold exactly one call"},
      {SignIn() + Framed("junk"), "not a binary Thrift call"},
      {Call("\x0B\0\x01\x7F\0\0\0"s), "limit of 1048576 bytes"},
      {Call("\x0F\0\x01\x0C\x7F\0\0\0"s), "limit of 100000 values"},
      {Call(deep), "16 levels of nesting"},
      {Call("\x63\0\x01"s), "99 is not a Thrift type"}};
  for (const auto& [bytes, message] : cases) {
    EXPECT_THAT([&] { Decode(bytes); }, FailsWith(message));
  }
}

}  // namespace
}  // namespace foxtail::frontends::hive
