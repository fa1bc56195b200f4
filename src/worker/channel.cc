#include "worker/channel.h"

#include <cstdint>
#include <cstdlib>
#include <future>
#include <limits>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>

#include "base/log.h"
#include "base/sockets.h"
#include "protocols/big_endian.h"
#include "protocols/frame_transport.h"
#include "protocols/gen/Engine.h"
#include "protocols/sasl.h"
#include "security/access/rules.h"
#include "worker/arrow_output.h"
#include "worker/errors.h"
#include "worker/parameters.h"
#include "worker/rows_frame.h"

namespace foxtail::worker {
namespace {

// The gateway limits what clients send.
constexpr std::size_t kMaxCallBytes = std::numeric_limits<std::int32_t>::max();

// What the gateway has of a statement's plans.
constexpr std::int32_t kNoPlan = 0;
constexpr std::int32_t kEveryPlan = std::numeric_limits<std::int32_t>::max();

embedded::Report ReportOf(Job& job, std::int32_t known_plan) {
  embedded::Usage usage;
  usage.peak_memory_bytes = job.meter().peak_memory_bytes();
  usage.bytes_read = job.meter().bytes_read();
  embedded::Report report;
  report.__set_usage(usage);
  if (const auto plan = job.plan(); plan && plan->number > known_plan) report.plan = *plan;
  return report;
}

// The calls of one channel, and the statement that belongs to it.
class Calls final : public embedded::EngineIf {
 public:
  Calls(Engine& engine, std::stop_token stop) : engine_(engine), stop_(std::move(stop)) {}
  ~Calls() override {
    if (joined_ != 0) engine_.Leave(joined_);
  }

  void Start(embedded::EngineInfo& info, const embedded::EngineOptions& options) override {
    Serve([&] { info = engine_.Start(options); });
  }

  void OpenSession(std::int64_t session, const std::string& user, const std::string& database,
                   const Engine::Settings& settings, const embedded::StoreAccess& store,
                   const embedded::Access& access) override {
    Serve([&] { engine_.OpenSession(session, user, database, settings, store, NewJob(access)); });
  }

  std::int64_t Join() override {
    if (joined_ == 0) joined_ = engine_.Join();
    return joined_;
  }

  void CloseSession(std::int64_t session) override {
    Serve([&] { engine_.CloseSession(session); });
  }

  void SetOption(std::int64_t session, const std::string& key, const std::string& value) override {
    Serve([&] { engine_.SetOption(session, key, value); });
  }

  void ResetOption(std::int64_t session, const std::string& key) override {
    Serve([&] { engine_.ResetOption(session, key); });
  }

  void GetOptions(Engine::Settings& options, std::int64_t session) override {
    Serve([&] { options = engine_.GetOptions(session); });
  }

  void Execute(embedded::Result& result, std::int64_t session, std::int64_t statement,
               const std::string& sql, const Engine::Settings& options,
               const embedded::Access& access, const std::string& parameters) override {
    Serve([&] {
      EndStatement();
      job_ = NewJob(access, options);
      const Meter::Scope metered(job_->meter());
      if (!parameters.empty()) job_->set_parameters(Parameters::FromIpc(parameters));
      Outcome outcome = engine_.Execute(session, statement, sql, job_);
      if (outcome.modified_rows) result.__set_modified_rows(*outcome.modified_rows);
      result.tables = job_->NotedTables();
      rows_ = std::move(outcome.rows);
      if (rows_) result.schema = SerializeSchema(*rows_->schema());
      Deliver(rows_ ? rows_->Next() : RowSource::Part{.last = true}, result.first, kNoPlan);
    });
    if (result.first.last) EndStatement();
  }

  void Fetch(embedded::Batch& batch) override {
    Serve([&] {
      if (!rows_) throw Error(ErrorKind::kInvalidState, "The channel has no result to fetch");
      if (!next_part_.valid()) ReadAhead();
      Deliver(next_part_.get(), batch, kEveryPlan);
    });
    if (batch.last) EndStatement();
    // Not for a trickle of rows, whose next may take long and never be asked for.
    flowing_ = !batch.last && std::cmp_greater_equal(batch.ipc_bytes, kBatchBytes / 2);
  }

  void Prepare(embedded::Signature& reply, std::int64_t session, const std::string& sql,
               const Engine::Settings& options, const embedded::Access& access) override {
    Serve([&] {
      EndStatement();
      job_ = NewJob(access, options);
      const Signature signature = engine_.Prepare(session, sql, job_);
      reply.parameters = SerializeSchema(*signature.parameters);
      if (signature.columns) reply.columns = SerializeSchema(*signature.columns);
      reply.tables = job_->NotedTables();
      EndStatement();
    });
  }

  void GetState(embedded::SessionState& state, std::int64_t session,
                const embedded::Access& access) override {
    Serve([&] { state = engine_.GetState(session, NewJob(access)); });
  }

  double GetProgress(std::int64_t statement) override {
    const Engine::JobPtr job = engine_.FindJob(statement);
    return job ? job->progress() : -1;
  }

  void GetReport(embedded::Report& report, std::int64_t statement,
                 std::int32_t known_plan) override {
    if (const Engine::JobPtr job = engine_.FindJob(statement)) report = ReportOf(*job, known_plan);
  }

  void ListDatabases(std::vector<std::string>& names, std::int64_t session,
                     const embedded::Access& access) override {
    Serve([&] { names = engine_.ListDatabases(session, NewJob(access)); });
  }

  void ListTables(embedded::Tables& tables, std::int64_t session,
                  const std::string& database_pattern, const std::string& table_pattern,
                  bool with_columns, const embedded::Access& access) override {
    Serve([&] {
      const Engine::JobPtr job = NewJob(access);
      tables.tables =
          engine_.ListTables(session, database_pattern, table_pattern, with_columns, job);
      tables.log_lines = job->TakeWarnings();
    });
  }

  void ListFunctions(std::vector<embedded::Function>& functions, std::int64_t session,
                     const embedded::Access& access) override {
    Serve([&] { functions = engine_.ListFunctions(session, NewJob(access)); });
  }

  // Sends the reply to the last call, with the rows that it announces.
  void Reply(int socket, std::string_view reply) {
    const std::string framed = protocols::FrameHeader(reply.size()).append(reply);
    if (const std::optional<RowsFrame> rows = std::exchange(unsent_, std::nullopt)) {
      rows->Send(socket, framed);
    } else {
      SendAll(socket, {framed});
    }
  }

  // Computes the next batch while the gateway passes on the last.
  void UseIdleTime() {
    if (std::exchange(flowing_, false)) ReadAhead();
  }

 private:
  [[nodiscard]] Engine::JobPtr NewJob(const embedded::Access& given,
                                      const Job::Options& options = {}) const {
    using security::access::Rules;
    Access access{.shares_engine = given.shares_engine};
    if (!given.rules.empty()) access.rules = std::make_shared<Rules>(Rules::FromJson(given.rules));
    return std::make_shared<Job>(stop_, options, std::move(access));
  }

  template <typename Body>
  void Serve(const Body& body) {
    try {
      body();
    } catch (const std::exception& thrown) {
      embedded::Failure failure;
      const Error error = ToError(thrown);
      if (job_) {
        failure.tables = job_->NotedTables();
        failure.report = ReportOf(*job_, kNoPlan);
        failure.report.usage.out_of_memory = IsOutOfMemory(error);
      }
      EndStatement();
      if (error.sql_state().starts_with("XX")) LogError("{}", error.what());
      failure.sql_state = error.sql_state();
      const std::string_view message = error.what();
      failure.message = message.substr(0, message.find("\n\nStack Trace:"));
      failure.notes = error.notes();
      throw embedded::Failure(std::move(failure));
    }
  }

  void ReadAhead() {
    const Meter::Scope metered(job_->meter());
    std::packaged_task<RowSource::Part()> read([this] { return rows_->Next(); });
    next_part_ = read.get_future();
    read();
  }

  void Deliver(const RowSource::Part& part, embedded::Batch& batch, std::int32_t known_plan) {
    batch.last = part.last;
    batch.log_lines = job_->TakeWarnings();
    batch.report = ReportOf(*job_, known_plan);
    if (part.batch) batch.ipc_bytes = unsent_.emplace(*part.batch).size();
  }

  void EndStatement() {
    next_part_ = {};
    rows_.reset();
    job_.reset();
  }

  Engine& engine_;
  const std::stop_token stop_;
  Engine::JobPtr job_;
  std::unique_ptr<RowSource> rows_;
  std::future<RowSource::Part> next_part_;  // Valid if it has been read ahead, or has failed.
  bool flowing_ = false;
  std::optional<RowsFrame> unsent_;
  std::int64_t joined_ = 0;
};

class Channel final : public ConnectionHandler {
 public:
  Channel(Engine& engine, int socket)
      : engine_(engine),
        socket_(socket),
        calls_(std::make_shared<Calls>(engine, stop_.get_token())),
        processor_(calls_) {}

  std::size_t OnInput(std::string_view input) override {
    const auto call = protocols::ParseFrame(input, kMaxCallBytes);
    if (!call) return 0;
    std::string reply;
    processor_.process(protocols::ReadingProtocol(*call), protocols::WritingProtocol(reply),
                       nullptr);
    calls_->Reply(socket_, reply);
    if (const auto cause = engine_.FatalError()) {
      LogError("Stopping, because DuckDB cannot go on: {}", *cause);
      std::_Exit(EXIT_FAILURE);
    }
    calls_->UseIdleTime();
    return protocols::kFrameHeaderBytes + call->size();
  }

  void OnHangup() override { stop_.request_stop(); }

 private:
  Engine& engine_;
  const int socket_;
  std::stop_source stop_;
  const std::shared_ptr<Calls> calls_;
  embedded::EngineProcessor processor_;
};

}  // namespace

std::unique_ptr<ConnectionHandler> MakeChannel(Engine& engine, int socket) {
  return std::make_unique<Channel>(engine, socket);
}

}  // namespace foxtail::worker
