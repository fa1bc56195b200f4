#include <fmt/format.h>

#include <array>
#include <climits>
#include <map>
#include <utility>

#include "base/error.h"
#include "base/http/incoming.h"
#include "base/http/target.h"
#include "base/text.h"
#include "protocols/hive_link.h"
#include "protocols/sign_in.h"

namespace foxtail::protocols {
namespace {

// A call cannot be repeated, so it is not sent on a connection that the server may be closing.
constexpr std::chrono::seconds kMaxIdleTime{2};
constexpr std::size_t kMaxCookies = 32;

// What the links of one dialer share.
struct Caller {
  std::shared_ptr<const tls::Trust> trust;
  std::string target;
  Authorizer authorize;
  std::string login_cookie;                    // Its name; empty if none is used.
  std::map<std::string, std::string> cookies;  // A load balancer's too.
};

Authorizer AuthorizerFor(const JdbcUrl& url) {
  if (url.sign_in == JdbcUrl::SignIn::kToken) return Bearer(url.token);
  if (url.sign_in == JdbcUrl::SignIn::kKerberos) {
    return Negotiate({url.login, url.server_principal});
  }
  return Basic(url.user, url.password.empty() ? "anonymous" : url.password);
}

class HttpLink final : public HiveLink {
 public:
  HttpLink(Endpoint server, std::shared_ptr<Caller> caller)
      : server_(std::move(server)), caller_(std::move(caller)) {
    Connect();
  }

  void Call(std::string_view call, const WaitHook& on_wait) override {
    const bool by_cookie = caller_->cookies.contains(caller_->login_cookie);
    int status = Post(call, on_wait);
    if (status == 401 && by_cookie) {  // It has expired.
      caller_->cookies.erase(caller_->login_cookie);
      status = Post(call, on_wait);
    }
    if (status != 200) ThrowHttpFailure(status, reply_);
    reply_taken_ = false;
  }

  std::string_view Receive() override {
    if (std::exchange(reply_taken_, true) || reply_.empty()) {
      throw Error(ErrorKind::kInvalidInput, "The reply is not a HiveServer2's. Check httpPath");
    }
    return reply_;
  }

 private:
  void Connect() {
    stream_ = ConnectStream(server_, caller_->trust, kConnectPatience);
    idle_since_ = std::chrono::steady_clock::now();
  }

  // Returns the status.
  int Post(std::string_view call, const WaitHook& on_wait) {
    const std::string head = fmt::format(
        "POST {} HTTP/1.1\r\nHost: {}\r\nContent-Type: application/x-thrift\r\n"
        "Content-Length: {}\r\nX-XSRF-HEADER: true\r\n{}\r\n",
        caller_->target, server_.ToString(), call.size(), Credentials());
    std::array<char, 4096> buffer{};
    if (std::chrono::steady_clock::now() - idle_since_ > kMaxIdleTime) Connect();
    stream_->Send({head, call}, kStallPatience);

    http::Incoming response(http::Incoming::Kind::kResponse, *stream_,
                            AwaitReply(*stream_, buffer, on_wait), kStallPatience);
    reply_ = response.ReadAll(INT_MAX);
    KeepCookies(response.Header("Set-Cookie"));
    idle_since_ = response.keeps_alive() ? std::chrono::steady_clock::now() : TimePoint();
    return response.head().status;
  }

  // As lines of the head.
  [[nodiscard]] std::string Credentials() const {
    std::string lines;
    for (const auto& [name, value] : caller_->cookies) {
      lines += fmt::format("{}{}={}", lines.empty() ? "Cookie: " : "; ", name, value);
    }
    if (!lines.empty()) lines += "\r\n";
    if (caller_->cookies.contains(caller_->login_cookie)) return lines;
    return fmt::format("{}Authorization: {}\r\n", lines, caller_->authorize(server_.host));
  }

  // Commas stand between the cookies, and within a date, whose rest has no = before its ;.
  void KeepCookies(std::string_view header) {
    if (caller_->login_cookie.empty()) return;
    for (const std::string& cookie : SplitList(header, ',')) {
      const std::string pair = cookie.substr(0, cookie.find(';'));
      const std::size_t equals = pair.find('=');
      if (equals == 0 || equals == std::string::npos) continue;
      caller_->cookies.erase(pair.substr(0, equals));
      if (equals + 1 < pair.size() && caller_->cookies.size() < kMaxCookies) {
        caller_->cookies.emplace(pair.substr(0, equals), pair.substr(equals + 1));
      }
    }
  }

  Endpoint server_;
  std::shared_ptr<Caller> caller_;
  std::unique_ptr<Stream> stream_;
  TimePoint idle_since_;  // Long ago, if the stream is spent.
  std::string reply_;
  bool reply_taken_ = true;
};

}  // namespace

HiveDialer HttpDialer(const JdbcUrl& url, std::shared_ptr<const tls::Trust> trust) {
  std::string target;
  for (const std::string& part : SplitList(url.http_path, '/')) target += '/' + http::Escape(part);
  const auto caller = std::make_shared<Caller>(Caller{.trust = std::move(trust),
                                                      .target = target.empty() ? "/" : target,
                                                      .authorize = AuthorizerFor(url),
                                                      .login_cookie = url.cookie_name});
  return [caller](const Endpoint& server) { return std::make_unique<HttpLink>(server, caller); };
}

}  // namespace foxtail::protocols
