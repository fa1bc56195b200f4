#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/http/incoming.h"
#include "base/sockets.h"
#include "base/stream.h"

namespace foxtail::http {

struct Request {
  std::string method;
  std::string target;  // Its parts are escaped already.
  Headers headers;
  std::string body;

  // For a body too large to hold: `produce` hands the next `produced_bytes` of it to its argument.
  using Sink = std::function<void(std::string_view)>;
  std::function<void(const Sink&)> produce;
  std::uint64_t produced_bytes = 0;
};

// One request, on a connection of its own, and its response. No proxy is used.
class Call {
 public:
  // Returns once the response's head has come. `patience` is for each wait. A stop makes this, or
  // a later read, throw. With `trust` it is HTTPS. Throws Error.
  Call(const Endpoint& server, const Request& request, Duration patience,
       const std::stop_token& stop = {}, const std::shared_ptr<const tls::Trust>& trust = nullptr);

  [[nodiscard]] Incoming& response() { return *response_; }

 private:
  struct HangUp {
    int socket;
    void operator()() const;
  };

  std::unique_ptr<Stream> stream_;
  std::stop_callback<HangUp> on_stop_;
  std::optional<Incoming> response_;
};

}  // namespace foxtail::http
