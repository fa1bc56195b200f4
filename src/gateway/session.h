#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "engines/engine.h"
#include "engines/registry.h"
#include "gateway/admission.h"
#include "gateway/handle.h"
#include "gateway/operation.h"
#include "gateway/seat.h"
#include "gateway/session_settings.h"

namespace foxtail::gateway {

struct EngineDescription {
  std::string id;
  std::string name;
  engines::EngineInfo info;
};

// What a frontend notes about a session's client.
struct Client {
  int version = 0;  // Of its protocol, in the frontend's own numbering.
  // It was given no secret, so its user may use the session by the id alone.
  bool knows_only_ids = false;
  std::string frontend;  // As the audit log names it.
};

// One client's settings and its place in an engine. Thread-safe.
class Session {
 public:
  // The session in its engine, which counts as busy for as long as this is held.
  struct Attachment {
    std::shared_ptr<engines::EngineSession> session;
    std::shared_ptr<void> busy;
    std::weak_ptr<const engines::EngineRegistry::Lease> lease;  // Lapses as the session closes.
    Venue venue;
  };

  // `warnings` are about the settings, and go to the log of the first statement. `placement` is
  // the key of its engine, or of a member of its pool. `spec` needs neither user nor settings.
  Session(Handle handle, Identity identity, Client client, SessionSettings settings,
          std::vector<std::string> warnings, engines::EngineKey placement,
          engines::SessionSpec spec);

  [[nodiscard]] const Handle& handle() const { return handle_; }
  [[nodiscard]] const Identity& identity() const { return identity_; }
  [[nodiscard]] int client_version() const { return client_.version; }
  [[nodiscard]] const std::string& frontend() const { return client_.frontend; }
  [[nodiscard]] bool known_by_id() const { return client_.knows_only_ids; }
  [[nodiscard]] std::chrono::system_clock::time_point opened() const { return opened_; }
  [[nodiscard]] const engines::EngineKey& placement() const { return placement_; }
  [[nodiscard]] engines::SessionSpec spec() const;  // As it was opened.
  [[nodiscard]] SessionSettings settings() const;
  [[nodiscard]] OperationOptions operation_options() const;  // As the settings have them.
  [[nodiscard]] std::vector<std::string> TakeWarnings();

  // Finds or starts the engine, opens the session in it, and calls `initialize`, which has the
  // session to itself if it waits with `call`'s stop token. Called once. If it throws, so do
  // Attach() and Describe() from then on.
  void Launch(engines::EngineRegistry& registry, const std::vector<std::string>& groups,
              engines::Call& call, const std::function<void()>& initialize);

  // These wait for the launch, and throw if the engine has ended since. Connection pools rely on
  // that when they test a connection.
  [[nodiscard]] Attachment Attach(const std::stop_token& stop);
  [[nodiscard]] EngineDescription Describe(const std::stop_token& stop);
  // These do not wait, and have nothing to say during the launch.
  [[nodiscard]] std::optional<EngineDescription> engine() const;
  [[nodiscard]] std::optional<Error> failure() const;

  // As SessionSettings::Set, here and in the engine; nothing changes if either refuses.
  void ChangeSetting(const std::string& key, const std::optional<std::string>& value,
                     engines::Call& call);
  // Hands `change` a copy of the settings, and keeps that unless it throws. Changes take turns.
  // Telling the engine is up to `change`.
  void ChangeSettings(const std::function<void(SessionSettings&)>& change,
                      const std::stop_token& stop);

  // Gives up its place in the engine. Does not block.
  void Close(std::string_view why);
  [[nodiscard]] std::optional<std::string> why_closed() const;

 private:
  void Occupy(Seat seat, const std::stop_token& initializer);
  void AwaitEngine(std::unique_lock<std::mutex>& lock, const std::stop_token& stop);

  const Handle handle_;
  const Identity identity_;
  const Client client_;
  const engines::EngineKey placement_;
  const engines::SessionSpec spec_;
  const SessionSettings opened_with_;
  const std::chrono::system_clock::time_point opened_ = std::chrono::system_clock::now();

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  SessionSettings settings_;
  OperationOptions operation_options_;
  bool changing_setting_ = false;
  std::vector<std::string> warnings_;
  std::optional<std::stop_token> initializer_;  // While set, others wait.
  // The launch is over once there is a seat and no initializer, or a failure.
  Seat seat_;
  Venue venue_;
  std::optional<Error> failure_;
  std::optional<std::string> why_closed_;
};

}  // namespace foxtail::gateway
