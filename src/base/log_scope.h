#pragma once

#include <string>

namespace foxtail {

// While it lives, what this thread logs carries these ids. Scopes nest; an empty id is inherited,
// except for the operation of another session.
class LogScope {
 public:
  struct Batch {
    std::string id;
  };

  explicit LogScope(std::string session, std::string operation = {});
  explicit LogScope(Batch batch);
  LogScope(const LogScope&) = delete;
  LogScope& operator=(const LogScope&) = delete;
  ~LogScope();

  // Null if this thread has none.
  [[nodiscard]] static const LogScope* Current();

  [[nodiscard]] const std::string& session() const { return session_; }
  [[nodiscard]] const std::string& operation() const { return operation_; }
  [[nodiscard]] const std::string& batch() const { return batch_; }

 private:
  const LogScope* outer_;
  std::string session_;
  std::string operation_;
  std::string batch_;
};

}  // namespace foxtail
