#include "frontends/spark_connect/execution.h"

#include <utility>

#include "frontends/spark_connect/plan_notes.h"

namespace foxtail::frontends::spark_connect {
namespace {

using protocols::GrpcCode;
using protocols::GrpcStatus;

constexpr std::size_t kBytesPerRelease = 4 << 20;

bool Names(const GrpcStatus& status, std::string_view error_class) {
  return status.message.starts_with(std::string("[").append(error_class));
}

// Whether only the stream has failed: it was cut, or a newer one has taken its place.
bool LeavesPlanRunning(const GrpcStatus& status) {
  return status.code == GrpcCode::kUnavailable || status.code == GrpcCode::kCancelled ||
         Names(status, "INVALID_CURSOR.DISCONNECTED");
}

}  // namespace

class Execution::Attached {
 public:
  explicit Attached(Execution& execution) : execution_(execution) {
    const std::scoped_lock lock(execution_.mutex_);
    ++execution_.streams_;
    execution_.operation_->SetPaused(false);
  }
  Attached(const Attached&) = delete;
  Attached& operator=(const Attached&) = delete;

  ~Attached() {
    const std::scoped_lock lock(execution_.mutex_);
    if (--execution_.streams_ > 0) return;
    execution_.detached_at_ = execution_.clock_.Now();
    // Until it has rows to hold it back, a plan runs on without its client.
    execution_.operation_->SetPaused(execution_.has_rows_);
  }

 private:
  Execution& execution_;
};

Execution::Execution(gateway::OperationPtr operation, std::shared_ptr<void> busy,
                     const Clock& clock, Interrupt interrupt)
    : operation_(std::move(operation)),
      clock_(clock),
      interrupt_(std::move(interrupt)),
      busy_(std::move(busy)),
      detached_at_(clock.Now()),
      on_stop_(operation_->stop_token(), [this] { OnStop(); }) {}

GrpcStatus Execution::Stream(Relay& relay, protocols::GrpcServerCall& client, bool reattachable) {
  const Attached attached(*this);
  while (auto reply = relay.Read()) {
    if (IsNote(*reply)) {
      TakeNote(*reply, *operation_);
      continue;
    }
    const ReplyKind kind = KindOfReply(*reply);
    Note(kind, reply->size());
    if (kind == ReplyKind::kComplete) {
      client.WriteLast(std::move(*reply));
      continue;
    }
    operation_->SetPaused(kind == ReplyKind::kRows);
    if (!client.Write(std::move(*reply))) return {.code = GrpcCode::kCancelled};
    operation_->SetPaused(false);
  }
  GrpcStatus status = relay.Finish();
  if (status.ok()) {
    if (!reattachable) Complete();
    return status;
  }
  if (!over()) ThrowIfEnded(*operation_);
  if (!LeavesPlanRunning(status)) NoteFailure(status);
  return status;
}

bool Execution::TakeTurnToRelease() {
  const std::scoped_lock lock(mutex_);
  if (bytes_since_release_ < kBytesPerRelease) return false;
  bytes_since_release_ = 0;
  return true;
}

bool Execution::over() const {
  const std::scoped_lock lock(mutex_);
  return over_;
}

bool Execution::Abandoned(Duration patience) const {
  const std::scoped_lock lock(mutex_);
  return streams_ == 0 && clock_.Exceeded(detached_at_, patience);
}

void Execution::Note(ReplyKind reply, std::size_t bytes) {
  if (reply == ReplyKind::kComplete) Complete();
  const std::scoped_lock lock(mutex_);
  acknowledged_ = true;
  bytes_since_release_ += bytes;
  has_rows_ = has_rows_ || reply == ReplyKind::kRows;
}

void Execution::NoteFailure(const GrpcStatus& status) {
  std::unique_lock lock(mutex_);
  if (streams_ > 1) return;  // The other will hear of it, if it is the plan that failed.
  acknowledged_ = true;
  lock.unlock();
  // The plan never arrived, and the client will send it again under the same id.
  if (Names(status, "INVALID_HANDLE.OPERATION_NOT_FOUND")) Complete();
  // This interrupts it, in case the engine only refused the call.
  operation_->Fail(FailureOf(status));
  lock.lock();
  over_ = true;
}

void Execution::Complete() {
  std::unique_lock lock(mutex_);
  if (std::exchange(over_, true)) return;
  const auto busy = std::move(busy_);
  lock.unlock();
  operation_->Run([](engines::Call&) { return engines::Result(); });
}

void Execution::OnStop() {
  std::unique_lock lock(mutex_);
  const auto busy = std::move(busy_);
  const bool running = !over_;
  const bool acknowledged = acknowledged_;
  lock.unlock();
  if (running) interrupt_(acknowledged);
}

Error FailureOf(const GrpcStatus& status) {
  const bool refused = status.message.find("SQLSTATE: 42501") != std::string::npos;
  return refused ? Error::Sql("42501", status.message) : Error(ErrorKind::kSql, status.message);
}

void ThrowIfEnded(gateway::Operation& operation) {
  if (const auto error = operation.AwaitStatus({}).error) throw Error(*error);
}

}  // namespace foxtail::frontends::spark_connect
