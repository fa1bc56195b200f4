#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "base/arrow_support.h"
#include "base/sockets.h"
#include "base/stream.h"
#include "worker/store/filter.h"

namespace foxtail::worker {

using RowRange = std::pair<std::int64_t, std::int64_t>;  // The first position, and the end.

struct StoreScan {
  std::string table;
  std::string snapshot;              // Empty for the latest.
  std::vector<std::string> columns;  // With none, batches carry only their row count.
  std::vector<StoreFilter> filters;  // All of them must hold.
};

struct StorePlan {
  std::string snapshot;
  std::int64_t rows = 0;  // As the bytes, those that statistics cannot rule out.
  std::int64_t bytes = 0;
  std::int64_t segments = 0;
  std::int64_t skipped_segments = 0;
  std::vector<RowRange> partitions;
};

// The answer to one scan. For one thread at a time.
class StoreRows {
 public:
  virtual ~StoreRows() = default;

  // Null at the end. Throws Error if the answer breaks off.
  [[nodiscard]] virtual BatchPtr Next() = 0;
};

// Reads the table store as one user. Calls block until `stop`, and throw an Error that is fit for
// a SQL client and never holds the token. Thread-safe.
class StoreClient {
 public:
  // `address` is "host:port". `trusted` is PEM, or empty if the store has no TLS. Makes no request.
  StoreClient(const std::string& address, std::string token, const std::string& trusted = {});

  // Those that the user may read. Gives up sooner than the other calls.
  [[nodiscard]] std::vector<std::string> Tables(const std::stop_token& stop) const;
  // The name as it is stored, or none. Throws if the user may not read the table.
  [[nodiscard]] std::optional<std::string> Find(const std::string& table,
                                                const std::stop_token& stop) const;

  // Keeps the plan's snapshot readable, also if the table is overwritten.
  [[nodiscard]] StorePlan Plan(const StoreScan& scan, std::int64_t partitions,
                               const std::stop_token& stop) const;
  [[nodiscard]] SchemaPtr Schema(const std::string& table, const std::string& snapshot,
                                 const std::stop_token& stop) const;
  [[nodiscard]] std::unique_ptr<StoreRows> Read(const StoreScan& scan, RowRange range,
                                                const std::stop_token& stop) const;

 private:
  class Answer;

  Endpoint endpoint_;
  std::string token_;
  std::shared_ptr<const tls::Trust> trust_;
};

}  // namespace foxtail::worker
