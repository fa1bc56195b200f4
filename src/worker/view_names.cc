#include "worker/view_names.h"

#include <algorithm>
#include <duckdb/parser/expression/subquery_expression.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/query_node/recursive_cte_node.hpp>
#include <duckdb/parser/query_node/select_node.hpp>
#include <duckdb/parser/query_node/set_operation_node.hpp>
#include <duckdb/parser/tableref/list.hpp>
#include <vector>

#include "base/text.h"

namespace foxtail::worker {
namespace {

using duckdb::ParsedExpressionIterator;
using duckdb::QueryNodeType;
using duckdb::TableReferenceType;
using ExpressionPtr = duckdb::unique_ptr<duckdb::ParsedExpression>;

// DuckDB's own iterator does not tell where the scope of a WITH clause ends.
class Qualifier {
 public:
  explicit Qualifier(const std::function<std::string(const std::string&)>& database_of)
      : database_of_(database_of) {}

  void Visit(duckdb::QueryNode& node) {
    const std::size_t outer_names = local_names_.size();
    for (auto& [name, definition] : node.cte_map.map) {
      Visit(*definition->query->node);
      local_names_.push_back(name);
    }
    if (node.type == QueryNodeType::SELECT_NODE) {
      auto& select = node.Cast<duckdb::SelectNode>();
      Visit(*select.from_table);
      for (auto& item : select.select_list) Visit(item);
      for (auto& item : select.groups.group_expressions) Visit(item);
      for (auto* clause : {&select.where_clause, &select.having, &select.qualify}) Visit(*clause);
    } else if (node.type == QueryNodeType::SET_OPERATION_NODE) {
      for (auto& child : node.Cast<duckdb::SetOperationNode>().children) Visit(*child);
    } else if (node.type == QueryNodeType::RECURSIVE_CTE_NODE) {
      auto& recursive = node.Cast<duckdb::RecursiveCTENode>();
      Visit(*recursive.left);
      local_names_.push_back(recursive.ctename);
      Visit(*recursive.right);
    }
    ParsedExpressionIterator::EnumerateQueryNodeModifiers(
        node, [&](ExpressionPtr& child) { Visit(child); });
    local_names_.resize(outer_names);
  }

 private:
  void Visit(ExpressionPtr& expression) {
    if (!expression) return;
    if (expression->GetExpressionClass() == duckdb::ExpressionClass::SUBQUERY) {
      Visit(*expression->Cast<duckdb::SubqueryExpression>().subquery->node);
    }
    ParsedExpressionIterator::EnumerateChildren(*expression,
                                                [&](ExpressionPtr& child) { Visit(child); });
  }

  void Visit(duckdb::TableRef& source) {
    switch (source.type) {
      case TableReferenceType::BASE_TABLE:
        return Qualify(source.Cast<duckdb::BaseTableRef>());
      case TableReferenceType::JOIN: {
        auto& join = source.Cast<duckdb::JoinRef>();
        Visit(*join.left);
        Visit(*join.right);
        return Visit(join.condition);
      }
      case TableReferenceType::SUBQUERY:
        return Visit(*source.Cast<duckdb::SubqueryRef>().subquery->node);
      case TableReferenceType::PIVOT:
        return Visit(*source.Cast<duckdb::PivotRef>().source);
      case TableReferenceType::TABLE_FUNCTION:
        return Visit(source.Cast<duckdb::TableFunctionRef>().function);
      case TableReferenceType::EXPRESSION_LIST:
        for (auto& row : source.Cast<duckdb::ExpressionListRef>().values) {
          for (auto& value : row) Visit(value);
        }
        return;
      default:
        return;
    }
  }

  void Qualify(duckdb::BaseTableRef& table) const {
    const auto matches = [&](const std::string& name) {
      return EqualsIgnoreCase(name, table.table_name);
    };
    if (table.schema_name.empty() && std::ranges::none_of(local_names_, matches)) {
      table.schema_name = database_of_(table.table_name);
    }
  }

  const std::function<std::string(const std::string&)>& database_of_;
  std::vector<std::string> local_names_;
};

}  // namespace

void QualifyTableNames(duckdb::QueryNode& query,
                       const std::function<std::string(const std::string& name)>& database_of) {
  Qualifier(database_of).Visit(query);
}

}  // namespace foxtail::worker
