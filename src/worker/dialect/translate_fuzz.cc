#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "base/error.h"
#include "base/utf8.h"
#include "worker/dialect/placeholders.h"
#include "worker/dialect/translate.h"

namespace {

using namespace foxtail::worker;

// Whether DuckDB will see one statement, with no comment and no quoting but '...' and "...".
bool IsPlain(std::string_view sql) {
  if (sql.find('\0') != std::string_view::npos || foxtail::FindInvalidUtf8(sql)) return false;
  for (std::size_t at = 0; at < sql.size(); ++at) {
    const std::string_view rest = sql.substr(at);
    for (const char* opener : {";", "`", "--", "/*", "$$", "e'", "E'", "&'", "&\""}) {
      if (rest.starts_with(opener)) return false;
    }
    if (rest.front() == '\'' || rest.front() == '"') at = sql.find(rest.front(), at + 1);
    if (at == std::string_view::npos) return false;
  }
  return true;
}

std::optional<TableFacts> FindTable(const TableName& table) {
  if (table.name != "t") return std::nullopt;
  return TableFacts{"d", false, {"a", "p", "q"}};
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  Command command;
  try {
    command =
        Translate(NumberPlaceholders({reinterpret_cast<const char*>(data), size}).sql, FindTable);
  } catch (const foxtail::Error&) {
    return 0;
  }
  if (const auto* run = std::get_if<RunSql>(&command)) {
    for (const std::string& step : run->steps) {
      if (!IsPlain(step)) std::abort();
    }
  } else if (const auto* describe = std::get_if<DescribeQuery>(&command)) {
    if (!IsPlain(describe->sql)) std::abort();
  }
  return 0;
}
