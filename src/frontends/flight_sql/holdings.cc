#include "frontends/flight_sql/holdings.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "frontends/flight_sql/settings.h"

namespace foxtail::frontends::flight_sql {
namespace {

constexpr std::size_t kIdBytes = 16;

std::int64_t BytesOf(const PreparedStatement& statement) {
  return std::ssize(statement.sql) + statement.parameters.bytes;
}

}  // namespace

Error UnknownHandle(std::string_view what) {
  return {ErrorKind::kInvalidHandle,
          fmt::format("Invalid {}: it is unknown, closed, expired or another user's", what)};
}

std::optional<Uuid> Holdings::OwnerOf(std::string_view handle) {
  return handle.size() == 2 * kIdBytes ? Uuid::FromBytes(handle.substr(0, kIdBytes)) : std::nullopt;
}

std::string Holdings::AddStatement(PreparedStatement statement) {
  const std::scoped_lock lock(mutex_);
  if (statements_.size() >= kMaxStatements) {
    throw Error(
        ErrorKind::kLimitExceeded,
        fmt::format("The limit of {} prepared statements in a session is reached; close some",
                    kMaxStatements));
  }
  Charge(BytesOf(statement));
  return statements_.emplace(NewHandle(), std::move(statement)).first->first;
}

PreparedStatement Holdings::FindStatement(const std::string& handle) const {
  const std::scoped_lock lock(mutex_);
  const auto found = statements_.find(handle);
  if (found == statements_.end()) throw UnknownHandle("prepared statement");
  return found->second;
}

void Holdings::Bind(const std::string& handle, Parameters parameters) {
  const std::scoped_lock lock(mutex_);
  const auto found = statements_.find(handle);
  if (found == statements_.end()) throw UnknownHandle("prepared statement");
  Charge(parameters.bytes - found->second.parameters.bytes);
  found->second.parameters = std::move(parameters);
}

void Holdings::RemoveStatement(const std::string& handle) {
  const std::scoped_lock lock(mutex_);
  if (const auto removed = statements_.extract(handle)) bytes_ -= BytesOf(removed.mapped());
}

std::string Holdings::AddResult(ExecutionPtr execution) {
  const std::scoped_lock lock(mutex_);
  const auto unread = [](const HeldResult& result) { return !result.being_read; };
  if (std::cmp_greater_equal(std::ranges::count_if(results_, unread), kMaxUnreadResults)) {
    const auto oldest = std::ranges::find_if(results_, unread);
    oldest->execution->Close("a newer result needed its place");
    results_.erase(oldest);
  }
  return results_.emplace_back(NewHandle(), std::move(execution), clock_.Now()).handle;
}

ExecutionPtr Holdings::FindResult(const std::string& handle) {
  const std::scoped_lock lock(mutex_);
  return Held(handle).execution;
}

ExecutionPtr Holdings::BeginReading(const std::string& handle) {
  const std::scoped_lock lock(mutex_);
  HeldResult& result = Held(handle);
  if (std::exchange(result.being_read, true)) {
    throw Error(ErrorKind::kInvalidState, "This ticket is being read, and can be read only once");
  }
  return result.execution;
}

void Holdings::Sweep(Duration patience) {
  const std::scoped_lock lock(mutex_);
  for (const HeldResult& result : results_) {
    if (result.being_read || !clock_.Exceeded(result.last_used, patience)) continue;
    result.execution->Close(fmt::format("its client did not read it ({})", kClientTimeout.key()));
  }
  results_.remove_if([](const HeldResult& result) { return result.execution->closed(); });
}

void Holdings::Clear() {
  const std::scoped_lock lock(mutex_);
  statements_.clear();
  bytes_ = 0;
  results_.clear();
}

bool Holdings::empty() const {
  const std::scoped_lock lock(mutex_);
  return statements_.empty() && results_.empty();
}

std::string Holdings::NewHandle() const {
  return std::string(owner_.bytes()).append(Uuid::Random().bytes());
}

Holdings::HeldResult& Holdings::Held(const std::string& handle) {
  const auto found = std::ranges::find(results_, handle, &HeldResult::handle);
  if (found == results_.end()) throw UnknownHandle("ticket");
  found->last_used = clock_.Now();
  return *found;
}

void Holdings::Charge(std::int64_t bytes) {
  if (bytes > max_bytes_ - bytes_) {
    throw Error(ErrorKind::kLimitExceeded,
                fmt::format("A session's prepared statements and their parameters may take {} "
                            "bytes (twice {}); close some",
                            max_bytes_, kMaxMessageSize.key()));
  }
  bytes_ += bytes;
}

}  // namespace foxtail::frontends::flight_sql
