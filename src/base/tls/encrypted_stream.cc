#include "base/tls/encrypted_stream.h"

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <sys/socket.h>

#include <cerrno>
#include <chrono>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/tls/openssl.h"

namespace foxtail::tls {
namespace {

using std::chrono::steady_clock;

// This much is encrypted for one write to the socket.
constexpr std::size_t kBatchBytes = std::size_t{64} << 10;
// A handshake fits in the socket's buffer, so a peer that is merely silent never causes this wait.
constexpr Duration kHandshakeWritePatience{1000};

// What OpenSSL takes for the socket. It never waits, never raises SIGPIPE, and hides the end of the
// input, so that an answer can still go to a peer that has closed its own half. Every protocol
// above marks where its messages end, so a cut is noticed there.
struct Wire {
  explicit Wire(FileDescriptor given) : socket(std::move(given)) {}

  FileDescriptor socket;
  std::string output;
  bool input_ended = false;
  bool awaits_hello = false;
  bool plaintext_peer = false;

  static Wire& Of(BIO* bio) { return *static_cast<Wire*>(BIO_get_data(bio)); }

  static int Write(BIO* bio, const char* bytes, int size) {
    Of(bio).output.append(bytes, static_cast<std::size_t>(size));
    return size;
  }

  static int Read(BIO* bio, char* bytes, int size) {
    Wire& wire = Of(bio);
    const ssize_t received =
        recv(wire.socket.get(), bytes, static_cast<std::size_t>(size), MSG_DONTWAIT);
    if (received > 0 && std::exchange(wire.awaits_hello, false)) {
      wire.plaintext_peer = bytes[0] != SSL3_RT_HANDSHAKE;
    }
    BIO_clear_retry_flags(bio);
    if (received > 0 && !wire.plaintext_peer) return static_cast<int>(received);
    if (received == 0 || (received < 0 && errno != EAGAIN && errno != EINTR)) {
      wire.input_ended = true;
    }
    BIO_set_retry_read(bio);
    return -1;
  }

  static long Control(BIO* /*bio*/, int command, long /*number*/, void* /*pointer*/) {
    return command == BIO_CTRL_FLUSH ? 1 : 0;
  }

  static const BIO_METHOD* Method() {
    static const BIO_METHOD* const method = [] {
      BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "wire");
      Require(made != nullptr, "Cannot set TLS up");
      BIO_meth_set_write(made, Write);
      BIO_meth_set_read(made, Read);
      BIO_meth_set_ctrl(made, Control);
      return made;
    }();
    return method;
  }
};

class EncryptedStream final : public Stream {
 public:
  EncryptedStream(SSL_CTX* context, FileDescriptor socket)
      : wire_(std::move(socket)), ssl_(SSL_new(context)) {
    Owned<BIO> bio(BIO_new(Wire::Method()));
    Require(ssl_ && bio, "Cannot set TLS up");
    BIO_set_data(bio.get(), &wire_);
    BIO_set_init(bio.get(), 1);
    BIO* both_ways = bio.release();
    SSL_set_bio(ssl_.get(), both_ways, both_ways);
  }

  void AwaitClient() {
    wire_.awaits_hello = true;
    SSL_set_accept_state(ssl_.get());
  }

  void Greet(const std::string& host, Duration patience) {
    SSL_set_hostflags(ssl_.get(), X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    // It takes an address as well as a name. An empty one would turn the check off.
    Require(!host.empty() && SSL_set1_host(ssl_.get(), host.c_str()) == 1 &&
                (IsAddress(host) || SSL_set_tlsext_host_name(ssl_.get(), host.c_str()) == 1),
            "Cannot check a certificate for that host");
    const TimePoint start = steady_clock::now();
    while (true) {
      ERR_clear_error();
      const bool done = Progressed(SSL_connect(ssl_.get()));
      Flush(patience);
      if (done) return;
      if (wire_.input_ended) {
        throw Error(ErrorKind::kUnavailable, "It closed the connection, and may not use TLS");
      }
      AwaitInputSince(start, patience);
    }
  }

  [[nodiscard]] int socket() const override { return wire_.socket.get(); }
  [[nodiscard]] bool encrypted() const override { return true; }

  [[nodiscard]] bool holds_input() const override {
    return wire_.input_ended || SSL_pending(ssl_.get()) > 0;
  }

  void Send(std::initializer_list<std::string_view> parts, Duration patience) override {
    for (std::string_view part : parts) {
      while (!part.empty()) {
        const std::string_view batch = part.substr(0, kBatchBytes);
        if (!Encrypt(batch)) throw Error(ErrorKind::kUnavailable, "The TLS connection is broken");
        part.remove_prefix(batch.size());
        if (wire_.output.size() >= kBatchBytes) Flush(patience);
      }
    }
    Flush(patience);
    wire_.output.shrink_to_fit();
  }

  std::size_t ReceiveSome(std::span<char> buffer, Duration patience) override {
    const TimePoint start = steady_clock::now();
    while (true) {
      const std::optional<std::size_t> size = ReceiveReady(buffer);
      if (size == 0) throw Error(ErrorKind::kUnavailable, "The peer closed the connection");
      if (size) return *size;
      AwaitInputSince(start, patience);
    }
  }

  std::optional<std::size_t> ReceiveReady(std::span<char> buffer) override {
    std::size_t total = 0;
    for (bool more = true; more && total < buffer.size();) {
      std::size_t size = 0;
      ERR_clear_error();
      more = Progressed(SSL_read_ex(ssl_.get(), &buffer[total], buffer.size() - total, &size));
      total += size;
    }
    if (wire_.plaintext_peer) {
      throw Error(ErrorKind::kDenied, "This port needs TLS: connect with ssl=true, or https://");
    }
    Flush(kHandshakeWritePatience);
    return total > 0 || wire_.input_ended ? std::optional(total) : std::nullopt;
  }

  void SayLastWords(std::string_view words) override {
    if (wire_.plaintext_peer) {
      wire_.output = words;
    } else if (SSL_is_init_finished(ssl_.get()) == 1 && Encrypt(words)) {
      SSL_shutdown(ssl_.get());
      ERR_clear_error();
    }
    GiveUp();
    shutdown(socket(), SHUT_WR);
  }

 private:
  [[nodiscard]] bool Encrypt(std::string_view bytes) {
    std::size_t written = 0;
    if (broken_) return false;
    if (bytes.empty() || SSL_write_ex(ssl_.get(), bytes.data(), bytes.size(), &written) == 1) {
      return true;
    }
    ERR_clear_error();
    return false;
  }

  // Judges what a call of OpenSSL's returned: false if it lacks input.
  bool Progressed(int result) {
    if (result == 1) return true;
    const int failure = SSL_get_error(ssl_.get(), result);
    if (failure == SSL_ERROR_ZERO_RETURN) wire_.input_ended = true;
    if (failure == SSL_ERROR_ZERO_RETURN || failure == SSL_ERROR_WANT_READ) return false;
    const int reason = ERR_GET_REASON(ERR_peek_error());
    std::string cause = "TLS failed: " + TakeCause();
    if (const long verdict = SSL_get_verify_result(ssl_.get()); verdict != X509_V_OK) {
      cause =
          fmt::format("Its certificate is not trusted: {}", X509_verify_cert_error_string(verdict));
    } else if (reason == SSL_R_WRONG_VERSION_NUMBER || reason == SSL_R_PACKET_LENGTH_TOO_LONG) {
      cause = "The peer does not use TLS";
    }
    GiveUp();
    throw Error(ErrorKind::kUnavailable, cause);
  }

  // Sends what can go at once, such as the alert that tells the peer why.
  void GiveUp() {
    send(socket(), wire_.output.data(), wire_.output.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    wire_.output.clear();
    broken_ = true;
  }

  void Flush(Duration patience) {
    if (wire_.output.empty()) return;
    try {
      SendAll(socket(), {wire_.output}, patience);
      wire_.output.clear();
    } catch (const Error&) {
      wire_.output.clear();
      broken_ = true;  // A record may have been cut.
      throw;
    }
  }

  // Counted from `start`, so that a trickle of bytes which never makes a record gains no time.
  void AwaitInputSince(TimePoint start, Duration patience) const {
    const auto left = patience - std::chrono::duration_cast<Duration>(steady_clock::now() - start);
    const bool for_ever = patience == Duration::zero();
    if ((!for_ever && left <= Duration::zero()) ||
        !AwaitInput(socket(), for_ever ? patience : left)) {
      throw Error(ErrorKind::kTimedOut,
                  fmt::format("The peer sent nothing for {} ms", patience.count()));
    }
  }

  Wire wire_;
  const Owned<SSL> ssl_;
  bool broken_ = false;  // Nothing more can be sent.
};

}  // namespace

std::unique_ptr<Stream> ServerStream(SSL_CTX* context, FileDescriptor socket) {
  auto stream = std::make_unique<EncryptedStream>(context, std::move(socket));
  stream->AwaitClient();
  return stream;
}

std::unique_ptr<Stream> ClientStream(SSL_CTX* context, FileDescriptor socket,
                                     const Endpoint& server, Duration patience,
                                     const std::stop_token& stop) {
  auto stream = std::make_unique<EncryptedStream>(context, std::move(socket));
  const std::stop_callback on_stop(stop, [raw = stream->socket()] { shutdown(raw, SHUT_RDWR); });
  try {
    stream->Greet(server.host, patience);
  } catch (const Error& error) {
    throw Error(ErrorKind::kUnavailable,
                fmt::format("Cannot connect to {} with TLS. {}", server.ToString(), error.what()));
  }
  return stream;
}

}  // namespace foxtail::tls
