#pragma once

#include <functional>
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
  using InEngine = std::function<engines::Result(const engines::Statement&)>;

  // `overlay` holds settings for this statement alone. Throws Error if they or the text are
  // refused. Does not block.
  StatementRunner(const Session& session, std::string_view sql, const ClientSettings& overlay,
                  std::size_t max_bytes, BatchPtr parameters = nullptr);

  // With its variables replaced.
  [[nodiscard]] const std::string& sql() const { return statement_.sql; }
  // The session's, with the overlay.
  [[nodiscard]] const SessionSettings& settings() const { return settings_; }
  // Whether its rows describe something, so that a part of them would be a wrong answer.
  [[nodiscard]] bool describes() const;

  [[nodiscard]] bool needs_engine() const { return !local_; }

  // Answers it in the gateway, or hands it to `in_engine`.
  [[nodiscard]] engines::Result Run(Session& session, engines::Call& call,
                                    const InEngine& in_engine) const;
  [[nodiscard]] engines::Signature Prepare(Session& session, engines::Call& call) const;

 private:
  SessionSettings settings_;
  std::vector<std::string> warnings_;
  engines::Statement statement_;
  std::optional<LocalStatement> local_;
};

}  // namespace foxtail::gateway
