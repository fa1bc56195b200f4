#include "worker/access/guard.h"

#include <fmt/format.h>

#include <algorithm>
#include <duckdb/catalog/catalog_entry/table_catalog_entry.hpp>
#include <duckdb/main/config.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_subquery_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <duckdb/planner/logical_operator_visitor.hpp>
#include <duckdb/planner/operator/logical_dependent_join.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <duckdb/planner/planner_extension.hpp>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "worker/access/changes.h"
#include "worker/access/listings.h"
#include "worker/access/own_query.h"
#include "worker/access/reads.h"
#include "worker/access/rehearsal.h"
#include "worker/connection.h"
#include "worker/errors.h"
#include "worker/sandbox.h"

namespace foxtail::worker {
namespace {

using Operator = duckdb::LogicalOperatorType;

// These reach nothing but their children's rows and the session's own state. Under rules, what is
// in neither list, also what a later DuckDB adds, is refused.
constexpr Operator kPlainOperators[] = {Operator::LOGICAL_AGGREGATE_AND_GROUP_BY,
                                        Operator::LOGICAL_ANY_JOIN,
                                        Operator::LOGICAL_ASOF_JOIN,
                                        Operator::LOGICAL_COMPARISON_JOIN,
                                        Operator::LOGICAL_CROSS_PRODUCT,
                                        Operator::LOGICAL_CTE_REF,
                                        Operator::LOGICAL_DELIM_GET,
                                        Operator::LOGICAL_DELIM_JOIN,
                                        Operator::LOGICAL_DEPENDENT_JOIN,
                                        Operator::LOGICAL_DISTINCT,
                                        Operator::LOGICAL_DUMMY_SCAN,
                                        Operator::LOGICAL_EMPTY_RESULT,
                                        Operator::LOGICAL_EXCEPT,
                                        Operator::LOGICAL_EXPLAIN,
                                        Operator::LOGICAL_EXPRESSION_GET,
                                        Operator::LOGICAL_FILTER,
                                        Operator::LOGICAL_INTERSECT,
                                        Operator::LOGICAL_LIMIT,
                                        Operator::LOGICAL_MATERIALIZED_CTE,
                                        Operator::LOGICAL_ORDER_BY,
                                        Operator::LOGICAL_PIVOT,
                                        Operator::LOGICAL_POSITIONAL_JOIN,
                                        Operator::LOGICAL_PROJECTION,
                                        Operator::LOGICAL_RECURSIVE_CTE,
                                        Operator::LOGICAL_RESET,
                                        Operator::LOGICAL_SAMPLE,
                                        Operator::LOGICAL_SET,
                                        Operator::LOGICAL_TRANSACTION,
                                        Operator::LOGICAL_UNION,
                                        Operator::LOGICAL_UNNEST,
                                        Operator::LOGICAL_WINDOW};

constexpr std::string_view kPlainTableFunctions[] = {"duckdb_databases",
                                                     "duckdb_keywords",
                                                     "duckdb_settings",
                                                     "duckdb_variables",
                                                     "generate_series",
                                                     "icu_calendar_names",
                                                     "json_each",
                                                     "json_tree",
                                                     "pg_timezone_names",
                                                     "pragma_collations",
                                                     "pragma_version",
                                                     "range",
                                                     "repeat",
                                                     "repeat_row",
                                                     "summary",
                                                     "unnest"};

Error NotUnderRules(std::string_view what) {
  return Denied(fmt::format("{} is not allowed under access rules", what));
}

// For one bound statement.
class PlanGuard {
 public:
  explicit PlanGuard(duckdb::Binder& binder)
      : binder_(binder), context_(binder.context), rules_(RulesOf(context_)) {}

  void Apply(PlanPtr& plan) {
    Visit(plan);
    if (rules_ == nullptr) return;
    const ReadGuard reads(binder_, *rules_, used_);
    for (PlanPtr* read : reads_) {
      if ((*read)->type == Operator::LOGICAL_GET) {
        reads.GuardScan(*read, *(*read)->Cast<duckdb::LogicalGet>().GetTable());
      } else if (!reads.GuardMarked(*read) && dynamic_cast<Fence*>(read->get()) == nullptr) {
        throw NotUnderRules((*read)->GetName());
      }
    }
    // A plan shows the policy's expressions, and the counts, ranges and files of what is hidden.
    if (plan->type == Operator::LOGICAL_EXPLAIN && CurrentJob(context_)->findings().withheld) {
      throw NotUnderRules("EXPLAIN of a read of a table that is partly hidden");
    }
  }

 private:
  void Visit(PlanPtr& op) {
    // Their statements have been planned on their own, and so have come through here.
    if (op->type == Operator::LOGICAL_PREPARE || op->type == Operator::LOGICAL_EXECUTE) return;
    if (op->type == Operator::LOGICAL_EXTENSION_OPERATOR) return reads_.push_back(&op);
    if (op->type == Operator::LOGICAL_GET) {
      VisitScan(op);
    } else if (std::ranges::count(kPlainOperators, op->type) == 0 && !CheckChange(context_, *op) &&
               rules_ != nullptr) {
      throw NotUnderRules(op->type == Operator::LOGICAL_CHUNK_GET
                              ? "DESCRIBE within a query"
                              : fmt::format("This kind of {}", op->GetName()));
    }
    if (rules_ != nullptr) VisitExpressions(*op);
    for (PlanPtr& child : op->children) Visit(child);
  }

  void VisitScan(PlanPtr& op) {
    const auto& scan = op->Cast<duckdb::LogicalGet>();
    if (auto table = scan.GetTable()) {
      if (!IsInWarehouse(*table)) return;
      NoteTable(context_, ObjectOf(*table));
      return reads_.push_back(&op);
    }
    // A reader's files were checked as it was bound.
    const std::string& name = scan.function.name;
    if (rules_ != nullptr && !IsFileReader(name) &&
        std::ranges::count(kPlainTableFunctions, name) == 0) {
      throw NotUnderRules("The function " + name);
    }
  }

  void VisitExpressions(duckdb::LogicalOperator& op) {
    duckdb::LogicalOperatorVisitor::EnumerateExpressions(
        op, [&](ExpressionPtr* expression) { VisitExpression(**expression); });
    if (op.type != Operator::LOGICAL_DEPENDENT_JOIN) return;
    if (auto& condition = op.Cast<duckdb::LogicalDependentJoin>().join_condition) {
      VisitExpression(*condition);
    }
  }

  void VisitExpression(duckdb::Expression& expression) {
    if (expression.GetExpressionClass() == duckdb::ExpressionClass::BOUND_COLUMN_REF) {
      used_.insert(expression.Cast<duckdb::BoundColumnRefExpression>().binding);
    } else if (expression.GetExpressionClass() == duckdb::ExpressionClass::BOUND_SUBQUERY) {
      Visit(expression.Cast<duckdb::BoundSubqueryExpression>().subquery.plan);
    }
    duckdb::ExpressionIterator::EnumerateChildren(
        expression, [&](duckdb::Expression& child) { VisitExpression(child); });
  }

  duckdb::Binder& binder_;
  duckdb::ClientContext& context_;
  const Rules* rules_;
  duckdb::column_binding_set_t used_;
  std::vector<PlanPtr*> reads_;  // None lies within another.
};

}  // namespace

void InstallAccessRules(duckdb::DatabaseInstance& instance) {
  InstallFence(instance);
  InstallListings(instance);
  WatchComputedQueries(instance);
  duckdb::PlannerExtension after_binding;
  after_binding.post_bind_function = [](duckdb::PlannerExtensionInput& input,
                                        duckdb::BoundStatement& statement) {
    if (!statement.plan || Caller::Find(input.context) == nullptr || OwnQuery::IsActive()) return;
    WithinDuckDb([&] { PlanGuard(input.binder).Apply(statement.plan); });
  };
  duckdb::PlannerExtension::Register(duckdb::DBConfig::GetConfig(instance), after_binding);
}

Error WithoutHints(const Error& error) {
  std::string message = error.what();
  const std::size_t size = message.size();
  for (const char* hint :
       {"\nCandidate bindings", "\nCandidate names", "\nCandidate Entries", "\nDid you mean"}) {
    for (std::size_t at = 0; (at = message.find(hint, at)) != std::string::npos;) {
      message.erase(at, std::min(message.find('\n', at + 1), message.size()) - at);
    }
  }
  return message.size() == size ? error : Error::Sql(error.sql_state(), message, error.notes());
}

}  // namespace foxtail::worker
