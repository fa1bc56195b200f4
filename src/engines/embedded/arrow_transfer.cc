#include "engines/embedded/arrow_transfer.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace foxtail::engines::embedded {

std::string SerializeParameters(const BatchPtr& row) {
  if (!row || row->num_columns() == 0) return {};
  if (row->num_rows() != 1) {
    throw Error(ErrorKind::kInvalidInput,
                fmt::format("A statement takes one row of parameters, not {}", row->num_rows()));
  }
  if (const arrow::Status status = row->ValidateFull(); !status.ok()) {
    throw Error(ErrorKind::kInvalidInput,
                "The parameters are not valid Arrow data: " + Printable(status.message()));
  }
  const auto output = Unwrap(arrow::io::BufferOutputStream::Create());
  const auto writer = Unwrap(arrow::ipc::MakeStreamWriter(output, row->schema()));
  Check(writer->WriteRecordBatch(*row));
  Check(writer->Close());
  return Unwrap(output->Finish())->ToString();
}

std::shared_ptr<arrow::Buffer> ReceiveRows(wire::EngineClient& engine, std::int64_t size) {
  if (size == 0) return nullptr;
  // From malloc, which base/allocator.h tunes for batches. Unlike a string, it is not cleared.
  auto rows = Unwrap(arrow::AllocateBuffer(size, arrow::system_memory_pool()));
  engine.getInputProtocol()->getTransport()->readAll(rows->mutable_data(),
                                                     static_cast<std::uint32_t>(size));
  return rows;
}

BatchPtr ReadRows(const SchemaPtr& schema, std::shared_ptr<arrow::Buffer> rows) {
  if (!rows) return nullptr;
  arrow::io::BufferReader reader(std::move(rows));
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  const arrow::ipc::DictionaryMemo dictionaries;
  return Unwrap(arrow::ipc::ReadRecordBatch(schema, &dictionaries, options, &reader));
}

}  // namespace foxtail::engines::embedded
