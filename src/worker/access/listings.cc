#include "worker/access/listings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <duckdb/catalog/catalog_entry/table_function_catalog_entry.hpp>
#include <duckdb/execution/expression_executor_state.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "worker/access/checks.h"
#include "worker/access/fence.h"
#include "worker/access/own_query.h"
#include "worker/names.h"

namespace foxtail::worker {
namespace {

constexpr char kShows[] = "foxtail_shows";
constexpr char kSeesAll[] = "foxtail_sees_all";

struct Listing {
  std::string_view function;
  std::string_view test;     // Which rows are shown.
  std::string_view names;    // Its arguments after the catalog and the database.
  std::string_view details;  // Columns that tell of hidden columns or rows.
};

constexpr Listing kListings[] = {
    {"duckdb_columns", kShows, ", table_name, column_name", ""},
    {"duckdb_constraints", kSeesAll, ", table_name", ""},
    {"duckdb_functions", kShows, "", ""},
    {"duckdb_indexes", kSeesAll, ", table_name", ""},
    {"duckdb_schemas", kShows, "", ""},
    {"duckdb_sequences", kShows, "", ""},
    {"duckdb_tables", kShows, ", table_name", "sql, estimated_size, column_count"},
    {"duckdb_types", kShows, "", ""},
    {"duckdb_views", kShows, ", view_name", "sql, column_count"},
};

std::string QueryOf(const Listing& listing) {
  const std::string arguments = fmt::format("(database_name, schema_name{})", listing.names);
  std::vector<std::string> details;
  for (const std::string& column : SplitList(listing.details, ',')) {
    details.push_back(
        fmt::format("CASE WHEN {0}{1} THEN {2} END AS {2}", kSeesAll, arguments, column));
  }
  return fmt::format("SELECT *{} FROM {}() WHERE {}{}",
                     details.empty() ? "" : fmt::format(" REPLACE ({})", fmt::join(details, ", ")),
                     listing.function, listing.test, arguments);
}

duckdb::unique_ptr<duckdb::TableRef> BindListing(duckdb::ClientContext& context,
                                                 duckdb::TableFunctionBindInput& input) {
  if (RulesOf(context) == nullptr || OwnQuery::IsActive()) return nullptr;
  const std::string& name = input.table_function.name;
  const Listing& listing = *std::ranges::find(kListings, name, &Listing::function);
  auto query = BindOwnQuery(context, input, QueryOf(listing),
                            input.ref.alias.empty() ? name : input.ref.alias);
  query->bound_ref.plan = Fenced(context, std::move(query->bound_ref.plan));
  return query;
}

// A function of a catalog's name and the parts of an object's.
duckdb::ScalarFunction Test(const char* name, bool (*holds)(const Rules&, const Object&)) {
  const auto run = [holds](duckdb::DataChunk& input, duckdb::ExpressionState& state,
                           duckdb::Vector& result) {
    const Rules* rules = RulesOf(state.GetContext());
    for (duckdb::idx_t row = 0; row < input.size(); ++row) {
      std::vector<std::string> parts;
      parts.reserve(input.data.size());
      for (const duckdb::Vector& part : input.data) parts.push_back(part.GetValue(row).ToString());
      Object object{parts[1]};
      if (parts.size() > 2) object.table = parts[2];
      if (parts.size() > 3) object.column = parts[3];
      const bool is_open =
          rules == nullptr || parts[0] == SYSTEM_CATALOG || parts[0] == TEMP_CATALOG;
      result.SetValue(row, duckdb::Value::BOOLEAN(
                               is_open || (parts[0] == kLakeCatalog && holds(*rules, object))));
    }
    if (input.AllConstant()) result.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
  };
  const duckdb::LogicalType text = duckdb::LogicalType::VARCHAR;
  duckdb::ScalarFunction function(name, {text, text}, duckdb::LogicalType::BOOLEAN, run);
  function.varargs = text;
  function.SetStability(duckdb::FunctionStability::CONSISTENT_WITHIN_QUERY);
  return function;
}

}  // namespace

void InstallListings(duckdb::DatabaseInstance& instance) {
  duckdb::ExtensionLoader loader(instance, "foxtail");
  loader.RegisterFunction(
      Test(kShows, [](const Rules& rules, const Object& object) { return rules.Shows(object); }));
  loader.RegisterFunction(Test(kSeesAll, [](const Rules& rules, const Object& object) {
    return object.table && rules.SeesAllOf(object.database, *object.table);
  }));
  for (const Listing& listing : kListings) {
    const std::string name(listing.function);
    for (duckdb::TableFunction& function : loader.GetTableFunction(name).functions.functions) {
      function.name = name;
      function.bind_replace = BindListing;
    }
  }
}

}  // namespace foxtail::worker
