#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/stream.h"
#include "base/text.h"

namespace foxtail::http {

inline constexpr std::size_t kMaxHeadBytes = 64 << 10;

using Headers = std::map<std::string, std::string, LessIgnoreCase>;

struct Head {
  std::string method;  // Of a request, as is the target.
  std::string target;
  int status = 0;   // Of a response.
  int version = 0;  // 11 for HTTP/1.1.
  Headers headers;  // The values of a repeated one are joined by commas.
};

// One HTTP/1 message as it arrives on a stream. Every function throws Error: kInvalidInput if the
// message is malformed, or what ReceiveSome does.
class Incoming {
 public:
  enum class Kind : std::uint8_t { kRequest, kResponse };

  // Reads the head. `received` is what has been taken from `stream` already, which must outlive
  // this. `patience` is for each wait.
  Incoming(Kind kind, Stream& stream, std::string_view received, Duration patience);
  ~Incoming();

  [[nodiscard]] const Head& head() const;
  // Empty if there is none.
  [[nodiscard]] std::string_view Header(std::string_view name) const;

  // Reads the body until `buffer` is full, and returns less only at its end.
  std::size_t Read(std::span<char> buffer);
  // The rest of the body. More than `max_bytes` is an error.
  std::string ReadAll(std::size_t max_bytes);

  // Whether all of it has been read, and another message may follow.
  [[nodiscard]] bool keeps_alive() const;

 private:
  class Parser;
  template <bool IsRequest>
  class BeastParser;

  std::unique_ptr<Parser> parser_;
};

}  // namespace foxtail::http
