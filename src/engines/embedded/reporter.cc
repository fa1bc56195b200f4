#include "engines/embedded/reporter.h"

#include <algorithm>

#include "base/sockets.h"

namespace foxtail::engines::embedded {
namespace {

constexpr Duration kReportInterval{500};
constexpr Duration kLongestReportInterval{60'000};

std::shared_ptr<const Plan> ToPlan(const wire::Plan& sent) {
  auto plan = std::make_shared<Plan>();
  plan->cut_short = sent.cut_short;
  plan->nodes.reserve(sent.nodes.size());
  for (const wire::PlanNode& node : sent.nodes) {
    plan->nodes.push_back({.parent = node.parent,
                           .name = node.name,
                           .detail = node.detail,
                           .mode = PlanMode::kNative});
  }
  return plan;
}

}  // namespace

void Reporter::AwaitReply(const Channel& channel, Call& call) {
  const Stream& stream = *channel.stream;
  for (Duration wait = kReportInterval;
       !stream.holds_input() && !AwaitInput(stream.socket(), wait);) {
    bool answered = false;
    wire::Report report;
    link_->InvokeBriefly([&](auto& engine) {
      engine.GetReport(report, statement_, plan_number_);
      answered = true;
    });
    if (answered) Note(report, call);
    // Each question that goes unanswered leaves a stalled engine a channel to take up.
    wait = answered ? kReportInterval : std::min(2 * wait, kLongestReportInterval);
  }
}

void Reporter::Note(const wire::Report& report, Call& call) {
  if (report.plan.number > plan_number_) {
    plan_number_ = report.plan.number;
    call.NotePlan(ToPlan(report.plan));
  }
  if (!report.__isset.usage) return;
  call.NoteUsage({.peak_memory_bytes = report.usage.peak_memory_bytes,
                  .bytes_read = report.usage.bytes_read,
                  .out_of_memory = report.usage.out_of_memory});
}

}  // namespace foxtail::engines::embedded
