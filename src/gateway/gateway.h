#pragma once

#include <atomic>
#include <filesystem>
#include <string>

#include "base/clock.h"
#include "base/settings/configuration.h"
#include "base/thread_pool.h"
#include "engines/registry.h"
#include "gateway/admission.h"
#include "gateway/catalog.h"
#include "gateway/directory.h"
#include "gateway/reporter.h"
#include "gateway/spool.h"
#include "security/authority.h"

namespace foxtail::gateway {

namespace big_queries {
class Router;
}  // namespace big_queries
namespace history {
class History;
}  // namespace history

struct SessionRequest {
  std::string login;
  std::string acts_for;  // If not empty, it comes before a proxy user in `settings`.
  std::string address;   // The client's IP address.
  std::string catalog;   // Empty for the engine's default, as is `database`.
  std::string database;
  ClientSettings settings;
  Client client;
  std::string relay_id;     // As in engines::SessionSpec.
  std::string engine_type;  // If not empty, the only one that the client's protocol can use.
  Duration max_idle{};      // If not zero, it caps the session's idle timeout.
};

struct OpenedSession {
  SessionPtr session;
  // Finishes when the session is open in its engine, with the engine's particulars as its rows.
  OperationPtr launch;
};

// Waits for a launch as long as its settings say that connecting should, and throws if it has
// failed by then.
void AwaitLaunch(Operation& launch);

// A gateway's place among others.
struct Peers {
  engines::Sharing* sharing = nullptr;  // Null if its engines are its own.
  std::string id_prefix;                // Of its sessions and operations.
};

// Who learns of a gateway's work. Each may be null, and must outlive it.
struct Watchers {
  history::History* history = nullptr;  // Without it, only users have statements moved.
  Observer* observer = nullptr;
};

struct StatementRequest {
  std::string sql;
  ClientSettings overlay;  // For this statement alone.
  Duration timeout{};
  BatchPtr parameters;        // As in engines::Statement.
  bool forward_only = false;  // Its client never scrolls back, so no rows are spooled.
};

// Sessions and operations, as every frontend sees them. Thread-safe. No method waits for an
// engine: operations run in the background, and the frontend waits on them as its protocol needs.
// Refusals throw Error.
class Gateway {
 public:
  using StoreAccessOf = std::function<engines::StoreAccess(const std::string& user)>;

  // `configuration` and `clock` must outlive the gateway, and the gateway its frontends.
  Gateway(const Configuration& configuration, const Clock& clock, engines::Launchers launchers,
          std::filesystem::path spool_folder, StoreAccessOf store_access = {}, Peers peers = {},
          security::Authority::Sources security = {}, Watchers watchers = {});
  Gateway(const Gateway&) = delete;
  Gateway& operator=(const Gateway&) = delete;

  // Closes every session, and stops the engines that are not to wait for the next gateway.
  ~Gateway();

  [[nodiscard]] OpenedSession OpenSession(const SessionRequest& request);
  [[nodiscard]] OperationPtr Execute(const SessionPtr& session, const StatementRequest& request);
  [[nodiscard]] OperationPtr ReadCatalog(const SessionPtr& session, CatalogRequest request);
  // The same, in a layout of the frontend's own.
  using CatalogReader = std::function<engines::Result(engines::EngineSession&, engines::Call&)>;
  [[nodiscard]] OperationPtr ReadCatalog(const SessionPtr& session, CatalogReader reader);
  // Unlike the others, waits for the engine, until `stop`. Audited only if it fails.
  [[nodiscard]] engines::Signature Prepare(const SessionPtr& session, const std::string& sql,
                                           const std::stop_token& stop);
  // An operation that the frontend relays to the engine itself. It counts as running until the
  // frontend calls its Run() or ends it, and its stop token says when to stop the engine's work.
  [[nodiscard]] OperationPtr BeginRelayed(const Session& session, std::string_view what);

  [[nodiscard]] SessionPtr FindSession(const Handle& handle, const Caller& caller) {
    return directory_.FindSession(handle, caller);
  }
  [[nodiscard]] FoundOperation FindOperation(const Handle& handle, const Caller& caller) {
    return directory_.FindOperation(handle, caller);
  }
  [[nodiscard]] const Directory& directory() const { return directory_; }
  [[nodiscard]] const RecentOperations& recent() const { return reporter_.recent(); }
  [[nodiscard]] history::History* history() { return watchers_.history; }
  [[nodiscard]] Admission& admission() { return admission_; }
  [[nodiscard]] security::Authority& authority() { return authority_; }
  [[nodiscard]] engines::EngineRegistry& engines() { return engines_; }

  // Closing twice is harmless. `why` goes to the log, and to those who wait on its operations.
  void CloseSession(const Uuid& id, std::string_view why);
  void CloseOperation(const Uuid& id, std::string_view why = "its client closed it");
  void CloseAllSessions(std::string_view why);

  // Enforces every timeout, of engines too. Call it a few times a second.
  void Sweep();

  // From now on, refuses new sessions and operations.
  void BeginDrain() { draining_ = true; }
  [[nodiscard]] bool draining() const { return draining_; }
  // Whether every operation has delivered all it had, and its client has had time to close it.
  [[nodiscard]] bool Drained() const;

  [[nodiscard]] std::int64_t max_fetch_rows() const { return max_fetch_rows_; }
  [[nodiscard]] std::size_t session_count() const { return directory_.session_count(); }
  [[nodiscard]] std::size_t engine_count() const { return engines_.engine_count(); }

 private:
  // Notes the user in `event`, as soon as it is known.
  [[nodiscard]] OpenedSession Open(const SessionRequest& request, security::AuditEvent& event);
  [[nodiscard]] OperationOptions OptionsOf(const Session& session, OperationKind kind,
                                           std::string_view text);
  // Reports the refusal, if `start` throws.
  [[nodiscard]] OperationPtr Attempt(const Session& session, OperationKind kind,
                                     std::string_view text,
                                     const std::function<OperationPtr()>& start);
  [[nodiscard]] OperationPtr Add(const Session& session, OperationOptions options);
  [[nodiscard]] OperationPtr Start(const Session& session, OperationOptions options,
                                   Operation::Work work);
  void Initialize(Session& session, Operation& launch) const;
  void Dispose(const Directory::Removed& removed, std::string_view why);
  void CheckTakingWork();

  const Configuration& configuration_;
  const Clock& clock_;
  const StoreAccessOf store_access_;
  const Watchers watchers_;
  const std::string id_prefix_;
  const std::size_t max_statement_bytes_;
  const std::int64_t max_fetch_rows_;
  std::atomic<bool> draining_{false};
  security::Authority authority_;
  SpoolSpace spool_space_;
  Reporter reporter_;
  Admission admission_;
  engines::EngineRegistry engines_;
  const std::unique_ptr<big_queries::Router> router_;
  Directory directory_;
  ThreadPool threads_;  // Last, so that its tasks end while all that they use is still there.
};

}  // namespace foxtail::gateway
