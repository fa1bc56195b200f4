#include "worker/signature.h"

#include <arrow/type.h>
#include <fmt/format.h>

#include <algorithm>
#include <duckdb/common/type_visitor.hpp>
#include <duckdb/parser/expression/cast_expression.hpp>
#include <duckdb/parser/expression/subquery_expression.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/query_node/recursive_cte_node.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/query_node/set_operation_node.hpp>
#include <duckdb/parser/statement/list.hpp>
#include <duckdb/parser/statement/merge_into_statement.hpp>
#include <duckdb/parser/tableref/list.hpp>
#include <duckdb/planner/planner.hpp>
#include <string>
#include <utility>

#include "worker/access/rehearsal.h"
#include "worker/arrow_output.h"

namespace foxtail::worker {
namespace {

using duckdb::ExpressionClass;
using duckdb::QueryNodeType;
using duckdb::SQLStatement;
using duckdb::StatementType;
using duckdb::TableReferenceType;

// These three tell whether a value might decide a column. A value keeps its own type, so `n + ?` is
// no integer just because the binder would guess so. When in doubt, true.
bool ShapedByValues(const duckdb::QueryNode& query);

bool ShapedByValues(const duckdb::ParsedExpression& expression) {
  if (expression.GetExpressionClass() == ExpressionClass::PARAMETER) return true;
  bool shaped = expression.GetExpressionClass() == ExpressionClass::SUBQUERY &&
                ShapedByValues(*expression.Cast<duckdb::SubqueryExpression>().subquery->node);
  duckdb::ParsedExpressionIterator::EnumerateChildren(
      expression,
      [&](const duckdb::ParsedExpression& child) { shaped = shaped || ShapedByValues(child); });
  return shaped;
}

bool ShapedByValues(const duckdb::TableRef& table) {
  switch (table.type) {
    case TableReferenceType::EMPTY_FROM:
      return false;
    case TableReferenceType::BASE_TABLE:
      return table.Cast<duckdb::BaseTableRef>().at_clause != nullptr;
    case TableReferenceType::JOIN:
      return ShapedByValues(*table.Cast<duckdb::JoinRef>().left) ||
             ShapedByValues(*table.Cast<duckdb::JoinRef>().right);
    case TableReferenceType::SUBQUERY:
      return ShapedByValues(*table.Cast<duckdb::SubqueryRef>().subquery->node);
    case TableReferenceType::TABLE_FUNCTION:
      return ShapedByValues(*table.Cast<duckdb::TableFunctionRef>().function);
    case TableReferenceType::EXPRESSION_LIST:
      return std::ranges::any_of(
          table.Cast<duckdb::ExpressionListRef>().values, [](const auto& row) {
            return std::ranges::any_of(row, [](const auto& cell) { return ShapedByValues(*cell); });
          });
    default:
      return true;
  }
}

bool IsCastOfParameter(const duckdb::ParsedExpression& column) {
  return column.GetExpressionClass() == ExpressionClass::CAST &&
         column.Cast<duckdb::CastExpression>().child->GetExpressionClass() ==
             ExpressionClass::PARAMETER;
}

bool ShapedByValues(const duckdb::QueryNode& query) {
  for (const auto& [name, common] : query.cte_map.map) {
    if (ShapedByValues(*common->query->node)) return true;
  }
  switch (query.type) {
    case QueryNodeType::SELECT_NODE: {
      const auto& select = query.Cast<duckdb::SelectNode>();
      return ShapedByValues(*select.from_table) ||
             std::ranges::any_of(select.select_list, [](const auto& column) {
               return !IsCastOfParameter(*column) && ShapedByValues(*column);
             });
    }
    case QueryNodeType::SET_OPERATION_NODE:
      return std::ranges::any_of(query.Cast<duckdb::SetOperationNode>().children,
                                 [](const auto& child) { return ShapedByValues(*child); });
    case QueryNodeType::RECURSIVE_CTE_NODE:
      return ShapedByValues(*query.Cast<duckdb::RecursiveCTENode>().left) ||
             ShapedByValues(*query.Cast<duckdb::RecursiveCTENode>().right);
    default:
      return true;
  }
}

bool ReturnsRows(const SQLStatement& statement) {
  switch (statement.type) {
    case StatementType::SELECT_STATEMENT:
    case StatementType::CALL_STATEMENT:
    case StatementType::EXPLAIN_STATEMENT:
      return true;
    case StatementType::INSERT_STATEMENT:
      return !statement.Cast<duckdb::InsertStatement>().returning_list.empty();
    case StatementType::UPDATE_STATEMENT:
      return !statement.Cast<duckdb::UpdateStatement>().returning_list.empty();
    case StatementType::DELETE_STATEMENT:
      return !statement.Cast<duckdb::DeleteStatement>().returning_list.empty();
    case StatementType::MERGE_INTO_STATEMENT:
      return !statement.Cast<duckdb::MergeIntoStatement>().returning_list.empty();
    default:
      return false;
  }
}

// LogicalType::IsComplete() is wrong about decimals.
bool IsKnown(const duckdb::LogicalType& type) {
  return !duckdb::TypeVisitor::Contains(type, [](const duckdb::LogicalType& part) {
    using Id = duckdb::LogicalTypeId;
    const bool needs_detail = part.IsNested() || part.id() == Id::DECIMAL;
    return !part.IsValid() || part.id() == Id::ANY || (needs_detail && !part.AuxInfo());
  });
}

SchemaPtr ColumnsOf(const duckdb::Planner& planner) {
  if (!planner.plan || !std::ranges::all_of(planner.types, IsKnown)) return nullptr;
  return BatchBuilder(planner.names, planner.types, planner.context.GetClientProperties().time_zone)
      .schema();
}

// `types` has what the binder has found of them, by number.
SchemaPtr ParameterSchema(std::size_t count, const duckdb::bound_parameter_map_t& types,
                          const std::string& time_zone) {
  arrow::FieldVector fields;
  for (std::size_t number = 1; number <= count; ++number) {
    const auto found = types.find(std::to_string(number));
    const bool known = found != types.end() && IsKnown(found->second->return_type);
    fields.push_back(
        arrow::field(fmt::format("${}", number),
                     known ? ArrowTypeOf(found->second->return_type, time_zone) : arrow::null()));
  }
  return arrow::schema(std::move(fields));
}

// The binder gives up at a parameter whose type it cannot guess, but any value will do for columns
// that depend on none.
SchemaPtr ColumnsWithNulls(Connection& connection, const SQLStatement& query, std::size_t count) {
  SchemaPtr columns;
  try {
    WatchPlanner(connection, query, [&](duckdb::Planner& planner) {
      for (std::size_t number = 1; number <= count; ++number) {
        planner.parameter_data[std::to_string(number)] =
            duckdb::BoundParameterData(duckdb::Value());
      }
      planner.CreatePlan(query.Copy());
      columns = ColumnsOf(planner);
    });
  } catch (const Error& error) {
    CurrentJob(connection.context())->ThrowIfCancelled();
    // Other failures may be the fault of the nulls.
    if (error.sql_state() == "42501" || error.sql_state() == "42P01") throw;
  }
  return columns;
}

}  // namespace

Signature SignatureOf(Connection& connection, const SQLStatement& statement,
                      std::size_t parameters) {
  // DuckDB has the statement behind an EXECUTE only while that runs.
  if (Innermost(statement).type == StatementType::EXECUTE_STATEMENT) {
    return OpenSignature(parameters, nullptr);
  }
  const bool returns_rows = ReturnsRows(statement);
  if (!returns_rows && parameters == 0) {
    Rehearse(connection, statement, nullptr);
    return OpenSignature(0, NoColumns());
  }
  const bool has_fixed_columns =
      parameters == 0 || (statement.type == StatementType::SELECT_STATEMENT &&
                          !ShapedByValues(*statement.Cast<duckdb::SelectStatement>().node));
  Signature signature = OpenSignature(parameters, returns_rows ? nullptr : NoColumns());
  WatchPlanner(connection, statement, [&](duckdb::Planner& planner) {
    planner.CreatePlan(statement.Copy());
    // The access rules have seen nothing then, so a type might be that of a hidden column.
    if (!planner.plan) return;
    signature.parameters = ParameterSchema(parameters, planner.value_map,
                                           planner.context.GetClientProperties().time_zone);
    if (has_fixed_columns) signature.columns = ColumnsOf(planner);
  });
  if (has_fixed_columns && !signature.columns && parameters > 0) {
    signature.columns = ColumnsWithNulls(connection, statement, parameters);
  }
  return signature;
}

Signature OpenSignature(std::size_t parameters, SchemaPtr columns) {
  return {ParameterSchema(parameters, {}, ""), std::move(columns)};
}

SchemaPtr NoColumns() { return arrow::schema(arrow::FieldVector()); }

}  // namespace foxtail::worker
