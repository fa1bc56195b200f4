#pragma once

#include <cstddef>
#include <duckdb/common/types/data_chunk.hpp>
#include <memory>
#include <string>
#include <vector>

#include "base/arrow_support.h"

namespace duckdb {
class ArrowAppender;
}

// DuckDB's rows in the few Arrow types that frontends encode. No value is lost: a type that has no
// match becomes a wider one, or text.
namespace foxtail::worker {

inline constexpr std::size_t kBatchBytes = std::size_t{1} << 20;
inline constexpr std::size_t kMaxRowBytes = std::size_t{256} << 20;
inline constexpr int kMaxTypeDepth = 30;

[[nodiscard]] std::shared_ptr<arrow::DataType> ArrowTypeOf(const duckdb::LogicalType& type,
                                                           const std::string& time_zone);

// Gathers chunks into batches of about kBatchBytes, or of one row if that is larger.
class BatchBuilder {
 public:
  BatchBuilder(const std::vector<std::string>& names, const std::vector<duckdb::LogicalType>& types,
               const std::string& time_zone);
  ~BatchBuilder();

  [[nodiscard]] const SchemaPtr& schema() const { return schema_; }
  [[nodiscard]] bool empty() const { return appender_ == nullptr; }
  [[nodiscard]] bool full() const { return bytes_ >= kBatchBytes; }

  // The builder must not be full. Rows that do not fit wait for the following batches.
  void Add(std::unique_ptr<duckdb::DataChunk> chunk);

  // The rows gathered so far, or null if there are none.
  [[nodiscard]] BatchPtr Take();

 private:
  void AppendWaitingRows();

  SchemaPtr schema_;
  duckdb::vector<duckdb::LogicalType> output_types_;

  std::unique_ptr<duckdb::ArrowAppender> appender_;
  std::size_t bytes_ = 0;

  std::unique_ptr<duckdb::DataChunk> chunk_;
  std::vector<std::size_t> row_bytes_;  // Of each row of the chunk.
  std::size_t next_row_ = 0;
};

}  // namespace foxtail::worker
