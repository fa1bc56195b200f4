#include "engines/spark/notes.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/text.h"

namespace foxtail::engines::spark {
namespace {

using nlohmann::json;

std::string BoundedText(const json& text) {
  constexpr std::size_t kEllipsisBytes = 3;
  return Shortened(text.get_ref<const std::string&>(), Plan::kMaxDetailBytes - kEllipsisBytes);
}

PlanMode ModeOf(const std::string& name) {
  if (name == "native") return PlanMode::kNative;
  if (name == "dispatched") return PlanMode::kDispatched;
  return name == "fallen_back" ? PlanMode::kFallenBack : PlanMode::kPlain;
}

std::shared_ptr<const Plan> PlanOf(const json& nodes) {
  auto plan = std::make_shared<Plan>();
  plan->cut_short = nodes.size() > Plan::kMaxNodes;
  for (const json& given : nodes) {
    if (plan->nodes.size() == Plan::kMaxNodes) break;
    const int parent = given.at("parent");
    PlanNode node{.parent = std::cmp_less(parent, plan->nodes.size()) ? parent : -1,
                  .name = BoundedText(given.at("name")),
                  .detail = BoundedText(given.at("detail")),
                  .mode = ModeOf(given.at("mode"))};
    for (const json& reason : given.at("reasons")) {
      if (node.reasons.size() < Report::kMaxReasons) node.reasons.push_back(BoundedText(reason));
    }
    plan->nodes.push_back(std::move(node));
  }
  return plan;
}

std::int64_t Count(const json& number) {
  return std::max<std::int64_t>(number.get<std::int64_t>(), 0);
}

}  // namespace

std::optional<Report> Report::Parse(std::string_view json) {
  try {
    const auto message = nlohmann::json::parse(json);
    return Report{.usage = {.peak_memory_bytes = Count(message.at("memory")),
                            .bytes_read = Count(message.at("read")),
                            .out_of_memory = message.value("out_of_memory", false)},
                  .plan = message.contains("plan") ? PlanOf(message.at("plan")) : nullptr,
                  .engine_ending = message.value("ending", false)};
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

void Report::Tell(Call& call) const {
  call.NoteUsage(usage);
  if (plan) call.NotePlan(plan);
}

}  // namespace foxtail::engines::spark
