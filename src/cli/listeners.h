#pragma once

#include <optional>
#include <string>
#include <utility>

#include "base/settings/setting.h"
#include "base/sockets.h"

namespace foxtail::cli {

struct Listener {
  explicit Listener(FileDescriptor listening)
      : socket(std::move(listening)), bound(LocalEndpoint(socket.get())) {}

  FileDescriptor socket;
  Endpoint bound;
};

// The ports that a gateway takes before it touches its home. Spark Connect follows `thrift`'s host.
struct Listeners {
  // Throws Error if a port is taken, or would be open to anyone without the settings saying so.
  [[nodiscard]] static Listeners Open(const Settings& settings);

  // Of protocols that are missing, and of what the network can see.
  static void Warn(const Settings& settings);

  Listener thrift;
  Listener rest;
  std::optional<Listener> thrift_http;
  std::optional<std::string> flight_sql_host;  // gRPC takes its own port, later.
};

}  // namespace foxtail::cli
