#include "security/audit.h"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <sys/stat.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"
#include "security/redaction.h"
#include "security/settings.h"

namespace foxtail::security {
namespace {

namespace fs = std::filesystem;

constexpr int kFormatVersion = 1;
constexpr std::size_t kMaxFieldBytes = 2000;

std::string_view OutcomeOf(const Error& error) {
  if (error.sql_state() == "42501") return "refused";
  switch (error.kind()) {
    case ErrorKind::kDenied:
    case ErrorKind::kInvalidHandle:
    case ErrorKind::kLimitExceeded:
      return "refused";
    case ErrorKind::kCancelled:
    case ErrorKind::kTimedOut:
      return "cancelled";
    default:
      return "failed";
  }
}

// Pure ASCII, so that no reader takes a character in it for the end of a line.
std::string LineOf(const AuditEvent& event) {
  const auto now = std::chrono::floor<Duration>(std::chrono::system_clock::now());
  nlohmann::ordered_json line = {{"version", kFormatVersion},
                                 {"time", fmt::format("{:%FT%TZ}", now)},
                                 {"event", event.kind},
                                 {"outcome", event.outcome}};
  const auto add = [&](const char* name, const std::string& value) {
    if (!value.empty()) line[name] = Shortened(value, kMaxFieldBytes);
  };
  add("login", event.login);
  add("user", event.user);
  add("address", event.address);
  add("frontend", event.frontend);
  add("session", event.session);
  add("id", event.id);
  if (!event.text.empty())
    line["text"] = Redacted(Shortened(event.text, AuditEvent::kMaxTextBytes));
  for (const std::string& table : event.tables) {
    line["tables"].push_back(Redacted(Shortened(table, kMaxFieldBytes)));
  }
  add("reason", Redacted(Shortened(event.reason, kMaxFieldBytes)));
  return line.dump(-1, ' ', true, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

bool EndsMidLine(const fs::path& file) {
  std::ifstream input(file);
  char last = '\n';
  input.seekg(-1, std::ios::end).get(last);
  return last != '\n';
}

fs::path Numbered(const fs::path& file, std::int64_t number) {
  return fmt::format("{}.{}", file.string(), number);
}

}  // namespace

AuditEvent AuditEvent::EndedBy(const std::exception& failure) const {
  const Error error = Error::From(failure);
  const std::string_view message = error.what();
  AuditEvent ended = *this;
  ended.outcome = OutcomeOf(error);
  // Later lines quote the statement, cut where a secret may have lost its label.
  ended.reason = message.substr(0, message.find('\n'));
  return ended;
}

AuditLog::AuditLog(fs::path file, const Settings& settings)
    : file_(std::move(file)),
      max_bytes_(kAuditFileSize.Get(settings)),
      files_kept_(kAuditFiles.Get(settings)) {
  Append("");
}

void AuditLog::Record(const AuditEvent& event) {
  if (!enabled()) return;
  const std::string line = LineOf(event);
  const std::scoped_lock lock(mutex_);
  if (const auto cause = TryAppend(line)) {
    LogError("The audit log lacks a line ({}): {}", *cause, Trim(line));
  }
}

void AuditLog::CheckWritable() {
  if (!failing_) return;
  const std::scoped_lock lock(mutex_);
  const std::string gap =
      LineOf({.kind = "gap", .text = "The gateway's log has the missing lines"});
  if (failing_ && TryAppend(gap)) {
    throw Error(ErrorKind::kUnavailable,
                "The gateway cannot write its audit log, and takes no work until it can");
  }
}

std::optional<std::string> AuditLog::TryAppend(const std::string& line) {
  try {
    // A write that failed may have left part of a line.
    Append(failing_ && EndsMidLine(file_) ? '\n' + line : line);
    failing_ = false;
    return std::nullopt;
  } catch (const std::exception& error) {
    failing_ = true;
    return error.what();
  }
}

void AuditLog::Append(std::string_view line) {
  // Another process, or the administrator, may have moved the file.
  struct stat found{};
  bool is_ours = stat(file_.c_str(), &found) == 0 && output_ && found.st_ino == inode_;
  if (found.st_size >= max_bytes_ && S_ISREG(found.st_mode)) {
    Rotate();
    is_ours = false;
  }
  if (!is_ours) {
    output_ = FileDescriptor(open(file_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
    if (!output_ || fstat(output_.get(), &found) != 0) {
      throw Error::FromErrno("Cannot open " + file_.string());
    }
    inode_ = found.st_ino;
  }
  WriteAll(output_, line, file_);
}

void AuditLog::Rotate() const {
  const FileDescriptor turn = LockFile(file_.parent_path() / ".audit.lock");
  std::error_code gone;
  if (const auto size = fs::file_size(file_, gone); gone || std::cmp_less(size, max_bytes_)) return;
  for (std::int64_t number = files_kept_; number > 1; --number) {
    fs::rename(Numbered(file_, number - 1), Numbered(file_, number), gone);
  }
  fs::rename(file_, Numbered(file_, 1));
}

}  // namespace foxtail::security
