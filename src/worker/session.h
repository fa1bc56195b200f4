#pragma once

#include <condition_variable>
#include <cstddef>
#include <duckdb/common/case_insensitive_map.hpp>
#include <duckdb/common/random_engine.hpp>
#include <duckdb/parser/sql_statement.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "worker/connection.h"
#include "worker/database.h"
#include "worker/job.h"
#include "worker/options.h"

namespace foxtail::worker {

inline constexpr std::size_t kMaxPreparedStatements = 1000;

// What one client has set up. A DuckDB connection streams one result at a time and is costly to
// keep, so a session holds none: each statement leases a new one that is given the session's state.
// Only an explicit transaction keeps its connection, and its statements take turns. Thread-safe.
class Session : public std::enable_shared_from_this<Session> {
 public:
  class Lease;

  // What it holds, apart from options.
  struct Holdings {
    std::string database;
    bool in_transaction = false;
    bool may_have_temporary_objects = false;
    bool seeded = false;  // By setseed().
    std::vector<std::string> variables;
    std::vector<std::string> prepared_statements;
  };

  // Starts in the default database. `database` must outlive the session. `store` may be null.
  Session(Database& database, std::string user, std::shared_ptr<const StoreClient> store);
  ~Session();

  [[nodiscard]] Database& database() const { return database_; }

  // May wait for its turn in a transaction, until `job` is cancelled.
  [[nodiscard]] std::unique_ptr<Lease> Acquire(std::shared_ptr<Job> job);

  // Never waits for a turn.
  [[nodiscard]] Holdings holdings();

  // Changes apply to the statements that start afterwards.
  void Use(const std::string& name, std::shared_ptr<Job> job);
  void SetOptions(const std::map<std::string, std::string>& settings);
  void ResetOption(const std::string& key);
  [[nodiscard]] std::map<std::string, std::string> Options();

  // A prepared statement is kept as its PREPARE, and planned anew for each EXECUTE. Null forgets
  // it.
  void SetPrepared(const std::string& name, std::shared_ptr<const duckdb::SQLStatement> prepare);
  [[nodiscard]] std::shared_ptr<const duckdb::SQLStatement> FindPrepared(const std::string& name);

 private:
  void Release(std::unique_ptr<Connection> connection, bool had_turn);

  Database& database_;
  const std::string user_;
  const std::shared_ptr<const StoreClient> store_;

  std::mutex mutex_;
  std::string current_database_;
  SessionOptions options_;
  duckdb::case_insensitive_map_t<duckdb::Value> variables_;
  duckdb::case_insensitive_map_t<std::shared_ptr<const duckdb::SQLStatement>> prepared_;
  duckdb::shared_ptr<duckdb::AttachedDatabase> temporary_objects_;  // Null until needed.
  duckdb::unique_ptr<duckdb::RandomEngine> random_;                 // So that setseed() lasts.
  bool seeded_ = false;

  bool in_transaction_ = false;
  std::unique_ptr<Connection> transaction_;  // Null while a statement has its turn.
  std::condition_variable_any turn_ended_;
};

// A connection for one statement. Destruction ends the query; it also rolls back, unless the
// transaction is the session's.
class Session::Lease {
 public:
  Lease(std::shared_ptr<Session> session, std::unique_ptr<Connection> connection, bool has_turn);
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;
  ~Lease();

  [[nodiscard]] Connection& connection() const { return *connection_; }
  [[nodiscard]] duckdb::ClientContext& context() const { return connection_->context(); }

  // Makes the temporary objects that the statement creates outlast it. Call it before running one.
  void ShareTemporaryObjects();
  // Makes the transaction that the statement has begun the session's.
  void KeepTransaction();
  // Copies a variable, or its absence, to the session.
  void KeepVariable(const std::string& name);

 private:
  std::shared_ptr<Session> session_;
  std::unique_ptr<Connection> connection_;
  bool has_turn_;
};

}  // namespace foxtail::worker
