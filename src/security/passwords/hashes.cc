#include "security/passwords/hashes.h"

#include <crypt.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <memory>

#include "base/error.h"
#include "base/signing.h"

namespace foxtail::security::passwords {
namespace {

constexpr std::size_t kBcryptBytes = 72;

// Takes what lies before the next $, and that $.
std::string_view TakeField(std::string_view& text) {
  const std::string_view field = text.substr(0, text.find('$'));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

bool IsBetween(std::string_view digits, int min, int max) {
  int number = 0;
  return std::from_chars(digits.begin(), digits.end(), number).ptr == digits.end() &&
         number >= min && number <= max;
}

bool IsEncoded(std::string_view text, std::size_t min_size, std::size_t max_size) {
  constexpr std::string_view kAlphabet =
      "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  return text.size() >= min_size && text.size() <= max_size &&
         text.find_first_not_of(kAlphabet) == std::string_view::npos;
}

bool IsBcrypt(std::string_view hash) {
  return hash.starts_with("$2y$") || hash.starts_with("$2b$") || hash.starts_with("$2a$");
}

// Empty on failure.
std::string Crypt(std::string_view password, const char* setting) {
  const auto work = std::make_unique<crypt_data>();
  password.copy(work->input, kMaxPasswordBytes);
  const char* hash = crypt_rn(work->input, setting, work.get(), sizeof(crypt_data));
  explicit_bzero(work->input, sizeof work->input);
  return hash == nullptr ? "" : hash;
}

}  // namespace

std::optional<std::string> FaultOfHash(std::string_view hash) {
  bool whole = false;
  if (IsBcrypt(hash)) {
    hash.remove_prefix(4);
    const std::string_view cost = TakeField(hash);
    if (cost.size() != 2 || !IsBetween(cost, 5, 15)) return "bcrypt's cost must be from 5 to 15";
    whole = IsEncoded(hash, 53, 53);
  } else if (hash.starts_with("$y$")) {
    hash.remove_prefix(3);
    // These are the parameters that libxcrypt writes, for 4 to 256 MiB.
    const std::string_view cost = TakeField(hash);
    if (cost.size() != 3 || cost[0] != 'j' || cost[2] != 'T' ||
        std::string_view("789ABCD").find(cost[1]) == std::string_view::npos) {
      return "yescrypt's cost must be from 3 to 9";
    }
    whole = IsEncoded(TakeField(hash), 8, 86) && IsEncoded(hash, 43, 43);
  } else if (hash.starts_with("$6$")) {
    hash.remove_prefix(3);
    if (hash.starts_with("rounds=") && !IsBetween(TakeField(hash).substr(7), 5'000, 1'000'000)) {
      return "SHA-512 crypt's rounds must be from 5000 to 1000000";
    }
    whole = IsEncoded(TakeField(hash), 8, 16) && IsEncoded(hash, 86, 86);
  } else {
    return "this is plain text or a weak hash; use bcrypt, yescrypt or SHA-512 crypt, as "
           "`foxtail passwd` and `htpasswd -B` do";
  }
  if (whole) return std::nullopt;
  return "the hash or its salt is cut short, or has something added";
}

std::optional<std::string> FaultOfPassword(std::string_view password) {
  if (password.empty()) return "The password is empty";
  if (password.find('\0') != std::string_view::npos) return "The password holds a NUL";
  if (password.size() > kMaxPasswordBytes) {
    return fmt::format("The password is longer than {} bytes", kMaxPasswordBytes);
  }
  return std::nullopt;
}

std::string Hash(std::string_view password) {
  if (const auto fault = FaultOfPassword(password)) throw Error(ErrorKind::kInvalidInput, *fault);
  std::array<char, CRYPT_GENSALT_OUTPUT_SIZE> setting{};
  if (crypt_gensalt_rn("$y$", 0, nullptr, 0, setting.data(), setting.size()) == nullptr) {
    throw Error::FromErrno("Cannot make a salt");
  }
  std::string hash = Crypt(password, setting.data());
  if (hash.empty()) throw Error(ErrorKind::kSystem, "libxcrypt cannot hash the password");
  return hash;
}

bool Matches(std::string_view password, const std::string& hash) {
  if (FaultOfPassword(password)) return false;
  // It is computed in any case, so that the time does not tell which kind of hash this is.
  const bool equal = SecretsEqual(Crypt(password, hash.c_str()), hash);
  return equal && (!IsBcrypt(hash) || password.size() <= kBcryptBytes);
}

}  // namespace foxtail::security::passwords
