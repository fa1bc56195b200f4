#include "worker/commands.h"

#include <arrow/type.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/view_catalog_entry.hpp>
#include <duckdb/parser/constraints/not_null_constraint.hpp>
#include <functional>
#include <set>
#include <utility>

#include "base/name_pattern.h"
#include "base/sql_lexer.h"
#include "base/text.h"
#include "worker/access/checks.h"
#include "worker/catalog_reader.h"
#include "worker/data_tables.h"
#include "worker/dialect/errors.h"
#include "worker/errors.h"
#include "worker/names.h"
#include "worker/run_sql.h"
#include "worker/session.h"
#include "worker/signature.h"
#include "worker/write_rules.h"

namespace foxtail::worker {
namespace {

using Kind = Relation::Kind;
using Properties = std::vector<std::pair<std::string, std::string>>;

class FixedRows final : public RowSource {
 public:
  FixedRows(SchemaPtr schema, const std::vector<Row>& rows)
      : schema_(std::move(schema)), batch_(rows.empty() ? nullptr : MakeBatch(schema_, rows)) {}

  [[nodiscard]] SchemaPtr schema() const override { return schema_; }
  Part Next() override { return {batch_, true}; }

 private:
  SchemaPtr schema_;
  BatchPtr batch_;
};

Outcome TextTable(const std::vector<std::string>& columns, const std::vector<Row>& rows) {
  return {.rows = std::make_unique<FixedRows>(TextSchema(columns), rows)};
}

Outcome Names(const std::string& column, const std::vector<std::string>& names,
              const std::string& pattern = "") {
  const NamePattern wanted = NamePattern::Show(pattern);
  std::vector<Row> rows;
  for (const std::string& name : names) {
    if (pattern.empty() || wanted.Matches(name)) rows.push_back({name});
  }
  return TextTable({column}, rows);
}

Outcome Description(const std::vector<Row>& rows) {
  return TextTable({"col_name", "data_type", "comment"}, rows);
}

Row DescribeField(const arrow::Field& field) {
  std::string comment = CommentOf(field);
  return {field.name(), HiveTypeName(*field.type()),
          comment.empty() ? Cell() : Cell(std::move(comment))};
}

std::vector<Row> DescribeFields(const arrow::Schema& schema) {
  std::vector<Row> rows;
  for (const auto& field : schema.fields()) rows.push_back(DescribeField(*field));
  return rows;
}

// DuckDB's text, such that it means the same when a client sends it back: there, a backslash in a
// string is an escape.
std::string ForClients(std::string_view sql) {
  std::string text;
  char quote = 0;
  for (const char c : sql) {
    if (quote == 0 && (c == '\'' || c == '"')) {
      quote = c;
    } else if (c == quote) {
      quote = 0;
    } else if (c == '\\' && quote == '\'') {
      text += c;
    }
    text += c;
  }
  return text;
}

std::string ViewText(const Relation& view) {
  return ForClients(view.entry->Cast<duckdb::ViewCatalogEntry>().GetQuery().ToString());
}

std::string CommentClause(std::string_view separator, const std::string& comment) {
  return comment.empty() ? "" : fmt::format("{}COMMENT {}", separator, QuoteHiveString(comment));
}

// NOT NULL and DEFAULT, as far as they apply.
std::string ColumnRules(const Relation& relation, std::size_t index) {
  if (relation.kind != Kind::kTable) return "";
  const auto& table = relation.entry->Cast<duckdb::TableCatalogEntry>();
  std::string rules;
  for (const auto& constraint : table.GetConstraints()) {
    if (constraint->type == duckdb::ConstraintType::NOT_NULL &&
        constraint->Cast<duckdb::NotNullConstraint>().index.index == index) {
      rules = " NOT NULL";
    }
  }
  const auto& column = table.GetColumn(duckdb::LogicalIndex(index));
  const std::string value = column.HasDefaultValue() ? column.DefaultValue().ToString() : "NULL";
  return value == "NULL" ? rules : fmt::format("{} DEFAULT {}", rules, ForClients(value));
}

// The commands that read the catalog, within one transaction.
class Inspector {
 public:
  Inspector(duckdb::ClientContext& context, const Warehouse& warehouse)
      : context_(context), catalog_(context), warehouse_(warehouse) {}

  Outcome operator()(const ShowCatalogs& show) const {
    return Names("catalog", {kLakeCatalog}, show.pattern);
  }

  Outcome operator()(const ShowDatabases& show) const {
    const NamePattern pattern = NamePattern::Show(show.pattern);
    return Names("namespace", catalog_.Databases([&](const std::string& name) {
      return show.pattern.empty() || pattern.Matches(name);
    }));
  }

  Outcome operator()(const ShowFunctions& show) const {
    std::vector<std::string> names;
    for (FunctionInfo& function : catalog_.Functions()) {
      if (show.scope == ShowFunctions::Scope::kAll ||
          (show.scope == ShowFunctions::Scope::kSystem) ==
              IsBuiltInFunction(context_, function.name)) {
        names.push_back(std::move(function.name));
      }
    }
    return Names("function", names, show.pattern);
  }

  // SQLAlchemy and Superset take the name from the first column, where Spark has the database.
  Outcome operator()(const ShowTables& show) const {
    const std::string database =
        catalog_.RequireDatabase(show.database.empty() ? CurrentDatabase(context_) : show.database);
    std::vector<Relation> relations = catalog_.Relations(database);
    if (show.database.empty()) {
      std::ranges::move(catalog_.TemporaryRelations(), std::back_inserter(relations));
    }
    const NamePattern wanted = NamePattern::Show(show.pattern);
    std::vector<Row> rows;
    for (const Relation& relation : relations) {
      if (!show.pattern.empty() && !wanted.Matches(relation.name)) continue;
      if (show.form == ShowTables::Form::kExtended) {
        rows.push_back(
            {relation.database, relation.name, relation.temporary(), Information(relation)});
      } else if (show.form == ShowTables::Form::kTables || relation.kind == Kind::kView) {
        rows.push_back({relation.name});
      }
    }
    if (show.form != ShowTables::Form::kExtended) return TextTable({"tab_name"}, rows);
    const auto schema = arrow::schema({{"namespace", arrow::utf8()},
                                       {"tableName", arrow::utf8()},
                                       {"isTemporary", arrow::boolean()},
                                       {"information", arrow::utf8()}});
    return {.rows = std::make_unique<FixedRows>(schema, rows)};
  }

  Outcome operator()(const ShowColumns& show) const {
    return Names("col_name", SchemaOf(Require(show.table))->field_names());
  }

  Outcome operator()(const ShowPartitions& show) const {
    const Relation relation = Require(show.table);
    catalog_.RequireSightOfAll(relation);
    if (PartitionKeys(relation).empty()) {
      throw SqlError("INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY", "42601",
                     fmt::format("The table {} is not partitioned", show.table.as_written));
    }
    return Names("partition", relation.kind == Kind::kFiles
                                  ? ScanOf(relation).partitions
                                  : warehouse_.Partitions(relation.database, relation.name));
  }

  Outcome operator()(const ShowTableProperties& show) const {
    const Relation relation = Require(show.table);
    std::vector<Row> rows;
    if (!relation.comment.empty()) rows.push_back({"comment", relation.comment});
    return TextTable({"key", "value"}, rows);
  }

  Outcome operator()(const ShowCreateTable& show) const {
    const Relation relation = Require(show.table);
    catalog_.RequireSightOfAll(relation);
    const bool is_view = relation.kind == Kind::kView;
    const std::string head = fmt::format(
        "CREATE {}{} {}{}", relation.temporary() ? "TEMPORARY " : "", is_view ? "VIEW" : "TABLE",
        relation.temporary() ? "" : QuoteHiveName(relation.database) + ".",
        QuoteHiveName(relation.name));
    return Names("createtab_stmt", {head + (is_view ? ViewBody(relation) : TableBody(relation))});
  }

  Outcome operator()(const DescribeDatabase& describe) const {
    return TextTable({"info_name", "info_value"},
                     {{"Catalog Name", kLakeCatalog},
                      {"Namespace Name", catalog_.RequireDatabase(describe.database)}});
  }

  Outcome operator()(const DescribeTable& describe) const {
    const Relation relation = Require(describe.table);
    if (!describe.column.empty()) return DescribeColumn(relation, describe.column);
    SchemaPtr schema;
    try {
      schema = SchemaOf(relation);
    } catch (const Error& error) {
      // Tools describe every table in turn, and give up on all of them at the first failure.
      CurrentJob(context_)->ThrowIfCancelled();
      CurrentJob(context_)->Warn(error.what());
      return Description({{"", "", error.what()}});
    }
    std::vector<Row> rows = DescribeFields(*schema);
    if (const auto keys = PartitionKeys(relation); !keys.empty()) {
      rows.push_back({"# Partition Information", "", ""});
      rows.push_back({"# col_name", "data_type", "comment"});
      std::set<std::string> listed;
      for (const auto& key : keys) {
        const auto field = schema->GetFieldByName(key.column);
        // A column has several keys if it is partitioned by year and by month.
        if (field && listed.insert(key.column).second) rows.push_back(DescribeField(*field));
      }
    }
    if (describe.extended) {
      rows.push_back({"", "", ""});
      rows.push_back({"# Detailed Table Information", "", ""});
      for (const auto& [key, value] : PropertiesOf(relation)) rows.push_back({key, value, ""});
      if (relation.kind == Kind::kFiles) rows.push_back({"Provider", ScanOf(relation).format, ""});
      if (relation.kind == Kind::kStore) rows.push_back({"Provider", "inmemory", ""});
      if (relation.kind == Kind::kView) {
        catalog_.RequireSightOfAll(relation);
        rows.push_back({"View Text", ViewText(relation), ""});
      }
    }
    return Description(rows);
  }

  // Rows with one value of such a column are only a part of their partition.
  void RefuseTransformedPartitions(const RunSql& run) const {
    const auto table = catalog_.Find(run.partitioned_table.database, run.partitioned_table.name);
    if (!table || table->kind != Kind::kTable) return;
    const auto keys = PartitionKeys(*table);
    for (const std::string& column : run.partition_columns) {
      const auto has_key = [&](bool transformed) {
        return std::ranges::any_of(keys, [&](const Warehouse::PartitionKey& key) {
          return EqualsIgnoreCase(key.column, column) && key.transform.empty() != transformed;
        });
      };
      if (!has_key(true) || has_key(false)) continue;
      throw UnsupportedSql(fmt::format(
          "PARTITION (...) cannot name {}, because the table is partitioned by a function of it. "
          "Use DELETE ... WHERE, and then INSERT INTO.",
          Printable(column)));
    }
  }

 private:
  [[nodiscard]] Relation Require(const TableName& table) const {
    std::optional<Relation> relation = catalog_.Find(table.database, table.name);
    const std::string database =
        table.database.empty() ? CurrentDatabase(context_) : table.database;
    if (!relation || !relation->temporary()) NoteTable(context_, {database, table.name});
    if (relation) return *std::move(relation);
    throw TableNotFound(table.as_written, catalog_.SimilarName(database, table.name));
  }

  [[nodiscard]] SchemaPtr SchemaOf(const Relation& relation) const {
    return catalog_.Schema(catalog_.Columns(relation));
  }

  [[nodiscard]] TableScan ScanOf(const Relation& files) const {
    if (auto scan = ScanDataTable(context_, files.database, files.name)) return *std::move(scan);
    throw TableNotFound(files.name);
  }

  [[nodiscard]] std::vector<Warehouse::PartitionKey> PartitionKeys(const Relation& relation) const {
    if (relation.kind == Kind::kView || relation.kind == Kind::kStore || relation.temporary())
      return {};
    if (relation.kind == Kind::kTable) {
      return warehouse_.PartitionKeys(relation.database, relation.name);
    }
    std::vector<Warehouse::PartitionKey> keys;
    for (const std::string& column : ScanOf(relation).partition_columns) keys.push_back({column});
    return keys;
  }

  static Properties PropertiesOf(const Relation& relation) {
    Properties properties;
    if (!relation.temporary()) properties.emplace_back("Database", relation.database);
    properties.emplace_back("Table", relation.name);
    if (relation.kind == Kind::kTable) {
      properties.emplace_back("Type", "MANAGED");
      properties.emplace_back("Provider", relation.temporary() ? "duckdb" : "ducklake");
    } else {
      properties.emplace_back("Type", relation.kind == Kind::kView ? "VIEW" : "EXTERNAL");
    }
    if (!relation.comment.empty()) properties.emplace_back("Comment", relation.comment);
    return properties;
  }

  // dbt reads this for every table of a database as it starts, so no data table is opened for it.
  [[nodiscard]] std::string Information(const Relation& relation) const {
    std::string text;
    for (const auto& [key, value] : PropertiesOf(relation)) {
      // dbt searches the whole text for "Type: VIEW" and the like, which a comment might hold.
      if (key != "Comment") text += fmt::format("{}: {}\n", key, value);
    }
    if (relation.kind == Kind::kFiles || relation.kind == Kind::kStore) return text;
    try {
      const SchemaPtr schema = SchemaOf(relation);
      text += "Schema: root\n";
      for (const auto& field : schema->fields()) {
        text += fmt::format(" |-- {}: {} (nullable = true)\n", field->name(),
                            HiveTypeName(*field->type()));
      }
    } catch (const Error& error) {
      CurrentJob(context_)->ThrowIfCancelled();
      CurrentJob(context_)->Warn(fmt::format("{}: {}", relation.name, error.what()));
    }
    return text;
  }

  [[nodiscard]] Outcome DescribeColumn(const Relation& relation, const std::string& name) const {
    const SchemaPtr schema = SchemaOf(relation);
    for (const auto& field : schema->fields()) {
      if (!EqualsIgnoreCase(field->name(), name)) continue;
      const Row row = DescribeField(*field);
      return TextTable({"info_name", "info_value"},
                       {{"col_name", row[0]}, {"data_type", row[1]}, {"comment", row[2]}});
    }
    throw SqlError("UNRESOLVED_COLUMN", "42703",
                   fmt::format("The table {} has no column {}", relation.name, name));
  }

  static std::string ViewBody(const Relation& view) {
    std::vector<std::string> names;
    for (const std::string& name : view.entry->Cast<duckdb::ViewCatalogEntry>().aliases) {
      names.push_back(QuoteHiveName(name));
    }
    return fmt::format("{}{}\nAS {}",
                       names.empty() ? "" : fmt::format(" ({})", fmt::join(names, ", ")),
                       CommentClause("\n", view.comment), ViewText(view));
  }

  // Types keep DuckDB's names, because Hive's would not tell them all apart.
  [[nodiscard]] std::string TableBody(const Relation& table) const {
    std::vector<std::string> columns;
    for (const Column& column : catalog_.Columns(table)) {
      columns.push_back(
          fmt::format("  {} {}{}{}", QuoteHiveName(column.name), ForClients(column.type.ToString()),
                      ColumnRules(table, columns.size()), CommentClause(" ", column.comment)));
    }
    std::vector<std::string> keys;
    for (const auto& [column, transform] : PartitionKeys(table)) {
      const std::string name = QuoteHiveName(column);
      if (transform.empty()) {
        keys.push_back(name);
      } else if (transform.ends_with(')')) {  // Stored as bucket(4), written as bucket(4, name).
        keys.push_back(fmt::format("{}, {})", transform.substr(0, transform.size() - 1), name));
      } else {
        keys.push_back(fmt::format("{}({})", transform, name));
      }
    }
    return fmt::format(
        " (\n{}){}{}", fmt::join(columns, ",\n"),
        keys.empty() ? "" : fmt::format("\nPARTITIONED BY ({})", fmt::join(keys, ", ")),
        CommentClause("\n", table.comment));
  }

  duckdb::ClientContext& context_;
  const CatalogReader catalog_;
  const Warehouse& warehouse_;
};

struct Dispatcher {
  Outcome operator()(const RunSql& run) const {
    if (!run.partition_columns.empty()) {
      Inspect([&](const Inspector& inspector) { inspector.RefuseTransformedPartitions(run); });
    }
    for (const std::string& warning : run.warnings) job->Warn(warning);
    return RunSteps(session, job, run.steps);
  }

  Outcome operator()(const UseDatabase& use) const {
    session.Use(use.database, job);
    return {};
  }

  Outcome operator()(const DescribeQuery& describe) const {
    return Description(DescribeFields(*QuerySchema(session, job, describe.sql)));
  }

  template <typename Inspection>
  Outcome operator()(const Inspection& command) const {
    Outcome outcome;
    Inspect([&](const Inspector& inspector) { outcome = inspector(command); });
    return outcome;
  }

  void Inspect(const std::function<void(const Inspector&)>& read) const {
    const auto lease = session.Acquire(job);
    lease->connection().Inspect(
        [&] { read(Inspector(lease->context(), session.database().warehouse())); });
  }

  Session& session;
  const std::shared_ptr<Job>& job;
};

}  // namespace

Outcome RunCommand(Session& session, const std::shared_ptr<Job>& job, const Command& command) {
  const auto run = [&](const auto& specific) {
    try {
      return Dispatcher{session, job}(specific);
    } catch (const Error& error) {
      if constexpr (requires { specific.text; }) throw MayBeMissingTable(error, specific.text);
      throw;
    }
  };
  return std::visit(run, command);
}

Signature PrepareCommand(Session& session, const std::shared_ptr<Job>& job, const Command& command,
                         std::size_t parameters) {
  if (const auto* run = std::get_if<RunSql>(&command)) {
    return PrepareSteps(session, job, run->steps, parameters);
  }
  if (const auto* describe = std::get_if<DescribeQuery>(&command)) {
    return {PrepareSteps(session, job, {describe->sql}, parameters).parameters,
            Description({}).rows->schema()};
  }
  if (std::holds_alternative<UseDatabase>(command)) return OpenSignature(parameters, NoColumns());
  // The others only read the catalog.
  return OpenSignature(parameters, RunCommand(session, job, command).rows->schema());
}

}  // namespace foxtail::worker
