#pragma once

#include <arrow/result.h>
#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

// Arrow in this project's terms: failures throw Error.
namespace foxtail {

using SchemaPtr = std::shared_ptr<arrow::Schema>;
using BatchPtr = std::shared_ptr<arrow::RecordBatch>;

void Check(const arrow::Status& status);

template <typename T>
T Unwrap(arrow::Result<T> result) {
  Check(result.status());
  return std::move(result).ValueUnsafe();
}

// Single IPC messages. A batch's message does not hold its schema.
[[nodiscard]] std::string SerializeSchema(const arrow::Schema& schema);
[[nodiscard]] std::string SerializeBatch(const arrow::RecordBatch& batch);
[[nodiscard]] SchemaPtr DeserializeSchema(std::string message);
[[nodiscard]] BatchPtr DeserializeBatch(const SchemaPtr& schema, std::string message);

// Small results that are put together by hand. A default Cell is NULL.
using Cell = std::variant<std::monostate, bool, std::int64_t, std::string>;
using Row = std::vector<Cell>;

// Columns are boolean, int16, int32, int64 or utf8. Cells missing at the end of a row are NULL.
[[nodiscard]] BatchPtr MakeBatch(const SchemaPtr& schema, const std::vector<Row>& rows);

// A schema of utf8 columns.
[[nodiscard]] SchemaPtr TextSchema(const std::vector<std::string>& names);

// The type as Hive's DESCRIBE spells it: `int`, `decimal(10,2)`, `array<struct<a:string>>`.
[[nodiscard]] std::string HiveTypeName(const arrow::DataType& type);

// The key of a field's comment in its metadata.
inline constexpr std::string_view kCommentKey = "comment";
[[nodiscard]] std::string CommentOf(const arrow::Field& field);

}  // namespace foxtail
