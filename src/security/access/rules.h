#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// One user's access rules, as PolicyFile::RulesFor() gives them to an engine. Users, groups, $user
// and current_user() are already resolved. docs/access-rules.md says what each statement needs.
//
//   {"version": 1, "user": "ann",
//    "allow": [{"privileges": ["select", "insert", "create", "drop"],
//               "databases": ["sales"], "tables": [], "columns": [], "paths": []}],
//    "deny": [{"privileges": ["select"],
//              "databases": [], "tables": [], "columns": [], "paths": ["/data/raw"]}],
//    "filters": [{"databases": ["sales"], "tables": ["*"], "expression": "owner = 'ann'"}],
//    "masks": [{"databases": ["sales"], "tables": ["people"], "columns": ["mail"],
//               "kind": "hash", "expression": ""}]}
//
// Every key is always present. A name is a pattern in which * is any text; it is as it was typed,
// and matches in any case, as the engine folds names. A path is no pattern: it is absolute or a
// URL, and has no final slash unless it is "/". A local one has no "file:", and its links are
// resolved. An expression is one expression of Spark's SQL, without comments or subqueries.
namespace foxtail::security::access {

enum class Privilege : std::uint8_t { kSelect, kInsert, kCreate, kDrop };

// In JSON: "expression", "nullify", "redact", "hash" and "last4".
enum class MaskKind : std::uint8_t { kExpression, kNullify, kRedact, kHash, kLast4 };

[[nodiscard]] std::string_view NameOf(Privilege privilege);
[[nodiscard]] std::string_view NameOf(MaskKind mask);
[[nodiscard]] std::optional<Privilege> PrivilegeNamed(std::string_view name);
[[nodiscard]] std::optional<MaskKind> MaskNamed(std::string_view name);

// A database, a table or view, or a column.
struct Object {
  std::string_view database;
  std::optional<std::string_view> table = std::nullopt;
  std::optional<std::string_view> column = std::nullopt;
};

// Covers an object if each list that is not empty has a pattern for that part of its name. So one
// without tables covers a database and all in it, and one with columns covers no table as a whole.
// One without databases covers no object; it has paths, each covering itself and all below it.
struct Target {
  std::vector<std::string> databases;
  std::vector<std::string> tables;
  std::vector<std::string> columns;
  std::vector<std::string> paths;

  bool operator==(const Target&) const = default;
};

struct Grant {
  std::vector<Privilege> privileges;
  Target target;

  bool operator==(const Grant&) const = default;
};

struct Filter {
  Target target;
  std::string expression;

  bool operator==(const Filter&) const = default;
};

struct Mask {
  Target target;
  MaskKind kind = MaskKind::kNullify;
  std::string expression;  // Only for kExpression.

  bool operator==(const Mask&) const = default;
};

struct Rules {
  std::string user;
  std::vector<Grant> allow;
  std::vector<Grant> deny;
  std::vector<Filter> filters;
  std::vector<Mask> masks;

  // Throws Error unless `text` is as above.
  [[nodiscard]] static Rules FromJson(std::string_view text);
  [[nodiscard]] std::string ToJson() const;

  // Whether a grant of `allow` with this privilege covers it, and none of `deny`.
  [[nodiscard]] bool Allows(Privilege privilege, const Object& object) const;
  [[nodiscard]] bool AllowsPath(Privilege privilege, std::string_view path) const;

  // Whether listings show it. A database or table: for some privilege, an allowing target covers it
  // or could cover something in it, and no denying one covers it. A column: it may be selected, or
  // it may be inserted and no denial of select covers it.
  [[nodiscard]] bool Shows(const Object& object) const;

  // Whether nothing of a table is kept from the user, whatever its columns: select is allowed on
  // it, and no denial of select, filter or mask has patterns for its database and name.
  [[nodiscard]] bool SeesAllOf(std::string_view database, std::string_view table) const;
  // The same of a table that has just these columns: each may be selected and has no mask, and
  // there is no filter.
  [[nodiscard]] bool SeesAllOf(std::string_view database, std::string_view table,
                               const std::vector<std::string>& columns) const;
  // Whether select is allowed on a view, and no denial of select, filter or mask gives its name
  // without a wildcard. Those apply to tables only, so such a rule would mislead.
  [[nodiscard]] bool ReadsView(std::string_view database, std::string_view view) const;

  // The expressions that must all be true of a row.
  [[nodiscard]] std::vector<std::string> FiltersOn(std::string_view database,
                                                   std::string_view table) const;
  // The first that covers the column, or null.
  [[nodiscard]] const Mask* MaskOn(const Object& column) const;

  bool operator==(const Rules&) const = default;
};

}  // namespace foxtail::security::access
