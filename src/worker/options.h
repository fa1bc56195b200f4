#pragma once

#include <duckdb/common/types/value.hpp>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace duckdb {
class ClientContext;
class DatabaseInstance;
}  // namespace duckdb

// DuckDB's options, as far as a session may touch them.
namespace foxtail::worker {

inline constexpr std::string_view kTimeZoneSetting = "foxtail.session.time.zone";

// The options that one session has set. Not thread-safe. `context` is any idle connection.
class SessionOptions {
 public:
  // These throw if the option reaches beyond the session, and ignore a key that is no option.
  void Set(duckdb::ClientContext& context, const std::string& key, std::string_view value);
  void Reset(duckdb::ClientContext& context, const std::string& key);

  void ApplyTo(duckdb::ClientContext& context) const;

  // The options that a session may read, with the values that they have on `context`.
  [[nodiscard]] static std::map<std::string, std::string> Read(duckdb::ClientContext& context);

 private:
  std::map<duckdb::idx_t, duckdb::Value> values_;  // By DuckDB's index of the option.
  // What resetting the time zone goes back to: the first that was set.
  std::optional<duckdb::Value> first_time_zone_;
};

// Makes current_user, current_database() and their kin answer for the session, and setseed() tell
// its job.
void InstallSessionFunctions(duckdb::DatabaseInstance& instance);

}  // namespace foxtail::worker
