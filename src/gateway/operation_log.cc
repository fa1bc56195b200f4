#include "gateway/operation_log.h"

#include "base/text.h"

namespace foxtail::gateway {

void OperationLog::Add(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  if (lines_.size() + 1 < kMaxLines) {
    lines_.push_back(Printable(line, kMaxLineBytes));
  } else if (lines_.size() < kMaxLines) {
    lines_.emplace_back("WARNING: The log is full; further lines are left out");
  }
}

std::vector<std::string> OperationLog::Lines(std::size_t from) const {
  const std::scoped_lock lock(mutex_);
  return {lines_.begin() + static_cast<std::ptrdiff_t>(std::min(from, lines_.size())),
          lines_.end()};
}

std::size_t OperationLog::bytes() const {
  const std::scoped_lock lock(mutex_);
  std::size_t bytes = 0;
  for (const std::string& line : lines_) bytes += sizeof(std::string) + line.size();
  return bytes;
}

Page OperationLog::Fetch(Orientation orientation, std::int64_t max_rows) {
  static const SchemaPtr schema = TextSchema({"log"});
  const std::scoped_lock lock(mutex_);
  const std::int64_t begin = position_.Start(orientation, max_rows);
  position_ = {.begin = begin, .end = std::min(begin + max_rows, std::ssize(lines_))};
  std::vector<Row> rows;
  for (std::int64_t i = begin; i < position_.end; ++i) rows.push_back({lines_[i]});
  return {.schema = schema,
          .batches = {MakeBatch(schema, rows)},
          .first_row = begin,
          .rows = std::ssize(rows),
          .may_have_more = position_.end < std::ssize(lines_)};
}

}  // namespace foxtail::gateway
