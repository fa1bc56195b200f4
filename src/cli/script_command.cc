#include "cli/script_command.h"

#include <arrow/array.h>
#include <arrow/record_batch.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <csignal>

#include "base/files.h"
#include "base/log.h"
#include "base/periodic.h"
#include "base/script.h"
#include "base/sql_lexer.h"
#include "batches/script_job.h"
#include "cli/all_settings.h"
#include "cli/announce.h"
#include "cluster/keeper_files.h"
#include "engines/embedded/launcher.h"
#include "frontends/value_text.h"
#include "gateway/gateway.h"
#include "gateway/settings.h"

namespace foxtail::cli {
namespace {

namespace fs = std::filesystem;
using gateway::Orientation;

constexpr std::int64_t kShownRows = 1000;
constexpr std::int64_t kPageRows = 100'000;

// The gateway has asked the directory, whose password this process does not have.
class KnownGroups final : public security::GroupSource {
 public:
  explicit KnownGroups(std::vector<std::string> groups) : groups_(std::move(groups)) {}
  std::vector<std::string> GroupsOf(const std::string& /*user*/) override { return groups_; }

 private:
  std::vector<std::string> groups_;
};

void PrintRows(const arrow::RecordBatch& batch, std::int64_t count) {
  std::vector<frontends::TextWriter> writers;
  const arrow::ArrayVector& columns = batch.columns();
  for (const auto& column : columns) writers.push_back(frontends::MakeTextWriter(*column));
  std::string text;
  for (std::int64_t row = 0; row < count; ++row) {
    for (std::size_t at = 0; at < columns.size(); ++at) {
      if (at > 0) text += '\t';
      columns[at]->IsNull(row) ? void(text += "NULL") : writers[at](row, text);
    }
    text += '\n';
  }
  Say(text);
}

// Reads all of the result, since a query may fail at its last row.
void PrintResult(gateway::Operation& operation) {
  const SchemaPtr schema = operation.AwaitSchema();
  std::int64_t rows = 0;
  for (gateway::Page page; (page = operation.Fetch(Orientation::kNext, kPageRows)).rows > 0;) {
    if (rows == 0) Say(fmt::format("{}\n", fmt::join(schema->field_names(), "\t")));
    for (const BatchPtr& batch : page.batches) {
      if (rows < kShownRows) PrintRows(*batch, std::min(batch->num_rows(), kShownRows - rows));
      rows += batch->num_rows();
    }
  }
  if (rows > kShownRows) Say(fmt::format("({} more rows are not shown)\n", rows - kShownRows));
  if (const auto modified = operation.AwaitStatus({}).modified_rows) {
    Say(fmt::format("({} rows changed)\n", *modified));
  }
}

void PrintWarnings(gateway::Operation& operation) {
  const gateway::Page log = operation.log().Fetch(Orientation::kFirst, kPageRows);
  for (const BatchPtr& batch : log.batches) {
    for (const auto line : static_cast<const arrow::StringArray&>(*batch->column(0))) {
      if (line && line->starts_with("WARNING")) Say(fmt::format("{}\n", *line));
    }
  }
}

// It would take in the rest of the script, and a comment would do so without an error.
void CheckCommentsAreClosed(const Script& script) {
  SqlLexer lexer(script.text);
  while (const auto token = lexer.Next()) {
    if (token->closed || token->kind != TokenKind::kComment) continue;
    const auto start = script.text.begin() + (token->text.data() - script.text.data());
    throw Error(ErrorKind::kInvalidInput,
                fmt::format("Line {} of {} opens a comment that is never closed. Nothing was run",
                            1 + std::count(script.text.begin(), start, '\n'), script.name));
  }
}

// Returns whether there was a transaction.
bool RollBack(gateway::Gateway& gateway, const gateway::SessionPtr& session) {
  try {
    std::ignore = gateway.Execute(session, {"ROLLBACK"})->AwaitSchema();
    return true;
  } catch (const Error& error) {
    if (error.sql_state() != "25000") throw;
    return false;
  }
}

int RunStatements(gateway::Gateway& gateway, const gateway::SessionPtr& session,
                  std::string_view script) {
  const auto statements = PlaceStatements(script);
  if (statements.empty()) Say("WARNING: The script has no statements\n");
  for (const auto& [line, sql] : statements) {
    Say(fmt::format("> {}\n", Printable(sql.substr(0, sql.find('\n')))));
    try {
      const gateway::OperationPtr operation = gateway.Execute(session, {std::string(sql)});
      PrintResult(*operation);
      PrintWarnings(*operation);
      gateway.CloseOperation(operation->handle().id);
    } catch (const Error& error) {
      Say(fmt::format("The statement at line {} failed: {}\n", line, error.what()));
      return 1;
    }
  }
  if (!RollBack(gateway, session)) return 0;
  Say("The script failed: it ends before its COMMIT, so its last transaction was rolled back\n");
  return 1;
}

}  // namespace

int RunScriptJob(const fs::path& job_file) {
  constexpr std::size_t kMaxJobBytes = std::size_t{64} << 20;
  std::signal(SIGPIPE, SIG_IGN);
  const batches::ScriptJob job = nlohmann::json::parse(ReadFile(job_file, kMaxJobBytes));
  const fs::path folder = fs::canonical(job_file).parent_path();
  const Script script =
      Script::Decode(fs::path(job.script).filename(), ReadFile(job.script, kMaxScriptBytes));
  CheckCommentsAreClosed(script);
  LogToFile(folder / "gateway.log");

  const SettingRegistry registry = AllSettings();
  Configuration configuration(registry);
  for (const auto& [key, value] : job.defaults) configuration.Set(key, value, "The gateway");
  configuration.Set(gateway::kRewindLimit.key(), "0", "A batch");
  const fs::path scratch = folder / "work";
  CreatePrivateFolder(scratch);
  const auto launcher = engines::embedded::MakeLauncher(
      {.data = job.data_folder,
       .spark = job.spark_folder,
       .scratch = scratch,
       .logs = folder / "logs"},
      [&] {
        return engines::embedded::WarehouseLocation{job.warehouse_folder,
                                                    {job.catalog, job.catalog_password}};
      },
      configuration.gateway());
  const SteadyClock clock;
  gateway::Gateway gateway(
      configuration, clock, {{"DUCKDB", launcher}}, scratch,
      [&](const std::string&) {
        return engines::StoreAccess{job.store_address, job.store_token, job.store_trusted};
      },
      {}, {job.conf_folder, job.logs_folder, std::make_unique<KnownGroups>(job.groups)});
  const Periodic sweeper(Duration(200), [&] { gateway.Sweep(); });

  const auto [session, launch] = gateway.OpenSession({.login = job.login,
                                                      .acts_for = job.user,
                                                      .address = job.address,
                                                      .settings = job.settings,
                                                      .client = {.frontend = "batch " + job.id}});
  std::ignore = launch->AwaitSchema();
  WriteFileAtomically(folder / cluster::keeper::kReport, session->Describe({}).id + '\n');
  return RunStatements(gateway, session, script.text);
}

}  // namespace foxtail::cli
