#include "worker/data/csv_types.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "worker/data/csv_layout.h"
#include "worker/data/file_error.h"
#include "worker/dialect/quote.h"

namespace foxtail::worker {
namespace {

constexpr Readings DateReadings(std::string_view start) {
  Readings readings = 0;
  for (std::size_t format = 0; format < kDateFormats.size(); ++format) {
    const std::string_view spelling = kDateFormats[format];
    if (spelling.starts_with(start) && spelling.find("%m") != std::string_view::npos) {
      readings |= kIsoDate << format;
    }
  }
  return readings;
}

constexpr Readings kDayFirst = DateReadings("%d");
constexpr Readings kMonthFirst = DateReadings("%m");

std::size_t DateFormatOf(Readings readings) { return std::countr_zero(readings) - kFirstDateBit; }

// As in $12.50, 15%, (12.50), 12.50- or 31/01/24.
bool IsDecoratedValue(std::string_view value) {
  const bool plain_characters =
      value.find_first_not_of("0123456789.,-/ ()%$€£¥") == std::string_view::npos;
  return plain_characters && value.find_first_of("0123456789") != std::string_view::npos &&
         (value.find_first_of("%$€£¥") != std::string_view::npos || value.ends_with(')') ||
          value.ends_with('-') || std::ranges::count(value, '/') == 2);
}

class Planner {
 public:
  Planner(const CsvColumns& table, const TableFiles& files, std::vector<std::string>& warnings)
      : table_(table), files_(files), warnings_(warnings) {
    for (const CsvColumn& column : table.columns) {
      const ColumnProfile& profile = column.profile;
      if (!profile.IsTyped() || !std::has_single_bit(profile.readings)) continue;
      // 1.234.567 may be a code, and proves nothing.
      if (profile.readings == kDecimalComma && profile.with_comma.scale == 0) continue;
      proven_ |= profile.readings;
    }
  }

  ColumnPlan Plan(const CsvColumn& column) {
    const ColumnProfile& profile = column.profile;
    const std::string name = QuoteName(column.name);
    const Readings reading = profile.IsTyped() ? Choose(column) : 0;
    const std::optional<std::string> type = TypeOf(profile, reading);
    if (!type) {
      WarnOfText(column);
      return {"VARCHAR", name};
    }

    std::string value = profile.padded ? fmt::format("nullif(trim({}, ' '), '')", name) : name;
    if (profile.has_null_marks) {
      value = fmt::format("CASE WHEN {0} NOT IN ('{1}') THEN {0} END", value,
                          fmt::join(kNullMarks, "', '"));
      Warn(column, "has marks such as NA or NULL for missing values, which were read as NULL");
    }
    if (reading == kDecimalPoint) value = PlainNumberSql(value, '.', profile.with_point);
    if (reading == kDecimalComma) value = PlainNumberSql(value, ',', profile.with_comma);
    if (reading >= kIsoDate) value = ParseDateSql(value, DateFormatOf(reading), profile.time);
    if (value == name) return {*type, name};
    return {"VARCHAR", fmt::format("CAST({} AS {})", value, *type)};
  }

 private:
  static std::optional<std::string> TypeOf(const ColumnProfile& profile, Readings reading) {
    if (reading == 0) return std::nullopt;
    if (reading == kBoolean) return "BOOLEAN";
    if (reading == kDecimalPoint) return profile.with_point.Type();
    if (reading == kDecimalComma) return profile.with_comma.Type();
    return profile.time.Type();
  }

  // One of the column's readings, or none for text.
  Readings Choose(const CsvColumn& column) {
    const Readings readings = column.profile.readings;
    if (readings == kDecimalComma) return AllowsDecimalComma(column) ? readings : 0;
    if (std::has_single_bit(readings) || !column.profile.ambiguous) {
      return Readings{1} << std::countr_zero(readings);
    }
    return readings == kAnyNumber ? ChooseDecimalMark(column) : ChooseDateOrder(column);
  }

  // Among commas, "1,2" may well be a list.
  bool AllowsDecimalComma(const CsvColumn& column) {
    if (table_.any_semicolons) return true;
    if ((proven_ & kDecimalComma) == 0) return false;
    if (!table_.only_commas) return true;
    if ((proven_ & kDecimalPoint) != 0) return false;
    Warn(column, "was read as numbers with a decimal comma");
    return true;
  }

  Readings ChooseDecimalMark(const CsvColumn& column) {
    const Witness& witness = *column.profile.ambiguous;
    const bool has_point = witness.value.find('.') != std::string::npos;
    const Readings proven = proven_ & kAnyNumber;
    if (has_point && !table_.any_semicolons && proven != kDecimalComma) return kDecimalPoint;
    if (std::has_single_bit(proven) && !(has_point && table_.only_commas)) {
      if (!has_point || proven == kDecimalComma) {
        Warn(column,
             fmt::format("has values such as {}, which were read with a decimal {} as in "
                         "other columns",
                         ShowValue(witness.value), proven == kDecimalComma ? "comma" : "point"));
      }
      return proven;
    }
    Fail(column,
         fmt::format("where the {} may mark decimals or thousands. Write the numbers without "
                     "thousands separators and with other than three decimals",
                     has_point ? "point" : "comma"),
         "decimal_separator = ',', thousands = '.'");
  }

  Readings ChooseDateOrder(const CsvColumn& column) {
    const bool day_first = (proven_ & kDayFirst) != 0;
    const bool month_first = (proven_ & kMonthFirst) != 0;
    const Readings readings = column.profile.readings;
    if (day_first == month_first) {
      Fail(column, "where the day or the month may come first. Write the dates as YYYY-MM-DD",
           fmt::format("dateformat = '{}'", kDateFormats[DateFormatOf(readings)]));
    }
    Warn(column,
         fmt::format("has dates such as {}, which were read with the {} first as in other "
                     "columns",
                     ShowValue(column.profile.ambiguous->value), day_first ? "day" : "month"));
    return readings & (day_first ? kDayFirst : kMonthFirst);
  }

  void WarnOfText(const CsvColumn& column) {
    const ColumnProfile& profile = column.profile;
    if (!profile.misfit) {
      if (profile.typed_count == 0) return;
      Warn(column, "was read as text, since no one type and spelling fits all of its values");
      return;
    }
    const Witness& misfit = *profile.misfit;
    const bool code = misfit.value.find_first_not_of("0123456789") == std::string::npos;
    if (code || (profile.typed_count < profile.text_count && !IsDecoratedValue(misfit.value))) {
      return;
    }
    warnings_.push_back(FileWarning(
        files_.files[misfit.file].path,
        fmt::format("column {} was read as text because of {} on line {}. Correct such values, or "
                    "convert them in the query",
                    ShowValue(column.name), ShowValue(misfit.value), misfit.line)));
  }

  void Warn(const CsvColumn& column, std::string_view text) {
    warnings_.push_back(
        FileWarning(files_.path, fmt::format("column {} {}", ShowValue(column.name), text)));
  }

  [[noreturn]] void Fail(const CsvColumn& column, std::string_view doubt,
                         std::string_view options) const {
    const Witness& witness = *column.profile.ambiguous;
    const std::string& path = files_.files[witness.file].path;
    throw FileError(
        path,
        fmt::format("column {} is ambiguous: line {} has {}, {}, {}", ShowValue(column.name),
                    witness.line, ShowValue(witness.value), doubt, ReadCsvAdvice(path, options)));
  }

  const CsvColumns& table_;
  const TableFiles& files_;
  std::vector<std::string>& warnings_;
  Readings proven_ = 0;  // Those that are the only reading of some column.
};

}  // namespace

std::vector<ColumnPlan> PlanCsvColumns(const CsvColumns& table, const TableFiles& files,
                                       std::vector<std::string>& warnings) {
  Planner planner(table, files, warnings);
  std::vector<ColumnPlan> plans;
  plans.reserve(table.columns.size());
  for (const CsvColumn& column : table.columns) plans.push_back(planner.Plan(column));
  return plans;
}

}  // namespace foxtail::worker
