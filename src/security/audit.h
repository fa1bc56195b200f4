#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <filesystem>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file_descriptor.h"
#include "base/settings/setting.h"

namespace foxtail::security {

// One line of the audit log; docs/audit.md has the format. What is empty is left out.
struct AuditEvent {
  static constexpr std::size_t kMaxTextBytes = 64 << 10;
  static constexpr std::size_t kMaxTables = 1000;

  std::string_view kind;
  std::string frontend;
  std::string address;
  std::string login;
  std::string user;  // For whom.
  std::string session;
  std::string id;
  std::string text;  // What was asked for. Secrets are taken out as it is written.
  std::vector<std::string> tables;
  std::string_view outcome = "ok";
  std::string reason;

  // With the outcome and the reason that `failure` stands for.
  [[nodiscard]] AuditEvent EndedBy(const std::exception& failure) const;
};

// Appends events to a file, which it rotates. Thread-safe, and several processes may share a file.
class AuditLog {
 public:
  // One that records nothing.
  AuditLog() = default;
  // Throws Error if the file cannot be opened.
  AuditLog(std::filesystem::path file, const Settings& settings);

  [[nodiscard]] bool enabled() const { return !file_.empty(); }
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }

  // Never throws. An event that cannot be written goes to the process's log.
  void Record(const AuditEvent& event);

  // If the latest write failed, tries another, and throws Error if that fails too. So no more work
  // goes unrecorded.
  void CheckWritable();

 private:
  // These need mutex_.
  [[nodiscard]] std::optional<std::string> TryAppend(const std::string& line);  // Or why not.
  void Append(std::string_view line);
  void Rotate() const;

  const std::filesystem::path file_;
  const std::int64_t max_bytes_ = 0;
  const std::int64_t files_kept_ = 0;
  std::atomic<bool> failing_{false};

  std::mutex mutex_;
  FileDescriptor output_;
  std::uint64_t inode_ = 0;
};

}  // namespace foxtail::security
