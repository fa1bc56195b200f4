#include "gateway/directory.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "gateway/settings.h"

namespace foxtail::gateway {
namespace {

// Clients look for the first two words.
Error InvalidHandle(std::string_view kind, const Uuid& id) {
  return {ErrorKind::kInvalidHandle,
          fmt::format("Invalid {}Handle {}: it is unknown, closed, expired or another user's", kind,
                      id.ToString())};
}

Error TooManyOperations(std::size_t limit, const Setting<std::int64_t>& setting) {
  return {ErrorKind::kLimitExceeded,
          fmt::format("The limit of {} open operations is reached ({}); close some statements",
                      limit, setting.key())};
}

}  // namespace

void Directory::AddSession(const SessionPtr& session, const OperationPtr& launch,
                           Duration idle_timeout) {
  const std::scoped_lock lock(mutex_);
  SessionEntry& entry = sessions_[session->handle().id];
  entry = {session, idle_timeout, clock_.Now(), launch->handle().id};
  Link(entry, launch);
}

Directory::Removed Directory::AddOperation(const Session& session, const OperationPtr& operation) {
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find(session.handle().id);
  if (found == sessions_.end()) throw InvalidHandle("Session", session.handle().id);
  SessionEntry& entry = found->second;

  Removed removed;
  const std::size_t open = entry.operations.size() - operations_.count(entry.launch);
  const bool session_full = open >= limits_.operations_per_session;
  // Every session is allowed one operation beyond the total, so that leaks elsewhere cannot lock
  // a well-behaved client out.
  if (session_full || (open > 0 && operations_.size() >= limits_.operations + sessions_.size())) {
    const auto spent = std::ranges::find_if(entry.operations, [&](const OperationPtr& candidate) {
      return candidate->handle().id != entry.launch && candidate->Spent();
    });
    if (spent == entry.operations.end()) {
      throw session_full
          ? TooManyOperations(limits_.operations_per_session, kMaxOperationsPerSession)
          : TooManyOperations(limits_.operations, kMaxOperations);
    }
    Unlink((*spent)->handle().id, removed);
  }
  Link(entry, operation);
  return removed;
}

SessionPtr Directory::FindSession(const Handle& handle, const Caller& caller) {
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find(handle.id);
  if (found == sessions_.end() || !found->second.session->handle().Matches(handle) ||
      !caller(found->second.session->identity().login)) {
    throw InvalidHandle("Session", handle.id);
  }
  found->second.last_used = clock_.Now();
  return found->second.session;
}

FoundOperation Directory::FindOperation(const Handle& handle, const Caller& caller) {
  const std::scoped_lock lock(mutex_);
  const auto found = operations_.find(handle.id);
  if (found == operations_.end() || !(*found->second.position)->handle().Matches(handle) ||
      !caller(found->second.owner->session->identity().login)) {
    throw InvalidHandle("Operation", handle.id);
  }
  found->second.owner->last_used = clock_.Now();
  (*found->second.position)->Touch();
  return {found->second.owner->session, *found->second.position};
}

Handle Directory::SessionHandle(const Uuid& id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find(id);
  if (found == sessions_.end()) throw InvalidHandle("Session", id);
  return found->second.session->handle();
}

Handle Directory::OperationHandle(const Uuid& id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = operations_.find(id);
  if (found == operations_.end()) throw InvalidHandle("Operation", id);
  return (*found->second.position)->handle();
}

std::optional<FoundOperation> Directory::ViewOperation(const Uuid& id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = operations_.find(id);
  if (found == operations_.end()) return std::nullopt;
  return FoundOperation{found->second.owner->session, *found->second.position};
}

std::vector<SessionView> Directory::View(const std::optional<Uuid>& id) const {
  const std::scoped_lock lock(mutex_);
  std::vector<SessionView> views;
  const auto [first, end] =
      id ? sessions_.equal_range(*id) : std::pair(sessions_.begin(), sessions_.end());
  for (const auto& [unused, entry] : std::ranges::subrange(first, end)) {
    views.push_back({entry.session,
                     {entry.operations.begin(), entry.operations.end()},
                     entry.total_operations,
                     std::chrono::duration_cast<Duration>(clock_.Now() - entry.last_used)});
  }
  return views;
}

Directory::Removed Directory::RemoveSession(const Uuid& id) {
  const std::scoped_lock lock(mutex_);
  Removed removed;
  UnlinkSession(id, removed);
  return removed;
}

Directory::Removed Directory::RemoveOperation(const Uuid& id) {
  const std::scoped_lock lock(mutex_);
  Removed removed;
  Unlink(id, removed);
  return removed;
}

Directory::Removed Directory::RemoveExpired() {
  const std::scoped_lock lock(mutex_);
  Removed removed;
  const TimePoint now = clock_.Now();
  for (auto next = sessions_.begin(); next != sessions_.end();) {
    auto& [id, entry] = *next++;
    for (auto following = entry.operations.begin(); following != entry.operations.end();) {
      const Operation& operation = **following++;
      entry.last_used = std::max(entry.last_used, now - operation.IdleTime());
      if (operation.Expired()) Unlink(operation.handle().id, removed);
    }
    if (clock_.Exceeded(entry.last_used, entry.idle_timeout)) UnlinkSession(id, removed);
  }
  return removed;
}

Directory::Removed Directory::RemoveAll() {
  const std::scoped_lock lock(mutex_);
  Removed removed;
  while (!sessions_.empty()) UnlinkSession(sessions_.begin()->first, removed);
  return removed;
}

std::vector<OperationPtr> Directory::Operations() const {
  const std::scoped_lock lock(mutex_);
  std::vector<OperationPtr> all;
  for (const auto& [id, entry] : operations_) {
    const OperationPtr& operation = *entry.position;
    if (id != entry.owner->launch || operation->running()) all.push_back(operation);
  }
  return all;
}

std::size_t Directory::session_count() const {
  const std::scoped_lock lock(mutex_);
  return sessions_.size();
}

void Directory::Link(SessionEntry& owner, const OperationPtr& operation) {
  ++owner.total_operations;
  operations_[operation->handle().id] = {
      &owner, owner.operations.insert(owner.operations.end(), operation)};
}

void Directory::Unlink(const Uuid& operation, Removed& removed) {
  const auto entry = operations_.extract(operation);
  if (entry.empty()) return;
  removed.operations.push_back(*entry.mapped().position);
  entry.mapped().owner->operations.erase(entry.mapped().position);
}

void Directory::UnlinkSession(const Uuid& session, Removed& removed) {
  const auto found = sessions_.find(session);
  if (found == sessions_.end()) return;
  SessionEntry& entry = found->second;
  while (!entry.operations.empty()) Unlink(entry.operations.front()->handle().id, removed);
  removed.sessions.push_back(entry.session);
  sessions_.erase(found);
}

}  // namespace foxtail::gateway
