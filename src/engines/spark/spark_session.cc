#include "engines/spark/spark_session.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/base64.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <mutex>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/uuid.h"
#include "engines/spark/client_policy.h"
#include "engines/spark/execution.h"
#include "engines/spark/parameters.h"
#include "engines/spark/settings.h"
#include "engines/spark/statement_text.h"

namespace foxtail::engines::spark {
namespace {

using nlohmann::json;

constexpr Duration kRulesPatience{30'000};
constexpr std::string_view kMethodsUnderRules[] = {"/ExecutePlan", "/AnalyzePlan", "/Config",
                                                   "/AddArtifacts"};

std::string Encode(const json& message) {
  try {
    return message.dump();
  } catch (const json::type_error&) {
    throw Error(ErrorKind::kInvalidInput,
                "Spark takes only UTF-8 in statements, names and settings");
  }
}

json Decode(const std::string& answer, Call& call) {
  json message = answer.empty() ? json::object() : json::parse(answer);
  if (const auto warnings = message.find("warnings");
      warnings != message.end() && warnings->is_array()) {
    for (const json& line : *warnings) call.Warn(line.get<std::string>());
  }
  return message;
}

std::string SparkKey(const std::string& key) {
  return EqualsIgnoreCase(key, kTimeZoneKey) ? "spark.sql.session.timeZone" : key;
}

json SparkOptions(const Settings& options) {
  json object = json::object();
  for (const auto& [key, value] : options) object[SparkKey(key)] = value;
  return object;
}

json RequestAbout(const Statement& statement, const char* action) {
  return {{"do", action}, {"sql", statement.sql}, {"options", SparkOptions(statement.options)}};
}

// Those that the client has set, as opposed to the administrator.
json ChosenKeys(const Settings& options, const Settings& defaults) {
  json keys = json::array();
  for (const auto& [key, value] : options) {
    const auto original = defaults.find(key);
    if (original == defaults.end() || original->second != value) keys.push_back(SparkKey(key));
  }
  return keys;
}

json RulesMessage(const std::string& rules) { return rules.empty() ? json() : json::parse(rules); }

// With the note by which PyHive knows that a table is missing.
Error TableNotFound(const std::string& message, const std::string& name) {
  return Error::Sql("42P01", message, {"SemanticException: Table not found " + name});
}

BatchPtr NamesOnly(const BatchPtr& listing) {
  return arrow::RecordBatch::Make(TextSchema({"tab_name"}), listing->num_rows(),
                                  {listing->column(1)});
}

class SparkStream final : public BatchStream {
 public:
  SparkStream(std::unique_ptr<Execution> execution, bool names_only)
      : execution_(std::move(execution)), names_only_(names_only) {}

  // The first may be empty.
  BatchPtr Next(Call& call) override {
    BatchPtr batch = execution_ ? execution_->NextBatch(call) : nullptr;
    if (batch && names_only_ && batch->num_columns() > 1) batch = NamesOnly(batch);
    if (batch && !schema_) schema_ = batch->schema();
    if (batch && !batch->schema()->Equals(*schema_)) {
      throw Error(ErrorKind::kInternal, "Spark changed the columns in the middle of a result");
    }
    if (batch && execution_->at_last_batch()) execution_->Finish(call);
    if (!batch || execution_->at_last_batch()) execution_.reset();
    return batch;
  }

  [[nodiscard]] bool exhausted() const override { return execution_ == nullptr; }

 private:
  std::unique_ptr<Execution> execution_;
  bool names_only_;
  SchemaPtr schema_;
};

class SparkSession final : public EngineSession {
 public:
  SparkSession(std::shared_ptr<Link> link, const SessionSpec& spec, Call& call)
      : link_(std::move(link)),
        key_{spec.user, spec.relay_id.empty() ? Uuid::Random().ToString() : spec.relay_id},
        hive_layout_(kShowLayout.Get(*spec.settings) == "hive"),
        access_rules_(spec.access_rules),
        sent_rules_(access_rules_ ? access_rules_() : "") {
    Settings options = spec.options;
    std::erase_if(options, [](const auto& option) { return IsLaunchKey(option.first); });
    // Unless it has been set here, the zone is the one in spark-defaults.conf.
    if (!spec.settings->contains(kTimeZoneKey)) options.erase(std::string(kTimeZoneKey));
    const json chosen_keys = ChosenKeys(options, spec.defaults);
    if (!spec.store.address.empty()) {
      // A client may name another store, which must not be sent this one's token.
      const bool tls = !spec.store.trusted.empty();
      if (options.emplace("spark.foxtail.store.url", (tls ? "https://" : "") + spec.store.address)
              .second) {
        options.emplace("spark.foxtail.store.token", spec.store.token);
        if (tls) options.emplace("spark.foxtail.store.trusted", spec.store.trusted);
      }
    }
    const json request = {{"user", key_.user},
                          {"id", key_.id},
                          {"relayed", !spec.relay_id.empty()},
                          {"prepares_engine", spec.prepares_engine},
                          {"shares_engine", spec.shares_engine},
                          {"rules", RulesMessage(sent_rules_.value_or(""))},
                          {"chosen_keys", chosen_keys},
                          {"catalog", spec.catalog},
                          {"database", spec.database},
                          {"options", SparkOptions(options)},
                          {"launch_options", ClientLaunchProperties(*spec.settings, spec.defaults)},
                          {"locked_keys", spec.locked_keys}};
    lifeline_ = link_->Send("/foxtail.Engine/Session", Encode(request), call.stop_token());
    opening_reply_ = link_->Read(*lifeline_, call.stop_token()).value_or("");
    Decode(opening_reply_, call);
  }

  Result Execute(const Statement& statement, Call& call) override {
    // Most clients never see the log of a launch, so the first statement repeats its warnings.
    if (!executed_.exchange(true)) Decode(opening_reply_, call);
    SendRules(call.stop_token());
    const StatementText text(statement.sql);
    if (hive_layout_ && text.described && text.describes_bare_query) {
      throw TableNotFound(
          "[TABLE_OR_VIEW_NOT_FOUND] That is no table; to describe a query, write DESCRIBE QUERY",
          *text.described);
    }
    json request = RequestAbout(statement, "sql");
    if (statement.parameters && statement.parameters->num_columns() > 0) {
      request["parameters"] = arrow::util::base64_encode(EncodeParameters(*statement.parameters));
    }
    const std::string command = Encode(request);
    const std::stop_token interrupt = text.may_write ? call.BeginWrite() : std::stop_token();
    auto execution = std::make_unique<Execution>(link_, key_, command, call, interrupt);
    try {
      return FirstRows(std::move(execution), hive_layout_ && text.lists_tables, call);
    } catch (const Error& error) {
      if (text.described && error.sql_state() == "42P01")
        throw TableNotFound(error.what(), *text.described);
      throw;
    }
  }

  Signature Prepare(const Statement& statement, Call& call) override {
    SendRules(call.stop_token());
    const StatementText text(statement.sql);
    json request = RequestAbout(statement, "prepare");
    request["analyze"] = text.safe_to_analyze;
    Execution execution(link_, key_, Encode(request), call);
    BatchPtr sample = execution.NextBatch(call);  // It has no rows.
    if (sample && hive_layout_ && text.lists_tables && sample->num_columns() > 1) {
      sample = NamesOnly(sample);
    }
    const std::size_t count = Decode(execution.Finish(call), call).at("parameters");
    arrow::FieldVector parameters;
    for (std::size_t i = 1; i <= std::min(count, statement.sql.size()); ++i) {
      parameters.push_back(arrow::field(std::to_string(i), arrow::null()));
    }
    Signature signature{.parameters = arrow::schema(std::move(parameters))};
    if (sample) signature.columns = sample->schema();
    if (text.returns_no_rows) signature.columns = TextSchema({});
    return signature;
  }

  SessionState State(Call& call) override {
    const json state = Ask({{"do", "state"}}, call);
    const auto options = state.at("options").get<std::map<std::string, std::string>>();
    SessionState result{.catalog = state.at("catalog"),
                        .database = state.at("database"),
                        .options = {options.begin(), options.end()},
                        .tie = state.at("tie")};
    for (const json& name : state.at("names")) {
      result.temporary_names.push_back(ToLower(name.get<std::string>()));
    }
    return result;
  }

  void ForgetTables(Call& call) override { Ask({{"do", "forget"}}, call); }

  void SetOption(const std::string& key, const std::optional<std::string>& value,
                 Call& call) override {
    Ask({{"do", "set"}, {"key", SparkKey(key)}, {"value", value ? json(*value) : json()}}, call);
  }

  Settings Options(Call& call) override {
    const auto options = Ask({{"do", "options"}}, call).get<std::map<std::string, std::string>>();
    return {options.begin(), options.end()};
  }

  void UseCatalog(const std::string& catalog, Call& call) override {
    if (!catalog.empty()) Ask({{"do", "catalog"}, {"name", catalog}}, call);
  }

  std::vector<std::string> ListCatalogs(Call& call) override { return List("catalogs", {}, call); }

  std::vector<DatabaseInfo> ListDatabases(const std::string& catalog, Call& call) override {
    std::vector<DatabaseInfo> databases;
    for (const json& database : List("databases", {{"catalog", catalog}}, call)) {
      databases.push_back({database.at("catalog"), database.at("name")});
    }
    return databases;
  }

  std::vector<TableInfo> ListTables(const TableFilter& filter, Call& call) override {
    const json request = {{"catalog", filter.catalog},
                          {"databases", filter.database_pattern},
                          {"tables", filter.table_pattern},
                          {"columns", filter.with_columns}};
    std::vector<TableInfo> tables;
    for (const json& table : List("tables", request, call)) {
      TableInfo& info =
          tables.emplace_back(table.at("catalog"), table.at("database"), table.at("name"),
                              table.at("view"), table.at("comment"));
      if (filter.with_columns) {
        info.columns =
            DeserializeSchema(arrow::util::base64_decode(table.at("columns").get<std::string>()));
      }
    }
    return tables;
  }

  std::vector<FunctionInfo> ListFunctions(Call& call) override {
    std::vector<FunctionInfo> functions;
    for (const json& function : List("functions", {}, call)) {
      functions.push_back({function.at("name"), function.at("description"), function.at("table")});
    }
    return functions;
  }

  std::shared_ptr<protocols::GrpcCall> StartRelay(const std::string& method) override {
    // The other calls only follow or end what is running, which must work whatever the policy.
    if (std::ranges::any_of(kMethodsUnderRules,
                            [&](auto name) { return method.ends_with(name); })) {
      SendRules({});
    }
    return link_->channel().Start(method);
  }

 private:
  // Returns once the engine has the user's present rules.
  void SendRules(const std::stop_token& stop) {
    if (!access_rules_) return;
    const std::scoped_lock lock(rules_mutex_);
    std::string rules = access_rules_();
    if (rules == sent_rules_) return;
    sent_rules_.reset();  // If the call fails, the engine may have either.
    const auto call = link_->channel().Start("/foxtail.Engine/Rules", kRulesPatience);
    call->Write(Encode({{"user", key_.user}, {"id", key_.id}, {"rules", RulesMessage(rules)}}),
                true);
    std::ignore = link_->Read(*call, stop);
    sent_rules_ = std::move(rules);
  }

  static Result FirstRows(std::unique_ptr<Execution> execution, bool names_only, Call& call) {
    auto stream = std::make_unique<SparkStream>(std::move(execution), names_only);
    Result result{.first = stream->Next(call)};
    if (!result.first || result.first->num_columns() == 0) return {};
    result.schema = result.first->schema();
    if (!stream->exhausted()) result.rest = std::move(stream);
    return result;
  }

  json Ask(const json& command, Call& call) {
    SendRules(call.stop_token());
    return Decode(Execution(link_, key_, Encode(command), call).Finish(call), call);
  }

  json List(const char* what, json request, Call& call) {
    request["do"] = "list";
    request["list"] = what;
    json answer = Ask(request, call);
    return std::move(answer.at(what));
  }

  const std::shared_ptr<Link> link_;
  const SessionKey key_;
  const bool hive_layout_;
  const std::function<std::string()> access_rules_;
  std::mutex rules_mutex_;
  std::optional<std::string> sent_rules_;
  std::unique_ptr<protocols::GrpcCall> lifeline_;
  std::string opening_reply_;
  std::atomic<bool> executed_{false};
};

}  // namespace

std::unique_ptr<EngineSession> OpenSparkSession(const std::shared_ptr<Link>& link,
                                                const SessionSpec& spec, Call& call) {
  return std::make_unique<SparkSession>(link, spec, call);
}

}  // namespace foxtail::engines::spark
