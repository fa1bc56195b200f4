#include "frontends/flight_sql/execution.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/byte_size.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "frontends/flight_sql/portable_types.h"

namespace foxtail::frontends::flight_sql {
namespace {

using gateway::OperationState;

constexpr Duration kLongWait{60'000};

// Gives each row in turn to the statement.
Execution::Start RowByRow(gateway::Gateway& gateway, const gateway::SessionPtr& session,
                          gateway::StatementRequest request, const Parameters& parameters) {
  request.forward_only = true;
  return [&gateway, session, request = std::move(request), batches = parameters.batches,
          batch = std::size_t{0}, row = std::int64_t{0}]() mutable {
    if (batches) {
      for (; row == (*batches)[batch]->num_rows(); row = 0) ++batch;
      request.parameters = (*batches)[batch]->Slice(row++, 1);
    }
    return gateway.Execute(session, request);
  };
}

void AppendInPieces(const BatchPtr& batch, std::deque<BatchPtr>& pieces) {
  if (batch->num_rows() == 1 ||
      arrow::util::ReferencedBufferSize(*batch).ValueOr(0) <= Execution::kMaxBatchBytes) {
    pieces.push_back(batch);
    return;
  }
  // A cut between bytes spares the bitmaps a copy.
  const std::int64_t half =
      batch->num_rows() < 16 ? batch->num_rows() / 2 : batch->num_rows() / 16 * 8;
  AppendInPieces(batch->Slice(0, half), pieces);
  AppendInPieces(batch->Slice(half), pieces);
}

}  // namespace

Execution::Execution(gateway::Gateway& gateway, Start start, std::int64_t runs)
    : gateway_(gateway), start_(std::move(start)), runs_(runs), operation_(start_()) {}

Execution::Execution(gateway::Gateway& gateway, const gateway::SessionPtr& session,
                     gateway::StatementRequest request, const Parameters& parameters)
    : Execution(gateway, RowByRow(gateway, session, std::move(request), parameters),
                parameters.batches ? parameters.rows : 1) {}

bool Execution::Poll(Duration patience) {
  const std::scoped_lock turn(turn_);
  return Settle(patience);
}

void Execution::Await(const std::stop_token& stop) {
  const std::stop_callback drop(stop, [this] { Drop(); });
  while (!Poll(kLongWait)) {
  }
}

BatchPtr Execution::Next(const std::stop_token& stop) {
  const std::stop_callback drop(stop, [this] { Drop(); });
  const std::scoped_lock turn(turn_);
  while (unread_.empty()) {
    if (!Settle(kLongWait)) continue;
    gateway::Page page;
    try {
      // No count of rows, so that no batch is cut. A page's bytes are bounded.
      page = operation()->Fetch(gateway::Orientation::kNext, INT32_MAX);
    } catch (const Error& error) {
      throw AboutThisRun(error);
    }
    for (const BatchPtr& batch : page.batches) AppendInPieces(Portable(batch), unread_);
    if (page.rows == 0 && !Advance()) return nullptr;
  }
  BatchPtr batch = std::move(unread_.front());
  unread_.pop_front();
  return batch;
}

bool Execution::Settle(Duration patience) {
  const TimePoint deadline = std::chrono::steady_clock::now() + patience;
  while (true) {
    const gateway::OperationPtr current = operation();
    const auto left = deadline - std::chrono::steady_clock::now();
    const gateway::OperationStatus status = current->AwaitStatus(std::chrono::ceil<Duration>(left));
    if (status.state == OperationState::kRunning) return false;
    if (status.error) throw AboutThisRun(*status.error);
    const bool spent = current->Spent();
    const SchemaPtr schema = current->AwaitSchema();  // Throws if a cancel is what has spent it.
    {
      const std::scoped_lock lock(mutex_);
      if (!schema_) schema_ = schema;
      if (schema != schema_ && !schema->Equals(*schema_)) {
        throw Error(ErrorKind::kInvalidInput,
                    fmt::format("Row {} of the parameters gives columns of other types than the "
                                "first; CAST the parameters",
                                run_ + 1));
      }
      modified_now_ = status.modified_rows;
      spent_ = spent;
    }
    if (!spent || !Advance()) return true;
  }
}

bool Execution::Advance() {
  try {
    const std::scoped_lock lock(mutex_);
    if (run_ + 1 == runs_) return false;
    if (cancelled_ || closed_) throw Error(ErrorKind::kCancelled, "The operation was cancelled");
    const gateway::OperationPtr done = std::exchange(operation_, start_());
    gateway_.CloseOperation(done->handle().id);
    ++run_;
    if (const auto rows = std::exchange(modified_now_, std::nullopt)) {
      modified_earlier_ = modified_earlier_.value_or(0) + *rows;
    }
    return true;
  } catch (const Error& error) {
    const std::scoped_lock lock(mutex_);
    cancelled_ = true;  // start_ has passed its row by.
    throw Error(error.kind(),
                fmt::format("{}\nThe first {} of {} rows of parameters have been run.",
                            error.what(), run_ + 1, runs_));
  }
}

SchemaPtr Execution::schema() const {
  const std::scoped_lock lock(mutex_);
  return Portable(schema_);
}

bool Execution::returns_rows() const {
  static const SchemaPtr no_rows = TextSchema({"Result"});
  const std::scoped_lock lock(mutex_);
  return !spent_ || !schema_->Equals(*no_rows);
}

std::optional<std::int64_t> Execution::modified_rows() const {
  const std::scoped_lock lock(mutex_);
  if (!modified_earlier_ && !modified_now_) return std::nullopt;
  return modified_earlier_.value_or(0) + modified_now_.value_or(0);
}

std::optional<double> Execution::Progress() const {
  const std::optional<engines::Progress> progress = operation()->Progress();
  const std::scoped_lock lock(mutex_);
  if (!progress && runs_ == 1) return std::nullopt;
  return (static_cast<double>(run_) + (progress ? progress->fraction : 0)) /
         static_cast<double>(runs_);
}

Execution::Cancellation Execution::Cancel() {
  const std::scoped_lock lock(mutex_);
  cancelled_ = true;
  operation_->Cancel();
  const OperationState state = operation_->AwaitStatus({}).state;
  if (state == OperationState::kRunning) return Cancellation::kUnderWay;
  const bool stopped = state == OperationState::kCancelled || run_ + 1 < runs_;
  return stopped ? Cancellation::kDone : Cancellation::kTooLate;
}

void Execution::Close(std::string_view why) {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  gateway_.CloseOperation(operation_->handle().id, why);
}

bool Execution::closed() const {
  const std::scoped_lock lock(mutex_);
  return closed_;
}

gateway::OperationPtr Execution::operation() const {
  const std::scoped_lock lock(mutex_);
  return operation_;
}

// A client that leaves a result half-read has seen enough, which is no failure.
void Execution::Drop() {
  const std::scoped_lock lock(mutex_);
  cancelled_ = true;
  operation_->running() ? operation_->Cancel() : gateway_.CloseOperation(operation_->handle().id);
}

Error Execution::AboutThisRun(const Error& error) const {
  if (runs_ == 1) return error;
  const std::scoped_lock lock(mutex_);
  const std::string message =
      fmt::format("{}\nThat was row {} of {} rows of parameters; those before it have been run.",
                  error.what(), run_ + 1, runs_);
  return error.kind() == ErrorKind::kSql ? Error::Sql(error.sql_state(), message)
                                         : Error(error.kind(), message);
}

}  // namespace foxtail::frontends::flight_sql
