#include "gateway/gateway.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "base/sql_lexer.h"
#include "engines/own_statements.h"
#include "engines/settings.h"
#include "gateway/clearance.h"
#include "gateway/settings.h"
#include "gateway/statement_runner.h"
#include "security/redaction.h"

namespace foxtail::gateway {
namespace {

constexpr std::size_t kShownStatementBytes = 8 << 10;

void RequireEngineType(const std::string& type, SessionSettings& settings) {
  const std::string chosen = engines::kEngineType.Get(*settings.values());
  if (chosen == type) return;
  const auto refusal = [&](std::string_view reason) {
    return Error(ErrorKind::kDenied, fmt::format("This client needs a {} engine, but {} is {}{}",
                                                 type, engines::kEngineType.key(), chosen, reason));
  };
  if (chosen != engines::kEngineType.Get(settings.defaults())) throw refusal(" in its settings");
  if (settings.IsLocked(engines::kEngineType.key())) {
    throw refusal(", and the administrator lets no client change that");
  }
  settings.Set(engines::kEngineType.key(), type, Scope::kConnection);
  settings.MarkInitial();
}

// The registry times a launch out, with its cause. This is for an engine that then stalls.
Duration SessionOpenTimeout(const Settings& settings) {
  constexpr Duration kGrace{5000};
  const Duration launch = engines::kLaunchTimeout.Get(settings);
  return launch == Duration::zero() ? launch : launch + kGrace;
}

engines::Result LaunchResult(const EngineDescription& engine) {
  static const SchemaPtr schema = TextSchema({"key", "value"});
  return {.schema = schema,
          .first = MakeBatch(schema, {{"id", engine.id},
                                      {"name", engine.name},
                                      {"state", "RUNNING"},
                                      {"url", engine.info.url},
                                      {"error", ""},
                                      {"refId", engine.id}})};
}

security::AuditEvent EventOf(const Session& session, std::string_view kind, std::string_view text) {
  const auto& [login, user, address] = session.identity();
  return {.kind = kind,
          .frontend = session.frontend(),
          .address = address,
          .login = login,
          .user = user,
          .session = session.handle().id.ToString(),
          .text = Shortened(text, security::AuditEvent::kMaxTextBytes)};
}

}  // namespace

// Most launches are over by then, and their errors reach even a client that knows nothing of the
// launch's handle. A slower one must not run into the client's timeout for connecting.
void AwaitLaunch(Operation& launch) {
  constexpr Duration kPatience{10'000};
  if (!kLaunchAsync.Get(launch.settings()) ||
      launch.AwaitStatus(kPatience).state != OperationState::kRunning) {
    std::ignore = launch.AwaitSchema();
  }
}

Gateway::Gateway(const Configuration& configuration, const Clock& clock,
                 engines::Launchers launchers, std::filesystem::path spool_folder,
                 StoreAccessOf store_access, Peers peers, security::Authority::Sources security)
    : configuration_(configuration),
      clock_(clock),
      store_access_(std::move(store_access)),
      id_prefix_(std::move(peers.id_prefix)),
      max_statement_bytes_(kMaxStatementSize.Get(configuration.gateway())),
      max_fetch_rows_(kMaxFetchRows.Get(configuration.gateway())),
      authority_(configuration.gateway(), clock, std::move(security)),
      spool_space_{.folder = std::move(spool_folder),
                   .max_bytes = kMaxRewindTotal.Get(configuration.gateway())},
      admission_(configuration.gateway()),
      engines_(clock, configuration.gateway(), std::move(launchers), peers.sharing),
      directory_(
          clock,
          {.operations = static_cast<std::size_t>(kMaxOperations.Get(configuration.gateway())),
           .operations_per_session =
               static_cast<std::size_t>(kMaxOperationsPerSession.Get(configuration.gateway()))}) {
  for (const engines::EngineKey& key : engines::kWarmEngines.Get(configuration.gateway())) {
    if (key.type != "DUCKDB") authority_.CheckMayStartJvm();
    engines_.KeepWarm(key,
                      key.personal() ? *configuration.ForUser(key.owner) : configuration.gateway());
  }
}

Gateway::~Gateway() {
  CloseAllSessions("the gateway is stopping");
  engines_.StopAll();
}

OpenedSession Gateway::OpenSession(const SessionRequest& request) {
  security::AuditEvent event{.kind = "session",
                             .frontend = request.client.frontend,
                             .address = request.address,
                             .login = request.login,
                             .user = request.login};
  try {
    return Open(request, event);
  } catch (const std::exception& refusal) {
    authority_.audit().Record(event.EndedBy(refusal));
    throw;
  }
}

OpenedSession Gateway::Open(const SessionRequest& request, security::AuditEvent& event) {
  CheckTakingWork();
  std::vector<std::string> warnings;
  const auto settings_of = [&](const std::string& user) {
    SessionSettings settings(configuration_, user);
    warnings.clear();
    for (const auto& [key, value] : request.settings) {
      if (auto warning = settings.Set(key, value, Scope::kConnection).warning) {
        warnings.push_back(std::move(*warning));
      }
    }
    settings.MarkInitial();
    return settings;
  };
  SessionSettings settings = settings_of(request.login);
  Identity identity{.login = request.login, .user = request.login, .address = request.address};
  const std::string proxied =
      request.acts_for.empty() ? kProxyUser.Get(*settings.values()) : request.acts_for;
  if (!proxied.empty() && proxied != request.login) {
    event.user = identity.user = proxied;
    authority_.CheckMayActFor(request.login, proxied, request.address);
    settings = settings_of(proxied);
  }
  if (!request.engine_type.empty()) RequireEngineType(request.engine_type, settings);
  admission_.CheckAllowed(identity);  // Before the directory is asked about the name.
  Clearance clearance = Clear(identity.user, settings, authority_, engines_);

  const auto session = std::make_shared<Session>(Handle::Random(id_prefix_), identity,
                                                 request.client, settings, warnings);
  OperationOptions options = Audited(OperationOptions::From(settings.values()), *session, "session",
                                     clearance.engine.ToString());
  options.timeout = SessionOpenTimeout(*settings.values());
  options.statement = "LAUNCH_ENGINE";
  options.id_prefix = id_prefix_;
  const auto launch = std::make_shared<Operation>(std::move(options), clock_, spool_space_);
  for (const std::string& warning : warnings) launch->Warn(warning);

  admission_.Admit(identity);
  directory_.AddSession(session, launch, kSessionIdleTimeout.Get(*settings.values()));
  LogInfo("Session {} opened by {} for {} from {}", session->handle().id.ToString(), identity.login,
          identity.user, identity.address);
  engines::SessionSpec spec{.catalog = request.catalog,
                            .database = request.database,
                            .relay_id = request.relay_id,
                            .access_rules = std::move(clearance.access_rules),
                            .shares_engine = clearance.shares_engine};
  if (store_access_) spec.store = store_access_(session->identity().user);
  threads_.Post(
      [this, session, launch, spec = std::move(spec), groups = std::move(clearance.groups)] {
        launch->Run([&](engines::Call& call) {
          session->Launch(engines_, spec, groups, call, [&] { Initialize(*session, call); });
          const EngineDescription engine = session->Describe(call.stop_token());
          launch->log().Add(fmt::format("Connected to engine {} ({})", engine.id, engine.name));
          return LaunchResult(engine);
        });
      });
  return {.session = session, .launch = launch};
}

void Gateway::Initialize(Session& session, engines::Call& call) const {
  const std::string script = kSessionInitializeSql.Get(*session.settings().values());
  for (const std::string& sql : SplitStatements(script)) {
    try {
      const StatementRunner statement(session, sql, {}, max_statement_bytes_);
      engines::Discard(statement.Run(session, call), call);
    } catch (const Error& error) {
      throw Error::Sql(
          error.sql_state(),
          fmt::format("{}: `{}` failed: {}", kSessionInitializeSql.key(),
                      Printable(security::Redacted(sql), 80), security::Redacted(error.what())));
    }
  }
}

OperationPtr Gateway::Execute(const SessionPtr& session, const StatementRequest& request) {
  return Attempt(*session, "statement", request.sql, [&] {
    StatementRunner statement(*session, request.sql, request.overlay, max_statement_bytes_);
    OperationOptions options = Audited(OperationOptions::From(statement.settings().values()),
                                       *session, "statement", statement.sql());
    options.is_statement = true;
    options.statement = Shortened(request.sql, kShownStatementBytes);
    if (request.timeout > Duration::zero() &&
        (options.timeout == Duration::zero() || request.timeout < options.timeout)) {
      options.timeout = request.timeout;
    }
    if (const std::int64_t max_rows = kMaxResultRows.Get(*options.settings);
        max_rows > 0 && !statement.describes()) {
      options.limits.max_rows = max_rows;
    }
    return Start(*session, std::move(options),
                 [session, statement = std::move(statement)](engines::Call& call) {
                   return statement.Run(*session, call);
                 });
  });
}

OperationPtr Gateway::ReadCatalog(const SessionPtr& session, CatalogRequest request) {
  constexpr const char* kText = "READ_CATALOG";
  return Attempt(*session, "listing", kText, [&] {
    OperationOptions options = Audited(session->operation_options(), *session, "listing", kText);
    options.statement = kText;
    return Start(*session, std::move(options),
                 [session, request = std::move(request)](engines::Call& call) {
                   const Session::Attachment engine = session->Attach(call.stop_token());
                   return gateway::ReadCatalog(request, *engine.session, call);
                 });
  });
}

OperationPtr Gateway::BeginRelayed(const Session& session, std::string_view what) {
  return Attempt(session, "statement", what, [&] {
    return Add(session, Audited(session.operation_options(), session, "statement", what));
  });
}

OperationOptions Gateway::Audited(OperationOptions options, const Session& session,
                                  std::string_view kind, std::string_view text) {
  if (!authority_.audit().enabled()) return options;
  options.audit = &authority_.audit();
  options.event = EventOf(session, kind, text);
  return options;
}

OperationPtr Gateway::Attempt(const Session& session, std::string_view kind, std::string_view text,
                              const std::function<OperationPtr()>& start) {
  try {
    return start();
  } catch (const std::exception& refusal) {
    authority_.audit().Record(EventOf(session, kind, text).EndedBy(refusal));
    throw;
  }
}

OperationPtr Gateway::Add(const Session& session, OperationOptions options) {
  CheckTakingWork();
  options.id_prefix = id_prefix_;
  auto operation = std::make_shared<Operation>(std::move(options), clock_, spool_space_);
  Dispose(directory_.AddOperation(session, operation), "a newer operation needed its place");
  return operation;
}

OperationPtr Gateway::Start(const Session& session, OperationOptions options,
                            Operation::Work work) {
  OperationPtr operation = Add(session, std::move(options));
  operation->log().Add(fmt::format("Operation {} started", operation->handle().id.ToString()));
  threads_.Post([operation, work = std::move(work)] { operation->Run(work); });
  return operation;
}

void Gateway::CloseSession(const Uuid& id, std::string_view why) {
  Dispose(directory_.RemoveSession(id), why);
}

void Gateway::CloseOperation(const Uuid& id, std::string_view why) {
  Dispose(directory_.RemoveOperation(id), why);
}

void Gateway::CloseAllSessions(std::string_view why) { Dispose(directory_.RemoveAll(), why); }

void Gateway::Sweep() {
  for (const OperationPtr& operation : directory_.Operations()) operation->EnforceTimeout();
  Dispose(directory_.RemoveExpired(), "it was idle for too long");
  engines_.Sweep();
}

bool Gateway::Drained() const {
  constexpr Duration kTimeToClose{1000};
  return std::ranges::all_of(directory_.Operations(), [&](const OperationPtr& operation) {
    return operation->Spent() && operation->IdleTime() >= kTimeToClose;
  });
}

void Gateway::Dispose(const Directory::Removed& removed, std::string_view why) {
  for (const OperationPtr& operation : removed.operations) {
    operation->Close({ErrorKind::kCancelled, fmt::format("The operation was closed: {}", why)});
  }
  for (const SessionPtr& session : removed.sessions) {
    session->Close(why);
    admission_.Release(session->identity());
    LogInfo("Session {} closed: {}", session->handle().id.ToString(), why);
  }
}

void Gateway::CheckTakingWork() {
  authority_.audit().CheckWritable();
  if (draining_) {
    throw Error(ErrorKind::kUnavailable, "The gateway is shutting down, and takes no new work");
  }
}

}  // namespace foxtail::gateway
