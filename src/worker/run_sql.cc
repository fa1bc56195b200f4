#include "worker/run_sql.h"

#include <fmt/format.h>

#include <algorithm>
#include <duckdb/main/valid_checker.hpp>
#include <duckdb/parser/parsed_data/create_table_info.hpp>
#include <duckdb/parser/parser.hpp>
#include <duckdb/parser/statement/list.hpp>
#include <duckdb/parser/statement/multi_statement.hpp>
#include <functional>
#include <random>
#include <thread>
#include <utility>

#include "worker/access/own_query.h"
#include "worker/access/rehearsal.h"
#include "worker/catalog_reader.h"
#include "worker/dialect/quote.h"
#include "worker/errors.h"
#include "worker/names.h"
#include "worker/query_result.h"
#include "worker/sandbox.h"
#include "worker/signature.h"
#include "worker/write_rules.h"

namespace foxtail::worker {
namespace {

using duckdb::StatementType;
using StatementPtr = duckdb::unique_ptr<duckdb::SQLStatement>;
using ResultPtr = std::unique_ptr<duckdb::QueryResult>;

constexpr int kMaxAttempts = 50;

// Whether the statement's expressions are stored, and so would outlast its parameters' values.
bool IsDefinition(const duckdb::SQLStatement& statement) {
  if (statement.type == StatementType::MULTI_STATEMENT) {
    return IsDefinition(*statement.Cast<duckdb::MultiStatement>().statements.back());
  }
  if (statement.type != StatementType::CREATE_STATEMENT) {
    return statement.type == StatementType::ALTER_STATEMENT;
  }
  const duckdb::CreateInfo& info = *statement.Cast<duckdb::CreateStatement>().info;
  return info.type != duckdb::CatalogType::TABLE_ENTRY ||
         !info.Cast<duckdb::CreateTableInfo>().query;
}

StatementPtr Parse(duckdb::ClientContext& context, const std::string& sql) {
  duckdb::Parser parser(context.GetParserOptions());
  try {
    parser.ParseQuery(sql);
  } catch (const std::exception& error) {
    duckdb::ErrorData located(error);
    located.AddErrorLocation(sql);
    throw ToError(located);
  }
  if (parser.statements.size() != 1) {
    throw SqlError("PARSE_SYNTAX_ERROR", "42601", "Send one statement at a time");
  }
  StatementPtr statement = std::move(parser.statements.front());
  CheckStatement(*statement);
  if (!statement->named_param_map.empty() && IsDefinition(*statement)) {
    throw SqlError("PARSE_SYNTAX_ERROR", "42601",
                   "A parameter cannot be part of the definition of a table, a view or a macro");
  }
  return statement;
}

// Runs checked statements on one lease, and keeps what they change in the session.
class Runner {
 public:
  Runner(Session& session, Session::Lease& lease) : session_(session), lease_(lease) {}

  // Null if there was nothing to do.
  ResultPtr Run(StatementPtr statement, bool may_stream) {
    statement = RunPreliminaries(std::move(statement));
    if (statement->type == StatementType::SELECT_STATEMENT) {
      RehearseUnderRules(*statement);
      return RunStatement(lease_.context(), std::move(statement), may_stream);
    }
    lease_.ShareTemporaryObjects();
    PrepareAgain(*statement);
    const WriteVerdict verdict = CheckWrite(*statement);
    if (verdict.skip) return nullptr;
    if (!verdict.database_to_create.empty()) {
      const OwnQuery own;  // To users, the database exists already.
      lease_.connection().Query(fmt::format("CREATE SCHEMA IF NOT EXISTS {}.{}", kLakeCatalog,
                                            QuoteName(verdict.database_to_create)));
    }
    RehearseUnderRules(*statement);
    const std::function<void()> keep = EffectOnSession(*statement);
    ResultPtr result = RunStatement(lease_.context(), std::move(statement), may_stream);
    if (keep) keep();
    return result;
  }

  // A PIVOT that must first find its columns is parsed as several statements. Returns the last.
  StatementPtr RunPreliminaries(StatementPtr statement) {
    if (statement->type != StatementType::MULTI_STATEMENT) return statement;
    auto& parts = statement->Cast<duckdb::MultiStatement>().statements;
    for (std::size_t i = 0; i + 1 < parts.size(); ++i) Run(std::move(parts[i]), false);
    return std::move(parts.back());
  }

  WriteVerdict CheckWrite(duckdb::SQLStatement& statement) {
    if (access().rules || access().shares_engine) CheckTarget(lease_.connection(), statement);
    return ApplyWriteRules(lease_.connection(), statement);
  }

  void RehearseUnderRules(const duckdb::SQLStatement& statement) {
    if (!access().rules) return;
    const duckdb::SQLStatement& inner = Innermost(statement);
    const auto prepare = inner.type == StatementType::EXECUTE_STATEMENT
                             ? session_.FindPrepared(inner.Cast<duckdb::ExecuteStatement>().name)
                             : nullptr;
    Rehearse(lease_.connection(), statement, prepare.get());
  }

 private:
  [[nodiscard]] const Access& access() const { return CurrentJob(lease_.context())->access(); }

  void PrepareAgain(const duckdb::SQLStatement& statement) {
    if (statement.type == StatementType::EXPLAIN_STATEMENT) {
      PrepareAgain(*statement.Cast<duckdb::ExplainStatement>().stmt);
    } else if (statement.type == StatementType::EXECUTE_STATEMENT) {
      const auto prepare = session_.FindPrepared(statement.Cast<duckdb::ExecuteStatement>().name);
      if (prepare) Run(prepare->Copy(), false);
    }
  }

  // What to do once the statement has succeeded, if anything.
  std::function<void()> EffectOnSession(const duckdb::SQLStatement& statement) {
    switch (statement.type) {
      case StatementType::TRANSACTION_STATEMENT:
        return [this] {
          if (lease_.connection().in_transaction()) lease_.KeepTransaction();
        };
      case StatementType::SET_STATEMENT:
        return [this, name = statement.Cast<duckdb::SetStatement>().name] {
          lease_.KeepVariable(name);
        };
      case StatementType::PREPARE_STATEMENT:
        return [this, name = statement.Cast<duckdb::PrepareStatement>().name,
                copy = std::shared_ptr<const duckdb::SQLStatement>(statement.Copy().release())] {
          session_.SetPrepared(name, copy);
        };
      case StatementType::DROP_STATEMENT: {
        const duckdb::DropInfo& drop = *statement.Cast<duckdb::DropStatement>().info;
        if (drop.type != duckdb::CatalogType::PREPARED_STATEMENT) return nullptr;
        return [this, name = drop.name] { session_.SetPrepared(name, nullptr); };
      }
      default:
        return nullptr;
    }
  }

  Session& session_;
  Session::Lease& lease_;
};

// The count of rows is that of the last step which has one.
Outcome RunTogether(Session& session, Session::Lease& lease,
                    const std::vector<std::string>& steps) {
  Connection& connection = lease.connection();
  const bool own_transaction = !connection.in_transaction();
  lease.ShareTemporaryObjects();
  if (own_transaction) connection.Query("BEGIN");
  Outcome outcome;
  for (const std::string& step : steps) {
    try {
      const ResultPtr result = Runner(session, lease).Run(Parse(lease.context(), step), false);
      const auto count = result ? ModifiedRows(*result) : std::nullopt;
      if (count) outcome.modified_rows = count;
    } catch (const std::exception&) {
      // There are no savepoints, so the session must not be able to commit half a statement.
      if (!own_transaction && &step != &steps.front()) {
        duckdb::ValidChecker::Invalidate(lease.context().ActiveTransaction(), "A statement failed");
      }
      throw;
    }
  }
  if (own_transaction) connection.Query("COMMIT");
  return outcome;
}

// Steps that did not bind have left no plan to tell the audit log their tables, and without access
// rules there has been no rehearsal. Files are noted as they are bound, which can take long, so a
// statement that has got to any is not bound again.
void NoteTablesOf(Connection& connection, const std::vector<std::string>& steps) {
  const bool may_bind = CurrentJob(connection.context())->NotedTables().empty();
  for (const std::string& step : steps) {
    try {
      const StatementPtr statement = Parse(connection.context(), step);
      CheckTarget(connection, *statement);
      if (may_bind) Rehearse(connection, *statement, nullptr);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it has failed already.
    }
  }
}

bool LostRace(const Error& error) {
  return error.sql_state().starts_with("40") &&
         std::string_view(error.what()).find("Transaction conflict") != std::string_view::npos;
}

// At random, so that those who lost together do not meet again.
void BackOff(int attempt) {
  std::random_device random;
  const int longest_ms = std::min(20 * attempt, 250);
  std::this_thread::sleep_for(Duration(std::uniform_int_distribution(0, longest_ms)(random)));
}

}  // namespace

Outcome RunSteps(Session& session, const std::shared_ptr<Job>& job,
                 const std::vector<std::string>& steps) {
  if (steps.empty()) return {};
  for (int attempt = 1;; ++attempt) {
    auto lease = session.Acquire(job);
    const bool on_its_own = !lease->connection().in_transaction();
    ResultPtr result;
    try {
      if (steps.size() > 1) return RunTogether(session, *lease, steps);
      result = Runner(session, *lease).Run(Parse(lease->context(), steps[0]), on_its_own);
    } catch (const Error& error) {
      if (!job->access().rules && error.sql_state().starts_with("42")) {
        NoteTablesOf(lease->connection(), steps);
      }
      if (!on_its_own || attempt == kMaxAttempts || !LostRace(error)) throw;
      BackOff(attempt);
      continue;
    }
    return result ? ToOutcome(std::move(result), std::move(lease)) : Outcome();
  }
}

Signature PrepareSteps(Session& session, const std::shared_ptr<Job>& job,
                       const std::vector<std::string>& steps, std::size_t parameters) {
  if (steps.empty()) return OpenSignature(parameters, NoColumns());
  const auto lease = session.Acquire(job);
  // The other steps, and the last part of a PIVOT, need what those before them create.
  const StatementPtr first = Parse(lease->context(), steps.front());
  if (first->type == StatementType::MULTI_STATEMENT) return OpenSignature(parameters, nullptr);
  const WriteVerdict verdict = Runner(session, *lease).CheckWrite(*first);
  if (verdict.skip || !verdict.database_to_create.empty()) {
    return OpenSignature(parameters,
                         first->type == StatementType::EXPLAIN_STATEMENT ? nullptr : NoColumns());
  }
  return SignatureOf(lease->connection(), *first, parameters);
}

SchemaPtr QuerySchema(Session& session, const std::shared_ptr<Job>& job, const std::string& sql) {
  const auto lease = session.Acquire(job);
  Runner runner(session, *lease);
  StatementPtr query = runner.RunPreliminaries(Parse(lease->context(), sql));
  if (query->type != StatementType::SELECT_STATEMENT) {
    throw SqlError("PARSE_SYNTAX_ERROR", "42601", "DESCRIBE takes a table or a query");
  }
  runner.RehearseUnderRules(*query);
  SchemaPtr schema;
  lease->connection().Inspect([&] {
    const CatalogReader catalog(lease->context());
    schema = catalog.Schema(catalog.Columns(std::move(query)));
  });
  return schema;
}

}  // namespace foxtail::worker
