#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace foxtail::cli {

struct ResultColumn {
  enum class Kind : std::uint8_t { kText, kNumber, kBoolean };
  std::string name;
  Kind kind = Kind::kText;
};

// Some rows as text, by column. All columns have the same length; an absent cell is NULL.
struct ResultBatch {
  using Cell = std::optional<std::string>;
  std::vector<std::vector<Cell>> columns;

  [[nodiscard]] std::size_t rows() const { return columns.empty() ? 0 : columns.front().size(); }
};

// Turns one result into text, keeping no rows. Call Rows for each batch, at least once, and then
// End or CutOff. Each returns the text to write next.
class ResultFormat {
 public:
  virtual ~ResultFormat() = default;

  [[nodiscard]] virtual std::string Rows(const ResultBatch& batch) = 0;
  [[nodiscard]] virtual std::string End() = 0;
  // Ends the text so that neither a person nor a parser takes it for the whole result.
  [[nodiscard]] virtual std::string CutOff() = 0;
};

using FormatFactory = std::unique_ptr<ResultFormat> (*)(std::vector<ResultColumn> columns,
                                                        bool for_terminal);

std::unique_ptr<ResultFormat> MakeTableFormat(std::vector<ResultColumn> columns, bool for_terminal);
std::unique_ptr<ResultFormat> MakeCsvFormat(std::vector<ResultColumn> columns, bool for_terminal);
std::unique_ptr<ResultFormat> MakeJsonFormat(std::vector<ResultColumn> columns, bool for_terminal);

// Throws Error unless `name` is table, csv or json.
[[nodiscard]] FormatFactory FindFormat(std::string_view name);

// Whether `text` is a number by JSON's grammar.
[[nodiscard]] bool IsPlainNumber(std::string_view text);

}  // namespace foxtail::cli
