#include "gateway/attended.h"

#include <memory>
#include <utility>

namespace foxtail::gateway {
namespace {

template <typename Work>
auto NotingDeath(const Session::Attachment& engine, Operation& operation, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::kUnavailable) {
      const auto lease = engine.lease.lock();
      if (lease && lease->EngineDied()) operation.NoteEngineDied();
    }
    throw;
  }
}

class AttendedStream final : public engines::BatchStream {
 public:
  AttendedStream(Session::Attachment engine, Operation& operation,
                 std::unique_ptr<BatchStream> rows)
      : engine_(std::move(engine)), operation_(operation), rows_(std::move(rows)) {}

  BatchPtr Next(engines::Call& call) override {
    return NotingDeath(engine_, operation_, [&] { return rows_->Next(call); });
  }
  [[nodiscard]] bool exhausted() const override { return rows_->exhausted(); }

 private:
  Session::Attachment engine_;
  Operation& operation_;
  std::unique_ptr<BatchStream> rows_;
};

}  // namespace

engines::Result ExecuteAttended(Session::Attachment engine, const engines::Statement& statement,
                                Operation& operation) {
  operation.NoteVenue(engine.venue);
  engines::Result result =
      NotingDeath(engine, operation, [&] { return engine.session->Execute(statement, operation); });
  if (result.rest) {
    result.rest =
        std::make_unique<AttendedStream>(std::move(engine), operation, std::move(result.rest));
  }
  return result;
}

}  // namespace foxtail::gateway
