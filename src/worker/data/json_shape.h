#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "worker/data/dates.h"
#include "worker/data/numbers.h"

namespace foxtail::worker {

// What all the values at one place in a table's JSON records have in common.
class JsonShape {
 public:
  // An object with more different keys than this is taken for a map, and stays JSON.
  static constexpr std::size_t kMaxStructFields = 1000;

  struct Field {
    std::string name;
    std::unique_ptr<JsonShape> shape;
  };

  void AddBoolean() { kinds_ |= kBooleans; }
  void AddNumber(std::string_view text);
  void AddString(std::string_view text);
  void AddObject() { kinds_ |= kObjects; }
  // Returns the shape of the elements.
  JsonShape& AddArray();

  // The shape of the values of `key`. Null if the key is new and there are `max_fields` already.
  JsonShape* AddField(std::string_view key, std::size_t max_fields);

  void Merge(const JsonShape& other, std::size_t max_fields);

  // The DuckDB type that holds every value unchanged.
  [[nodiscard]] std::string Type() const;
  [[nodiscard]] bool IsMixed() const;
  [[nodiscard]] bool overflowed() const { return overflowed_; }
  [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }  // As first seen.

 private:
  enum Kind : std::uint8_t {
    kBooleans = 1,
    kNumbers = 2,
    kStrings = 4,
    kObjects = 8,
    kArrays = 16
  };

  [[nodiscard]] std::string NumberType() const;
  [[nodiscard]] std::string ObjectType() const;

  std::uint8_t kinds_ = 0;
  NumberShape integers_;
  bool has_fractions_ = false;
  TimeShape times_;
  bool has_text_ = false;  // A string that is not an ISO 8601 date or timestamp.
  bool overflowed_ = false;
  std::vector<Field> fields_;
  std::map<std::string, JsonShape*, std::less<>> fields_by_name_;
  std::unique_ptr<JsonShape> elements_;
};

}  // namespace foxtail::worker
