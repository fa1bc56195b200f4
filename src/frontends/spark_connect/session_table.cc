#include "frontends/spark_connect/session_table.h"

#include <vector>

#include "engines/settings.h"
#include "frontends/spark_connect/settings.h"
#include "frontends/spark_connect/statuses.h"

namespace foxtail::frontends::spark_connect {
namespace {

std::pair<std::string, std::string> KeyOf(const Envelope& envelope) {
  return {envelope.user.empty() ? "anonymous" : envelope.user, envelope.session_id};
}

// A connection string's parameters come as headers, among those of gRPC and of proxies.
gateway::ClientSettings SettingsAmong(std::map<std::string, std::string> headers) {
  std::erase_if(headers, [](const auto& header) {
    return !header.first.starts_with("spark.") &&
           !CanonicalKey(header.first).starts_with("foxtail.");
  });
  return headers;
}

}  // namespace

struct SessionTable::Entry {
  const Key key;
  const std::shared_ptr<ClientSession> session;
  const Duration idle_timeout;  // Beside the gateway's own.
  // The rest needs the table's lock.
  TimePoint last_call;
  int calls = 0;
  bool reached_engine = false;
  bool ended = false;
  std::optional<Error> error;  // What its client is told, once it has ended.
};

SessionTable::Visit::Visit(SessionTable& table, Method method, const Envelope& envelope,
                           const protocols::GrpcServerCall& call)
    : table_(table), entry_(table.Enter(method, envelope, call)) {
  try {
    busy_ = session().AwaitEngine(call.stop_token());
  } catch (const std::exception& thrown) {
    Error error = Error::From(thrown);
    if (!call.stop_token().stop_requested()) error = table_.Fail(*entry_, error);
    table_.Leave(*entry_);
    throw Error(error);
  }
  const std::scoped_lock lock(table_.mutex_);
  entry_->reached_engine = true;
}

SessionTable::Visit::~Visit() { table_.Leave(*entry_); }

ClientSession& SessionTable::Visit::session() const { return *entry_->session; }

void SessionTable::Release(const Envelope& envelope) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = open_.find(KeyOf(envelope)); found != open_.end()) {
    const EntryPtr entry = found->second;
    Close(*entry, "its client released it");
  }
}

void SessionTable::Sweep() {
  std::vector<EntryPtr> entries;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [key, entry] : open_) entries.push_back(entry);
  }
  for (const EntryPtr& entry : entries) {
    entry->session->SweepExecutions();
    const std::scoped_lock lock(mutex_);
    if (const auto why = entry->session->session().why_closed()) {
      Close(*entry, *why);
    } else if (entry->calls == 0 &&
               surroundings_.clock.Exceeded(entry->last_call, entry->idle_timeout)) {
      Close(*entry, "it was idle for too long (" + kExclusiveIdleTimeout.key() + ")");
    }
  }
}

SessionTable::EntryPtr SessionTable::Enter(Method method, const Envelope& envelope,
                                           const protocols::GrpcServerCall& call) {
  const Key key = KeyOf(envelope);
  std::unique_lock lock(mutex_);
  opened_.wait(lock, [&] { return !opening_.contains(key); });
  if (const auto found = open_.find(key); found != open_.end()) {
    ++found->second->calls;
    return found->second;
  }
  if (const auto found = endings_.find(key); found != endings_.end()) {
    const auto& [error, forgotten_at] = found->second;
    if (!forgotten_at || surroundings_.clock.Now() < *forgotten_at) throw Error(error);
  }
  if (envelope.resumes) {
    throw SessionLost(envelope.session_id,
                      "The gateway has restarted, or closed it long ago. Create a new one");
  }
  if (!OpensSession(method)) throw SessionNotFound(envelope.session_id);

  // Opening may wait for the directory.
  opening_.insert(key);
  lock.unlock();
  EntryPtr entry;
  std::exception_ptr refusal;
  try {
    entry = Open(key, call);
  } catch (const std::exception&) {
    refusal = std::current_exception();
  }
  lock.lock();
  opening_.erase(key);
  opened_.notify_all();
  if (refusal) std::rethrow_exception(refusal);
  return open_.emplace(key, std::move(entry)).first->second;
}

void SessionTable::Leave(Entry& entry) {
  const std::scoped_lock lock(mutex_);
  entry.last_call = surroundings_.clock.Now();
  // It has no state yet, so a client that was merely cut off may open it again.
  if (--entry.calls == 0 && !entry.reached_engine) {
    End(entry, "its client left before its engine was ready", std::nullopt);
  }
}

Error SessionTable::Fail(Entry& entry, const Error& cause) {
  const std::scoped_lock lock(mutex_);
  const auto why_closed = entry.session->session().why_closed();
  if (why_closed || cause.kind() == ErrorKind::kInvalidHandle) {
    Close(entry, why_closed.value_or("it has expired"));
  } else if (entry.reached_engine) {
    End(entry, "its engine has ended", Ending{SessionLost(entry.session->id(), cause.what())});
  } else {
    End(entry, "it could not be opened in an engine",
        Ending{cause, surroundings_.clock.Now() + kLaunchFailureMemory});
  }
  return entry.error.value_or(cause);
}

SessionTable::EntryPtr SessionTable::Open(const Key& key, const protocols::GrpcServerCall& call) {
  const auto& [login, id] = key;
  const gateway::OpenedSession opened =
      surroundings_.gateway.OpenSession({.login = login,
                                         .address = call.peer_address(),
                                         .settings = SettingsAmong(call.headers()),
                                         .client = {.frontend = kFrontend},
                                         .relay_id = id,
                                         .engine_type = "SPARK_SQL"});
  const auto settings = opened.session->settings().values();
  const bool exclusive = engines::kShareLevel.Get(*settings) == "CONNECTION";
  return std::make_shared<Entry>(
      Entry{.key = key,
            .session = std::make_shared<ClientSession>(surroundings_, id, opened.session),
            .idle_timeout = exclusive ? kExclusiveIdleTimeout.Get(*settings) : Duration::zero(),
            .calls = 1});
}

void SessionTable::Close(Entry& entry, std::string_view why) {
  End(entry, why, Ending{SessionClosed(entry.session->id(), why)});
}

void SessionTable::End(Entry& entry, std::string_view why, std::optional<Ending> ending) {
  if (std::exchange(entry.ended, true)) return;
  surroundings_.gateway.CloseSession(entry.session->session().handle().id, why);
  open_.erase(entry.key);
  if (!ending) return;
  entry.error = ending->error;
  if (endings_.insert_or_assign(entry.key, std::move(*ending)).second) {
    ending_order_.push_back(entry.key);
  }
  if (ending_order_.size() > kMaxEndings) {
    endings_.erase(ending_order_.front());
    ending_order_.pop_front();
  }
}

}  // namespace foxtail::frontends::spark_connect
