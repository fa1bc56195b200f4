#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/files.h"
#include "base/log.h"

namespace foxtail::tls {

[[nodiscard]] inline std::string ReadCertificateFile(const std::filesystem::path& file) {
  constexpr std::size_t kMaxBytes = std::size_t{4} << 20;
  return ReadFile(file, kMaxBytes);
}

// A value that follows the files it is made from. They are read at each use, which costs far less
// than a handshake, and misses no way of replacing a file. Thread-safe.
template <typename T>
class Reloading {
 public:
  using Contents = std::vector<std::string>;

  // `name` is for messages. Throws Error if there can be no first value.
  Reloading(std::string name, std::function<Contents()> read,
            std::function<T(const Contents&)> make)
      : name_(std::move(name)), read_(std::move(read)), make_(std::move(make)) {
    try {
      seen_ = read_();
      value_ = std::make_shared<const T>(make_(seen_));
    } catch (const Error& error) {
      throw Error(error.kind(), fmt::format("Cannot use {}. {}", name_, error.what()));
    }
  }

  // The last value that could be made.
  [[nodiscard]] std::shared_ptr<const T> Get() const {
    const std::scoped_lock lock(mutex_);
    try {
      if (Contents contents = read_(); contents != seen_) {
        seen_ = std::move(contents);
        value_ = std::make_shared<const T>(make_(seen_));
        complaint_.clear();
        LogInfo("Reloaded {}", name_);
      }
    } catch (const Error& error) {
      if (std::exchange(complaint_, error.what()) != error.what()) {
        LogWarning("Cannot reload {}, so nothing changes. {}", name_, complaint_);
      }
    }
    return value_;
  }

 private:
  const std::string name_;
  const std::function<Contents()> read_;
  const std::function<T(const Contents&)> make_;

  mutable std::mutex mutex_;
  mutable Contents seen_;
  mutable std::shared_ptr<const T> value_;
  mutable std::string complaint_;  // Each is logged once.
};

}  // namespace foxtail::tls
