#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace foxtail::tables {

// A token is a user's name, signed with the store's secret. It lasts as long as the secret.
// Thread-safe. Failures throw Error.
class Tokens {
 public:
  // With the secret of the store in this folder, both of which are created if need be. An empty
  // path stands for a secret that nobody else has.
  explicit Tokens(const std::filesystem::path& folder);

  [[nodiscard]] std::string For(std::string_view user) const;
  // The gateway's, for its administrators. It is no user's, and can only list every table.
  [[nodiscard]] std::string ForOverseer() const;
  // None unless this store signed it.
  [[nodiscard]] std::optional<std::string> UserOf(std::string_view token) const;

 private:
  std::string secret_;
};

}  // namespace foxtail::tables
