#include "engines/spark/parameters.h"

#include <arrow/array.h>
#include <arrow/buffer.h>
#include <arrow/compute/cast.h>
#include <arrow/extension_type.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace foxtail::engines::spark {
namespace {

using arrow::Type;
using TypePtr = std::shared_ptr<arrow::DataType>;
using ArrayPtr = std::shared_ptr<arrow::Array>;

constexpr int kMaxDigits = 38;

TypePtr DecimalFor(const arrow::DecimalType& type) {
  const int scale = std::clamp(type.scale(), 0, kMaxDigits);
  const int whole_digits = std::clamp(type.precision() - type.scale(), 0, kMaxDigits - scale);
  return arrow::decimal128(std::max(whole_digits + scale, 1), scale);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the type, which Arrow limits.
TypePtr SparkType(const TypePtr& type) {
  switch (type->id()) {
    case Type::NA:
    case Type::BOOL:
    case Type::INT8:
    case Type::INT16:
    case Type::INT32:
    case Type::INT64:
    case Type::FLOAT:
    case Type::DOUBLE:
    case Type::INTERVAL_MONTHS:
    case Type::INTERVAL_MONTH_DAY_NANO:
      return type;
    case Type::UINT8:
      return arrow::int16();
    case Type::UINT16:
      return arrow::int32();
    case Type::UINT32:
      return arrow::int64();
    case Type::UINT64:
      return arrow::decimal128(20, 0);
    case Type::HALF_FLOAT:
      return arrow::float32();
    case Type::DECIMAL32:
    case Type::DECIMAL64:
    case Type::DECIMAL128:
    case Type::DECIMAL256:
      return DecimalFor(dynamic_cast<const arrow::DecimalType&>(*type));
    case Type::STRING:
    case Type::LARGE_STRING:
    case Type::STRING_VIEW:
      return arrow::utf8();
    case Type::BINARY:
    case Type::LARGE_BINARY:
    case Type::BINARY_VIEW:
    case Type::FIXED_SIZE_BINARY:
      return arrow::binary();
    case Type::DATE32:
    case Type::DATE64:
      return arrow::date32();
    case Type::TIME32:
    case Type::TIME64:
      return arrow::time64(arrow::TimeUnit::NANO);
    case Type::TIMESTAMP:
      return arrow::timestamp(arrow::TimeUnit::MICRO,
                              dynamic_cast<const arrow::TimestampType&>(*type).timezone());
    case Type::DURATION:
      return arrow::duration(arrow::TimeUnit::MICRO);
    case Type::LIST:
    case Type::LARGE_LIST:
    case Type::FIXED_SIZE_LIST:
      return arrow::list(SparkType(type->field(0)->type()));
    case Type::MAP: {
      const auto& map = dynamic_cast<const arrow::MapType&>(*type);
      return arrow::map(SparkType(map.key_type()), SparkType(map.item_type()));
    }
    case Type::STRUCT: {
      arrow::FieldVector fields;
      for (const auto& field : type->fields()) {
        fields.push_back(arrow::field(field->name(), SparkType(field->type())));
      }
      return arrow::struct_(fields);
    }
    case Type::DICTIONARY:
      return SparkType(dynamic_cast<const arrow::DictionaryType&>(*type).value_type());
    case Type::EXTENSION:
      return SparkType(dynamic_cast<const arrow::ExtensionType&>(*type).storage_type());
    default:
      throw Error(ErrorKind::kUnsupported,
                  fmt::format("Spark has no type for {}", Printable(type->ToString())));
  }
}

ArrayPtr Convert(ArrayPtr value) {
  Check(value->ValidateFull());
  // Flight SQL's way to send a parameter that may have any type.
  if (arrow::is_union(value->type_id())) {
    const auto chosen = Unwrap(value->GetScalar(0));
    value = Unwrap(
        arrow::MakeArrayFromScalar(*dynamic_cast<arrow::UnionScalar&>(*chosen).child_value(), 1));
  }
  auto options = arrow::compute::CastOptions::Safe();
  options.allow_time_truncate = true;
  return Unwrap(arrow::compute::Cast(*value, SparkType(value->type()), options));
}

}  // namespace

std::string EncodeParameters(const arrow::RecordBatch& row) {
  if (row.num_rows() != 1) {
    throw Error(ErrorKind::kInvalidInput,
                fmt::format("A statement takes one row of parameters, not {}", row.num_rows()));
  }
  arrow::FieldVector fields;
  arrow::ArrayVector values;
  for (const ArrayPtr& given : row.columns()) {
    const std::size_t number = values.size() + 1;
    try {
      values.push_back(Convert(given));
    } catch (const Error& error) {
      throw Error(error.kind() == ErrorKind::kUnsupported ? error.kind() : ErrorKind::kInvalidInput,
                  fmt::format("Parameter {} cannot be used: {}", number, error.what()));
    }
    fields.push_back(arrow::field(std::to_string(number), values.back()->type()));
  }
  const BatchPtr batch = arrow::RecordBatch::Make(arrow::schema(fields), 1, std::move(values));
  const auto sink = Unwrap(arrow::io::BufferOutputStream::Create());
  const auto writer = Unwrap(arrow::ipc::MakeStreamWriter(sink, batch->schema()));
  Check(writer->WriteRecordBatch(*batch));
  Check(writer->Close());
  return Unwrap(sink->Finish())->ToString();
}

}  // namespace foxtail::engines::spark
