#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "base/arrow_support.h"

namespace foxtail::worker {

// The rows of a result, read once and by one thread at a time. Destroying it early ends the query.
class RowSource {
 public:
  struct Part {
    BatchPtr batch;  // Null, or of at least one row.
    bool last = false;
  };

  virtual ~RowSource() = default;
  [[nodiscard]] virtual SchemaPtr schema() const = 0;
  // Must not be called again after the last part or a failure.
  [[nodiscard]] virtual Part Next() = 0;
};

struct Outcome {
  std::unique_ptr<RowSource> rows;  // Null if the statement returns no rows by nature.
  std::optional<std::int64_t> modified_rows;
};

// What can be told of a statement without running it.
struct Signature {
  SchemaPtr parameters;  // The null type stands for any.
  SchemaPtr columns;     // Null if only running tells; empty if it returns no rows by nature.
};

}  // namespace foxtail::worker
