#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/http/server.h"
#include "base/http/target.h"
#include "base/uuid.h"
#include "frontends/rest/fields.h"
#include "security/audit.h"

namespace foxtail::frontends::rest {

inline constexpr std::size_t kMaxJsonBytes = std::size_t{4} << 20;

// An Error whose kind does not tell its HTTP status.
class Refusal : public Error {
 public:
  Refusal(int status, const std::string& message)
      : Error(ErrorKind::kInvalidInput, message), status_(status) {}
  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

struct Caller {
  std::string login;
  std::string address;
  bool is_administrator = false;
  // Another gateway has passed the request on, and it is to be answered for this one alone.
  bool through_peer = false;
};

// One request. What is malformed throws an Error that names it.
class Request {
 public:
  // `subjects` are the parts of the path that the route leaves open.
  Request(http::Exchange& exchange, http::Target target, std::vector<std::string> subjects,
          Caller caller);

  [[nodiscard]] http::Exchange& exchange() const { return exchange_; }
  [[nodiscard]] const Caller& caller() const { return caller_; }
  void RequireAdministrator() const;

  // What a route knows and the audit log should, such as a batch's id. Giving it a kind has the
  // request recorded.
  [[nodiscard]] security::AuditEvent& event() { return event_; }

  // With `api` and `v1`.
  [[nodiscard]] const std::vector<std::string>& path() const { return target_.path; }
  [[nodiscard]] const std::string& subject(std::size_t index = 0) const { return subjects_[index]; }
  // The first subject. If it is no UUID, there is no such `kind` of thing.
  [[nodiscard]] Uuid Id(std::string_view kind) const;

  // An empty parameter counts as absent.
  [[nodiscard]] std::string Query(std::string_view name) const;
  [[nodiscard]] std::int64_t QueryNumber(std::string_view name, std::int64_t otherwise,
                                         std::int64_t min) const;
  [[nodiscard]] bool QueryFlag(std::string_view name) const;

  // Read at the first call. `setting` is the one that `max_bytes` follows from, if any.
  [[nodiscard]] const std::string& Body(std::size_t max_bytes = kMaxJsonBytes,
                                        std::string_view setting = {});
  [[nodiscard]] Fields BodyFields() { return {Body(), "The body"}; }

 private:
  http::Exchange& exchange_;
  const http::Target target_;
  const std::vector<std::string> subjects_;
  const Caller caller_;
  std::optional<std::string> body_;
  security::AuditEvent event_;
};

// Throws as BadField() unless it is UTF-8 without NUL.
void CheckText(std::string_view field, std::string_view text);

}  // namespace foxtail::frontends::rest
