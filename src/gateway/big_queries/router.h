#pragma once

#include <optional>
#include <string>

#include "engines/registry.h"
#include "gateway/big_queries/mobility.h"
#include "gateway/big_queries/turns.h"
#include "gateway/history/history.h"
#include "gateway/operation.h"
#include "gateway/session.h"

namespace foxtail::gateway::big_queries {

// Gives a session that asks for it an engine of its own, by changing its share level. Throws Error
// if the administrator has locked that.
void PlaceSession(SessionSettings& settings);

// Where one statement is meant to run.
struct Route {
  Mobility mobility = Mobility::kFixed;
  std::string why_move;                             // Empty if it belongs in its session's engine.
  std::optional<history::Fingerprint> fingerprint;  // None without a history.
};

// Runs each statement in its session's engine, or in one of its own. Thread-safe.
class Router {
 public:
  // `registry` and `history`, which may be null, must outlive this; and this, every result.
  Router(const Settings& settings, engines::EngineRegistry& registry, history::History* history)
      : registry_(registry), history_(history), turns_(settings) {}

  // `settings` are those in force for the statement. Does not block. Throws as PlaceSession().
  [[nodiscard]] Route Choose(const Session& session, const std::string& sql,
                             const SessionSettings& settings) const;

  // One that cannot be moved after all runs where it is, with a warning. One that can does not
  // fall back on the shared engine: it fails if it gets no other.
  [[nodiscard]] engines::Result Run(Session& session, const engines::Statement& statement,
                                    const Route& route, Operation& operation);

  // Adds an ended statement to the history. Does not block.
  void Learn(const Route& route, const OperationReport& report);

 private:
  [[nodiscard]] engines::Result RunMoved(Session& session, const engines::Statement& statement,
                                         const Route& route, const engines::SessionState& state,
                                         Operation& operation);

  engines::EngineRegistry& registry_;
  history::History* const history_;
  Turns turns_;
};

}  // namespace foxtail::gateway::big_queries
