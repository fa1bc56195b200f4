#include "engines/spark/execution.h"

#include <fmt/format.h>
#include <google/protobuf/unknown_field_set.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "engines/spark/result_batch.h"
#include "spark/connect/base.pb.h"

namespace foxtail::engines::spark {
namespace {

namespace wire = ::spark::connect;

Progress ToProgress(const wire::ExecutePlanResponse::ExecutionProgress& reported) {
  Progress progress;
  std::int64_t tasks = 0;
  std::int64_t completed = 0;
  for (const auto& stage : reported.stages()) {
    const std::int64_t done =
        stage.done() ? stage.num_tasks() : std::min(stage.num_completed_tasks(), stage.num_tasks());
    progress.stages.push_back({stage.stage_id(), stage.num_tasks(), done});
    tasks += stage.num_tasks();
    completed += done;
  }
  std::ranges::sort(progress.stages, {}, &StageProgress::id);
  progress.fraction = tasks > 0 ? static_cast<double>(completed) / static_cast<double>(tasks) : 0;
  return progress;
}

// Spark seldom gets to report the last task.
Progress Completed(Progress progress) {
  for (StageProgress& stage : progress.stages) stage.completed_tasks = stage.tasks;
  progress.fraction = 1;
  return progress;
}

std::int64_t TenthsDone(const StageProgress& stage) {
  return 10 * stage.completed_tasks / std::max<std::int64_t>(stage.tasks, 1);
}

}  // namespace

Execution::Execution(std::shared_ptr<Link> link, const SessionKey& session,
                     const std::string& command, Call& call, std::stop_token interrupt)
    : link_(std::move(link)), interrupt_(std::move(interrupt)) {
  wire::ExecutePlanRequest request;
  request.set_session_id(session.id);
  request.mutable_user_context()->set_user_id(session.user);
  // Only then does Spark heed flow control. We never reattach.
  request.add_request_options()->mutable_reattach_options()->set_reattachable(true);
  auto& extension = *request.mutable_plan()->mutable_command()->mutable_extension();
  extension.set_type_url("foxtail/json");
  extension.set_value(command);
  call.SetProgressSource([progress = progress_] {
    const std::scoped_lock lock(progress->mutex);
    return progress->latest;
  });
  stream_ = link_->Send("/spark.connect.SparkConnectService/ExecutePlan",
                        request.SerializeAsString(), call.stop_token());
}

std::optional<std::string> Execution::Read(const std::stop_token& stop) {
  if (!interrupt_.stop_possible()) return link_->Read(*stream_, stop);
  std::stop_source either;
  const auto fire = [&] { either.request_stop(); };
  const std::stop_callback on_stop(stop, fire);
  const std::stop_callback on_interrupt(interrupt_, fire);
  try {
    return link_->Read(*stream_, either.get_token());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::kCancelled) throw;
    throw Error(ErrorKind::kUnavailable, error.what());
  }
}

std::optional<std::string> Execution::ReadOrExplain(Call& call) {
  try {
    return Read(call.stop_token());
  } catch (const Error& error) {
    if (report_.engine_ending) link_->ThrowEnding(call.stop_token());
    if (error.kind() == ErrorKind::kUnavailable && link_->RanOutOfMemory()) {
      report_.usage.out_of_memory = true;
      call.NoteUsage(report_.usage);
    }
    throw;
  }
}

void Execution::TakeNotes(const google::protobuf::UnknownFieldSet& fields, Call& call) {
  std::vector<std::string> tables;
  for (int i = 0; i < fields.field_count(); ++i) {
    const google::protobuf::UnknownField& field = fields.field(i);
    if (field.type() != google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED) continue;
    if (field.number() == kTablesField) tables.emplace_back(field.length_delimited());
    if (field.number() != kReportField) continue;
    if (auto report = Report::Parse(field.length_delimited())) {
      report_ = std::move(*report);
      report_.Tell(call);
    }
  }
  if (!tables.empty()) call.NoteTables(tables);
}

BatchPtr Execution::NextBatch(Call& call) {
  while (!ended_) {
    const auto message = ReadOrExplain(call);
    wire::ExecutePlanResponse reply;
    if (!message) {
      ended_ = true;
    } else if (!reply.ParseFromString(*message)) {
      throw Error(ErrorKind::kInternal, "Spark sent a malformed reply");
    } else if (reply.has_arrow_batch()) {
      at_last_batch_ = !answer_.empty();  // A statement's only answer announces that.
      return ReadResultBatch(std::move(*reply.mutable_arrow_batch()->mutable_data()));
    } else if (reply.has_execution_progress()) {
      NoteProgress(ToProgress(reply.execution_progress()), call);
    } else if (reply.has_extension()) {
      answer_ = reply.extension().value();
    } else if (reply.has_result_complete()) {
      complete_ = true;
      NoteProgress(Completed(progress_->latest.value_or(Progress())),
                   call);  // Only we write to it.
    } else if (!reply.unknown_fields().empty()) {
      TakeNotes(reply.unknown_fields(), call);
    }
  }
  if (!complete_)
    throw Error(ErrorKind::kUnavailable, "Spark ended a result before it was complete");
  return nullptr;
}

std::string Execution::Finish(Call& call) {
  while (NextBatch(call)) {
  }
  return std::move(answer_);
}

void Execution::NoteProgress(const Progress& progress, Call& call) {
  if (progress.stages.empty()) return;
  std::unique_lock lock(progress_->mutex);
  const Progress earlier = std::exchange(progress_->latest, progress).value_or(Progress());
  lock.unlock();
  for (const StageProgress& stage : progress.stages) {
    const auto before = std::ranges::lower_bound(earlier.stages, stage.id, {}, &StageProgress::id);
    if (before == earlier.stages.end() || before->id != stage.id ||
        TenthsDone(*before) != TenthsDone(stage)) {
      call.Log(fmt::format("Stage {}: {} of {} tasks done", stage.id, stage.completed_tasks,
                           stage.tasks));
    }
  }
}

}  // namespace foxtail::engines::spark
