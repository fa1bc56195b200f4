#include "frontends/hive/row_set.h"

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <thrift/protocol/TEnum.h>

#include <bit>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "frontends/value_text.h"
#include "protocols/big_endian.h"

namespace foxtail::frontends::hive {
namespace {

using arrow::Type;
using protocols::StoreBigEndian;
namespace thrift = apache::thrift::protocol;

template <typename Integer>
void Put(Integer value, std::string& out) {
  char bytes[sizeof value];
  StoreBigEndian(bytes, value);
  out.append(bytes, sizeof value);
}

void BeginField(thrift::TType type, std::int16_t id, std::string& out) {
  out += static_cast<char>(type);
  Put(id, out);
}

void BeginListField(std::int16_t id, thrift::TType element, std::int64_t size, std::string& out) {
  BeginField(thrift::T_LIST, id, out);
  out += static_cast<char>(element);
  Put(static_cast<std::int32_t>(size), out);
}

void EndStruct(std::string& out) { out += static_cast<char>(thrift::T_STOP); }

// Appends the values of a run of rows, with zero or the empty string for NULL.
using ValuesWriter = std::function<void(std::int64_t begin, std::int64_t end, std::string& out)>;

template <typename Array>
ValuesWriter FixedWidthValues(const arrow::Array& array) {
  return [&values = static_cast<const Array&>(array)](std::int64_t begin, std::int64_t end,
                                                      std::string& out) {
    const auto bits = [&](std::int64_t row) {
      const auto value = values.Value(row);
      using Value = std::remove_const_t<decltype(value)>;
      if constexpr (std::is_same_v<Value, bool>) {
        return static_cast<std::int8_t>(value);
      } else if constexpr (std::is_same_v<Value, float>) {
        return std::bit_cast<std::int64_t>(WidenByDigits(value));
      } else if constexpr (std::is_same_v<Value, double>) {
        return std::bit_cast<std::int64_t>(value);
      } else {
        return value;
      }
    };
    constexpr std::size_t kWidth = sizeof(decltype(bits(0)));
    std::size_t at = out.size();
    out.resize(at + (kWidth * static_cast<std::size_t>(end - begin)));
    for (std::int64_t row = begin; row < end; ++row, at += kWidth) {
      if (values.IsValid(row)) StoreBigEndian(&out[at], bits(row));
    }
  };
}

ValuesWriter TextValues(const arrow::Array& array) {
  return [&array, write = MakeTextWriter(array)](std::int64_t begin, std::int64_t end,
                                                 std::string& out) {
    for (std::int64_t row = begin; row < end; ++row) {
      Put(std::int32_t{0}, out);
      if (array.IsNull(row)) continue;
      const std::size_t start = out.size();
      write(row, out);
      StoreBigEndian(&out[start - 4], static_cast<std::int32_t>(out.size() - start));
    }
  };
}

// How a type travels: its member of the Column or Cell union, and the values' Thrift type.
struct Encoding {
  std::int16_t member;
  thrift::TType value_type;
  ValuesWriter (*make_writer)(const arrow::Array&);
};

constexpr std::int16_t kStringMember = 7;
constexpr std::int16_t kBinaryMember = 8;  // Only columns have it.

Encoding EncodingOf(const arrow::DataType& type) {
  switch (type.id()) {
    case Type::BOOL:
      return {1, thrift::T_BOOL, FixedWidthValues<arrow::BooleanArray>};
    case Type::INT8:
      return {2, thrift::T_BYTE, FixedWidthValues<arrow::Int8Array>};
    case Type::INT16:
      return {3, thrift::T_I16, FixedWidthValues<arrow::Int16Array>};
    case Type::INT32:
      return {4, thrift::T_I32, FixedWidthValues<arrow::Int32Array>};
    case Type::INT64:
      return {5, thrift::T_I64, FixedWidthValues<arrow::Int64Array>};
    case Type::FLOAT:
      return {6, thrift::T_DOUBLE, FixedWidthValues<arrow::FloatArray>};
    case Type::DOUBLE:
      return {6, thrift::T_DOUBLE, FixedWidthValues<arrow::DoubleArray>};
    case Type::BINARY:
      return {kBinaryMember, thrift::T_STRING, TextValues};
    default:
      return {kStringMember, thrift::T_STRING, TextValues};
  }
}

void PutNullBitmap(const gateway::Page& page, int column, std::string& out) {
  std::string bitmap;
  std::size_t first_bit = 0;
  for (const BatchPtr& batch : page.batches) {
    const auto array = batch->column(column);
    for (std::int64_t row = 0, nulls = array->null_count(); nulls > 0; ++row) {
      if (array->IsValid(row)) continue;
      const std::size_t bit = first_bit + static_cast<std::size_t>(row);
      if (bitmap.size() <= bit / 8) bitmap.resize((bit / 8) + 1);
      bitmap.back() = static_cast<char>(bitmap.back() | (1 << (bit % 8)));
      --nulls;
    }
    first_bit += static_cast<std::size_t>(array->length());
  }
  BeginField(thrift::T_STRING, 2, out);
  Put(static_cast<std::int32_t>(bitmap.size()), out);
  out += bitmap;
}

void PutColumn(const gateway::Page& page, int column, std::string& out) {
  const Encoding encoding = EncodingOf(*page.schema->field(column)->type());
  BeginField(thrift::T_STRUCT, encoding.member, out);
  BeginListField(1, encoding.value_type, page.rows, out);
  for (const BatchPtr& batch : page.batches) {
    const auto array = batch->column(column);
    encoding.make_writer (*array)(0, array->length(), out);
  }
  PutNullBitmap(page, column, out);
  EndStruct(out);
  EndStruct(out);
}

void PutRows(const arrow::RecordBatch& batch, std::string& out) {
  const arrow::ArrayVector& columns = batch.columns();
  std::vector<std::pair<Encoding, ValuesWriter>> writers;
  for (const auto& array : columns) {
    const Encoding encoding = EncodingOf(*array->type());
    writers.emplace_back(encoding, encoding.make_writer(*array));
  }
  for (std::int64_t row = 0; row < batch.num_rows(); ++row) {
    BeginListField(1, thrift::T_STRUCT, batch.num_columns(), out);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const auto& [encoding, write] = writers[column];
      BeginField(thrift::T_STRUCT, std::min(encoding.member, kStringMember), out);
      if (columns[column]->IsValid(row)) {
        BeginField(encoding.value_type, 1, out);
        write(row, row + 1, out);
      }
      EndStruct(out);
      EndStruct(out);
    }
    EndStruct(out);
  }
}

std::string BeginRowSet(const gateway::Page& page) {
  constexpr std::int64_t kTypicalValueBytes = 16;
  std::string out;
  out.reserve(static_cast<std::size_t>(page.rows * page.schema->num_fields() * kTypicalValueBytes));
  BeginField(thrift::T_I64, 1, out);
  Put(page.first_row, out);
  return out;
}

}  // namespace

std::string EncodeColumns(const gateway::Page& page) {
  std::string out = BeginRowSet(page);
  BeginListField(2, thrift::T_STRUCT, 0, out);
  BeginListField(3, thrift::T_STRUCT, page.schema->num_fields(), out);
  for (int column = 0; column < page.schema->num_fields(); ++column) PutColumn(page, column, out);
  EndStruct(out);
  return out;
}

std::string EncodeRows(const gateway::Page& page) {
  std::string out = BeginRowSet(page);
  BeginListField(2, thrift::T_STRUCT, page.rows, out);
  for (const BatchPtr& batch : page.batches) PutRows(*batch, out);
  EndStruct(out);
  return out;
}

}  // namespace foxtail::frontends::hive
