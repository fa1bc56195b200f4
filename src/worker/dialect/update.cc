#include <fmt/format.h>

#include <string>
#include <utility>

#include "base/text.h"
#include "worker/dialect/errors.h"
#include "worker/dialect/render.h"
#include "worker/dialect/statements.h"

namespace foxtail::worker {
namespace {

// Rewrites what Spark and DuckDB read differently in MERGE and UPDATE. DuckDB matches the columns
// of a star by position, and takes no qualifier on a column that is written to.
class Rewriter {
 public:
  Rewriter(const Cursor& cursor, const TableLookup& find_table)
      : cursor_(cursor), uncopied_(cursor.rest()), find_table_(find_table) {}

  // Nothing if the statement needs no change.
  std::optional<std::string> Run() && {
    if (cursor_.AtAny({"WITH", "PREPARE"})) SkipTo({"MERGE INTO", "UPDATE", "INSERT", "SELECT"});
    if (cursor_.Accept("MERGE INTO")) {
      Merge();
    } else if (cursor_.Accept("UPDATE")) {
      TakeTarget();
      if (cursor_.Accept("SET")) Unqualify(cursor_, true);
    }
    if (out_.empty()) return std::nullopt;
    return out_.append(uncopied_);
  }

 private:
  void SkipTo(std::initializer_list<std::string_view> phrases) {
    do {
      cursor_.TakeItem(phrases);
    } while (cursor_.Accept(','));
  }

  // `old` is a part of the statement, after all that were replaced so far.
  void Replace(std::string_view old, std::string_view text) {
    const auto kept = static_cast<std::size_t>(old.data() - uncopied_.data());
    out_.append(uncopied_.substr(0, kept)).append(text);
    uncopied_.remove_prefix(kept + old.size());
  }

  std::string TakeAlias() {
    const bool has_alias =
        cursor_.Accept("AS") || (cursor_.AtName() && !cursor_.AtAny({"USING", "ON", "SET"}));
    return has_alias ? cursor_.TakeName() : "";
  }

  void TakeTarget() {
    target_ = cursor_.TakeTable().name;
    target_alias_ = TakeAlias();
    if (target_alias_.empty()) target_alias_ = target_.name;
  }

  // Leaves `source_` empty unless the source is one table or query.
  void TakeSource() {
    std::string name;
    if (cursor_.AtName()) {
      const TableName table = cursor_.TakeTable().name;
      name = EqualsIgnoreCase(table.name, target_alias_) ? table.as_written
                                                         : QuoteHiveName(table.name);
    }
    const bool is_query = name.empty() && cursor_.At('(');
    if (cursor_.AtString()) cursor_.TakeString();
    if (cursor_.At('(')) cursor_.TakeGroup();
    if (const std::string alias = TakeAlias(); !alias.empty()) name = QuoteHiveName(alias);
    if (cursor_.At('(')) cursor_.TakeGroup();
    if (!cursor_.AtAny({"ON", "USING"})) return;
    if (name.empty() && is_query) {
      name = "`foxtail source`";
      Replace(cursor_.token().text.substr(0, 0), fmt::format(" AS {} ", name));
    }
    source_ = std::move(name);
  }

  void Merge() {
    TakeTarget();
    if (!cursor_.Accept("USING")) return;
    TakeSource();
    while (true) {
      SkipTo({"THEN UPDATE SET", "THEN INSERT"});
      if (cursor_.Accept("THEN UPDATE SET")) {
        cursor_.At('*') ? ExpandStar(false) : Unqualify(cursor_, true);
      } else if (!cursor_.Accept("THEN INSERT")) {
        return;
      } else if (cursor_.At('*')) {
        ExpandStar(true);
      } else if (cursor_.At('(')) {
        Cursor columns(cursor_.TakeGroup());
        Unqualify(columns, false);
      }
    }
  }

  // Takes a list whose items each start with a column of the target.
  void Unqualify(Cursor& list, bool assigns) {
    do {
      const Cursor start = list;
      if (list.AtName() && EqualsIgnoreCase(list.TakeName(), target_alias_) && list.Accept('.')) {
        // Not so in the FROM list of an UPDATE, where this is a database's name.
        const Cursor after = list.Next();
        if (!assigns || after.At('=')) Replace(list.Since(start), " ");
      }
      list.TakeItem({"WHEN MATCHED", "WHEN NOT MATCHED", "RETURNING"});
    } while (list.Accept(','));
  }

  // Every column of the target takes the source's column of its name.
  void ExpandStar(bool insert) {
    if (source_.empty()) {
      throw UnsupportedSql("With *, the source of MERGE must be one table, or have an alias.");
    }
    const std::optional<TableFacts> facts = find_table_(target_);
    if (!facts) throw NoSuchTable(target_.as_written);
    if (facts->is_view) throw UnsupportedSql("MERGE cannot write to a view.");
    std::string names;
    std::string values;
    for (const std::string& column : facts->columns) {
      const std::string_view comma = names.empty() ? "" : ", ";
      const std::string name = QuoteHiveName(column);
      names += fmt::format("{}{}", comma, name);
      values += fmt::format("{}{}{}.{}", comma, insert ? "" : name + " = ", source_, name);
    }
    Replace(cursor_.Take().text, insert ? fmt::format("({}) VALUES ({})", names, values) : values);
    if (!cursor_.AtEnd() && !cursor_.AtAny({"WHEN", "RETURNING"})) cursor_.Fail("WHEN");
  }

  Cursor cursor_;
  std::string_view uncopied_;
  std::string out_;
  const TableLookup& find_table_;
  TableName target_;
  std::string target_alias_;
  std::string source_;  // What qualifies its columns, quoted.
};

}  // namespace

std::optional<RunSql> TranslateUpdate(Cursor cursor, const TableLookup& find_table) {
  const std::optional<std::string> sql = Rewriter(cursor, find_table).Run();
  if (!sql) return std::nullopt;
  return RunSql{{Render(*sql)}, {}};
}

}  // namespace foxtail::worker
