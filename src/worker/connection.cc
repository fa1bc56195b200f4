#include "worker/connection.h"

#include <duckdb/catalog/catalog_search_path.hpp>
#include <duckdb/main/client_context_state.hpp>
#include <duckdb/main/client_data.hpp>
#include <exception>

#include "base/log.h"
#include "worker/errors.h"
#include "worker/names.h"

namespace foxtail::worker {
namespace {

constexpr char kStateKey[] = "foxtail";

struct State final : duckdb::ClientContextState {
  explicit State(std::optional<Caller> made_for) : caller(std::move(made_for)) {}

  // DuckDB forgets an interrupt that comes before the query starts.
  void QueryBegin(duckdb::ClientContext& context) override {
    if (job->stop_token().stop_requested()) context.Interrupt();
  }

  void OnTaskStart(duckdb::ClientContext& /*context*/) override { job->meter().Enter(); }
  void OnTaskStop(duckdb::ClientContext& /*context*/) override { Meter::Leave(); }

  const std::optional<Caller> caller;
  std::shared_ptr<Job> job = std::make_shared<Job>();
};

State* FindState(duckdb::ClientContext& context) {
  return context.registered_state->Get<State>(kStateKey).get();
}

void SetSearchPath(duckdb::ClientContext& context, const std::string& catalog,
                   const std::string& schema) {
  context.client_data->catalog_search_path->Set({catalog, schema},
                                                duckdb::CatalogSetPathType::SET_DIRECTLY);
}

}  // namespace

const Caller* Caller::Find(duckdb::ClientContext& context) {
  const State* state = FindState(context);
  return state != nullptr && state->caller ? &*state->caller : nullptr;
}

const Caller& Caller::Get(duckdb::ClientContext& context) {
  const Caller* caller = Find(context);
  if (caller == nullptr) throw Error(ErrorKind::kInternal, "The connection has no session");
  return *caller;
}

std::string CurrentDatabase(duckdb::ClientContext& context) {
  return context.client_data->catalog_search_path->GetDefault().schema;
}

const std::shared_ptr<Job>& CurrentJob(duckdb::ClientContext& context) {
  return FindState(context)->job;
}

Connection::Connection(duckdb::DatabaseInstance& instance, std::optional<Caller> caller)
    : connection_(instance) {
  context().registered_state->GetOrCreate<State>(kStateKey, std::move(caller));
  SetSearchPath(context(), SYSTEM_CATALOG, DEFAULT_SCHEMA);
}

Connection::~Connection() { Close(); }

void Connection::WorkFor(std::shared_ptr<Job> job) {
  interrupt_.emplace(job->stop_token(), [this] { context().Interrupt(); });
  FindState(context())->job = std::move(job);
}

void Connection::Use(const std::string& database) {
  SetSearchPath(context(), kLakeCatalog, database);
}

Connection::TextRows Connection::Query(const std::string& sql) {
  const auto result = connection_.Query(sql);
  if (result->HasError()) throw ToError(result->GetErrorObject());
  TextRows rows;
  while (const auto chunk = result->Fetch()) {
    for (duckdb::idx_t row = 0; row < chunk->size(); ++row) {
      auto& cells = rows.emplace_back();
      for (const duckdb::Vector& column : chunk->data) {
        const duckdb::Value value = column.GetValue(row);
        cells.push_back(value.IsNull() ? std::nullopt : std::optional(value.ToString()));
      }
    }
  }
  return rows;
}

void Connection::Inspect(const std::function<void()>& body) {
  std::optional<Error> failure;
  context().RunFunctionInTransaction([&] {
    try {
      CurrentJob(context())->ThrowIfCancelled();
      body();
    } catch (const std::exception& error) {
      failure = ToError(error);
    }
  });
  if (failure) throw Error(*failure);
}

void Connection::EndQuery() noexcept {
  interrupt_.reset();
  try {
    context().Interrupt();
    context().CancelTransaction();  // Despite its name, this ends only the query.
  } catch (const std::exception& error) {
    LogWarning("Could not end a query: {}", error.what());
  }
}

// DuckDB's own destructor does nothing while an exception is in flight.
void Connection::Close() noexcept {
  EndQuery();
  try {
    context().Destroy();
  } catch (const std::exception& error) {
    LogWarning("Could not roll back: {}", error.what());
  }
}

}  // namespace foxtail::worker
