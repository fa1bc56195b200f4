#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "gateway/history/record.h"
#include "metadata/database.h"

namespace foxtail::gateway::history {

struct Filter {
  enum class Order : std::uint8_t { kLastRun, kRuns, kTime, kMemory, kBytesRead };

  std::string user;  // Empty for all.
  std::string text;  // A part of the statement, in any case.
  bool only_heavy = false;
  Order order = Order::kLastRun;  // Highest first.
  std::int64_t from = 0;
  std::int64_t size = 100;
};

// Why a fingerprint is moved, and for how many more light runs.
struct Verdict {
  std::string why;
  std::int64_t runs_left = 0;  // 0: it is no longer heavy.
};

// By fingerprint.
using Verdicts = std::map<std::string, Verdict>;

// The history in the gateways' database. Thread-safe. Calls block, and throw as the database's do.
class Table {
 public:
  explicit Table(metadata::Database& database) : database_(database) {}

  // Adds the runs to what is there and replaces the verdicts, all or nothing.
  void Add(const std::vector<Record>& runs, const Verdicts& verdicts);

  [[nodiscard]] Verdicts Heavy();
  [[nodiscard]] std::vector<Record> List(const Filter& filter);
  [[nodiscard]] std::int64_t Count(const Filter& filter);

  // Every user's records of it, and its verdict. False if there were none.
  bool Forget(const std::string& fingerprint);
  // Drops what last ran before `oldest_run`, and then light records before heavy ones.
  void Prune(std::int64_t max_records, std::int64_t oldest_run);

 private:
  metadata::Database& database_;
};

}  // namespace foxtail::gateway::history
