#include "frontends/flight_sql/flight_data.h"

#include <arrow/buffer.h>
#include <google/protobuf/io/coded_stream.h>

#include <cstdint>
#include <memory>

namespace foxtail::frontends::flight_sql {
namespace {

using google::protobuf::io::CodedInputStream;
using google::protobuf::io::CodedOutputStream;

// Every field of these messages has a length, and so a tag of this form.
constexpr std::uint32_t kWithLength = 2;
constexpr std::uint32_t TagOf(std::uint32_t field) { return (field << 3) | kWithLength; }

constexpr std::uint32_t kDescriptorTag = TagOf(1);
constexpr std::uint32_t kHeaderTag = TagOf(2);
constexpr std::uint32_t kBodyTag = TagOf(1000);
constexpr std::uint32_t kPutMetadataTag = TagOf(1);

// What comes before a field's bytes.
std::string Lead(std::uint32_t tag, std::uint64_t size) {
  std::uint8_t bytes[15];
  std::uint8_t* end = CodedOutputStream::WriteVarint32ToArray(tag, bytes);
  return {bytes, CodedOutputStream::WriteVarint64ToArray(size, end)};
}

}  // namespace

std::vector<protocols::GrpcPiece> EncodeFlightData(const arrow::ipc::IpcPayload& payload) {
  static constexpr char kPadding[8] = {};
  std::vector<protocols::GrpcPiece> pieces(1);
  std::uint64_t body_bytes = 0;
  for (const auto& buffer : payload.body_buffers) {
    if (!buffer || buffer->size() == 0) continue;
    const std::string_view bytes(*buffer);
    const std::size_t padding = -bytes.size() % sizeof(kPadding);
    pieces.push_back({bytes, buffer});
    if (padding > 0) pieces.push_back({{kPadding, padding}});
    body_bytes += bytes.size() + padding;
  }
  const auto head = std::make_shared<std::string>(Lead(kHeaderTag, payload.metadata->size()));
  *head += std::string_view(*payload.metadata);
  if (body_bytes > 0) *head += Lead(kBodyTag, body_bytes);
  pieces.front() = {*head, head};
  return pieces;
}

FlightData DecodeFlightData(const std::string& message) {
  const int total = static_cast<int>(message.size());
  CodedInputStream input(reinterpret_cast<const std::uint8_t*>(message.data()), total);
  FlightData data;
  while (input.CurrentPosition() < total) {
    const std::uint32_t tag = input.ReadTag();
    int size = 0;
    const bool sized = tag % 8 == kWithLength && input.ReadVarintSizeAsInt(&size);
    const int start = input.CurrentPosition();
    if (!sized || !input.Skip(size)) {
      throw Error(ErrorKind::kInvalidInput, "Malformed Flight SQL request: expected FlightData");
    }
    if (tag == kDescriptorTag) data.descriptor.assign(message, start, size);
    if (tag == kHeaderTag) data.header.assign(message, start, size);
    if (tag == kBodyTag) data.body.assign(message, start, size);
  }
  return data;
}

std::string EncodePutResult(std::string_view app_metadata) {
  return Lead(kPutMetadataTag, app_metadata.size()).append(app_metadata);
}

}  // namespace foxtail::frontends::flight_sql
