#include "worker/plan_capture.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <duckdb/execution/operator/scan/physical_table_scan.hpp>
#include <duckdb/execution/physical_plan_generator.hpp>
#include <duckdb/main/client_context_state.hpp>
#include <duckdb/main/prepared_statement_data.hpp>
#include <duckdb/planner/operator/logical_get.hpp>
#include <memory>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "base/utf8_repair.h"
#include "engines/plan.h"
#include "protocols/gen/embedded_types.h"
#include "worker/connection.h"
#include "worker/sandbox.h"

namespace foxtail::worker {
namespace {

using Limits = engines::Plan;

constexpr char kStateKey[] = "foxtail_plan";
constexpr std::size_t kMaxLineBytes = 200;
constexpr std::size_t kEllipsisBytes = 3;

struct Detail {
  const char* key;  // DuckDB's.
  std::string_view label;
  std::string_view separator = ", ";  // For the items that DuckDB puts on lines of their own.
};

// What is shown of an operator, the most telling first. Whatever else DuckDB says, now or in a
// later version, is left out: it may name the server's files.
constexpr Detail kDetails[] = {{"Table", "Table"},
                               {"CTE Name", "Name"},
                               {"Join Type", "Join type"},
                               {"Conditions", "Condition", " AND "},
                               {"Condition", "Condition", " AND "},
                               {"__expression__", "Condition", " AND "},
                               {"Filters", "Filters", " AND "},
                               {"Pushed Filters", "Filters", " AND "},
                               {"File Filters", "File filters", " AND "},
                               {"Scanning Files", "Files read"},
                               {"Skipped Segments", "Segments skipped"},
                               {"Groups", "Groups"},
                               {"Aggregates", "Aggregates"},
                               {"Top", "Top"},
                               {"Offset", "Offset"},
                               {"Order By", "Order"},
                               {"__order_by__", "Order"},
                               {"Sample Method", "Sample"},
                               {"Sample Size", "Sample size"},
                               {"Projections", "Columns"},
                               {"__projections__", "Columns"}};

std::string Fitted(std::string_view text, std::size_t max_bytes) {
  std::string valid;
  AppendRepairedUtf8(text.substr(0, max_bytes + 1), valid);
  return valid.size() <= max_bytes ? valid : Shortened(valid, max_bytes - kEllipsisBytes);
}

void Describe(const duckdb::PhysicalOperator& op, embedded::PlanNode& node) {
  auto facts = op.ParamsToString();
  node.name = op.GetName();
  if (op.type == duckdb::PhysicalOperatorType::TABLE_SCAN) {
    const duckdb::TableFunction& function = op.Cast<duckdb::PhysicalTableScan>().function;
    node.name = ToUpper(function.name);
    if (IsFileReader(function.name)) facts["Table"] = function.extra_info;
  }
  std::string lines;
  for (const Detail& detail : kDetails) {
    const auto found = facts.find(detail.key);
    if (found == facts.end() || found->second.empty()) continue;
    const auto items = SplitList(std::string_view(found->second).substr(0, kMaxLineBytes), '\n');
    lines += Fitted(fmt::format("{}: {}", detail.label, fmt::join(items, detail.separator)),
                    kMaxLineBytes);
    lines += '\n';
  }
  // DuckDB makes no estimate for some operators.
  const std::string estimate = op.estimated_cardinality == 0
                                   ? ""
                                   : fmt::format("\nEstimated rows: {}", op.estimated_cardinality);
  node.detail = Trim(Fitted(Trim(lines), Limits::kMaxDetailBytes - estimate.size()) + estimate);
}

void AddNodes(const duckdb::PhysicalOperator& op, int parent, embedded::Plan& plan) {
  if (plan.nodes.size() == Limits::kMaxNodes) {
    plan.cut_short = true;
    return;
  }
  const int index = static_cast<int>(plan.nodes.size());
  embedded::PlanNode& node = plan.nodes.emplace_back();
  node.parent = parent;
  try {
    Describe(op, node);
  } catch (const std::exception&) {
    node.name = op.GetName();  // What cannot be explained may run all the same.
  }
  for (const duckdb::PhysicalOperator& child : op.GetChildren()) AddNodes(child, index, plan);
}

struct Listener final : duckdb::ClientContextState {
  // DuckDB shows its plans only to those who might.
  bool CanRequestRebind() override { return true; }

  duckdb::RebindQueryInfo OnFinalizePrepare(duckdb::ClientContext& context,
                                            duckdb::PreparedStatementData& prepared,
                                            duckdb::PreparedStatementMode /*mode*/) override {
    if (prepared.physical_plan) Offer(prepared.physical_plan->Root(), *CurrentJob(context));
    return duckdb::RebindQueryInfo::DO_NOT_REBIND;
  }

  static void Offer(const duckdb::PhysicalOperator& root, Job& job) {
    auto plan = std::make_shared<embedded::Plan>();
    AddNodes(root, -1, *plan);
    const auto kept = job.plan();
    if (kept && kept->nodes.size() >= plan->nodes.size()) return;
    plan->number = kept ? kept->number + 1 : 1;
    job.set_plan(std::move(plan));
  }
};

}  // namespace

PlanCapture::PlanCapture(duckdb::ClientContext& context) : context_(context) {
  if (CurrentJob(context)->access().rules) return;
  context.registered_state->Insert(kStateKey, duckdb::make_shared_ptr<Listener>());
}

PlanCapture::~PlanCapture() { context_.registered_state->Remove(kStateKey); }

void NameFileScans(duckdb::LogicalOperator& plan, const std::string& table) {
  if (plan.type == duckdb::LogicalOperatorType::LOGICAL_GET) {
    duckdb::TableFunction& function = plan.Cast<duckdb::LogicalGet>().function;
    if (IsFileReader(function.name)) function.extra_info = table;
  }
  for (const auto& child : plan.children) NameFileScans(*child, table);
}

}  // namespace foxtail::worker
