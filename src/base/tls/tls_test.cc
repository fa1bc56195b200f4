#include <sys/socket.h>

#include <string>

#include "base/connection_server.h"
#include "base/error_testing.h"
#include "base/eventually.h"
#include "base/files.h"
#include "base/tls/certificates.h"
#include "base/tls/context.h"

namespace foxtail::tls {
namespace {

using ::testing::HasSubstr;

constexpr Duration kPatience{30'000};

// Echoes lines. After the line "take" it reads a byte by itself, as HTTP reads a body.
class Echo final : public ConnectionHandler {
 public:
  explicit Echo(Stream& stream) : stream_(stream) {}

  std::size_t OnInput(std::string_view input) override {
    const std::string_view line = input.substr(0, input.find('\n') + 1);
    stream_.Send({line}, kPatience);
    if (char taken = 0; line == "take\n") stream_.ReceiveAll({&taken, 1}, kPatience);
    return line.size();
  }

  void OnEnding(const Error& reason) override { stream_.SayLastWords(reason.what()); }

 private:
  Stream& stream_;
};

class TlsTest : public ::testing::Test {
 protected:
  TlsTest() {
    FileDescriptor listener = ListenTcp({"127.0.0.1", 0});
    endpoint_ = LocalEndpoint(listener.get());
    server_.Listen(std::move(listener), Identity::FromPem(pair_));
  }

  std::unique_ptr<Stream> Connect() { return ConnectStream(endpoint_, trust_, kPatience); }

  static std::string Ask(Stream& stream, std::string_view text, std::size_t answer_bytes) {
    stream.Send({text}, kPatience);
    std::string answer(answer_bytes, '\0');
    stream.ReceiveAll(answer, kPatience);
    return answer;
  }

  const KeyPair pair_ = KeyPair::SelfSigned("127.0.0.1");
  const std::shared_ptr<const Trust> trust_ = Trust::FromPem(pair_.chain);
  Endpoint endpoint_;
  ManualClock clock_;
  ConnectionServer server_{clock_,
                           {.patience = kPatience, .opening_patience = kPatience},
                           [](Stream& stream) { return std::make_unique<Echo>(stream); }};
};

TEST_F(TlsTest, CarriesMessagesOfAnySize) {
  const auto client = Connect();
  for (const std::size_t size : {0, 16'383, 16'384, 65'535, 65'536, 3'000'000}) {
    const std::string line = std::string(size, 'x') + '\n';
    EXPECT_TRUE(Ask(*client, line, line.size()) == line) << size;
  }
}

TEST_F(TlsTest, ServesWhatAHandlerLeftInARecord) {
  const auto client = Connect();
  EXPECT_EQ(Ask(*client, "take\n", 5), "take\n");
  EXPECT_EQ(Ask(*client, "!rest\n", 5), "rest\n");
}

TEST_F(TlsTest, AnswersAPeerThatHasClosedItsHalf) {
  const auto client = Connect();
  client->Send({"last\n"}, kPatience);
  shutdown(client->socket(), SHUT_WR);
  EXPECT_EQ(Ask(*client, "", 5), "last\n");
}

TEST_F(TlsTest, RefusesAnotherKeyAndAnotherName) {
  const auto other = Trust::FromPem(KeyPair::SelfSigned("127.0.0.1").chain);
  EXPECT_THAT([&] { std::ignore = ConnectStream(endpoint_, other, kPatience); },
              FailsWith("not trusted"));
  for (const char* host : {"localhost", "127.0.0.2"}) {
    EXPECT_THAT(
        [&] {
          std::ignore = trust_->Secure(ConnectTcp(endpoint_, kPatience), {host, 1}, kPatience, {});
        },
        FailsWith("mismatch"));
  }
}

TEST_F(TlsTest, EndsHandshakesThatStallButNotIdleConnections) {
  const auto idle = Connect();
  ASSERT_EQ(Ask(*idle, "hello\n", 6), "hello\n");
  const FileDescriptor silent = ConnectTcp(endpoint_, kPatience);
  const FileDescriptor half_sent = ConnectTcp(endpoint_, kPatience);
  SendAll(half_sent.get(), {"\x16\x03\x01"});
  const auto plain = ConnectStream(endpoint_, nullptr, kPatience);
  EXPECT_THAT(Ask(*plain, "hello\n", 19), HasSubstr("needs TLS"));
  ASSERT_EQ(server_.connection_count(), 4);
  EXPECT_TRUE(Eventually([&] {
    clock_.Advance(kPatience);
    server_.EndStalledConnections();
    return server_.connection_count() == 1;
  }));
  EXPECT_EQ(Ask(*idle, "still here\n", 11), "still here\n");
}

TEST_F(TlsTest, AClientGivesUpOnASilentServer) {
  const FileDescriptor deaf = ListenTcp({"127.0.0.1", 0});
  const Endpoint endpoint = LocalEndpoint(deaf.get());
  EXPECT_THAT([&] { std::ignore = ConnectStream(endpoint, trust_, Duration(50)); },
              FailsWith("sent nothing"));
  std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(std::ignore = ConnectStream(endpoint, trust_, {}, stop.get_token()), Error);
}

TEST_F(TlsTest, TrustFollowsItsFileAndOutlastsABadOne) {
  const TemporaryFolder folder;
  const auto file = folder.path() / "ca.pem";
  WriteFileAtomically(file, KeyPair::SelfSigned("other").chain);
  const auto trust = Trust::FromFile(file);
  WriteFileAtomically(file, pair_.key + pair_.chain);
  EXPECT_EQ(trust->pem(), pair_.chain);
  WriteFileAtomically(file, "soon");
  EXPECT_NE(ConnectStream(endpoint_, trust, kPatience), nullptr);
}

TEST_F(TlsTest, ReadsPemHoweverItWasSaved) {
  const std::string clean = pair_.chain + pair_.chain + pair_.key;
  const auto with_line_end = [&](std::string_view ending) {
    std::string text;
    for (const char c : clean) text += c == '\n' ? ending : std::string_view(&c, 1);
    return text;
  };
  std::string utf16 = "\xFF\xFE";
  for (const char c : with_line_end("\r\n")) utf16 += {c, '\0'};
  const std::string joined = std::string(Trim(pair_.chain)) + pair_.chain + pair_.key;
  for (const std::string& text :
       {"\xEF\xBB\xBF" + clean, with_line_end("\r"), with_line_end(" \t\n\n  "), utf16, joined}) {
    EXPECT_EQ(CertificatesIn(text, ""), pair_.chain + pair_.chain);
    EXPECT_EQ(KeyIn(text, ""), pair_.key);
  }
  EXPECT_THAT([&] { std::ignore = CertificatesIn(pair_.chain + pair_.chain.substr(0, 200), ""); },
              FailsWith("Certificate 2 is damaged"));
}

TEST_F(TlsTest, ReadsTheTrustStoreThatItWrites) {
  const std::string store = JavaTrustStore(pair_.chain, "right");
  EXPECT_EQ(CertificatesIn(store, "right"), pair_.chain);
  EXPECT_THAT([&] { std::ignore = CertificatesIn(store, "wrong"); }, FailsWith("password"));
}

}  // namespace
}  // namespace foxtail::tls
