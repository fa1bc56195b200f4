#include "worker/engine.h"

#include <functional>
#include <utility>

#include "base/files.h"
#include "base/log.h"
#include "base/name_pattern.h"
#include "worker/access/guard.h"
#include "worker/catalog_reader.h"
#include "worker/commands.h"
#include "worker/database.h"
#include "worker/dialect/placeholders.h"
#include "worker/dialect/translate.h"
#include "worker/parameters.h"
#include "worker/session.h"
#include "worker/session_state.h"
#include "worker/store/client.h"

namespace foxtail::worker {
namespace {

constexpr int kRangeBits = 40;

void ReadCatalog(Session& session, const Engine::JobPtr& job,
                 const std::function<void(const CatalogReader&)>& read) {
  const auto lease = session.Acquire(job);
  lease->connection().Inspect([&] { read(CatalogReader(lease->context())); });
}

std::optional<TableFacts> FindTable(Session& session, const Engine::JobPtr& job,
                                    const TableName& table) {
  std::optional<TableFacts> facts;
  ReadCatalog(session, job, [&](const CatalogReader& catalog) {
    const std::optional<Relation> relation = catalog.Find(table.database, table.name);
    if (!relation) return;
    facts = {.database = relation->database, .is_view = relation->kind == Relation::Kind::kView};
    facts->comment = relation->comment;
    // Only the columns of what can be inserted into matter, and a broken view can be renamed.
    if (facts->is_view) return;
    for (Column& column : catalog.AllColumns(*relation))
      facts->columns.push_back(std::move(column.name));
  });
  return facts;
}

// Calls `body` with what the statement asks for, and with the number of its parameters.
template <typename Body>
auto WithCommand(Session& session, const Engine::JobPtr& job, const std::string& sql,
                 const Body& body) {
  const auto find_table = [&](const TableName& table) { return FindTable(session, job, table); };
  try {
    const NumberedSql numbered = NumberPlaceholders(sql);
    return body(Translate(numbered.sql, find_table), numbered.parameters);
  } catch (const Error& error) {
    if (job->access().rules) throw WithoutHints(error);
    throw;
  }
}

}  // namespace

Engine::Engine() = default;
Engine::~Engine() = default;

embedded::EngineInfo Engine::Start(const embedded::EngineOptions& options) {
  const std::scoped_lock lock(mutex_);
  if (database_) throw Error(ErrorKind::kInvalidState, "The engine has been started already");
  // A relative path must never lead into the folder where the gateway was started.
  std::filesystem::current_path(options.scratch_folder);
  database_ = std::make_unique<Database>(
      DatabaseOptions{.data_folder = options.data_folder,
                      .warehouse_folder = options.warehouse_folder,
                      .spark_folder = options.spark_folder,
                      .scratch_folder = options.scratch_folder,
                      .extension_folder = ProgramFolder().parent_path() / "lib" / "duckdb",
                      .memory_limit_bytes = options.memory_limit_bytes,
                      .spill_limit_bytes = options.spill_limit_bytes,
                      .threads = options.threads,
                      .retention = Duration(options.retention_millis),
                      .catalog = options.catalog});
  embedded::EngineInfo info;
  info.version = Database::Version();
  LogInfo("Started DuckDB {} on the warehouse {}", info.version, options.warehouse_folder);
  return info;
}

void Engine::OpenSession(std::int64_t id, const std::string& user, const std::string& database,
                         const Settings& settings, const embedded::StoreAccess& store,
                         const JobPtr& job) {
  auto client = store.address.empty()
                    ? nullptr
                    : std::make_shared<StoreClient>(store.address, store.token, store.trusted);
  std::unique_lock lock(mutex_);
  if (!database_) throw Error(ErrorKind::kInvalidState, "The engine has not been started");
  const auto session = std::make_shared<Session>(*database_, user, std::move(client));
  lock.unlock();
  session->SetOptions(settings);
  if (!database.empty()) session->Use(database, job);
  lock.lock();
  if (!sessions_.emplace(id, session).second) {
    throw Error(ErrorKind::kInvalidHandle, "The engine has such a session already");
  }
}

void Engine::CloseSession(std::int64_t id) {
  std::unique_lock lock(mutex_);
  const auto closed = sessions_.extract(id);
  lock.unlock();  // Rolling back takes time.
}

std::int64_t Engine::Join() {
  const std::scoped_lock lock(mutex_);
  return ++ranges_ << kRangeBits;
}

void Engine::Leave(std::int64_t first) {
  std::vector<std::shared_ptr<Session>> closed;  // Outside the lock.
  const std::scoped_lock lock(mutex_);
  std::erase_if(sessions_, [&](const auto& entry) {
    const bool leaves = entry.first >> kRangeBits == first >> kRangeBits;
    if (leaves) closed.push_back(entry.second);
    return leaves;
  });
}

void Engine::SetOption(std::int64_t session, const std::string& key, const std::string& value) {
  Find(session)->SetOptions({{key, value}});
}

void Engine::ResetOption(std::int64_t session, const std::string& key) {
  Find(session)->ResetOption(key);
}

Engine::Settings Engine::GetOptions(std::int64_t session) { return Find(session)->Options(); }

Outcome Engine::Execute(std::int64_t session, std::int64_t statement, const std::string& sql,
                        const JobPtr& job) {
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(jobs_, [](const auto& entry) { return entry.second.expired(); });
    jobs_[statement] = job;
  }
  const std::shared_ptr<Session> found = Find(session);
  return WithCommand(*found, job, sql, [&](const Command& command, std::size_t parameters) {
    RequireValuesFor(parameters, job->parameters());
    return RunCommand(*found, job, command);
  });
}

Engine::JobPtr Engine::FindJob(std::int64_t statement) {
  const std::scoped_lock lock(mutex_);
  const auto found = jobs_.find(statement);
  return found == jobs_.end() ? nullptr : found->second.lock();
}

Signature Engine::Prepare(std::int64_t session, const std::string& sql, const JobPtr& job) {
  const std::shared_ptr<Session> found = Find(session);
  return WithCommand(*found, job, sql, [&](const Command& command, std::size_t parameters) {
    return PrepareCommand(*found, job, command, parameters);
  });
}

embedded::SessionState Engine::GetState(std::int64_t session, const JobPtr& job) {
  return StateOf(*Find(session), job);
}

std::vector<std::string> Engine::ListDatabases(std::int64_t session, const JobPtr& job) {
  std::vector<std::string> names;
  ReadCatalog(*Find(session), job,
              [&](const CatalogReader& catalog) { names = catalog.Databases(); });
  return names;
}

std::vector<embedded::Table> Engine::ListTables(std::int64_t session,
                                                const std::string& database_pattern,
                                                const std::string& table_pattern, bool with_columns,
                                                const JobPtr& job) {
  const NamePattern databases = NamePattern::Jdbc(database_pattern);
  const NamePattern names = NamePattern::Jdbc(table_pattern);
  std::vector<embedded::Table> tables;
  const auto wanted = [&](const std::string& database) { return databases.Matches(database); };
  ReadCatalog(*Find(session), job, [&](const CatalogReader& catalog) {
    for (const std::string& database : catalog.Databases(wanted)) {
      for (const Relation& relation : catalog.Relations(database)) {
        if (!names.Matches(relation.name)) continue;
        job->ThrowIfCancelled();
        embedded::Table table;
        table.database = database;
        table.name = relation.name;
        table.is_view = relation.kind == Relation::Kind::kView;
        table.comment = relation.comment;
        try {
          if (with_columns)
            table.schema = SerializeSchema(*catalog.Schema(catalog.Columns(relation)));
          tables.push_back(std::move(table));
        } catch (const Error& error) {
          job->Warn(fmt::format("Left out {}.{}: {}", database, relation.name, error.what()));
        }
      }
    }
  });
  return tables;
}

std::vector<embedded::Function> Engine::ListFunctions(std::int64_t session, const JobPtr& job) {
  std::vector<embedded::Function> functions;
  ReadCatalog(*Find(session), job, [&](const CatalogReader& catalog) {
    for (FunctionInfo& info : catalog.Functions()) {
      embedded::Function& function = functions.emplace_back();
      function.name = std::move(info.name);
      function.description = std::move(info.description);
      function.returns_table = info.returns_table;
    }
  });
  return functions;
}

std::optional<std::string> Engine::FatalError() {
  const std::scoped_lock lock(mutex_);
  return database_ ? database_->FatalError() : std::nullopt;
}

std::shared_ptr<Session> Engine::Find(std::int64_t id) {
  const std::scoped_lock lock(mutex_);
  const auto found = sessions_.find(id);
  if (found == sessions_.end()) throw Error(ErrorKind::kInvalidHandle, "The session is closed");
  return found->second;
}

}  // namespace foxtail::worker
