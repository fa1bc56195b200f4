#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace foxtail::worker {

// Any stretch of a statement, written for DuckDB. Comments are dropped, and strings and quoted
// names are written afresh in the one plain form on which both lexers agree, so DuckDB cannot end
// a literal anywhere else than the client did. Line breaks stay, for positions in errors.
[[nodiscard]] std::string Render(std::string_view sql);

// The parts that are not empty, with a space between each two.
[[nodiscard]] std::string JoinSql(std::initializer_list<std::string_view> parts);

}  // namespace foxtail::worker
