#include "worker/access/own_query.h"

#include <duckdb/parser/parsed_data/create_view_info.hpp>
#include <duckdb/parser/tableref/subqueryref.hpp>
#include <duckdb/parser/tableref/table_function_ref.hpp>
#include <utility>

#include "worker/access/checks.h"

namespace foxtail::worker {
namespace {

thread_local int own_queries = 0;

}  // namespace

OwnQuery::OwnQuery() { ++own_queries; }
OwnQuery::~OwnQuery() { --own_queries; }
bool OwnQuery::IsActive() { return own_queries > 0; }

duckdb::unique_ptr<duckdb::BoundRefWrapper> BindOwnQuery(duckdb::ClientContext& context,
                                                         duckdb::TableFunctionBindInput& input,
                                                         const std::string& sql,
                                                         const std::string& alias) {
  const bool under_rules = RulesOf(context) != nullptr;
  duckdb::SubqueryRef query(
      duckdb::CreateViewInfo::ParseSelect(under_rules ? "SELECT * FROM (" + sql + ")" : sql),
      alias);
  query.column_name_alias = input.ref.column_name_alias;
  auto binder = duckdb::Binder::CreateBinder(context, input.binder);
  if (under_rules) AllowOnlyBuiltIns(*binder);
  const OwnQuery own;
  duckdb::BoundStatement bound = binder->Bind(static_cast<duckdb::TableRef&>(query));
  return duckdb::make_uniq<duckdb::BoundRefWrapper>(std::move(bound), std::move(binder));
}

}  // namespace foxtail::worker
