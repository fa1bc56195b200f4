#include "base/http/client.h"

#include <fmt/format.h>
#include <sys/socket.h>

#include "base/error.h"

namespace foxtail::http {

void Call::HangUp::operator()() const { shutdown(socket, SHUT_RDWR); }

Call::Call(const Endpoint& server, const Request& request, Duration patience,
           const std::stop_token& stop, const std::shared_ptr<const tls::Trust>& trust)
    : stream_(ConnectStream(server, trust,
                            patience == Duration::zero() ? Duration(10'000) : patience, stop)),
      on_stop_(stop, HangUp{stream_->socket()}) {
  std::string head =
      fmt::format("{} {} HTTP/1.1\r\nHost: {}\r\nContent-Length: {}\r\n", request.method,
                  request.target, server.ToString(), request.body.size() + request.produced_bytes);
  for (const auto& [name, value] : request.headers) {
    if (value.find_first_of("\r\n") != std::string::npos) {
      throw Error(ErrorKind::kInvalidInput, fmt::format("The header {} has a line break", name));
    }
    head += fmt::format("{}: {}\r\n", name, value);
  }
  stream_->Send({head, "Connection: close\r\n\r\n", request.body}, patience);
  if (request.produce) {
    request.produce([&](std::string_view bytes) { stream_->Send({bytes}, patience); });
  }
  response_.emplace(Incoming::Kind::kResponse, *stream_, "", patience);
}

}  // namespace foxtail::http
