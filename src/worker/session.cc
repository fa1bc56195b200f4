#include "worker/session.h"

#include <fmt/format.h>

#include <duckdb/main/client_data.hpp>
#include <utility>

#include "base/text.h"
#include "worker/catalog_reader.h"
#include "worker/errors.h"
#include "worker/names.h"

namespace foxtail::worker {

Session::Session(Database& database, std::string user, std::shared_ptr<const StoreClient> store)
    : database_(database),
      user_(std::move(user)),
      store_(std::move(store)),
      current_database_(kDefaultDatabase) {}

Session::~Session() = default;

std::unique_ptr<Session::Lease> Session::Acquire(std::shared_ptr<Job> job) {
  std::unique_lock lock(mutex_);
  turn_ended_.wait(lock, job->stop_token(), [&] { return !in_transaction_ || transaction_; });
  job->ThrowIfCancelled();

  SessionOptions options = options_;
  for (const auto& [key, value] : job->options()) {
    options.Set(database_.Connect(user_)->context(), key, value);
  }

  auto connection = in_transaction_ ? std::move(transaction_) : database_.Connect(user_, store_);
  connection->WorkFor(std::move(job));
  connection->Use(current_database_);
  duckdb::ClientContext& context = connection->context();
  options.ApplyTo(context);
  context.config.user_variables = variables_;
  if (temporary_objects_) context.client_data->temporary_objects = temporary_objects_;
  if (random_) context.client_data->random_engine = std::move(random_);
  return std::make_unique<Lease>(shared_from_this(), std::move(connection), in_transaction_);
}

void Session::Release(std::unique_ptr<Connection> connection, bool had_turn) {
  const bool keep = had_turn && connection->in_transaction();
  if (keep) {
    connection->EndQuery();
  } else {
    connection->Close();
  }
  const std::scoped_lock lock(mutex_);
  if (CurrentJob(connection->context())->seeded()) seeded_ = true;
  if (keep) {
    transaction_ = std::move(connection);
  } else {
    random_ = std::move(connection->context().client_data->random_engine);
  }
  if (!had_turn) return;
  in_transaction_ = keep;
  turn_ended_.notify_all();
}

Session::Holdings Session::holdings() {
  const std::scoped_lock lock(mutex_);
  Holdings held{.database = current_database_,
                .in_transaction = in_transaction_,
                .may_have_temporary_objects = temporary_objects_ != nullptr,
                .seeded = seeded_};
  for (const auto& [name, value] : variables_) held.variables.push_back(name);
  for (const auto& [name, prepare] : prepared_) held.prepared_statements.push_back(name);
  return held;
}

void Session::Use(const std::string& name, std::shared_ptr<Job> job) {
  std::string found = kDefaultDatabase;  // Always there, and most clients ask for it on connecting.
  if (!EqualsIgnoreCase(name, kDefaultDatabase)) {
    const auto lease = Acquire(std::move(job));
    lease->connection().Inspect(
        [&] { found = CatalogReader(lease->context()).RequireDatabase(name); });
  }
  const std::scoped_lock lock(mutex_);
  current_database_ = std::move(found);
}

void Session::SetOptions(const std::map<std::string, std::string>& settings) {
  const auto connection = database_.Connect(user_);
  const std::scoped_lock lock(mutex_);
  for (const auto& [key, value] : settings) options_.Set(connection->context(), key, value);
}

void Session::ResetOption(const std::string& key) {
  const auto connection = database_.Connect(user_);
  const std::scoped_lock lock(mutex_);
  options_.Reset(connection->context(), key);
}

std::map<std::string, std::string> Session::Options() {
  const auto connection = database_.Connect(user_);
  const std::scoped_lock lock(mutex_);
  options_.ApplyTo(connection->context());
  return SessionOptions::Read(connection->context());
}

void Session::SetPrepared(const std::string& name,
                          std::shared_ptr<const duckdb::SQLStatement> prepare) {
  const std::scoped_lock lock(mutex_);
  prepared_.erase(name);
  if (!prepare) return;
  if (prepared_.size() >= kMaxPreparedStatements) {
    throw Error(ErrorKind::kLimitExceeded,
                fmt::format("A session may hold {} prepared statements. DEALLOCATE some",
                            kMaxPreparedStatements));
  }
  prepared_[name] = std::move(prepare);
}

std::shared_ptr<const duckdb::SQLStatement> Session::FindPrepared(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const auto found = prepared_.find(name);
  return found == prepared_.end() ? nullptr : found->second;
}

Session::Lease::Lease(std::shared_ptr<Session> session, std::unique_ptr<Connection> connection,
                      bool has_turn)
    : session_(std::move(session)), connection_(std::move(connection)), has_turn_(has_turn) {}

Session::Lease::~Lease() { session_->Release(std::move(connection_), has_turn_); }

void Session::Lease::ShareTemporaryObjects() {
  auto& own = context().client_data->temporary_objects;
  const std::scoped_lock lock(session_->mutex_);
  if (!session_->temporary_objects_) session_->temporary_objects_ = own;
  own = session_->temporary_objects_;
}

void Session::Lease::KeepTransaction() {
  if (has_turn_) return;
  const std::scoped_lock lock(session_->mutex_);
  if (session_->in_transaction_) {
    throw SqlError("INVALID_TRANSACTION_STATE", "25001", "A transaction is open already");
  }
  session_->in_transaction_ = has_turn_ = true;
}

void Session::Lease::KeepVariable(const std::string& name) {
  duckdb::Value value;
  const bool is_set = context().config.GetUserVariable(name, value);
  const std::scoped_lock lock(session_->mutex_);
  if (is_set) {
    session_->variables_[name] = std::move(value);
  } else {
    session_->variables_.erase(name);
  }
}

}  // namespace foxtail::worker
