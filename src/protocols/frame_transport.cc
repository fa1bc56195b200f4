#include "protocols/frame_transport.h"

#include <thrift/protocol/TBinaryProtocol.h>
#include <thrift/transport/TVirtualTransport.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>

#include "base/error.h"
#include "base/stream.h"
#include "protocols/big_endian.h"
#include "protocols/sasl.h"

namespace foxtail::protocols {
namespace {

using apache::thrift::transport::TVirtualTransport;

// Sizes are checked where frames are read, so Thrift's own limit is lifted.
std::shared_ptr<apache::thrift::TConfiguration> Unlimited() {
  static const auto configuration = std::make_shared<apache::thrift::TConfiguration>(INT_MAX);
  return configuration;
}

std::uint32_t Take(std::string_view& unread, std::uint8_t* into, std::uint32_t size) {
  const std::size_t taken = unread.copy(reinterpret_cast<char*>(into), size);
  unread.remove_prefix(taken);
  return static_cast<std::uint32_t>(taken);
}

class ViewTransport : public TVirtualTransport<ViewTransport> {
 public:
  explicit ViewTransport(std::string_view bytes) : TVirtualTransport(Unlimited()), unread_(bytes) {}

  std::uint32_t read(std::uint8_t* into, std::uint32_t size) { return Take(unread_, into, size); }

 private:
  std::string_view unread_;
};

class StringTransport : public TVirtualTransport<StringTransport> {
 public:
  explicit StringTransport(std::string& output) : TVirtualTransport(Unlimited()), output_(output) {}

  void write(const std::uint8_t* bytes, std::uint32_t size) {
    output_.append(reinterpret_cast<const char*>(bytes), size);
  }

 private:
  std::string& output_;
};

// Streams each reply, so that a large value is read straight into its place.
class FramedSocketTransport : public TVirtualTransport<FramedSocketTransport> {
 public:
  FramedSocketTransport(Stream& stream, Duration patience)
      : TVirtualTransport(Unlimited()), stream_(stream), patience_(patience) {}

  void write(const std::uint8_t* bytes, std::uint32_t size) {
    unsent_.append(reinterpret_cast<const char*>(bytes), size);
  }

  void flush() override {
    const std::string call = std::exchange(unsent_, {});
    stream_.Send({FrameHeader(call.size()), call}, patience_);
  }

  std::uint32_t read(std::uint8_t* into, std::uint32_t size) {
    while (left_in_frame_ == 0) {
      std::array<std::uint8_t, kFrameHeaderBytes> header{};
      for (std::uint8_t& byte : header) Receive(&byte, 1);
      left_in_frame_ = LoadBigEndian<std::uint32_t>(reinterpret_cast<const char*>(header.data()));
    }
    const std::uint32_t received = Receive(into, std::min(size, left_in_frame_));
    left_in_frame_ -= received;
    return received;
  }

 private:
  std::uint32_t Receive(std::uint8_t* into, std::uint32_t size) {
    if (unread_.empty()) {
      if (size >= buffer_.size()) {
        return static_cast<std::uint32_t>(
            stream_.ReceiveSome({reinterpret_cast<char*>(into), size}, patience_));
      }
      unread_ = {buffer_.data(), stream_.ReceiveSome(buffer_, patience_)};
    }
    return Take(unread_, into, size);
  }

  Stream& stream_;
  Duration patience_;
  std::string unsent_;
  std::array<char, 8192> buffer_{};
  std::string_view unread_;
  std::uint32_t left_in_frame_ = 0;
};

template <typename Transport, typename... Args>
ProtocolPtr BinaryOver(Args&&... args) {
  return std::make_shared<apache::thrift::protocol::TBinaryProtocolT<Transport>>(
      std::make_shared<Transport>(std::forward<Args>(args)...));
}

}  // namespace

ProtocolPtr FramedClientProtocol(Stream& stream, Duration patience) {
  return BinaryOver<FramedSocketTransport>(stream, patience);
}

ProtocolPtr ReadingProtocol(std::string_view bytes) { return BinaryOver<ViewTransport>(bytes); }
ProtocolPtr WritingProtocol(std::string& output) { return BinaryOver<StringTransport>(output); }

}  // namespace foxtail::protocols
