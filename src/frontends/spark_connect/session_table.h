#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "frontends/spark_connect/client_session.h"

namespace foxtail::frontends::spark_connect {

// The sessions by login and id, and why the latest to end did so. The gateway's limits bound the
// open ones. Thread-safe. Its lock comes before the gateway's, and is not held while waiting.
class SessionTable {
  struct Entry;

 public:
  // A client that has had a reply from an older one is still told that its session is gone.
  static constexpr std::size_t kMaxEndings = 10'000;
  // PySpark follows a failed call with others, which should not each wait for a launch of their
  // own.
  static constexpr Duration kLaunchFailureMemory{10'000};

  // One call's use of a session whose engine is ready.
  class Visit {
   public:
    // Finds the session, or opens it if `method` may, and waits for its engine. Throws Error.
    Visit(SessionTable& table, Method method, const Envelope& envelope,
          const protocols::GrpcServerCall& call);
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit();

    [[nodiscard]] ClientSession& session() const;
    [[nodiscard]] const std::shared_ptr<void>& busy() const { return busy_; }

   private:
    SessionTable& table_;
    const std::shared_ptr<Entry> entry_;
    std::shared_ptr<void> busy_;
  };

  explicit SessionTable(Surroundings& surroundings) : surroundings_(surroundings) {}

  // No effect if there is no such session.
  void Release(const Envelope& envelope);

  // Enforces the frontend's own timeouts, and forgets the sessions that the gateway has closed.
  void Sweep();

 private:
  using Key = std::pair<std::string, std::string>;  // The login and the id.
  using EntryPtr = std::shared_ptr<Entry>;

  struct Ending {
    Error error;
    std::optional<TimePoint> forgotten_at;
  };

  [[nodiscard]] EntryPtr Enter(Method method, const Envelope& envelope,
                               const protocols::GrpcServerCall& call);
  void Leave(Entry& entry);
  // Ends a session whose engine could not be had, and returns what to tell its client.
  [[nodiscard]] Error Fail(Entry& entry, const Error& cause);
  [[nodiscard]] EntryPtr Open(const Key& key, const protocols::GrpcServerCall& call);

  // These need mutex_.
  void Close(Entry& entry, std::string_view why);
  void End(Entry& entry, std::string_view why, std::optional<Ending> ending);

  Surroundings& surroundings_;

  std::mutex mutex_;
  std::condition_variable opened_;
  std::set<Key> opening_;
  std::map<Key, EntryPtr> open_;
  std::map<Key, Ending> endings_;
  std::deque<Key> ending_order_;  // Oldest first. Has every key of endings_.
};

}  // namespace foxtail::frontends::spark_connect
