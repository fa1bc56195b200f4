#pragma once

#include <duckdb/planner/operator/logical_extension_operator.hpp>
#include <string>

namespace foxtail::worker {

using PlanPtr = duckdb::unique_ptr<duckdb::LogicalOperator>;
using ExpressionPtr = duckdb::unique_ptr<duckdb::Expression>;

// Gives its child's rows, and costs nothing when the plan runs. DuckDB's optimizers do not know
// it, so they move no condition through it: one of the user's that fails for some values would
// otherwise be tried on hidden rows, and its error would show them.
class Fence : public duckdb::LogicalExtensionOperator {
 public:
  // The child must be a projection, where the search for a join order stops.
  explicit Fence(PlanPtr projection);

  duckdb::vector<duckdb::ColumnBinding> GetColumnBindings() override;
  duckdb::PhysicalOperator& CreatePlan(duckdb::ClientContext& context,
                                       duckdb::PhysicalPlanGenerator& planner) override;
  [[nodiscard]] std::string GetName() const override { return "ACCESS_RULES"; }
  [[nodiscard]] bool SupportSerialization() const override { return false; }
  void Serialize(duckdb::Serializer& serializer) const override;

 protected:
  void ResolveTypes() override;
};

// A copy of the values. A vector otherwise keeps those of the rows that were filtered out, in its
// dictionary or as the elements of lists, where casts reach them; and its statistics cover them.
[[nodiscard]] ExpressionPtr Isolated(duckdb::ClientContext& context, ExpressionPtr values);

// `projection` behind a Fence, with each of its columns Isolated().
[[nodiscard]] PlanPtr Fenced(duckdb::ClientContext& context, PlanPtr projection);

// Defines the function that Isolated() calls, so that plans with it can be copied.
void InstallFence(duckdb::DatabaseInstance& instance);

}  // namespace foxtail::worker
