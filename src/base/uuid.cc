#include "base/uuid.h"

#include <unistd.h>

#include "base/error.h"

namespace foxtail {

Uuid Uuid::Random() {
  Uuid uuid;
  auto& bytes = uuid.bytes_;
  if (getentropy(bytes.data(), bytes.size()) != 0)
    throw Error::FromErrno("Cannot get random bytes");
  bytes[6] = static_cast<char>((bytes[6] & 0x0F) | 0x40);
  bytes[8] = static_cast<char>((bytes[8] & 0x3F) | 0x80);
  return uuid;
}

std::optional<Uuid> Uuid::FromBytes(std::string_view bytes) {
  Uuid uuid;
  if (bytes.size() != uuid.bytes_.size()) return std::nullopt;
  bytes.copy(uuid.bytes_.data(), bytes.size());
  return uuid;
}

std::string Uuid::ToString() const {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (std::size_t i = 0; i < bytes_.size(); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += kDigits[(bytes_[i] >> 4) & 0x0F];
    text += kDigits[bytes_[i] & 0x0F];
  }
  return text;
}

}  // namespace foxtail
