#pragma once

#include <arrow/flight/server.h>
#include <arrow/ipc/reader.h>
#include <arrow/memory_pool.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/arrow_support.h"
#include "frontends/flight_sql/flight_data.h"

namespace foxtail::frontends::flight_sql {

// What a client sends with DoPut: a command, and perhaps rows of parameters. The rows come out
// checked, and in the plain forms of their types, without dictionaries, views or 64-bit offsets.
// Every method throws Error at bad input or a limit.
class Upload final : public arrow::flight::FlightMessageReader {
 public:
  // Gives the next message, or none at the end. Throws if the rest has been cut off.
  using Source = std::function<std::optional<std::string>()>;

  static constexpr std::int64_t kMaxRows = 1'000'000;

  // Reads the first message. `max_bytes` bounds all that is sent, and all that it unpacks to.
  Upload(Source source, std::int64_t max_bytes);

  [[nodiscard]] const arrow::flight::FlightDescriptor& descriptor() const override {
    return descriptor_;
  }
  // Has no fields if the client sends no schema.
  arrow::Result<SchemaPtr> GetSchema() override;
  // The batches may outlive this.
  arrow::Result<arrow::flight::FlightStreamChunk> Next() override;
  [[nodiscard]] arrow::ipc::ReadStats stats() const override { return {}; }

 private:
  class Messages;

  // Whether there is another IPC message. If so, it is in pending_.
  [[nodiscard]] bool Peek();
  [[nodiscard]] BatchPtr MadePlain(const arrow::RecordBatch& batch);
  void CheckSize(std::int64_t bytes) const;

  const Source source_;
  const std::int64_t max_bytes_;
  arrow::ProxyMemoryPool own_pool_{arrow::default_memory_pool()};
  arrow::CappedMemoryPool pool_{&own_pool_, max_bytes_};
  arrow::flight::FlightDescriptor descriptor_;
  FlightData pending_;
  bool ended_ = false;
  SchemaPtr schema_;
  std::shared_ptr<arrow::RecordBatchReader> batches_;  // Null if there is no schema.
  std::int64_t bytes_received_ = 0;
  std::int64_t bytes_given_ = 0;
  std::int64_t rows_given_ = 0;
};

}  // namespace foxtail::frontends::flight_sql
