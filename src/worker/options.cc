#include "worker/options.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <duckdb/catalog/catalog_entry/scalar_function_catalog_entry.hpp>
#include <duckdb/catalog/catalog_entry/scalar_macro_catalog_entry.hpp>
#include <duckdb/execution/expression_executor_state.hpp>
#include <duckdb/function/scalar_macro_function.hpp>
#include <duckdb/main/config.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/main/settings.hpp>
#include <duckdb/parser/parser.hpp>
#include <utility>

#include "base/text.h"
#include "worker/connection.h"
#include "worker/errors.h"
#include "worker/names.h"

namespace foxtail::worker {
namespace {

constexpr char kTimeZone[] = "TimeZone";

// These change how the session's own statements are read or answered, and nothing else.
constexpr const char* kSessionOptions[] = {kTimeZone,
                                           "binary_as_string",
                                           "default_collation",
                                           "default_null_order",
                                           "default_order",
                                           "explain_output",
                                           "ieee_floating_point_ops",
                                           "integer_division",
                                           "order_by_non_integer_literal",
                                           "preserve_identifier_case",
                                           "preserve_insertion_order",
                                           "scalar_subquery_error_on_multiple_rows"};

constexpr const char* kReadOnlyOptions[] = {"max_temp_directory_size", "memory_limit", "threads"};

// DuckDB has these only so that it can ignore them, and scripts use such names for variables.
constexpr const char* kIdleOptions[] = {"password", "user", "username"};

// One of DuckDB's own options, or one of an extension's.
struct Option {
  std::string name;
  duckdb::idx_t index = 0;
  duckdb::optional_ptr<const duckdb::ConfigurationOption> built_in;
  duckdb::ExtensionOption added;
};

std::optional<Option> FindOption(duckdb::ClientContext& context, const std::string& key) {
  Option option{.name = key == kTimeZoneSetting ? kTimeZone : key};
  const auto is_named = [&](const char* name) { return EqualsIgnoreCase(option.name, name); };
  if (std::ranges::any_of(kIdleOptions, is_named)) return std::nullopt;
  option.built_in = duckdb::DBConfig::GetOptionByName(option.name);
  if (option.built_in) {
    option.name = option.built_in->name;  // The key may be an alias.
  } else if (!duckdb::DBConfig::GetConfig(context).TryGetExtensionOption(option.name,
                                                                         option.added)) {
    return std::nullopt;
  }
  if (std::ranges::none_of(kSessionOptions, is_named)) {
    throw Denied(
        fmt::format("A session cannot change DuckDB's option {}. It can change {}. Memory and "
                    "threads are the gateway's settings foxtail.engine.duckdb.*",
                    key, fmt::join(kSessionOptions, ", ")));
  }
  option.index =
      (option.built_in ? option.built_in->setting_idx : option.added.setting_index).GetIndex();
  return option;
}

std::string_view Unquoted(std::string_view text) {
  const bool quoted = text.size() >= 2 && text.front() == text.back() &&
                      (text.front() == '\'' || text.front() == '"');
  return quoted ? text.substr(1, text.size() - 2) : text;
}

// Checks and normalises a value as SET would, which the locked configuration forbids.
duckdb::Value Parse(duckdb::ClientContext& context, const Option& option, std::string_view text) {
  constexpr auto kScope = duckdb::SetScope::SESSION;
  duckdb::Value value(std::string{text});
  if (!option.built_in) {
    value = value.DefaultCastAs(option.added.type);
    if (option.added.set_function != nullptr) option.added.set_function(context, kScope, value);
    return value;
  }
  value = value.DefaultCastAs(duckdb::DBConfig::ParseLogicalType(option.built_in->parameter_type));
  if (option.built_in->set_callback != nullptr) {
    duckdb::SettingCallbackInfo info(context, kScope);
    context.RunFunctionInTransaction([&] { option.built_in->set_callback(info, value); });
  }
  return value;
}

// DuckDB refuses to replace a built-in entry, so it is changed in place.
void RedefineMacro(Connection& connection, const std::string& name, const std::string& expression) {
  connection.Inspect([&] {
    auto& entry =
        duckdb::Catalog::GetEntry(connection.context(), SYSTEM_CATALOG, DEFAULT_SCHEMA,
                                  duckdb::EntryLookupInfo(duckdb::CatalogType::MACRO_ENTRY, name));
    auto& macro = *entry.Cast<duckdb::ScalarMacroCatalogEntry>().macros.at(0);
    macro.Cast<duckdb::ScalarMacroFunction>().expression =
        std::move(duckdb::Parser::ParseExpressionList(expression).at(0));
  });
}

}  // namespace

void SessionOptions::Set(duckdb::ClientContext& context, const std::string& key,
                         std::string_view value) {
  const std::optional<Option> option = FindOption(context, key);
  if (!option) return;
  duckdb::Value parsed;
  try {
    parsed = Parse(context, *option, Unquoted(Trim(value)));
  } catch (const std::exception& error) {
    throw SqlError("INVALID_CONF_VALUE", "22022",
                   fmt::format("{} cannot be {}: {}", key, Printable(value),
                               duckdb::ErrorData(error).RawMessage()));
  }
  if (!first_time_zone_ && EqualsIgnoreCase(option->name, kTimeZone)) first_time_zone_ = parsed;
  values_[option->index] = std::move(parsed);
}

void SessionOptions::Reset(duckdb::ClientContext& context, const std::string& key) {
  const std::optional<Option> option = FindOption(context, key);
  if (!option) return;
  if (first_time_zone_ && EqualsIgnoreCase(option->name, kTimeZone)) {
    values_[option->index] = *first_time_zone_;
  } else {
    values_.erase(option->index);
  }
}

void SessionOptions::ApplyTo(duckdb::ClientContext& context) const {
  context.config.user_settings = {};
  for (const auto& [index, value] : values_) {
    context.config.user_settings.SetUserSetting(index, value);
  }
}

std::map<std::string, std::string> SessionOptions::Read(duckdb::ClientContext& context) {
  std::map<std::string, std::string> values;
  const auto read = [&](const char* name) {
    duckdb::Value value;
    const auto option = duckdb::DBConfig::GetOptionByName(name);
    if (option && option->get_setting != nullptr) {
      value = option->get_setting(context);
    } else if (!context.TryGetCurrentSetting(name, value) && option) {
      value = duckdb::Value(option->default_value);
    }
    values[name] = value.IsNull() ? "" : value.ToString();
  };
  std::ranges::for_each(kSessionOptions, read);
  std::ranges::for_each(kReadOnlyOptions, read);
  return values;
}

void InstallSessionFunctions(duckdb::DatabaseInstance& instance) {
  duckdb::ExtensionLoader loader(instance, "foxtail");
  duckdb::ScalarFunction user(
      "foxtail_user", {}, duckdb::LogicalType::VARCHAR,
      [](duckdb::DataChunk& /*input*/, duckdb::ExpressionState& state, duckdb::Vector& result) {
        result.Reference(duckdb::Value(Caller::Get(state.GetContext()).user));
      });
  user.SetStability(duckdb::FunctionStability::CONSISTENT_WITHIN_QUERY);
  loader.RegisterFunction(std::move(user));
  Connection connection(instance);
  for (const char* name : {"current_role", "current_user", "session_user"}) {
    RedefineMacro(connection, name, "system.main.foxtail_user()");
  }

  for (duckdb::ScalarFunction& seed : loader.GetFunction("setseed").functions.functions) {
    seed.function = [set_seed = seed.function](duckdb::DataChunk& input,
                                               duckdb::ExpressionState& state,
                                               duckdb::Vector& result) {
      if (Caller::Find(state.GetContext()) != nullptr) CurrentJob(state.GetContext())->set_seeded();
      set_seed(input, state, result);
    };
  }

  // What Hive calls a database, DuckDB calls a schema.
  loader.GetFunction("current_database").functions.functions.at(0).function =
      loader.GetFunction("current_schema").functions.functions.at(0).function;
  RedefineMacro(connection, "current_catalog", fmt::format("'{}'", kLakeCatalog));
}

}  // namespace foxtail::worker
