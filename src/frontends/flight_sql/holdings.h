#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/uuid.h"
#include "frontends/flight_sql/execution.h"

namespace foxtail::frontends::flight_sql {

using ExecutionPtr = std::shared_ptr<Execution>;

struct PreparedStatement {
  std::string sql;
  SchemaPtr columns;  // As in engines::Signature.
  Parameters parameters;
};

// The Error for a handle that names nothing of the caller's. `what` is the kind of thing.
[[nodiscard]] Error UnknownHandle(std::string_view what);

// The prepared statements and results that one client has handles for. A handle is the client's id
// and then a random one. Lookups and limits throw Error. Thread-safe, and never waits.
class Holdings {
 public:
  static constexpr std::size_t kMaxStatements = 1000;
  // Clients give up a result without a word, so the oldest makes room for one more.
  static constexpr std::size_t kMaxUnreadResults = 64;

  // `max_bytes` bounds the statements' texts and parameters. `clock` must outlive this.
  Holdings(const Uuid& owner, std::int64_t max_bytes, const Clock& clock)
      : owner_(owner), max_bytes_(max_bytes), clock_(clock) {}

  // None if it is not of a handle's form.
  [[nodiscard]] static std::optional<Uuid> OwnerOf(std::string_view handle);

  [[nodiscard]] std::string AddStatement(PreparedStatement statement);
  [[nodiscard]] PreparedStatement FindStatement(const std::string& handle) const;
  void Bind(const std::string& handle, Parameters parameters);
  // No effect if there is none.
  void RemoveStatement(const std::string& handle);

  // A result is held until it is closed.
  [[nodiscard]] std::string AddResult(ExecutionPtr execution);
  [[nodiscard]] ExecutionPtr FindResult(const std::string& handle);
  // Works once. The caller must close the result.
  [[nodiscard]] ExecutionPtr BeginReading(const std::string& handle);

  // Closes the results that nobody reads or has asked about for `patience`.
  void Sweep(Duration patience);
  void Clear();
  [[nodiscard]] bool empty() const;

 private:
  struct HeldResult {
    std::string handle;
    ExecutionPtr execution;
    TimePoint last_used;
    bool being_read = false;
  };

  [[nodiscard]] std::string NewHandle() const;
  // These need mutex_.
  [[nodiscard]] HeldResult& Held(const std::string& handle);
  void Charge(std::int64_t bytes);

  const Uuid owner_;
  const std::int64_t max_bytes_;
  const Clock& clock_;

  mutable std::mutex mutex_;
  std::map<std::string, PreparedStatement> statements_;
  std::int64_t bytes_ = 0;
  std::list<HeldResult> results_;  // Oldest first.
};

}  // namespace foxtail::frontends::flight_sql
