#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "gateway/history/fingerprint.h"
#include "gateway/history/table.h"
#include "gateway/operation_report.h"

namespace foxtail::gateway::history {

// What statements have cost, and which are therefore heavy. Statements consult and change only
// memory; Sync() trades that with the database, and so with other gateways. Thread-safe.
class History {
 public:
  // Of records that wait for Sync(). Further light ones are dropped, and at twice this all are.
  static constexpr std::size_t kMaxPending = 2000;
  // How often the table is pruned, and other gateways' verdicts are read.
  static constexpr Duration kUpkeepInterval{5000};

  // `database` and `clock` must outlive this. Blocks on the database.
  History(metadata::Database& database, const Settings& settings, const Clock& clock);
  History(const History&) = delete;
  History& operator=(const History&) = delete;
  ~History() { Sync(); }

  // None if the fingerprint is not heavy. Never blocks.
  [[nodiscard]] std::optional<std::string> WhyHeavy(const std::string& fingerprint) const;

  // `report` is of a statement that has ended. One that is not `movable` is only recorded, and
  // never called heavy. Never blocks.
  void Add(const Fingerprint& fingerprint, const OperationReport& report, bool movable);

  // Call it about once a second. If the database is away, what is pending waits for a later call.
  void Sync();

  // These block, and throw as the database does. They see all that has been added here.
  struct Listing {
    std::vector<Record> records;
    std::int64_t total = 0;
  };
  [[nodiscard]] Listing List(const Filter& filter);
  // Its next run is taken for its first. False if it was unknown.
  bool Forget(const std::string& fingerprint);

 private:
  using Pending = std::map<std::pair<std::string, std::string>, Record>;  // Fingerprint and user.

  // Empty for a light run.
  [[nodiscard]] std::string Judge(const OperationReport& report, const Cost& cost) const;

  // These need syncing_.
  void Write();
  void KeepUp();

  const Clock& clock_;
  const Cost heavy_from_;  // A figure of zero is no threshold.
  const std::int64_t light_runs_;
  const std::int64_t max_records_;
  const Duration retention_;
  Table table_;

  std::mutex syncing_;  // Taken before mutex_.
  TimePoint kept_up_at_;
  bool failing_ = false;

  mutable std::mutex mutex_;
  Verdicts heavy_;
  Verdicts changed_;
  Pending pending_;
};

}  // namespace foxtail::gateway::history
