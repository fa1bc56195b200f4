#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <string>
#include <vector>

#include "worker/data/csv_parser.h"
#include "worker/data/dates.h"
#include "worker/data/numbers.h"
#include "worker/data/test_folder.h"
#include "worker/dialect/quote.h"

namespace foxtail::worker {
namespace {

using Table = std::vector<std::vector<std::string>>;

rc::Gen<std::string> TextOf(const std::vector<std::string>& pieces, std::size_t most) {
  return rc::gen::map(
      rc::gen::resize(static_cast<int>(most),
                      rc::gen::container<std::vector<std::string>>(rc::gen::elementOf(pieces))),
      [](const std::vector<std::string>& chosen) { return fmt::to_string(fmt::join(chosen, "")); });
}

int Between(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }

// Each row starts with a number, which keeps it from being blank.
Table AnyTable(int width) {
  Table table(Between(1, 6));
  for (std::size_t row = 0; row < table.size(); ++row) {
    table[row].push_back(std::to_string(row));
    for (int column = 1; column < width; ++column) {
      table[row].push_back(
          *TextOf({"x", "é", " ", ",", ";", "\t", "|", "\"", "\\", "#", "\n", "\r", "\r\n"}, 5));
    }
  }
  return table;
}

// Quotes the cells that need it, and others at random.
std::string Spell(const Table& table, char delimiter, const std::string& ending) {
  std::string text;
  for (const auto& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string& cell = row[i];
      const bool plain = cell.find_first_of({delimiter, '\n', '\r'}) == std::string::npos &&
                         !cell.starts_with('"') && !cell.starts_with(' ') && !cell.ends_with(' ');
      text += plain && Between(0, 3) > 0 ? cell : QuoteName(cell);
      text += i + 1 < row.size() ? std::string(1, delimiter) : ending;
    }
  }
  return text;
}

RC_GTEST_PROP(CsvParser, ReturnsTheCellsHoweverTheTextArrives, ()) {
  const Table table = AnyTable(Between(1, 4));
  const char delimiter = *rc::gen::element(',', ';', '\t', '|');
  const std::string text = Spell(table, delimiter, *rc::gen::element("\n", "\r\n", "\r"));
  const std::size_t piece = Between(1, 9);
  std::size_t position = 0;
  CsvParser parser({delimiter}, [&](std::string& buffer) {
    if (position >= text.size()) return false;
    buffer += text.substr(position, piece);
    position += piece;
    return true;
  });
  Table parsed;
  while (const CsvRow* row = parser.Next())
    parsed.emplace_back(row->cells.begin(), row->cells.end());
  RC_ASSERT(parsed == table);
}

RC_GTEST_PROP(CsvTable, HoldsWhatWasWrittenInAnyDialect, ()) {
  const int width = Between(2, 4);
  Table table = AnyTable(width);
  TestFolder::Rows expected;
  for (const auto& row : table) {
    auto& values = expected.emplace_back();
    for (const std::string& cell : row) {
      values.push_back(cell.empty() ? std::nullopt : std::optional(cell));
    }
  }
  table.insert(table.begin(), {"a", "b", "c", "d"});
  table[0].resize(width);
  const std::string ending = *rc::gen::element("\n", "\r\n", "\r");
  const std::string above = *rc::gen::element<std::string>("", "", "\xEF\xBB\xBF", "Title\n\n");
  std::string text = above + Spell(table, *rc::gen::element(',', ';', '\t', '|'), ending);
  if (Between(0, 1) == 0) text.resize(text.size() - ending.size());
  RC_LOG() << text;

  TestFolder data;
  data.Write("t.csv", Between(0, 3) == 0 ? Gzip(text) : text);
  RC_ASSERT(TestFolder::Query(data.Scan("t").sql) == expected);
}

RC_GTEST_PROP(Numbers, AreCastToTheValueThatWasSpelt, ()) {
  const std::string whole = std::to_string(Between(1, 9)) + *TextOf({"0", "7"}, 24);
  const std::string fraction = *TextOf({"0", "5"}, 4) + "1";
  const char mark = *rc::gen::element('.', ',');
  const std::string group = *rc::gen::element(mark == '.' ? "," : ".", "", " ", "\u202F", "'");
  std::string text = whole;
  for (int at = static_cast<int>(whole.size()) - 3; at > 0; at -= 3) text.insert(at, group);
  text = *rc::gen::element("-", "\u2212") + text + mark + fraction;

  const NumberShape shape = ParseNumber(text, mark).value();
  const std::string sql =
      fmt::format("SELECT CAST({0} AS {1}) = CAST('-{2}.{3}' AS {1})",
                  PlainNumberSql(QuoteString(text), mark, shape), *shape.Type(), whole, fraction);
  RC_ASSERT(TestFolder::Query(sql) == (TestFolder::Rows{{"true"}}));
  RC_ASSERT(whole.size() + fraction.size() <= 17 || shape.Type() != "DOUBLE");
}

RC_GTEST_PROP(Dates, AreParsedBackFromEveryFormat, ()) {
  const std::size_t format = Between(0, kDateFormats.size() - 1);
  const std::string time = *rc::gen::element("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f",
                                             format == 0 ? "T%H:%M:%S" : " %I:%M:%S %p");
  const std::string pattern = QuoteString(std::string(kDateFormats[format]) + time);
  const auto written = TestFolder::Query(
      fmt::format("SELECT strftime(TIMESTAMP '1900-01-01' + to_days({}) + to_milliseconds({}), {})",
                  Between(0, 80'000), Between(0, 86'399'999), pattern));
  const std::string text = written[0][0].value();
  RC_LOG() << text;

  const TimeShape shape = ParseDate(text, format).value().time;
  RC_ASSERT(TestFolder::Query(fmt::format("SELECT strftime(CAST({} AS {}), {})",
                                          ParseDateSql(QuoteString(text), format, shape),
                                          *shape.Type(), pattern)) == written);
}

}  // namespace
}  // namespace foxtail::worker
