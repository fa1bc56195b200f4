#include "worker/query_result.h"

#include <algorithm>
#include <chrono>
#include <duckdb/execution/executor.hpp>
#include <duckdb/main/pending_query_result.hpp>
#include <duckdb/main/stream_query_result.hpp>
#include <thread>
#include <utility>

#include "worker/arrow_output.h"
#include "worker/errors.h"
#include "worker/parameters.h"
#include "worker/plan_capture.h"

namespace foxtail::worker {
namespace {

using namespace std::chrono_literals;
using Time = std::chrono::steady_clock;

// How long rows that are ready wait for more to fill their batch.
constexpr auto kBatchPatience = 100ms;

// Paces the loop in which a statement's thread helps to run its tasks. While other threads have
// them all, DuckDB returns at once and offers nothing to wait on; spinning would cost a core.
class Pace {
 public:
  explicit Pace(duckdb::ClientContext& context) : context_(context), job_(*CurrentJob(context)) {}

  void AfterStep() {
    job_.ThrowIfCancelled();
    // DuckDB may stay at zero for a source that cannot tell how far it has got.
    if (const double percent = context_.GetQueryProgress().GetPercentage(); percent > 0) {
      job_.set_progress(std::min(percent / 100, 1.0));
    }
    const Time::time_point now = Time::now();
    if (now - step_start_ > kIdleStep) idle_since_ = now;
    // Sleeping for a part of the wait so far bounds the delay that it adds to that part.
    if (const auto idle = now - idle_since_; idle > kSpin) {
      std::this_thread::sleep_for(std::min<Time::duration>(idle / 16, kLongestSleep));
    } else {
      std::this_thread::yield();
    }
    step_start_ = Time::now();
  }

 private:
  static constexpr auto kIdleStep = 50us;  // A step that is shorter found no work.
  static constexpr auto kSpin = 500us;
  static constexpr auto kLongestSleep = 1ms;

  duckdb::ClientContext& context_;
  Job& job_;
  Time::time_point step_start_ = Time::now();
  Time::time_point idle_since_ = step_start_;
};

void ThrowIfFailed(duckdb::BaseQueryResult& result) {
  if (result.HasError()) throw ToError(result.GetErrorObject());
}

class QueryRows final : public RowSource {
 public:
  QueryRows(std::unique_ptr<duckdb::QueryResult> result, std::unique_ptr<Session::Lease> lease)
      : lease_(std::move(lease)),
        result_(std::move(result)),
        builder_(result_->names, result_->types, result_->client_properties.time_zone) {}

  [[nodiscard]] SchemaPtr schema() const override { return builder_.schema(); }

  Part Next() override {
    const Time::time_point deadline = Time::now() + kBatchPatience;
    while (!builder_.full() && AwaitChunk(deadline)) {
      auto chunk = result_->Fetch();
      ThrowIfFailed(*result_);
      if (!chunk || chunk->size() == 0) return {builder_.Take(), true};
      builder_.Add(std::move(chunk));
    }
    return {builder_.Take(), false};
  }

 private:
  // Whether Fetch() will return at once. Gives up at `deadline` if there are rows to return.
  bool AwaitChunk(Time::time_point deadline) {
    if (!lease_) return true;
    auto& stream = result_->Cast<duckdb::StreamQueryResult>();
    for (Pace pace(lease_->context()); !Step(stream); pace.AfterStep()) {
      if (!builder_.empty() && Time::now() >= deadline) return false;
    }
    ThrowIfFailed(stream);
    return true;
  }

  bool Step(duckdb::StreamQueryResult& stream) {
    try {
      return duckdb::StreamQueryResult::IsChunkReady(stream.ExecuteTask());
    } catch (const duckdb::InterruptException&) {
      // A task that fails interrupts the others, and the stream reports only that.
      duckdb::Executor& executor = lease_->context().GetExecutor();
      if (executor.HasError()) throw ToError(executor.GetError());
      throw;
    }
  }

  std::unique_ptr<Session::Lease> lease_;  // Null if the result is complete.
  std::unique_ptr<duckdb::QueryResult> result_;
  BatchBuilder builder_;
};

}  // namespace

std::unique_ptr<duckdb::QueryResult> RunStatement(
    duckdb::ClientContext& context, duckdb::unique_ptr<duckdb::SQLStatement> statement,
    bool may_stream) {
  duckdb::QueryParameters parameters(may_stream);
  parameters.memory_type = duckdb::QueryResultMemoryType::BUFFER_MANAGED;
  Parameters::Values values;
  if (const Parameters* given = CurrentJob(context)->parameters()) {
    given->DeclareIn(*statement);
    values = given->values();
  }
  const auto pending = [&] {
    const PlanCapture capture(context);
    return context.PendingQuery(std::move(statement), values, parameters);
  }();
  ThrowIfFailed(*pending);
  for (Pace pace(context); !duckdb::PendingQueryResult::IsResultReady(pending->ExecuteTask());) {
    pace.AfterStep();
  }
  ThrowIfFailed(*pending);
  auto result = pending->Execute();
  ThrowIfFailed(*result);
  return result;
}

std::optional<std::int64_t> ModifiedRows(duckdb::QueryResult& result) {
  // CREATE TABLE AS claims to return nothing, but has its count.
  const bool counts = result.properties.return_type == duckdb::StatementReturnType::CHANGED_ROWS ||
                      result.statement_type == duckdb::StatementType::CREATE_STATEMENT;
  const auto chunk = counts ? result.Fetch() : nullptr;
  if (!chunk || chunk->size() == 0) return std::nullopt;
  return chunk->GetValue(0, 0).GetValue<std::int64_t>();
}

Outcome ToOutcome(std::unique_ptr<duckdb::QueryResult> result,
                  std::unique_ptr<Session::Lease> lease) {
  if (result->properties.return_type != duckdb::StatementReturnType::QUERY_RESULT) {
    return {.modified_rows = ModifiedRows(*result)};
  }
  if (result->type != duckdb::QueryResultType::STREAM_RESULT) lease.reset();
  return {.rows = std::make_unique<QueryRows>(std::move(result), std::move(lease))};
}

}  // namespace foxtail::worker
