#include "worker/parameters.h"

#include <arrow/array/array_nested.h>
#include <arrow/extension_type.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/util/float16.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <duckdb/common/error_data.hpp>
#include <duckdb/common/types/interval.hpp>
#include <duckdb/parser/sql_statement.hpp>
#include <limits>
#include <utility>

#include "base/text.h"
#include "base/utf8.h"
#include "worker/errors.h"

namespace foxtail::worker {
namespace {

using arrow::Type;
using duckdb::Interval;
using duckdb::LogicalType;
using duckdb::Value;
using Id = duckdb::LogicalTypeId;

constexpr int kMaxDigits = 38;
constexpr std::int64_t kThousand = 1000;

template <typename To, typename From>
const To& As(const From& from) {
  return static_cast<const To&>(from);
}

template <typename Scalar>
auto NumberOf(const arrow::Scalar& scalar) {
  return As<Scalar>(scalar).value;
}

Error Unsupported(const arrow::DataType& type) {
  return {ErrorKind::kUnsupported,
          fmt::format("the engine has no type like Arrow's {}", Printable(type.ToString()))};
}

Error OutOfRange() { return {ErrorKind::kInvalidInput, "its value is out of range"}; }

// Arrow's scale may be negative, or above the precision.
LogicalType DecimalType(const arrow::DecimalType& type) {
  if (type.scale() > kMaxDigits || type.scale() < -kMaxDigits) throw Unsupported(type);
  const int scale = std::max(type.scale(), 0);
  const int whole_digits = std::max(type.precision() - type.scale(), 0);
  return LogicalType::DECIMAL(static_cast<std::uint8_t>(std::min(whole_digits + scale, kMaxDigits)),
                              static_cast<std::uint8_t>(scale));
}

LogicalType TypeOf(const arrow::DataType& type) {
  if (arrow::is_decimal(type.id())) return DecimalType(As<arrow::DecimalType>(type));
  switch (type.id()) {
    case Type::NA:
      return Id::SQLNULL;
    case Type::BOOL:
      return Id::BOOLEAN;
    case Type::INT8:
      return Id::TINYINT;
    case Type::INT16:
      return Id::SMALLINT;
    case Type::INT32:
      return Id::INTEGER;
    case Type::INT64:
      return Id::BIGINT;
    case Type::UINT8:
      return Id::UTINYINT;
    case Type::UINT16:
      return Id::USMALLINT;
    case Type::UINT32:
      return Id::UINTEGER;
    case Type::UINT64:
      return Id::UBIGINT;
    case Type::HALF_FLOAT:
    case Type::FLOAT:
      return Id::FLOAT;
    case Type::DOUBLE:
      return Id::DOUBLE;
    case Type::STRING:
    case Type::LARGE_STRING:
    case Type::STRING_VIEW:
      return Id::VARCHAR;
    case Type::BINARY:
    case Type::LARGE_BINARY:
    case Type::BINARY_VIEW:
    case Type::FIXED_SIZE_BINARY:
      return Id::BLOB;
    case Type::DATE32:
    case Type::DATE64:
      return Id::DATE;
    case Type::TIME32:
    case Type::TIME64:
      return Id::TIME;
    case Type::TIMESTAMP: {
      const auto& timestamp = As<arrow::TimestampType>(type);
      if (!timestamp.timezone().empty()) return Id::TIMESTAMP_TZ;
      return timestamp.unit() == arrow::TimeUnit::NANO ? Id::TIMESTAMP_NS : Id::TIMESTAMP;
    }
    case Type::DURATION:
    case Type::INTERVAL_MONTHS:
    case Type::INTERVAL_DAY_TIME:
    case Type::INTERVAL_MONTH_DAY_NANO:
      return Id::INTERVAL;
    case Type::LIST:
    case Type::LARGE_LIST:
    case Type::LIST_VIEW:
    case Type::LARGE_LIST_VIEW:
    case Type::FIXED_SIZE_LIST:
      return LogicalType::LIST(TypeOf(*type.field(0)->type()));
    case Type::MAP:
      return LogicalType::MAP(TypeOf(*As<arrow::MapType>(type).key_type()),
                              TypeOf(*As<arrow::MapType>(type).item_type()));
    case Type::STRUCT: {
      duckdb::child_list_t<LogicalType> members;
      duckdb::case_insensitive_set_t names;
      for (const auto& field : type.fields()) {
        const std::string& name = field->name();
        if (name.empty() || FindInvalidUtf8(name) || !names.insert(name).second) {
          throw Unsupported(type);
        }
        members.emplace_back(name, TypeOf(*field->type()));
      }
      if (members.empty()) throw Unsupported(type);
      return LogicalType::STRUCT(std::move(members));
    }
    case Type::DICTIONARY:
      return TypeOf(*As<arrow::DictionaryType>(type).value_type());
    case Type::EXTENSION:
      return TypeOf(*As<arrow::ExtensionType>(type).storage_type());
    default:
      throw Unsupported(type);
  }
}

std::int64_t FloorDivide(std::int64_t dividend, std::int64_t divisor) {
  return (dividend / divisor) - (dividend % divisor < 0 ? 1 : 0);
}

// For the scalars whose type has a unit.
template <typename Scalar>
std::int64_t MicrosOf(const arrow::Scalar& scalar) {
  const arrow::TimeUnit::type unit = As<typename Scalar::TypeClass>(*scalar.type).unit();
  std::int64_t count = NumberOf<Scalar>(scalar);
  if (unit == arrow::TimeUnit::NANO) return FloorDivide(count, kThousand);
  for (int finer = unit; finer < arrow::TimeUnit::MICRO; ++finer) {
    if (__builtin_mul_overflow(count, kThousand, &count)) throw OutOfRange();
  }
  return count;
}

// DuckDB's dates and timestamps are symmetric, from -infinity to infinity.
template <typename Integer>
Integer InRange(std::int64_t count) {
  constexpr Integer kInfinity = std::numeric_limits<Integer>::max();
  if (count < -kInfinity || count > kInfinity) throw OutOfRange();
  return static_cast<Integer>(count);
}

Value DateOf(std::int64_t days) { return Value::DATE(duckdb::date_t(InRange<std::int32_t>(days))); }

Value TimestampOf(const arrow::Scalar& scalar, const LogicalType& type) {
  if (type.id() == Id::TIMESTAMP_NS) {
    const auto nanos = InRange<std::int64_t>(NumberOf<arrow::TimestampScalar>(scalar));
    return Value::TIMESTAMPNS(duckdb::timestamp_ns_t(nanos));
  }
  const auto micros = InRange<std::int64_t>(MicrosOf<arrow::TimestampScalar>(scalar));
  return type.id() == Id::TIMESTAMP ? Value::TIMESTAMP(duckdb::timestamp_t(micros))
                                    : Value::TIMESTAMPTZ(duckdb::timestamp_tz_t(micros));
}

// Arrow writes a small decimal with an exponent, which DuckDB may take for out of range.
template <typename DecimalScalar>
std::string DecimalText(const arrow::Scalar& scalar) {
  const int scale = As<arrow::DecimalType>(*scalar.type).scale();
  std::string digits = As<DecimalScalar>(scalar).value.ToIntegerString();
  if (scale <= 0) return digits.append(static_cast<std::size_t>(-scale), '0');
  const auto places = static_cast<std::size_t>(scale);
  digits.insert(digits.starts_with('-') ? 1 : 0, places, '0');
  return digits.insert(digits.size() - places, ".");
}

std::string DigitsOf(const arrow::Scalar& scalar) {
  switch (scalar.type->id()) {
    case Type::DECIMAL32:
      return DecimalText<arrow::Decimal32Scalar>(scalar);
    case Type::DECIMAL64:
      return DecimalText<arrow::Decimal64Scalar>(scalar);
    case Type::DECIMAL128:
      return DecimalText<arrow::Decimal128Scalar>(scalar);
    case Type::DECIMAL256:
      return DecimalText<arrow::Decimal256Scalar>(scalar);
    default:
      return scalar.ToString();
  }
}

// For a scalar that is not null, and holds neither bytes nor other scalars.
Value PlainValue(const arrow::Scalar& scalar, const LogicalType& type) {
  switch (scalar.type->id()) {
    case Type::BOOL:
      return Value::BOOLEAN(NumberOf<arrow::BooleanScalar>(scalar));
    case Type::HALF_FLOAT:
      return Value::FLOAT(
          arrow::util::Float16::FromBits(NumberOf<arrow::HalfFloatScalar>(scalar)).ToFloat());
    case Type::FLOAT:
      return Value::FLOAT(NumberOf<arrow::FloatScalar>(scalar));
    case Type::DOUBLE:
      return Value::DOUBLE(NumberOf<arrow::DoubleScalar>(scalar));
    case Type::DATE32:
      return DateOf(NumberOf<arrow::Date32Scalar>(scalar));
    case Type::DATE64:
      return DateOf(
          FloorDivide(NumberOf<arrow::Date64Scalar>(scalar), Interval::MICROS_PER_DAY / kThousand));
    case Type::TIME32:
      return Value::TIME(duckdb::dtime_t(MicrosOf<arrow::Time32Scalar>(scalar)));
    case Type::TIME64:
      return Value::TIME(duckdb::dtime_t(MicrosOf<arrow::Time64Scalar>(scalar)));
    case Type::TIMESTAMP:
      return TimestampOf(scalar, type);
    case Type::DURATION:
      return Value::INTERVAL(Interval::FromMicro(MicrosOf<arrow::DurationScalar>(scalar)));
    case Type::INTERVAL_MONTHS:
      return Value::INTERVAL(NumberOf<arrow::MonthIntervalScalar>(scalar), 0, 0);
    case Type::INTERVAL_DAY_TIME: {
      const auto span = NumberOf<arrow::DayTimeIntervalScalar>(scalar);
      return Value::INTERVAL(0, span.days, span.milliseconds * kThousand);
    }
    case Type::INTERVAL_MONTH_DAY_NANO: {
      const auto span = NumberOf<arrow::MonthDayNanoIntervalScalar>(scalar);
      return Value::INTERVAL(span.months, span.days, span.nanoseconds / kThousand);
    }
    case Type::INT32:
      return Value::INTEGER(NumberOf<arrow::Int32Scalar>(scalar));
    case Type::INT64:
      return Value::BIGINT(NumberOf<arrow::Int64Scalar>(scalar));
    default: {  // Decimals and the rarer integers, whose digits say all.
      Value number(DigitsOf(scalar));
      if (!number.DefaultTryCastAs(type)) throw OutOfRange();
      return number;
    }
  }
}

// Counts what it makes, since a few bytes of Arrow can stand for any number of values.
class Converter {
 public:
  Value Convert(const arrow::Scalar& scalar, const LogicalType& type) {
    if (scalar.is_valid && scalar.type->id() == Type::DICTIONARY) {
      return Convert(*Unwrap(As<arrow::DictionaryScalar>(scalar).GetEncodedValue()), type);
    }
    if (scalar.is_valid && scalar.type->id() == Type::EXTENSION) {
      return Convert(*As<arrow::ExtensionScalar>(scalar).value, type);
    }
    Spend(sizeof(Value));
    if (!scalar.is_valid) return Value(type);
    switch (type.id()) {
      case Id::VARCHAR:
      case Id::BLOB: {
        const std::string_view bytes = As<arrow::BaseBinaryScalar>(scalar).view();
        Spend(bytes.size());
        return type.id() == Id::BLOB ? Value::BLOB_RAW(std::string(bytes))
                                     : Value(std::string(bytes));
      }
      case Id::LIST: {
        const LogicalType& element = duckdb::ListType::GetChildType(type);
        return Value::LIST(element, Elements(*As<arrow::BaseListScalar>(scalar).value, element));
      }
      case Id::MAP: {
        const auto& entries = As<arrow::StructArray>(*As<arrow::BaseListScalar>(scalar).value);
        const LogicalType& key = duckdb::MapType::KeyType(type);
        const LogicalType& item = duckdb::MapType::ValueType(type);
        return Value::MAP(key, item, Elements(*entries.field(0), key),
                          Elements(*entries.field(1), item));
      }
      case Id::STRUCT: {
        duckdb::vector<Value> members;
        for (const auto& member : As<arrow::StructScalar>(scalar).value) {
          members.push_back(
              Convert(*member, duckdb::StructType::GetChildType(type, members.size())));
        }
        return Value::STRUCT(type, std::move(members));
      }
      default:
        return PlainValue(scalar, type);
    }
  }

 private:
  duckdb::vector<Value> Elements(const arrow::Array& array, const LogicalType& type) {
    if (std::cmp_greater(array.length(), room_ / sizeof(Value))) throw TooLarge();
    duckdb::vector<Value> elements;
    elements.reserve(static_cast<std::size_t>(array.length()));
    for (std::int64_t i = 0; i < array.length(); ++i) {
      elements.push_back(Convert(*Unwrap(array.GetScalar(i)), type));
    }
    return elements;
  }

  void Spend(std::size_t bytes) {
    if (bytes > room_) throw TooLarge();
    room_ -= bytes;
  }

  static Error TooLarge() {
    return {ErrorKind::kLimitExceeded,
            fmt::format("a statement's values may take {} MiB at most", kMaxParameterBytes >> 20)};
  }

  std::size_t room_ = kMaxParameterBytes;
};

// pandas counts in nanoseconds. A column that is compared with those is cast to them, which fails
// for a year such as 9999.
Value WithoutIdleNanoseconds(Value value) {
  if (value.type().id() != Id::TIMESTAMP_NS) return value;
  const bool needed =
      !value.IsNull() && duckdb::TimestampNSValue::Get(value).value % kThousand != 0;
  return needed ? value : value.DefaultCastAs(LogicalType::TIMESTAMP);
}

}  // namespace

Parameters::Parameters(const arrow::RecordBatch& row) {
  Converter converter;
  for (const auto& column : row.columns()) {
    const std::string number = std::to_string(values_.size() + 1);
    const auto refusal = [&](ErrorKind kind, std::string_view cause) {
      return Error(kind, fmt::format("Parameter {} cannot be used: {}", number, cause));
    };
    try {
      const LogicalType type = TypeOf(*column->type());
      values_.emplace(number, duckdb::BoundParameterData(WithoutIdleNanoseconds(
                                  converter.Convert(*Unwrap(column->GetScalar(0)), type))));
    } catch (const Error& error) {
      throw refusal(error.kind(), error.what());
    } catch (const duckdb::Exception& error) {  // As for a map with a repeated key.
      throw refusal(ErrorKind::kInvalidInput, duckdb::ErrorData(error).RawMessage());
    }
  }
}

std::shared_ptr<const Parameters> Parameters::FromIpc(const std::string& stream) {
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  const auto reader = Unwrap(arrow::ipc::RecordBatchStreamReader::Open(
      std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(stream)), options));
  return std::make_shared<Parameters>(*Unwrap(reader->Next()));
}

void Parameters::DeclareIn(duckdb::SQLStatement& step) const {
  for (std::size_t number = 1; number <= values_.size(); ++number) {
    step.named_param_map[std::to_string(number)] = number;
  }
}

void RequireValuesFor(std::size_t parameters, const Parameters* given) {
  const std::size_t values = given == nullptr ? 0 : given->values().size();
  if (values == parameters) return;
  throw SqlError(
      "WRONG_NUM_PARAMETERS", "07001",
      fmt::format("The statement has {} parameter{}, but was given {} value{}", parameters,
                  parameters == 1 ? "" : "s", values, values == 1 ? "" : "s"));
}

}  // namespace foxtail::worker
