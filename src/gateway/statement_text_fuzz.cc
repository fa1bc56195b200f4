#include <cstdint>
#include <cstdlib>

#include "base/error.h"
#include "gateway/big_queries/mobility.h"
#include "gateway/history/fingerprint.h"
#include "gateway/local_statement.h"
#include "gateway/variables.h"

// Any text gives a statement within the size limit or an Error, and stays as it is if no variable
// is defined.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace foxtail::gateway;
  constexpr std::size_t kMaxBytes = 4096;
  const std::string_view sql(reinterpret_cast<const char*>(data), size);
  std::ignore = history::WithoutLiterals(sql, size % 2 == 0);
  std::ignore = big_queries::MobilityOf(sql);
  try {
    if (SubstituteVariables(sql, [](auto) { return std::nullopt; }, kMaxBytes) != sql) std::abort();
    const std::string expanded = SubstituteVariables(sql, [](auto) { return "'\\`"; }, kMaxBytes);
    if (expanded.size() > kMaxBytes) std::abort();
    std::ignore = ParseLocalStatement(expanded);
  } catch (const foxtail::Error& error) {
    if (error.kind() == foxtail::ErrorKind::kInternal) std::abort();
  }
  return 0;
}
