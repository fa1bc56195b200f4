#include "worker/access/attempt.h"

#include <duckdb/execution/expression_executor.hpp>
#include <duckdb/execution/expression_executor_state.hpp>
#include <duckdb/planner/expression/bound_function_expression.hpp>
#include <duckdb/planner/expression/bound_operator_expression.hpp>
#include <duckdb/planner/expression/bound_reference_expression.hpp>
#include <duckdb/planner/expression_iterator.hpp>
#include <utility>

namespace foxtail::worker {
namespace {

// An optimizer that wants a copy of the plan then does without.
constexpr char kNoCopies[] = "A filter or mask cannot be serialized";

// An expression over the function's arguments.
struct Body final : duckdb::FunctionData {
  explicit Body(ExpressionPtr of) : expression(std::move(of)) {}

  [[nodiscard]] duckdb::unique_ptr<FunctionData> Copy() const override {
    return duckdb::make_uniq<Body>(expression->Copy());
  }
  [[nodiscard]] bool Equals(const FunctionData& other) const override {
    return expression->Equals(*other.Cast<Body>().expression);
  }

  ExpressionPtr expression;
};

struct Running final : duckdb::FunctionLocalState {
  Running(duckdb::ClientContext& context, const Body& body) : executor(context, *body.expression) {}

  duckdb::ExpressionExecutor executor;
};

duckdb::ScalarFunction Attempt(duckdb::vector<duckdb::LogicalType> arguments,
                               const duckdb::LogicalType& result_type) {
  duckdb::ScalarFunction attempt(
      "foxtail_attempt", std::move(arguments), result_type,
      [](duckdb::DataChunk& input, duckdb::ExpressionState& state, duckdb::Vector& result) {
        auto& running = duckdb::ExecuteFunctionState::GetFunctionState(state)->Cast<Running>();
        running.executor.ExecuteExpression(input, result);
      });
  attempt.SetInitStateCallback(
      [](duckdb::ExpressionState& state, const duckdb::BoundFunctionExpression& /*call*/,
         duckdb::FunctionData* body) -> duckdb::unique_ptr<duckdb::FunctionLocalState> {
        return duckdb::make_uniq<Running>(state.GetContext(), body->Cast<Body>());
      });
  attempt.SetSerializeCallback(
      [](duckdb::Serializer&, duckdb::optional_ptr<duckdb::FunctionData>,
         const duckdb::ScalarFunction&) { throw duckdb::NotImplementedException(kNoCopies); });
  attempt.SetDeserializeCallback(
      [](duckdb::Deserializer&,
         duckdb::ScalarFunction&) -> duckdb::unique_ptr<duckdb::FunctionData> {
        throw duckdb::NotImplementedException(kNoCopies);
      });
  attempt.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  return attempt;
}

// Not all functions that can fail say so.
bool MayFail(const duckdb::Expression& expression) {
  bool may_fail = expression.GetExpressionClass() == duckdb::ExpressionClass::BOUND_FUNCTION ||
                  expression.GetExpressionClass() == duckdb::ExpressionClass::BOUND_CAST;
  duckdb::ExpressionIterator::EnumerateChildren(
      expression, [&](const duckdb::Expression& child) { may_fail = may_fail || MayFail(child); });
  return may_fail;
}

}  // namespace

ExpressionPtr NullOnFailure(ExpressionPtr expression) {
  if (!MayFail(*expression)) return expression;  // A scan can apply it.
  duckdb::vector<ExpressionPtr> columns;
  duckdb::vector<duckdb::LogicalType> types;
  duckdb::ExpressionIterator::VisitExpressionClassMutable(
      expression, duckdb::ExpressionClass::BOUND_COLUMN_REF, [&](ExpressionPtr& column) {
        types.push_back(column->return_type);
        columns.push_back(std::move(column));
        column =
            duckdb::make_uniq<duckdb::BoundReferenceExpression>(types.back(), types.size() - 1);
      });
  const duckdb::LogicalType type = expression->return_type;
  auto body = duckdb::make_uniq<duckdb::BoundOperatorExpression>(
      duckdb::ExpressionType::OPERATOR_TRY, type);
  body->children.push_back(std::move(expression));
  return duckdb::make_uniq<duckdb::BoundFunctionExpression>(
      type, Attempt(std::move(types), type), std::move(columns),
      duckdb::make_uniq<Body>(std::move(body)));
}

}  // namespace foxtail::worker
