#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engines/engine.h"
#include "gateway/local_statement.h"
#include "gateway/session.h"

namespace foxtail::gateway {

// A statement with its variables replaced and its overlay checked, ready to run.
class StatementRunner {
 public:
  // `overlay` holds settings for this statement alone. Throws Error if they or the text are
  // refused. Does not block.
  StatementRunner(const Session& session, std::string_view sql, const ClientSettings& overlay,
                  std::size_t max_bytes);

  // With its variables replaced.
  [[nodiscard]] const std::string& sql() const { return sql_; }
  // The session's, with the overlay.
  [[nodiscard]] const SessionSettings& settings() const { return settings_; }
  // Whether its rows describe something, so that a part of them would be a wrong answer.
  [[nodiscard]] bool describes() const;

  // Answers it in the gateway or sends it to the engine.
  [[nodiscard]] engines::Result Run(Session& session, engines::Call& call) const;

 private:
  [[nodiscard]] engines::Result RunInEngine(Session& session, engines::Call& call) const;

  SessionSettings settings_;
  Settings engine_options_;
  std::vector<std::string> warnings_;
  std::string sql_;
  std::optional<LocalStatement> local_;
};

}  // namespace foxtail::gateway
