#include "tables/tokens.h"

#include "base/error.h"
#include "base/files.h"
#include "base/hex.h"
#include "base/signing.h"
#include "base/text.h"
#include "base/utf8.h"

namespace foxtail::tables {
namespace {

std::string SecretIn(const std::filesystem::path& folder) {
  constexpr std::size_t kMinBytes = 32;
  constexpr std::size_t kMaxBytes = 4096;
  const std::filesystem::path file = folder / "secret";
  if (!exists(file)) {
    CreatePrivateFolder(folder);
    const FileDescriptor lock = LockFile(folder / "secret.lock");
    if (!exists(file)) WriteFileAtomically(file, NewSecret() + '\n');
  }
  std::string secret(Trim(ReadFile(file, kMaxBytes)));
  if (secret.size() < kMinBytes) {
    throw Error(ErrorKind::kInvalidInput,
                file.string() + " has fewer than 32 characters. Delete it to get a new secret");
  }
  return secret;
}

}  // namespace

Tokens::Tokens(const std::filesystem::path& folder)
    : secret_(folder.empty() ? NewSecret() : SecretIn(folder)) {}

std::string Tokens::For(std::string_view user) const {
  return ToHex(user) + '.' + Sign(secret_, user);
}

std::string Tokens::ForOverseer() const { return Sign(secret_ + " overseer", "tables"); }

std::optional<std::string> Tokens::UserOf(std::string_view token) const {
  std::optional<std::string> user = FromHex(token.substr(0, token.find('.')));
  if (!user || user->empty() || FindInvalidUtf8(*user)) return std::nullopt;
  return SecretsEqual(token, For(*user)) ? user : std::nullopt;
}

}  // namespace foxtail::tables
