#include "worker/rows_frame.h"

#include <arrow/io/interfaces.h>
#include <arrow/ipc/writer.h>

#include <string>
#include <utility>

#include "base/sockets.h"
#include "protocols/big_endian.h"

namespace foxtail::worker {
namespace {

// Gathers small writes, so that a small result leaves in one piece with its reply.
class SocketOutput final : public arrow::io::OutputStream {
 public:
  SocketOutput(int socket, std::string before) : socket_(socket), gathered_(std::move(before)) {}

  using OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t size) override {
    const std::string_view bytes(static_cast<const char*>(data), static_cast<std::size_t>(size));
    position_ += size;
    if (gathered_.size() + bytes.size() <= kMaxGatheredBytes) {
      gathered_ += bytes;
    } else {
      SendAll(socket_, {gathered_, bytes});
      gathered_.clear();
    }
    return arrow::Status::OK();
  }

  arrow::Status Close() override {
    SendAll(socket_, {gathered_});
    closed_ = true;
    return arrow::Status::OK();
  }

  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return position_; }
  [[nodiscard]] bool closed() const override { return closed_; }

 private:
  static constexpr std::size_t kMaxGatheredBytes = 32 << 10;

  int socket_;
  std::string gathered_;
  std::int64_t position_ = 0;
  bool closed_ = false;
};

}  // namespace

RowsFrame::RowsFrame(const arrow::RecordBatch& batch)
    : payload_(std::make_shared<arrow::ipc::IpcPayload>()) {
  Check(arrow::ipc::GetRecordBatchPayload(batch, {}, payload_.get()));
}

std::int64_t RowsFrame::size() const { return arrow::ipc::GetPayloadSize(*payload_); }

void RowsFrame::Send(int socket, std::string_view before) const {
  SocketOutput output(
      socket, std::string(before).append(protocols::FrameHeader(static_cast<std::size_t>(size()))));
  std::int32_t metadata_size = 0;
  Check(arrow::ipc::WriteIpcPayload(*payload_, {}, &output, &metadata_size));
  Check(output.Close());
}

}  // namespace foxtail::worker
