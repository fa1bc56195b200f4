#pragma once

#include <grpcpp/support/byte_buffer.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "protocols/grpc_call.h"

// Between our messages and gRPC's buffers.
namespace foxtail::protocols {

// Takes the bytes over without copying them.
inline grpc::ByteBuffer ToBuffer(std::string message) {
  auto owner = std::make_unique<std::string>(std::move(message));
  std::string& bytes = *owner;
  const grpc::Slice slice(
      bytes.data(), bytes.size(),
      [](void* owned) {
        const std::unique_ptr<std::string> freed(static_cast<std::string*>(owned));
      },
      owner.release());
  return {&slice, 1};
}

inline grpc::ByteBuffer ToBuffer(const std::vector<GrpcPiece>& pieces) {
  using Owner = std::shared_ptr<const void>;
  std::vector<grpc::Slice> slices;
  slices.reserve(pieces.size());
  for (const auto& [bytes, owner] : pieces) {
    slices.emplace_back(
        const_cast<char*>(bytes.data()), bytes.size(),
        [](void* held) { const std::unique_ptr<Owner> freed(static_cast<Owner*>(held)); },
        std::make_unique<Owner>(owner).release());
  }
  return {slices.data(), slices.size()};
}

inline std::string ToMessage(const grpc::ByteBuffer& buffer) {
  std::vector<grpc::Slice> slices;
  std::ignore = buffer.Dump(&slices);
  std::string message;
  message.reserve(buffer.Length());
  for (const grpc::Slice& slice : slices) {
    message.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  }
  return message;
}

// How much a peer may send on one call before we have asked for it.
inline constexpr int kWindowBytes = 4 << 20;
// Spark puts a failure's message in the trailers twice.
inline constexpr int kMaxHeaderBytes = 1 << 20;

}  // namespace foxtail::protocols
