#include "cli/sql/history.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "base/error.h"
#include "base/files.h"
#include "base/sql_lexer.h"
#include "base/text.h"

namespace foxtail::cli {
namespace {

constexpr std::size_t kMaxLoadedBytes = std::size_t{16} << 20;
constexpr mode_t kPrivate = 0600;

// Each entry is an SQL string on one line, so a torn write spoils no other.
std::string Encode(std::string_view entry) {
  std::string line;
  for (const char c : QuoteHiveString(entry)) {
    line += c == '\n' ? std::string_view("\\n") : std::string_view(&c, 1);
  }
  return line + '\n';
}

std::filesystem::path FromEnvironment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): one thread.
  return value == nullptr ? "" : value;
}

}  // namespace

std::filesystem::path HistoryFile::DefaultPath() {
  std::filesystem::path state = FromEnvironment("XDG_STATE_HOME");
  if (!state.is_absolute()) state = FromEnvironment("HOME") / ".local/state";
  if (!state.is_absolute()) throw Error(ErrorKind::kInvalidInput, "HOME is not set");
  return state / "foxtail/sql_history";
}

std::vector<std::string> HistoryFile::Load() const {
  std::vector<std::string> entries;
  for (const std::string& line : SplitList(ReadTail(file_, kMaxLoadedBytes), '\n')) {
    const std::optional<Token> token = SqlLexer(line).Next();
    if (token && token->kind == TokenKind::kString && token->closed && token->text == line) {
      entries.push_back(token->Value());
    }
  }
  if (entries.size() > kMaxEntries) {
    entries.erase(entries.begin(), entries.end() - kMaxEntries);
    std::string content;
    for (const std::string& entry : entries) content += Encode(entry);
    WriteFileAtomically(file_, content);
    if (chmod(file_.c_str(), kPrivate) != 0)
      throw Error::FromErrno("Cannot hide " + file_.string());
  }
  return entries;
}

void HistoryFile::Append(std::string_view entry) const {
  if (entry.size() > kMaxEntryBytes) return;
  CreatePrivateFolder(file_.parent_path());
  const std::string line = Encode(entry);
  const FileDescriptor file(
      open(file_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, kPrivate));
  if (!file || write(file.get(), line.data(), line.size()) < 0) {
    throw Error::FromErrno("Cannot write " + file_.string());
  }
}

}  // namespace foxtail::cli
