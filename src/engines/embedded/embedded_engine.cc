#include "engines/embedded/embedded_engine.h"

#include <fmt/format.h>
#include <sys/socket.h>

#include <atomic>
#include <condition_variable>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/sql_lexer.h"
#include "engines/embedded/arrow_transfer.h"
#include "engines/embedded/reporter.h"

namespace foxtail::engines::embedded {
namespace {

using ProcessPtr = std::shared_ptr<EngineLink>;

void PassOn(const std::vector<std::string>& log_lines, Call& call) {
  for (const std::string& line : log_lines) call.Warn(line);
}

// When in doubt, false: that only makes a cancel wait for the engine's answer.
bool OnlyReads(std::string_view sql) {
  const auto first = SqlLexer(sql).NextSignificant();
  return first && (first->IsWord("SELECT") || first->IsWord("FROM") || first->IsWord("SHOW") ||
                   first->IsWord("DESCRIBE"));
}

class ChannelStream final : public BatchStream {
 public:
  ChannelStream(ProcessPtr process, std::unique_ptr<Channel> channel, SchemaPtr schema,
                Reporter reporter)
      : process_(std::move(process)),
        channel_(std::move(channel)),
        schema_(std::move(schema)),
        reporter_(std::move(reporter)) {}

  BatchPtr Next(Call& call) override {
    std::shared_ptr<arrow::Buffer> rows;
    while (!rows && channel_) {
      wire::Batch batch;
      process_->Invoke(*channel_, call.stop_token(), [&](auto& engine) {
        engine.send_Fetch();
        reporter_.AwaitReply(*channel_, call);
        try {
          engine.recv_Fetch(batch);
        } catch (const wire::Failure& failure) {
          reporter_.Note(failure.report, call);
          throw;
        }
        rows = ReceiveRows(engine, batch.ipc_bytes);
      });
      if (batch.last) process_->ReturnChannel(std::move(channel_));
      reporter_.Note(batch.report, call);
      PassOn(batch.log_lines, call);
    }
    return ReadRows(schema_, std::move(rows));
  }

  [[nodiscard]] bool exhausted() const override { return channel_ == nullptr; }

 private:
  ProcessPtr process_;
  std::unique_ptr<Channel> channel_;
  SchemaPtr schema_;
  Reporter reporter_;
};

// Closes sessions in the background, so that a stalled engine holds up one thread and no client.
class SessionCloser {
 public:
  explicit SessionCloser(ProcessPtr process)
      : process_(std::move(process)), thread_([this](const std::stop_token& stop) { Run(stop); }) {}

  void Add(std::int64_t session) {
    const std::scoped_lock lock(mutex_);
    sessions_.push_back(session);
    added_.notify_one();
  }

 private:
  void Run(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    while (added_.wait(lock, stop, [this] { return !sessions_.empty(); }) &&
           !stop.stop_requested()) {
      const std::int64_t session = sessions_.back();
      sessions_.pop_back();
      lock.unlock();
      try {
        process_->Invoke(stop, [&](auto& engine) { engine.CloseSession(session); });
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the session died with its engine.
      }
      lock.lock();
    }
  }

  ProcessPtr process_;
  std::mutex mutex_;
  std::condition_variable_any added_;
  std::vector<std::int64_t> sessions_;
  std::jthread thread_;
};

// What an engine shares with its sessions.
struct Link {
  Link(const ProcessPtr& started, std::int64_t first_id)
      : process(started), closer(started), next_id(first_id) {}

  ProcessPtr process;
  SessionCloser closer;
  std::atomic<std::int64_t> next_id;
};

class EmbeddedSession final : public EngineSession {
 public:
  EmbeddedSession(std::shared_ptr<Link> link, const SessionSpec& spec)
      : link_(std::move(link)),
        id_(link_->next_id++),
        access_rules_(spec.access_rules),
        shares_engine_(spec.shares_engine) {}
  ~EmbeddedSession() override { link_->closer.Add(id_); }

  void Open(const SessionSpec& spec, Call& call) {
    UseCatalog(spec.catalog, call);
    wire::StoreAccess store;
    store.address = spec.store.address;
    store.token = spec.store.token;
    store.trusted = spec.store.trusted;
    const wire::Access access = CurrentAccess();
    Invoke(call, [&](auto& engine) {
      engine.OpenSession(id_, spec.user, spec.database, {spec.options.begin(), spec.options.end()},
                         store, access);
    });
  }

  Result Execute(const Statement& statement, Call& call) override {
    const std::string parameters = SerializeParameters(statement.parameters);
    const wire::Access access = CurrentAccess();
    const ProcessPtr& process = link_->process;
    const std::int64_t number = link_->next_id++;
    call.SetProgressSource([process, number] {
      double fraction = -1;
      process->InvokeBriefly([&](auto& engine) { fraction = engine.GetProgress(number); });
      return fraction < 0 ? std::nullopt : std::optional(Progress{.fraction = fraction});
    });

    auto channel = process->TakeChannel(call.stop_token());
    Reporter reporter(process, number);
    wire::Result reply;
    std::shared_ptr<arrow::Buffer> rows;
    const std::stop_token interrupt =
        OnlyReads(statement.sql) ? std::stop_token() : call.BeginWrite();
    process->Invoke(*channel, call.stop_token(), [&](auto& engine) {
      engine.send_Execute(id_, number, statement.sql,
                          {statement.options.begin(), statement.options.end()}, access, parameters);
      // With only our half closed, the engine stops if it still can, and answers either way.
      const std::stop_callback ask(interrupt,
                                   [&] { shutdown(channel->stream->socket(), SHUT_WR); });
      reporter.AwaitReply(*channel, call);
      try {
        engine.recv_Execute(reply);
      } catch (const wire::Failure& failure) {
        call.NoteTables(failure.tables);
        reporter.Note(failure.report, call);
        throw;
      }
      call.NoteTables(reply.tables);
      reporter.Note(reply.first.report, call);
      rows = ReceiveRows(engine, reply.first.ipc_bytes);
    });
    PassOn(reply.first.log_lines, call);
    Result result;
    if (reply.__isset.modified_rows) result.modified_rows = reply.modified_rows;
    if (!reply.schema.empty()) result.schema = DeserializeSchema(std::move(reply.schema));
    result.first = ReadRows(result.schema, std::move(rows));
    if (reply.first.last || !result.schema) {
      if (!interrupt.stop_requested()) process->ReturnChannel(std::move(channel));
    } else {
      result.rest = std::make_unique<ChannelStream>(process, std::move(channel), result.schema,
                                                    std::move(reporter));
    }
    return result;
  }

  Signature Prepare(const Statement& statement, Call& call) override {
    wire::Signature reply;
    const wire::Access access = CurrentAccess();
    Invoke(call, [&](auto& engine) {
      try {
        engine.Prepare(reply, id_, statement.sql,
                       {statement.options.begin(), statement.options.end()}, access);
      } catch (const wire::Failure& failure) {
        call.NoteTables(failure.tables);
        throw;
      }
    });
    call.NoteTables(reply.tables);
    Signature signature{.parameters = DeserializeSchema(std::move(reply.parameters))};
    if (!reply.columns.empty()) signature.columns = DeserializeSchema(std::move(reply.columns));
    return signature;
  }

  SessionState State(Call& call) override {
    wire::SessionState reply;
    const wire::Access access = CurrentAccess();
    Invoke(call, [&](auto& engine) { engine.GetState(reply, id_, access); });
    return {.database = std::move(reply.database),
            .temporary_names = std::move(reply.temporary_names),
            .tie = std::move(reply.tie)};
  }

  void SetOption(const std::string& key, const std::optional<std::string>& value,
                 Call& call) override {
    Invoke(call, [&](auto& engine) {
      value ? engine.SetOption(id_, key, *value) : engine.ResetOption(id_, key);
    });
  }

  Settings Options(Call& call) override {
    std::map<std::string, std::string> options;
    Invoke(call, [&](auto& engine) { engine.GetOptions(options, id_); });
    return {options.begin(), options.end()};
  }

  void UseCatalog(const std::string& catalog, Call& /*call*/) override {
    if (catalog.empty() || catalog == "spark_catalog") return;
    throw Error::Sql("42P08", fmt::format("[CATALOG_NOT_FOUND] There is no catalog '{}': the "
                                          "engine has one catalog, spark_catalog",
                                          Printable(catalog)));
  }

  std::vector<std::string> ListCatalogs(Call& /*call*/) override { return {}; }

  std::vector<DatabaseInfo> ListDatabases(const std::string& /*catalog*/, Call& call) override {
    std::vector<std::string> names;
    const wire::Access access = CurrentAccess();
    Invoke(call, [&](auto& engine) { engine.ListDatabases(names, id_, access); });
    std::vector<DatabaseInfo> databases;
    databases.reserve(names.size());
    for (const std::string& name : names) databases.push_back({.name = name});
    return databases;
  }

  std::vector<TableInfo> ListTables(const TableFilter& filter, Call& call) override {
    wire::Tables reply;
    const wire::Access access = CurrentAccess();
    Invoke(call, [&](auto& engine) {
      engine.ListTables(reply, id_, filter.database_pattern, filter.table_pattern,
                        filter.with_columns, access);
    });
    PassOn(reply.log_lines, call);
    std::vector<TableInfo> tables;
    tables.reserve(reply.tables.size());
    for (wire::Table& table : reply.tables) {
      tables.push_back(
          {"", table.database, table.name, table.is_view, table.comment,
           filter.with_columns ? DeserializeSchema(std::move(table.schema)) : nullptr});
    }
    return tables;
  }

  std::vector<FunctionInfo> ListFunctions(Call& call) override {
    std::vector<wire::Function> reply;
    const wire::Access access = CurrentAccess();
    Invoke(call, [&](auto& engine) { engine.ListFunctions(reply, id_, access); });
    std::vector<FunctionInfo> functions;
    functions.reserve(reply.size());
    for (const wire::Function& function : reply) {
      functions.push_back({function.name, function.description, function.returns_table});
    }
    return functions;
  }

 private:
  [[nodiscard]] wire::Access CurrentAccess() const {
    wire::Access access;
    if (access_rules_) access.rules = access_rules_();
    access.shares_engine = shares_engine_;
    return access;
  }

  void Invoke(Call& call, const EngineLink::Rpc& rpc) {
    link_->process->Invoke(call.stop_token(), rpc);
  }

  std::shared_ptr<Link> link_;
  std::int64_t id_;
  std::function<std::string()> access_rules_;
  bool shares_engine_;
};

class EmbeddedEngine final : public Engine {
 public:
  EmbeddedEngine(std::shared_ptr<Link> link, EngineInfo info, std::function<std::string()> contact)
      : link_(std::move(link)), info_(std::move(info)), contact_(std::move(contact)) {}

  [[nodiscard]] const EngineInfo& info() const override { return info_; }

  std::unique_ptr<EngineSession> OpenSession(const SessionSpec& spec, Call& call) override {
    auto session = std::make_unique<EmbeddedSession>(link_, spec);
    session->Open(spec, call);
    return session;
  }

  std::optional<std::string> Ending() override { return link_->process->Ending(); }
  void Stop() override { link_->process->Stop(); }
  std::string Contact() override { return contact_ ? contact_() : ""; }

 private:
  std::shared_ptr<Link> link_;
  EngineInfo info_;
  std::function<std::string()> contact_;
};

}  // namespace

std::shared_ptr<Engine> MakeEngine(const std::shared_ptr<EngineLink>& link,
                                   const std::string& version, const std::string& instance,
                                   std::int64_t first_id, std::function<std::string()> contact) {
  return std::make_shared<EmbeddedEngine>(
      std::make_shared<Link>(link, first_id),
      EngineInfo{.product = "DuckDB", .version = version, .instance = instance},
      std::move(contact));
}

}  // namespace foxtail::engines::embedded
