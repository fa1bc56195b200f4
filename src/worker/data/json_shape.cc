#include "worker/data/json_shape.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <set>

#include "base/text.h"
#include "worker/dialect/quote.h"

namespace foxtail::worker {

void JsonShape::AddNumber(std::string_view text) {
  kinds_ |= kNumbers;
  // JSON's numbers with a fraction are doubles by custom, however many digits they show.
  const auto shape = ParseNumber(text, '.');
  if (shape && shape->IsInteger()) {
    integers_.Merge(*shape);
  } else {
    has_fractions_ = true;
  }
}

void JsonShape::AddString(std::string_view text) {
  kinds_ |= kStrings;
  if (has_text_) return;
  const auto date = ParseDate(text, 0);
  has_text_ = !date;
  if (date) times_.Merge(date->time);
}

JsonShape& JsonShape::AddArray() {
  kinds_ |= kArrays;
  if (!elements_) elements_ = std::make_unique<JsonShape>();
  return *elements_;
}

JsonShape* JsonShape::AddField(std::string_view key, std::size_t max_fields) {
  if (const auto known = fields_by_name_.find(key); known != fields_by_name_.end()) {
    return known->second;
  }
  overflowed_ |= fields_.size() >= max_fields;
  if (overflowed_) return nullptr;
  fields_.push_back({std::string(key), std::make_unique<JsonShape>()});
  return fields_by_name_[std::string(key)] = fields_.back().shape.get();
}

void JsonShape::Merge(const JsonShape& other, std::size_t max_fields) {
  kinds_ |= other.kinds_;
  integers_.Merge(other.integers_);
  has_fractions_ |= other.has_fractions_;
  times_.Merge(other.times_);
  has_text_ |= other.has_text_;
  overflowed_ |= other.overflowed_;
  for (const Field& field : other.fields_) {
    if (JsonShape* own = AddField(field.name, max_fields))
      own->Merge(*field.shape, kMaxStructFields);
  }
  if (other.elements_) AddArray().Merge(*other.elements_, kMaxStructFields);
}

bool JsonShape::IsMixed() const { return std::popcount(kinds_) > 1; }

std::string JsonShape::Type() const {
  switch (kinds_) {
    case kBooleans:
      return "BOOLEAN";
    case kNumbers:
      return NumberType();
    case kStrings:
      return has_text_ ? "VARCHAR" : times_.Type().value_or("VARCHAR");
    case kObjects:
      return ObjectType();
    case kArrays:
      return elements_->Type() + "[]";
    default:
      // As JSON, strings would keep their quotes.
      return (kinds_ & (kObjects | kArrays)) != 0 && (kinds_ & kStrings) == 0 ? "JSON" : "VARCHAR";
  }
}

std::string JsonShape::NumberType() const {
  if (has_fractions_) return integers_.beyond_double ? "VARCHAR" : "DOUBLE";
  return integers_.Type().value_or("VARCHAR");
}

std::string JsonShape::ObjectType() const {
  if (overflowed_ || fields_.empty()) return "JSON";
  std::set<std::string_view, LessIgnoreCase> names;
  std::vector<std::string> members;
  for (const Field& field : fields_) {
    const bool nameable = !field.name.empty() && field.name.find('\0') == std::string::npos;
    if (!nameable || !names.insert(field.name).second) return "JSON";
    members.push_back(fmt::format("{} {}", QuoteName(field.name), field.shape->Type()));
  }
  return fmt::format("STRUCT({})", fmt::join(members, ", "));
}

}  // namespace foxtail::worker
