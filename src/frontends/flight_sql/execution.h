#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "gateway/gateway.h"

namespace foxtail::frontends::flight_sql {

// What a client has bound to a statement.
struct Parameters {
  // No value if it has bound nothing. Then the statement runs once, and otherwise for each row.
  std::optional<std::vector<BatchPtr>> batches;
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
};

// Operations that run one after another, and whose rows make one result. Thread-safe. The methods
// that wait throw the Error of the operation that failed, and go on doing so.
class Execution {
 public:
  enum class Cancellation : std::uint8_t { kDone, kUnderWay, kTooLate };
  using Start = std::function<gateway::OperationPtr()>;

  // gRPC's clients take 4 MB by default. Only a single row makes a larger batch.
  static constexpr std::int64_t kMaxBatchBytes = std::int64_t{3} << 20;

  // Calls `start` now, and again after each of the `runs`, which is positive.
  Execution(gateway::Gateway& gateway, Start start, std::int64_t runs = 1);
  // `parameters` has a row, if it has batches.
  Execution(gateway::Gateway& gateway, const gateway::SessionPtr& session,
            gateway::StatementRequest request, const Parameters& parameters);
  Execution(const Execution&) = delete;
  Execution& operator=(const Execution&) = delete;
  ~Execution() { Close(); }

  // Whether the first rows are ready, or all is done, within `patience`.
  [[nodiscard]] bool Poll(Duration patience);
  // Waits for that. A stop cancels the work, here and in Next().
  void Await(const std::stop_token& stop);
  // Null at the end.
  [[nodiscard]] BatchPtr Next(const std::stop_token& stop);

  // These three need one of the above to have succeeded.
  [[nodiscard]] SchemaPtr schema() const;
  // False if it is done, and is a statement that returns none by nature.
  [[nodiscard]] bool returns_rows() const;
  // So far. None if the engine does not tell.
  [[nodiscard]] std::optional<std::int64_t> modified_rows() const;

  // From 0 to 1, if the engine tells.
  [[nodiscard]] std::optional<double> Progress() const;
  Cancellation Cancel();
  void Close(std::string_view why = "its client closed it");
  [[nodiscard]] bool closed() const;

 private:
  [[nodiscard]] gateway::OperationPtr operation() const;
  // Starts the next run, if there is one. These two need turn_.
  [[nodiscard]] bool Advance();
  [[nodiscard]] bool Settle(Duration patience);
  void Drop();
  [[nodiscard]] Error AboutThisRun(const Error& error) const;

  gateway::Gateway& gateway_;
  const Start start_;
  const std::int64_t runs_;

  std::mutex turn_;  // Held while waiting, and taken before mutex_.
  std::deque<BatchPtr> unread_;

  mutable std::mutex mutex_;
  gateway::OperationPtr operation_;
  std::int64_t run_ = 0;
  SchemaPtr schema_;
  bool spent_ = false;
  std::optional<std::int64_t> modified_earlier_;
  std::optional<std::int64_t> modified_now_;
  bool cancelled_ = false;
  bool closed_ = false;
};

}  // namespace foxtail::frontends::flight_sql
