#pragma once

#include <arrow/ipc/writer.h>

#include <string>
#include <vector>

#include "protocols/grpc_call.h"

// Flight's two messages that Arrow's library has no public code for.
namespace foxtail::frontends::flight_sql {

// A FlightData message that points into the payload's buffers.
[[nodiscard]] std::vector<protocols::GrpcPiece> EncodeFlightData(
    const arrow::ipc::IpcPayload& payload);

struct FlightData {
  std::string descriptor;
  std::string header;  // An IPC message's metadata. Empty if it carries none.
  std::string body;
};

// Throws Error if the message is malformed.
[[nodiscard]] FlightData DecodeFlightData(const std::string& message);

[[nodiscard]] std::string EncodePutResult(std::string_view app_metadata);

}  // namespace foxtail::frontends::flight_sql
