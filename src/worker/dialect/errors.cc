#include "worker/dialect/errors.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "base/utf8.h"

namespace foxtail::worker {

Error SyntaxError(std::string_view message) {
  return Error::Sql("42601", fmt::format("[PARSE_SYNTAX_ERROR] {}", message));
}

Error UnsupportedSql(std::string_view message) {
  return Error::Sql("0A000", fmt::format("[UNSUPPORTED_FEATURE] {}", message));
}

Error NoSuchTable(std::string_view as_written, std::string_view advice) {
  return Error::Sql("42P01",
                    fmt::format("[TABLE_OR_VIEW_NOT_FOUND] Table or view not found: {}.{}{}",
                                Printable(as_written), advice.empty() ? "" : " ", advice),
                    {fmt::format("SemanticException: Table not found {}", as_written)});
}

Error MayBeMissingTable(const Error& error, std::string_view text) {
  const std::string& state = error.sql_state();
  if (!state.starts_with("42") || state == "42501") return error;
  std::vector<std::string> notes = error.notes();
  std::string note = fmt::format("SemanticException: Table not found {}", text);
  if (std::ranges::find(notes, note) == notes.end()) notes.push_back(std::move(note));
  return Error::Sql(state, error.what(), std::move(notes));
}

Error PathRefused(std::string_view clause) {
  return UnsupportedSql(fmt::format(
      "{} is not supported: SQL cannot name files. Leave it out to keep the data in the "
      "warehouse, or put existing files in the server's data folder, where they appear as tables.",
      clause));
}

void RequireUtf8(std::string_view text, std::string_view subject) {
  if (const auto offset = FindInvalidUtf8(text)) {
    throw Error::Sql("22021",
                     fmt::format("[INVALID_UTF8_STRING] {} is not UTF-8: byte {} is 0x{:02X}. "
                                 "Write binary values as X'0123ABCD'.",
                                 subject, *offset + 1, static_cast<unsigned char>(text[*offset])));
  }
}

}  // namespace foxtail::worker
