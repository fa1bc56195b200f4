#include "frontends/rest/console/text_rows.h"

#include <arrow/array.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/hex.h"
#include "frontends/value_text.h"

namespace foxtail::frontends::rest::console {
namespace {

TextWriter WriterOf(const arrow::Array& array) {
  if (array.type_id() != arrow::Type::BINARY) return MakeTextWriter(array);
  return
      [&bytes = static_cast<const arrow::BinaryArray&>(array)](std::int64_t row, std::string& out) {
        out.append("0x").append(ToHex(bytes.GetView(row)));
      };
}

// Most values need no escape, and the library's writer costs several allocations for each.
void AppendString(const std::string& text, std::string& json) {
  const auto is_plain = [](unsigned char c) {
    return c >= ' ' && c < 0x80 && c != '"' && c != '\\';
  };
  if (std::ranges::all_of(text, is_plain)) {
    json.append(1, '"').append(text).append(1, '"');
  } else {
    json += nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }
}

}  // namespace

void AppendTextRows(const std::vector<BatchPtr>& batches, std::string& json) {
  std::string text;
  json += '[';
  for (const BatchPtr& batch : batches) {
    const arrow::ArrayVector& arrays = batch->columns();
    std::vector<TextWriter> writers;
    writers.reserve(arrays.size());
    for (const auto& array : arrays) writers.push_back(WriterOf(*array));
    for (std::int64_t row = 0; row < batch->num_rows(); ++row) {
      json += json.back() == '[' ? "[" : ",[";
      for (std::size_t at = 0; at < arrays.size(); ++at) {
        if (at > 0) json += ',';
        if (arrays[at]->IsNull(row)) {
          json += "null";
          continue;
        }
        text.clear();
        writers[at](row, text);
        AppendString(text, json);
      }
      json += ']';
    }
  }
  json += ']';
}

}  // namespace foxtail::frontends::rest::console
