#include <cstdint>
#include <cstdlib>

#include "base/error.h"
#include "frontends/flight_sql/upload.h"

// The input is messages, each after two bytes that give its length. They are refused with an Error
// that blames the client, or give valid rows.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string_view rest(reinterpret_cast<const char*>(data), size);
  const auto next = [&]() -> std::optional<std::string> {
    if (rest.size() < 2) return std::nullopt;
    const std::size_t length =
        static_cast<std::uint8_t>(rest[0]) + (256 * static_cast<std::uint8_t>(rest[1]));
    std::string message(rest.substr(2, length));
    rest.remove_prefix(2 + message.size());
    return message;
  };
  try {
    foxtail::frontends::flight_sql::Upload upload(next, 1 << 20);
    for (const auto& batch : foxtail::Unwrap(upload.ToRecordBatches())) {
      if (!batch->ValidateFull().ok()) std::abort();
    }
  } catch (const foxtail::Error& error) {
    if (error.kind() == foxtail::ErrorKind::kInternal) std::abort();
  }
  return 0;
}
