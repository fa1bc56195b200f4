#include "protocols/thrift_message.h"

#include <fmt/format.h>
#include <thrift/protocol/TEnum.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include "base/error.h"
#include "protocols/big_endian.h"

namespace foxtail::protocols {
namespace {

namespace wire = apache::thrift::protocol;

constexpr char kValueTypes[] = {wire::T_BOOL, wire::T_BYTE, wire::T_DOUBLE, wire::T_I16,
                                wire::T_I32,  wire::T_I64,  wire::T_STRING, wire::T_STRUCT,
                                wire::T_MAP,  wire::T_SET,  wire::T_LIST};

// Each method steps over one item, and returns false if the input ends first.
class Walker {
 public:
  Walker(std::string_view bytes, std::size_t max_bytes) : bytes_(bytes), max_bytes_(max_bytes) {}

  bool Call() {
    constexpr std::uint32_t kStrictCall = 0x80010001;
    if (!Skip(4)) return false;
    if (const auto header = LastWord(); header != kStrictCall) {
      Reject(fmt::format("it starts with 0x{:08x}, which is not a binary Thrift call", header));
    }
    return String() && Skip(4) && Struct(1);
  }

  [[nodiscard]] std::size_t position() const { return position_; }

 private:
  [[noreturn]] static void Reject(const std::string& why) {
    throw Error(ErrorKind::kInvalidInput, "Malformed request: " + why);
  }

  [[noreturn]] static void RejectType(char type) {
    Reject(fmt::format("{} is not a Thrift type", static_cast<int>(type)));
  }

  [[noreturn]] static void Exceed(const std::string& limit) {
    throw Error(ErrorKind::kLimitExceeded, "The request exceeds the limit of " + limit);
  }

  bool Skip(std::size_t count) {
    if (count > max_bytes_ - position_) Exceed(fmt::format("{} bytes", max_bytes_));
    position_ += count;
    return position_ <= bytes_.size();
  }

  [[nodiscard]] std::uint32_t LastWord() const {
    return LoadBigEndian<std::uint32_t>(&bytes_[position_ - 4]);
  }

  bool String() { return Skip(4) && Skip(LastWord()); }

  // NOLINTBEGIN(misc-no-recursion): bounded by kMaxThriftDepth.
  bool Struct(std::size_t depth) {
    while (Skip(1)) {
      const char type = bytes_[position_ - 1];
      if (type == wire::T_STOP) return true;
      if (!Skip(2) || !Value(type, depth)) return false;
    }
    return false;
  }

  // A list or set has one element type, a map two.
  bool Container(std::size_t type_count, std::size_t depth) {
    if (!Skip(type_count + 4)) return false;
    const std::string_view types = bytes_.substr(position_ - 4 - type_count, type_count);
    const std::size_t size = LastWord();
    // Thrift checks the types even if there are no elements.
    for (const char type : types) {
      if (std::ranges::find(kValueTypes, type) == std::end(kValueTypes)) RejectType(type);
    }
    if (size > kMaxThriftValues) Exceed(fmt::format("{} values", kMaxThriftValues));
    for (std::size_t i = 0; i < size * type_count; ++i) {
      if (!Value(types[i % type_count], depth)) return false;
    }
    return true;
  }

  bool Value(char type, std::size_t depth) {
    if (depth > kMaxThriftDepth) Exceed(fmt::format("{} levels of nesting", kMaxThriftDepth));
    if (++values_ > kMaxThriftValues) Exceed(fmt::format("{} values", kMaxThriftValues));
    switch (type) {
      case wire::T_BOOL:
      case wire::T_BYTE:
        return Skip(1);
      case wire::T_I16:
        return Skip(2);
      case wire::T_I32:
        return Skip(4);
      case wire::T_I64:
      case wire::T_DOUBLE:
        return Skip(8);
      case wire::T_STRING:
        return String();
      case wire::T_STRUCT:
        return Struct(depth + 1);
      case wire::T_LIST:
      case wire::T_SET:
        return Container(1, depth + 1);
      case wire::T_MAP:
        return Container(2, depth + 1);
      default:
        RejectType(type);
    }
  }
  // NOLINTEND(misc-no-recursion)

  std::string_view bytes_;
  std::size_t max_bytes_;
  std::size_t position_ = 0;
  std::size_t values_ = 0;
};

}  // namespace

std::size_t MeasureThriftCall(std::string_view bytes, std::size_t max_bytes) {
  Walker walker(bytes, max_bytes);
  return walker.Call() ? walker.position() : 0;
}

}  // namespace foxtail::protocols
