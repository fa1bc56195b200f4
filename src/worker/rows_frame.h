#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "base/arrow_support.h"

namespace arrow::ipc {
struct IpcPayload;
}

namespace foxtail::worker {

// A batch as the frame that follows a reply. It shares the batch's buffers, and the kernel takes
// the large ones straight from there. Failures throw Error.
class RowsFrame {
 public:
  explicit RowsFrame(const arrow::RecordBatch& batch);

  // Without the frame's header.
  [[nodiscard]] std::int64_t size() const;

  // Sends `before`, and then the frame.
  void Send(int socket, std::string_view before) const;

 private:
  std::shared_ptr<arrow::ipc::IpcPayload> payload_;
};

}  // namespace foxtail::worker
