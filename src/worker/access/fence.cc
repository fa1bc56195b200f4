#include "worker/access/fence.h"

#include <duckdb/common/vector_operations/vector_operations.hpp>
#include <duckdb/function/function_binder.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/planner/operator/logical_projection.hpp>
#include <utility>

namespace foxtail::worker {
namespace {

duckdb::ScalarFunction CopyFunction() {
  duckdb::ScalarFunction copy(
      "foxtail_copy", {duckdb::LogicalType::ANY}, duckdb::LogicalType::ANY,
      [](duckdb::DataChunk& input, duckdb::ExpressionState& /*state*/, duckdb::Vector& result) {
        duckdb::VectorOperations::Copy(input.data[0], result, input.size(), 0, 0);
        if (input.AllConstant()) result.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
      },
      [](duckdb::ClientContext& /*context*/, duckdb::ScalarFunction& bound,
         duckdb::vector<ExpressionPtr>& arguments) -> duckdb::unique_ptr<duckdb::FunctionData> {
        bound.SetReturnType(arguments[0]->return_type);
        return nullptr;
      });
  copy.SetNullHandling(duckdb::FunctionNullHandling::SPECIAL_HANDLING);
  copy.SetFallible();  // Or DuckDB would apply it to a whole dictionary, and keep that.
  return copy;
}

}  // namespace

Fence::Fence(PlanPtr projection) {
  (void)projection->Cast<duckdb::LogicalProjection>();  // Throws if it is none.
  AddChild(std::move(projection));
}

duckdb::vector<duckdb::ColumnBinding> Fence::GetColumnBindings() {
  return children[0]->GetColumnBindings();
}

duckdb::PhysicalOperator& Fence::CreatePlan(duckdb::ClientContext& /*context*/,
                                            duckdb::PhysicalPlanGenerator& planner) {
  return planner.CreatePlan(*children[0]);
}

// An optimizer that wants a copy of the plan then does without.
void Fence::Serialize(duckdb::Serializer& /*serializer*/) const {
  throw duckdb::NotImplementedException("A plan under access rules cannot be serialized");
}

void Fence::ResolveTypes() { types = children[0]->types; }

ExpressionPtr Isolated(duckdb::ClientContext& context, ExpressionPtr values) {
  duckdb::vector<ExpressionPtr> arguments;
  arguments.push_back(std::move(values));
  return duckdb::FunctionBinder(context).BindScalarFunction(CopyFunction(), std::move(arguments));
}

PlanPtr Fenced(duckdb::ClientContext& context, PlanPtr projection) {
  for (ExpressionPtr& column : projection->expressions) {
    column = Isolated(context, std::move(column));
  }
  return duckdb::make_uniq<Fence>(std::move(projection));
}

void InstallFence(duckdb::DatabaseInstance& instance) {
  duckdb::ExtensionLoader(instance, "foxtail").RegisterFunction(CopyFunction());
}

}  // namespace foxtail::worker
