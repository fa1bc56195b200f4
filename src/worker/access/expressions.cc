#include "worker/access/expressions.h"

#include <fmt/format.h>

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/main/client_context.hpp>
#include <duckdb/parser/expression/constant_expression.hpp>
#include <duckdb/parser/expression/function_expression.hpp>
#include <duckdb/parser/parsed_expression_iterator.hpp>
#include <duckdb/parser/parser.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression_binder/where_binder.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "worker/access/attempt.h"
#include "worker/dialect/quote.h"
#include "worker/dialect/render.h"
#include "worker/errors.h"

namespace foxtail::worker {
namespace {

using security::access::MaskKind;

// A session's collation or time zone would change which rows a filter lets through.
class DefaultOptions {
 public:
  explicit DefaultOptions(duckdb::ClientContext& context)
      : options_(context.config.user_settings), saved_(std::exchange(options_, {})) {}
  DefaultOptions(const DefaultOptions&) = delete;
  DefaultOptions& operator=(const DefaultOptions&) = delete;
  ~DefaultOptions() { options_ = saved_; }

 private:
  duckdb::LocalUserSettings& options_;
  duckdb::LocalUserSettings saved_;
};

// Spark's regexp_replace replaces every match. DuckDB's would leave all but the first unmasked.
void ReplaceEveryMatch(duckdb::ParsedExpression& expression) {
  duckdb::ParsedExpressionIterator::EnumerateChildren(
      expression, [](duckdb::ParsedExpression& child) { ReplaceEveryMatch(child); });
  if (expression.GetExpressionClass() != duckdb::ExpressionClass::FUNCTION) return;
  auto& call = expression.Cast<duckdb::FunctionExpression>();
  if (EqualsIgnoreCase(call.function_name, "regexp_replace") && call.children.size() == 3) {
    call.children.push_back(duckdb::make_uniq<duckdb::ConstantExpression>(duckdb::Value("g")));
  }
}

// Now, while the default options hold: current_date reads the time zone as it runs.
void FoldConstants(duckdb::ClientContext& context, ExpressionPtr& expression) {
  duckdb::Value value;
  if (expression->IsFoldable() &&
      duckdb::ExpressionExecutor::TryEvaluateScalar(context, *expression, value)) {
    expression = duckdb::make_uniq<duckdb::BoundConstantExpression>(std::move(value));
    return;
  }
  duckdb::ExpressionIterator::EnumerateChildren(
      *expression, [&](ExpressionPtr& child) { FoldConstants(context, child); });
}

ExpressionPtr Bind(duckdb::ClientContext& context, const TableColumns& columns,
                   const std::string& sql, const duckdb::LogicalType& type) {
  const DefaultOptions defaults(context);
  auto parsed = duckdb::Parser::ParseExpressionList(sql);
  if (parsed.size() != 1 || parsed[0]->HasSubquery()) {
    throw Error(ErrorKind::kInvalidInput, "It must be one expression, without a subquery");
  }
  ReplaceEveryMatch(*parsed[0]);
  const auto binder = duckdb::Binder::CreateBinder(context);
  AllowOnlyBuiltIns(*binder);
  binder->bind_context.AddGenericBinding(columns.table_index, columns.table, columns.names,
                                         columns.types);
  duckdb::WhereBinder scalar_binder(*binder, context);
  scalar_binder.target_type = type;
  ExpressionPtr bound = scalar_binder.Bind(parsed[0]);
  if (bound->IsVolatile()) {
    throw Error(ErrorKind::kInvalidInput, "It must give the same value each time");
  }
  FoldConstants(context, bound);
  return NullOnFailure(std::move(bound));
}

// The cause may quote the expression, which is not for the user to see.
template <typename Body>
ExpressionPtr OrRefuse(std::string_view what, const TableColumns& columns, const Body& body) {
  try {
    return body();
  } catch (const std::exception& error) {
    const std::string table = Printable(columns.database + "." + columns.table);
    LogWarning("A {} on {} cannot be computed: {}", what, table,
               Printable(ToError(error).what(), 1000));
    throw Denied(fmt::format(
        "The table {} cannot be read, because a {} of the access rules cannot be computed on it. "
        "The engine's log has the cause",
        table, what));
  }
}

std::string MaskSql(const security::access::Mask& mask, const std::string& name, bool is_text) {
  if (mask.kind == MaskKind::kExpression) return Render(mask.expression);
  if (mask.kind == MaskKind::kNullify || !is_text) return "NULL";
  if (mask.kind == MaskKind::kHash) return fmt::format("sha256({})", name);
  std::string redacted = fmt::format("CASE WHEN {} IS NOT NULL THEN '****' END", name);
  if (mask.kind == MaskKind::kRedact) return redacted;
  return fmt::format("CASE WHEN length({0}) > 4 THEN '****' || right({0}, 4) ELSE {1} END", name,
                     redacted);
}

}  // namespace

ExpressionPtr BindFilter(duckdb::ClientContext& context, const TableColumns& columns,
                         const std::string& expression) {
  return OrRefuse("filter", columns, [&] {
    return Bind(context, columns, Render(expression), duckdb::LogicalType::BOOLEAN);
  });
}

ExpressionPtr BindMask(duckdb::ClientContext& context, const TableColumns& columns,
                       std::size_t column, const security::access::Mask& mask) {
  return OrRefuse("mask", columns, [&] {
    const duckdb::LogicalType& type = columns.types[column];
    const bool is_text = type.id() == duckdb::LogicalTypeId::VARCHAR;
    return Bind(context, columns, MaskSql(mask, QuoteName(columns.names[column]), is_text), type);
  });
}

}  // namespace foxtail::worker
