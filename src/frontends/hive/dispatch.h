#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "frontends/hive/service.h"

namespace foxtail::frontends::hive {

// An encoded reply, in pieces so that rows need not be copied.
struct Reply {
  std::string head;
  std::string rows;
  std::string_view tail;

  [[nodiscard]] std::size_t size() const { return head.size() + rows.size() + tail.size(); }
  [[nodiscard]] std::string Joined() && { return (std::move(head) + rows).append(tail); }
};

// Serves encoded calls, whatever transport brought them. For one thread at a time.
class Dispatcher {
 public:
  explicit Dispatcher(std::shared_ptr<Service> service)
      : service_(std::move(service)), processor_(service_) {}

  // `call` has passed MeasureThriftCall().
  [[nodiscard]] Reply Serve(std::string_view call);

 private:
  std::shared_ptr<Service> service_;
  wire::HiveServerProcessor processor_;
};

// The answer to a call that could not be served at all. `call` is empty if none could be read.
[[nodiscard]] std::string ProtocolError(std::string_view call, const std::string& message);

}  // namespace foxtail::frontends::hive
