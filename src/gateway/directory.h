#pragma once

#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/clock.h"
#include "gateway/operation.h"
#include "gateway/session.h"

namespace foxtail::gateway {

// Whether a caller has signed in under a name.
using Caller = std::function<bool(const std::string& login)>;

using SessionPtr = std::shared_ptr<Session>;
using OperationPtr = std::shared_ptr<Operation>;

struct FoundOperation {
  SessionPtr session;
  OperationPtr operation;
};

// A session as it was at one moment.
struct SessionView {
  SessionPtr session;
  std::vector<OperationPtr> operations;  // Oldest first.
  std::int64_t total_operations = 0;     // With those that have been closed.
  Duration idle_time{};
};

// The open sessions and operations, by handle. It only keeps the books: what it removes, its
// caller closes. Thread-safe, and never blocks. Its lock comes before an operation's.
class Directory {
 public:
  struct Limits {
    std::size_t operations;
    std::size_t operations_per_session;
  };

  struct Removed {
    std::vector<SessionPtr> sessions;
    std::vector<OperationPtr> operations;
  };

  Directory(const Clock& clock, const Limits& limits) : clock_(clock), limits_(limits) {}

  // `launch` is the session's first operation, to which no limit applies.
  void AddSession(const SessionPtr& session, const OperationPtr& launch, Duration idle_timeout);
  // Throws Error at a limit or if the session is gone. May remove a spent operation to make room.
  [[nodiscard]] Removed AddOperation(const Session& session, const OperationPtr& operation);

  // The guard of every request. An unknown id, a wrong secret and another user's handle all throw
  // the same Error. A lookup counts as use.
  [[nodiscard]] SessionPtr FindSession(const Handle& handle, const Caller& caller);
  [[nodiscard]] FoundOperation FindOperation(const Handle& handle, const Caller& caller);

  // For a frontend that has no secrets to check, and relies on the two above to check the owner.
  // Throws the same Error.
  [[nodiscard]] Handle SessionHandle(const Uuid& id) const;
  [[nodiscard]] Handle OperationHandle(const Uuid& id) const;

  // With `id`, only that one. Neither counts as use.
  [[nodiscard]] std::vector<SessionView> View(const std::optional<Uuid>& id = {}) const;
  [[nodiscard]] std::optional<FoundOperation> ViewOperation(const Uuid& id) const;

  // Empty if it was gone already.
  [[nodiscard]] Removed RemoveSession(const Uuid& id);
  [[nodiscard]] Removed RemoveOperation(const Uuid& id);
  [[nodiscard]] Removed RemoveExpired();
  [[nodiscard]] Removed RemoveAll();

  // All but the launches that are over.
  [[nodiscard]] std::vector<OperationPtr> Operations() const;
  [[nodiscard]] std::size_t session_count() const;

 private:
  struct SessionEntry {
    SessionPtr session;
    Duration idle_timeout;
    TimePoint last_used;
    Uuid launch;
    std::list<OperationPtr> operations;  // Oldest first.
    std::int64_t total_operations = 0;
  };

  struct OperationEntry {
    SessionEntry* owner;
    std::list<OperationPtr>::iterator position;
  };

  // These need mutex_.
  void Link(SessionEntry& owner, const OperationPtr& operation);
  void Unlink(const Uuid& operation, Removed& removed);
  void UnlinkSession(const Uuid& session, Removed& removed);

  const Clock& clock_;
  const Limits limits_;

  mutable std::mutex mutex_;
  std::map<Uuid, SessionEntry> sessions_;
  std::map<Uuid, OperationEntry> operations_;
};

}  // namespace foxtail::gateway
