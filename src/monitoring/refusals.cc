#include "monitoring/refusals.h"

#include <fmt/format.h>

#include "batches/settings.h"
#include "engines/settings.h"
#include "gateway/settings.h"

namespace foxtail::monitoring {
namespace {

bool Says(const Error& error, std::string_view words) {
  return std::string_view(error.what()).find(words) != std::string_view::npos;
}

// A refusal names the setting behind it in brackets.
template <typename T>
bool Blames(const Error& error, const Setting<T>& setting) {
  return Says(error, fmt::format("({})", setting.key()));
}

}  // namespace

std::string_view ReasonForRefusal(const Error& error) {
  switch (error.kind()) {
    case ErrorKind::kLimitExceeded:
      if (Blames(error, batches::kQueueLimit)) return "queue_full";
      return Blames(error, engines::kMaxEngines) ? "engine_limit" : "limit";
    case ErrorKind::kDenied:
      return Blames(error, gateway::kDeniedUsers) || Blames(error, gateway::kDeniedAddresses)
                 ? "deny_list"
                 : "not_permitted";
    case ErrorKind::kUnavailable:
      if (Says(error, "is shutting down")) return "draining";
      return Says(error, "cannot write its audit log") ? "audit_log" : "unavailable";
    case ErrorKind::kSystem:
    case ErrorKind::kInternal:
      return "unavailable";
    default:
      return "invalid";
  }
}

std::string_view ReasonForLogin(const Error& error) {
  if (error.kind() == ErrorKind::kDenied) return "credentials";
  return error.kind() == ErrorKind::kLimitExceeded ? "limit" : "unavailable";
}

std::optional<std::string_view> ReasonForFailure(const Error& error) {
  if (error.kind() == ErrorKind::kDenied) return "not_permitted";
  if (error.sql_state() == "42501") return "access_rule";  // An engine's own refusal.
  if (error.kind() == ErrorKind::kLimitExceeded && Blames(error, engines::kMaxEngines)) {
    return "engine_limit";
  }
  return std::nullopt;
}

}  // namespace foxtail::monitoring
