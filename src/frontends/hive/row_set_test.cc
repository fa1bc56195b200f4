#include "frontends/hive/row_set.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "protocols/frame_transport.h"
#include "protocols/gen/hive_types.h"

namespace foxtail::frontends::hive {
namespace {

namespace wire = foxtail::hive;

wire::RowSet ReadWithThrift(const std::string& bytes) {
  wire::RowSet row_set;
  RC_ASSERT(row_set.read(protocols::ReadingProtocol(bytes).get()) == bytes.size());
  return row_set;
}

bool IsNull(const std::string& bitmap, std::size_t row) {
  return row / 8 < bitmap.size() && ((bitmap[row / 8] >> (row % 8)) & 1) != 0;
}

// The hand-written encoder against the generated decoder, over pages cut from several batches.
TEST(RowSet, ThriftReadsBackEveryValueInBothLayouts) {
  EXPECT_TRUE(rc::check([](const std::vector<std::tuple<bool, std::int32_t, std::string>>& values) {
    gateway::Page page{.schema = arrow::schema(
                           {arrow::field("n", arrow::int32()), arrow::field("s", arrow::utf8())}),
                       .first_row = 42,
                       .rows = std::ssize(values)};
    std::vector<Row> rows;
    rows.reserve(values.size());
    for (const auto& [null, number, text] : values) {
      rows.push_back(null ? Row{Cell(), text} : Row{number, Cell()});
    }
    const BatchPtr all = MakeBatch(page.schema, rows);
    const auto piece = *rc::gen::inRange<std::int64_t>(1, 20);
    for (std::int64_t at = 0; at < page.rows; at += piece) {
      page.batches.push_back(all->Slice(at, piece));
    }

    const wire::RowSet by_column = ReadWithThrift(EncodeColumns(page));
    const wire::RowSet by_row = ReadWithThrift(EncodeRows(page));
    const wire::I32Column& numbers = by_column.columns.at(0).i32s;
    const wire::StringColumn& texts = by_column.columns.at(1).strings;
    RC_ASSERT(by_column.first_row == 42);
    RC_ASSERT(numbers.values.size() == values.size());
    RC_ASSERT(by_row.rows.size() == values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
      const auto& [null, number, text] = values[row];
      RC_ASSERT(IsNull(numbers.nulls, row) == null);
      RC_ASSERT(IsNull(texts.nulls, row) == !null);
      RC_ASSERT(numbers.values[row] == (null ? 0 : number));
      RC_ASSERT(texts.values[row] == (null ? text : ""));
      const auto& cells = by_row.rows[row].cells;
      RC_ASSERT(cells.at(0).i32_cell.__isset.value == !null);
      RC_ASSERT(cells.at(0).i32_cell.value == numbers.values[row]);
      RC_ASSERT(cells.at(1).string_cell.value == texts.values[row]);
    }
    for (std::size_t row = values.size(); row < values.size() + 8; ++row) {
      RC_ASSERT(!IsNull(numbers.nulls, row));
    }
  }));
}

}  // namespace
}  // namespace foxtail::frontends::hive
