#include "security/passwords/lines.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/settings/properties.h"
#include "base/text.h"
#include "security/passwords/hashes.h"
#include "security/user_name.h"

namespace foxtail::security::passwords {
namespace {

struct Line {
  std::string_view whole;  // With its ending.
  bool is_account = false;
  std::string_view user;  // Empty if there is no colon.
  std::string_view hash;
};

Line TakeLine(std::string_view& text) {
  std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
  end += text.substr(end).starts_with("\r\n") ? 2 : 1;
  Line line{.whole = text.substr(0, end)};
  text.remove_prefix(line.whole.size());
  std::string_view content = line.whole;
  if (content.starts_with("\xEF\xBB\xBF")) content.remove_prefix(3);  // Where files were joined.
  content = Trim(content);
  line.is_account = !content.empty() && !content.starts_with('#');
  if (const std::size_t colon = content.find(':'); line.is_account && colon < content.size()) {
    line.user = Trim(content.substr(0, colon));
    line.hash = Trim(content.substr(colon + 1));
  }
  return line;
}

std::optional<std::string> FaultOf(const Line& line) {
  if (line.whole.find('\0') != std::string_view::npos || FindInvalidUtf8(line.whole)) {
    return "this is not UTF-8 text; save the file as UTF-8";
  }
  if (line.user.empty()) return "expected USER:HASH";
  if (!IsUserName(line.user)) return fmt::format("a user's name is {}", kUserNameRule);
  return FaultOfHash(line.hash);
}

}  // namespace

Accounts ParseAccounts(std::string_view bytes) {
  const std::string utf8 = ToUtf8(bytes);
  std::string_view text = utf8;
  Accounts accounts;
  std::map<std::string_view, std::size_t> first_lines;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const Line line = TakeLine(text);
    if (!line.is_account) continue;
    std::optional<std::string> fault = FaultOf(line);
    const auto [first, is_new] = first_lines.emplace(line.user, number);
    if (!is_new && !fault) fault = fmt::format("line {} has the same user", first->second);
    if (fault) {
      accounts.hashes.erase(std::string(line.user));
      accounts.faults.push_back(fmt::format("line {}: {}", number, *fault));
    } else {
      accounts.hashes.emplace(line.user, line.hash);
    }
  }
  return accounts;
}

void CheckName(std::string_view user) {
  if (!IsUserName(user) || user.starts_with('#') || user.find(':') != std::string_view::npos) {
    throw Error(ErrorKind::kInvalidInput,
                fmt::format("'{}' cannot be a user's name, which is {}, has no colon and does not "
                            "start with #",
                            Printable(user), kUserNameRule));
  }
}

std::string WithAccount(std::string_view bytes, std::string_view user,
                        const std::optional<std::string>& hash) {
  CheckName(user);
  const std::string utf8 = ToUtf8(bytes);
  const std::string_view ending = utf8.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  const std::string account = hash ? fmt::format("{}:{}{}", user, *hash, ending) : "";
  std::string result;
  bool found = false;
  for (std::string_view text = utf8; !text.empty();) {
    const Line line = TakeLine(text);
    if (line.user != user) {
      result += line.whole;
    } else if (!found) {
      result += account;
      found = true;
    }
  }
  if (found) return result;
  if (!hash) {
    throw Error(ErrorKind::kInvalidInput,
                fmt::format("The password file has no user '{}'", Printable(user)));
  }
  if (!result.empty() && !result.ends_with('\n')) result += ending;
  return result + account;
}

}  // namespace foxtail::security::passwords
