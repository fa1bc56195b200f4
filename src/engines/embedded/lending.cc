#include "engines/embedded/lending.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/signing.h"
#include "base/tls/context.h"
#include "base/version.h"
#include "engines/embedded/embedded_engine.h"

namespace foxtail::engines::embedded {
namespace {

constexpr Duration kPatience{5000};
constexpr Duration kTimeToClose{2000};
constexpr int kMaxHandshakes = 256;
constexpr int kMaxRelays = 4096;
constexpr std::string_view kBeforeCertificate = "\n\n";

class BorrowedLink final : public EngineLink {
 public:
  BorrowedLink(Endpoint owner, std::string secret, std::shared_ptr<const tls::Trust> trust)
      : owner_(std::move(owner)), secret_(std::move(secret)), trust_(std::move(trust)) {}

  // Returns the first number for this gateway's sessions.
  std::int64_t Join(const std::stop_token& stop) {
    std::int64_t first = 0;
    joined_ = NewChannel(stop, kPatience);
    Invoke(*joined_, stop, [&](auto& engine) { first = engine.Join(); });
    return first;
  }

  std::optional<std::string> Ending() override {
    if (!IsGoneWithin({})) return std::nullopt;
    return fmt::format("has ended or is out of reach, with its gateway at {}", owner_.host);
  }

  void Stop() override { shutdown(joined_->stream->socket(), SHUT_RDWR); }

 private:
  std::unique_ptr<Stream> Connect(const std::stop_token& stop, Duration patience) override {
    const bool brief = patience == kMoment;
    try {
      auto stream = ConnectStream(owner_, trust_, brief ? kMoment : kPatience);
      stream->Send({secret_}, kMoment);
      char admitted = 0;
      stream->ReceiveAll({&admitted, 1}, brief ? kMoment : kPatience);
      return stream;
    } catch (const Error& error) {
      if (brief) throw;
      cut_off_ = true;
      ThrowLost(stop, error.what());
    }
  }

  [[nodiscard]] bool IsGoneWithin(Duration patience) const {
    pollfd watched{.fd = joined_->stream->socket(), .events = POLLIN, .revents = 0};
    return cut_off_ || poll(&watched, 1, static_cast<int>(patience.count())) > 0;
  }

  std::string DescribeLoss(const std::string& symptom) override {
    // A dying engine's channels close one by one, and Ending() must know by the time callers do.
    if (joined_) std::ignore = IsGoneWithin(kTimeToClose);
    return fmt::format("The engine, which another gateway runs, stopped answering ({})", symptom);
  }

  const Endpoint owner_;
  const std::string secret_;
  const std::shared_ptr<const tls::Trust> trust_;
  std::unique_ptr<Channel> joined_;
  std::atomic<bool> cut_off_{false};
};

// Copies both ways until the engine closes. The end of the borrower's half is passed on, since that
// asks the engine to stop, and its answer may still follow.
void Relay(Stream& borrower, Stream& engine) {
  std::vector<char> buffer(std::size_t{64} << 10);
  const auto copy = [&](Stream& from, Stream& to) {
    const std::optional<std::size_t> size = from.ReceiveReady(buffer);
    if (size > 0) to.Send({std::string_view(buffer.data(), *size)}, {});
    return size != 0;
  };
  std::array<pollfd, 2> ends{{{.fd = borrower.socket(), .events = POLLIN, .revents = 0},
                              {.fd = engine.socket(), .events = POLLIN, .revents = 0}}};
  for (bool asking = true; copy(engine, borrower);) {
    if (asking && !copy(borrower, engine)) {
      asking = false;
      ends[0].fd = -1;
      shutdown(engine.socket(), SHUT_WR);
    }
    if (!asking || !borrower.holds_input()) poll(ends.data(), ends.size(), -1);
  }
}

std::shared_ptr<const tls::Identity> NewIdentity(const FileDescriptor& listener) {
  return tls::Identity::FromPem(tls::KeyPair::SelfSigned(LocalEndpoint(listener.get()).host));
}

}  // namespace

Lender::Lender(const std::string& host, bool encrypted)
    : listener_(ListenTcp({host, 0})),
      identity_(encrypted ? NewIdentity(listener_) : nullptr),
      acceptor_([this](const std::stop_token& stop) { Accept(stop); }) {}

std::string Lender::Offer(const std::shared_ptr<EngineProcess>& process,
                          const std::string& duckdb_version) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(by_secret_, [](const auto& entry) { return entry.second.expired(); });
  auto offer = std::ranges::find_if(
      by_secret_, [&](const auto& entry) { return entry.second.lock() == process; });
  if (offer == by_secret_.end()) offer = by_secret_.emplace(NewSecret(), process).first;
  std::string contact = fmt::format("{}\n{}\n{}\n{}", Version(), duckdb_version,
                                    LocalEndpoint(listener_.get()).ToString(), offer->first);
  if (identity_) contact.append(kBeforeCertificate).append(identity_->key_pair().chain);
  return contact;
}

void Lender::Accept(const std::stop_token& stop) {
  const std::stop_callback wake(stop, [this] { shutdown(listener_.get(), SHUT_RDWR); });
  while (!stop.stop_requested()) {
    pollfd waiting{.fd = listener_.get(), .events = POLLIN, .revents = 0};
    poll(&waiting, 1, 1000);
    const auto socket =
        std::make_shared<FileDescriptor>(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (!*socket && errno == EMFILE) std::this_thread::sleep_for(Duration(100));
    if (!*socket || handshakes_ >= kMaxHandshakes) continue;
    ++handshakes_;
    threads_.Post([this, socket, stop] {
      TuneTcp(socket->get());
      Serve(*(identity_ ? identity_->Accept(std::move(*socket)) : PlainStream(std::move(*socket))),
            stop);
    });
  }
}

void Lender::Serve(Stream& borrower, const std::stop_token& stop) {
  std::shared_ptr<EngineProcess> process = Admit(borrower);
  --handshakes_;
  if (!process) return;
  const bool has_room = ++relays_ <= kMaxRelays;
  try {
    if (!borrower.encrypted()) {
      process->HandOver(borrower.socket());
      borrower.Send({"+"}, kPatience);
    } else if (has_room) {
      auto [ours, theirs] = SocketPair();
      std::exchange(process, nullptr)->HandOver(std::exchange(theirs, {}).get());
      const std::unique_ptr<Stream> engine = PlainStream(std::move(ours));
      const std::stop_callback on_stop(stop, [&] {
        shutdown(borrower.socket(), SHUT_RDWR);
        shutdown(engine->socket(), SHUT_RDWR);
      });
      borrower.Send({"+"}, kPatience);
      Relay(borrower, *engine);
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the borrower sees it close.
  }
  --relays_;
}

std::shared_ptr<EngineProcess> Lender::Admit(Stream& borrower) {
  static const std::size_t secret_bytes = NewSecret().size();
  std::string given(secret_bytes, '\0');
  try {
    borrower.ReceiveAll(given, Duration(borrower.encrypted() ? 3000 : 1000));
  } catch (const Error&) {
    return nullptr;
  }
  const std::scoped_lock lock(mutex_);
  const auto offer = std::ranges::find_if(
      by_secret_, [&](const auto& entry) { return SecretsEqual(entry.first, given); });
  return offer == by_secret_.end() ? nullptr : offer->second.lock();
}

std::shared_ptr<Engine> BorrowEngine(const std::string& contact, bool encrypted,
                                     const std::stop_token& stop) {
  const std::size_t certificate = contact.find(kBeforeCertificate);
  const std::vector<std::string> lines = SplitList(contact.substr(0, certificate), '\n');
  if (lines.size() != 4 || lines[0] != Version()) {
    throw Error(ErrorKind::kUnavailable, "Another version of Foxtail runs it");
  }
  if (encrypted != (certificate != std::string::npos)) {
    throw Error(ErrorKind::kUnavailable, "Only one of this gateway and its own has TLS on");
  }
  const Endpoint owner = Endpoint::Parse(lines[2]);
  const auto link = std::make_shared<BorrowedLink>(
      owner, lines[3], encrypted ? tls::Trust::FromPem(contact.substr(certificate)) : nullptr);
  const std::int64_t first_id = link->Join(stop);
  return MakeEngine(link, lines[1], "a process of the gateway at " + owner.host, first_id, {});
}

}  // namespace foxtail::engines::embedded
