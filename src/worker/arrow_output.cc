#include "worker/arrow_output.h"

#include <arrow/c/abi.h>
#include <arrow/c/bridge.h>
#include <arrow/type.h>
#include <fmt/format.h>

#include <cstdint>
#include <duckdb/common/arrow/arrow_appender.hpp>
#include <duckdb/common/types/interval.hpp>
#include <duckdb/common/vector_operations/vector_operations.hpp>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "worker/errors.h"

namespace foxtail::worker {
namespace {

using duckdb::LogicalType;
using duckdb::PhysicalType;
using Id = duckdb::LogicalTypeId;

// The type that values are cast to, so that DuckDB's appender lays them out as ArrowTypeOf says.
LogicalType OutputType(const LogicalType& type, int depth = 0) {
  if (depth > kMaxTypeDepth) {
    throw Error(ErrorKind::kLimitExceeded,
                fmt::format("A result's types may nest {} deep at most", kMaxTypeDepth));
  }
  switch (type.id()) {
    case Id::SQLNULL:
    case Id::BOOLEAN:
    case Id::TINYINT:
    case Id::SMALLINT:
    case Id::INTEGER:
    case Id::BIGINT:
    case Id::FLOAT:
    case Id::DOUBLE:
    case Id::BLOB:
    case Id::DATE:
    case Id::TIMESTAMP:
    case Id::TIMESTAMP_NS:
    case Id::TIMESTAMP_TZ:
    case Id::INTERVAL:
      return type.id();
    case Id::DECIMAL:
      return LogicalType::DECIMAL(duckdb::DecimalType::GetWidth(type),
                                  duckdb::DecimalType::GetScale(type));
    case Id::UTINYINT:
      return Id::SMALLINT;
    case Id::USMALLINT:
      return Id::INTEGER;
    case Id::UINTEGER:
      return Id::BIGINT;
    case Id::UBIGINT:
      return LogicalType::DECIMAL(20, 0);
    case Id::HUGEINT:
    case Id::UHUGEINT:
      return LogicalType::DECIMAL(38, 0);
    case Id::TIMESTAMP_SEC:
    case Id::TIMESTAMP_MS:
      return Id::TIMESTAMP;
    case Id::AGGREGATE_STATE:
      return Id::BLOB;
    case Id::LIST:
      return LogicalType::LIST(OutputType(duckdb::ListType::GetChildType(type), depth + 1));
    case Id::ARRAY:
      return LogicalType::LIST(OutputType(duckdb::ArrayType::GetChildType(type), depth + 1));
    case Id::MAP:
      return LogicalType::MAP(OutputType(duckdb::MapType::KeyType(type), depth + 1),
                              OutputType(duckdb::MapType::ValueType(type), depth + 1));
    case Id::STRUCT: {
      auto members = duckdb::StructType::GetChildTypes(type);
      for (auto& [name, member] : members) member = OutputType(member, depth + 1);
      return LogicalType::STRUCT(std::move(members));
    }
    default:
      return Id::VARCHAR;
  }
}

std::shared_ptr<arrow::DataType> ToArrow(const LogicalType& type, const std::string& zone) {
  switch (type.id()) {
    case Id::SQLNULL:
      return arrow::null();
    case Id::BOOLEAN:
      return arrow::boolean();
    case Id::TINYINT:
      return arrow::int8();
    case Id::SMALLINT:
      return arrow::int16();
    case Id::INTEGER:
      return arrow::int32();
    case Id::BIGINT:
      return arrow::int64();
    case Id::FLOAT:
      return arrow::float32();
    case Id::DOUBLE:
      return arrow::float64();
    case Id::DECIMAL:
      return arrow::decimal128(duckdb::DecimalType::GetWidth(type),
                               duckdb::DecimalType::GetScale(type));
    case Id::BLOB:
      return arrow::binary();
    case Id::DATE:
      return arrow::date32();
    case Id::TIMESTAMP:
      return arrow::timestamp(arrow::TimeUnit::MICRO);
    case Id::TIMESTAMP_NS:
      return arrow::timestamp(arrow::TimeUnit::NANO);
    case Id::TIMESTAMP_TZ:
      return arrow::timestamp(arrow::TimeUnit::MICRO, zone);
    case Id::INTERVAL:
      return arrow::month_day_nano_interval();
    case Id::LIST:
      return arrow::list(ToArrow(duckdb::ListType::GetChildType(type), zone));
    case Id::MAP:
      return arrow::map(ToArrow(duckdb::MapType::KeyType(type), zone),
                        ToArrow(duckdb::MapType::ValueType(type), zone));
    case Id::STRUCT: {
      arrow::FieldVector members;
      for (const auto& [name, member] : duckdb::StructType::GetChildTypes(type)) {
        members.push_back(arrow::field(
            name.empty() ? fmt::format("col{}", members.size() + 1) : name, ToArrow(member, zone)));
      }
      return arrow::struct_(members);
    }
    default:
      return arrow::utf8();
  }
}

void CastColumn(duckdb::Vector& source, duckdb::Vector& target, std::size_t rows,
                const std::string& name) {
  std::string problem;
  if (duckdb::VectorOperations::DefaultTryCast(source, target, rows, &problem)) return;
  throw SqlError("NUMERIC_VALUE_OUT_OF_RANGE", "22003",
                 fmt::format("A value of the column {} is beyond what clients can take, such as a "
                             "number of more than 38 digits. Cast it to STRING. {}",
                             name, problem));
}

// Arrow counts an interval's time in nanoseconds, which reach 292 years; more is told in days.
void FitInterval(duckdb::interval_t& interval) {
  constexpr std::int64_t kMaxMicros = std::numeric_limits<std::int64_t>::max() / 1000;
  if (interval.micros >= -kMaxMicros && interval.micros <= kMaxMicros) return;
  const std::int64_t days = interval.days + (interval.micros / duckdb::Interval::MICROS_PER_DAY);
  if (!std::in_range<std::int32_t>(days)) {
    throw SqlError("INTERVAL_ARITHMETIC_OVERFLOW", "22015",
                   "An interval is too long for clients. Cast it to STRING");
  }
  interval.days = static_cast<std::int32_t>(days);
  interval.micros %= duckdb::Interval::MICROS_PER_DAY;
}

// Readies the first `bytes.size()` values for the appender, and adds the size of each to `bytes`.
void Prepare(duckdb::Vector& vector, std::span<std::size_t> bytes) {
  constexpr std::size_t kOffsetBytes = 4;
  vector.Flatten(bytes.size());
  const duckdb::ValidityMask& valid = duckdb::FlatVector::Validity(vector);
  const PhysicalType type = vector.GetType().InternalType();
  if (type == PhysicalType::STRUCT) {
    for (const auto& member : duckdb::StructVector::GetEntries(vector)) Prepare(*member, bytes);
  } else if (type == PhysicalType::LIST) {
    std::vector<std::size_t> items(duckdb::ListVector::GetListSize(vector));
    Prepare(duckdb::ListVector::GetEntry(vector), items);
    const auto* lists = duckdb::FlatVector::GetData<duckdb::list_entry_t>(vector);
    for (std::size_t row = 0; row < bytes.size(); ++row) {
      bytes[row] += kOffsetBytes;
      if (!valid.RowIsValid(row)) continue;
      const auto own = std::span(items).subspan(lists[row].offset, lists[row].length);
      bytes[row] = std::accumulate(own.begin(), own.end(), bytes[row]);
    }
  } else if (type == PhysicalType::VARCHAR) {
    const auto* texts = duckdb::FlatVector::GetData<duckdb::string_t>(vector);
    for (std::size_t row = 0; row < bytes.size(); ++row) {
      bytes[row] += kOffsetBytes + (valid.RowIsValid(row) ? texts[row].GetSize() : 0);
    }
  } else {
    const std::size_t width =
        vector.GetType().id() == Id::DECIMAL ? 16 : duckdb::GetTypeIdSize(type);
    for (std::size_t& size : bytes) size += width;
    if (type != PhysicalType::INTERVAL) return;
    auto* intervals = duckdb::FlatVector::GetData<duckdb::interval_t>(vector);
    for (std::size_t row = 0; row < bytes.size(); ++row) {
      if (valid.RowIsValid(row)) FitInterval(intervals[row]);
    }
  }
}

}  // namespace

std::shared_ptr<arrow::DataType> ArrowTypeOf(const LogicalType& type,
                                             const std::string& time_zone) {
  return ToArrow(OutputType(type), time_zone);
}

BatchBuilder::BatchBuilder(const std::vector<std::string>& names,
                           const std::vector<LogicalType>& types, const std::string& time_zone) {
  arrow::FieldVector fields;
  for (std::size_t i = 0; i < names.size(); ++i) {
    output_types_.push_back(OutputType(types[i]));
    fields.push_back(arrow::field(names[i], ToArrow(output_types_.back(), time_zone)));
  }
  schema_ = arrow::schema(std::move(fields));
}

BatchBuilder::~BatchBuilder() = default;

void BatchBuilder::Add(std::unique_ptr<duckdb::DataChunk> chunk) {
  const std::size_t rows = chunk->size();
  row_bytes_.assign(rows, 0);
  duckdb::vector<duckdb::Vector> columns;
  columns.reserve(output_types_.size());
  for (duckdb::Vector& source : chunk->data) {
    const std::size_t index = columns.size();
    if (source.GetType() == output_types_[index]) {
      columns.push_back(std::move(source));
    } else {
      CastColumn(source, columns.emplace_back(output_types_[index]), rows,
                 schema_->field(static_cast<int>(index))->name());
    }
    Prepare(columns.back(), row_bytes_);
  }
  chunk->data = std::move(columns);
  chunk_ = std::move(chunk);
  next_row_ = 0;
  AppendWaitingRows();
}

void BatchBuilder::AppendWaitingRows() {
  const std::size_t first = next_row_;
  for (; next_row_ < row_bytes_.size() && !full(); ++next_row_) {
    if (row_bytes_[next_row_] > kMaxRowBytes) {
      throw Error(ErrorKind::kLimitExceeded,
                  fmt::format("A row of the result has {} bytes; the limit is {} MiB",
                              row_bytes_[next_row_], kMaxRowBytes >> 20));
    }
    bytes_ += row_bytes_[next_row_];
  }
  if (next_row_ == first) return;
  if (empty()) {
    appender_ = std::make_unique<duckdb::ArrowAppender>(
        output_types_, next_row_ - first, duckdb::ClientProperties(),
        duckdb::unordered_map<duckdb::idx_t,
                              const duckdb::shared_ptr<duckdb::ArrowTypeExtensionData>>());
  }
  appender_->Append(*chunk_, first, next_row_, chunk_->size());
  if (next_row_ == row_bytes_.size()) chunk_.reset();
}

BatchPtr BatchBuilder::Take() {
  if (empty()) return nullptr;
  ArrowArray array = std::exchange(appender_, nullptr)->Finalize();
  BatchPtr batch = Unwrap(arrow::ImportRecordBatch(&array, schema_));
  bytes_ = 0;
  AppendWaitingRows();
  return batch;
}

}  // namespace foxtail::worker
